// The tables of cost_tables.h and key_costs.h as SQL that needs nothing but the database: what
// --sql prints, and what the tests compare with. Where the roll-ups do not serve, it is many times
// slower.
#pragma once

#include "query/select/selection.h"

// The exporter's roll-ups are the selection's.
static inline bool selection_is_stored(const struct selection *selection)
{
    return !selection->needs_single_items && !selection->condition.length &&
           !selection_is_reshaped(selection);
}

// These append to a WITH clause.
void sql_costs_by_stack(const struct selection *selection, struct text *sql);
void sql_costs_by_keys(const struct selection *selection, const struct key_list *keys,
                       struct text *sql);

// Appends the stacks of a table `selected` that is there already, kept apart by the selection's
// keys and by more of its `columns` (each after a comma), and then `costs`, which reads their
// frames.
void sql_costs_of_own_frames(const struct selection *selection, const char *columns,
                             const char *costs, struct text *sql);
// Appends `shown_symbols`, after a comma: the facts of the stored symbols and of `made_symbols`.
void append_shown_symbols(struct text *sql);
// Appends key_0, key_1 and so on, with commas between them.
void append_key_names(const struct key_list *keys, struct text *sql);
