// From a name or a pattern, as a person types it or a report printed it, to the symbols meant.
//
// The first of these that matches any function decides: a name, label or linkage name; one that was
// shortened to fit a terminal; a glob; a bare name, without what a runtime adds to it.
#pragma once

#include "base/containers/vector.h"
#include "query/select/selection_state.h"

// These add to `found`.
bool match_functions(const struct selection *selection, const char *name, struct symbol_ids *found,
                     struct error *err);
// With the parts and clones that the compiler made of them.
bool match_source_functions(const struct selection *selection, const char *name,
                            struct symbol_ids *found, struct error *err);
// If the pattern of an option matches nothing, that is a remark, as one command may serve many
// files.
bool match_function_pattern(struct selection *selection, const char *option, const char *pattern,
                            struct symbol_ids *found, struct error *err);
// The symbols of the DSOs with such a short name, stable name or path.
bool match_dso_pattern(struct selection *selection, const char *option, const char *pattern,
                       struct symbol_ids *found, struct error *err);
// Fills the selection's `hidden`. A frame stays if no --hide or --hide-dso matches it and, where
// there are any, some --only or --only-dso does.
bool match_hidden(struct selection *selection, struct error *err);

// Always false; the message has the nearest names.
bool fail_as_no_function(const struct selection *selection, const char *name, struct error *err);

// Appends a list in brackets, for an IN.
void symbol_ids_append(struct text *sql, const struct symbol_ids *symbols);
