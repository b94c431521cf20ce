// The SQL of --where and --weight, as an expression on a row of `items`.
//
// The user sees an item as a row of `sampled`, which has the columns of `waits_view` too where
// waits are weighed. Only the columns that are named are made, so what asks only about stacks is
// asked once a stack, of the roll-ups.
#pragma once

#include "query/select/selection_state.h"

// Call it once for a store that has just been opened.
bool expressions_enable(struct store *store, const struct selection_options *options,
                        struct error *err);

// The fields of an item that it reads.
unsigned expression_reads(const char *typed);

// Appends it in brackets, with the views that it names, so that any SQLite can run it. It is an
// error of usage if it is not one expression that only reads.
bool append_expression(const struct selection *selection, const char *option, const char *typed,
                       struct text *sql, struct error *err);

// Whether the options' SQL calls a stack_* function.
bool expressions_call_stack_functions(const struct selection_options *options);
