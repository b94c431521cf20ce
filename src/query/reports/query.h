// The one path through a report: the selection says which items count and what they weigh, the
// tables of costs group them, the report's query ranks those, and the request's format prints it.
//
// A report's query is a file of sql/reports in which each {name} is filled in. Every query has
// {names}, {weight}, {sort}, {limit}, {min_percent} and {max_depth}.
#pragma once

#include "base/containers/arena.h"
#include "query/formats/text_table.h"
#include "query/group/cost_tables.h"
#include "query/group/profile.h"
#include "query/reports/report.h"
#include "store/sql_text.h"

struct query {
    const struct report_request *request;
    const struct selection *selection;
    const struct store *store;
    struct output *output;
    const char *limited; // what the limit and `row_count` count; rows, unless the report says else
    const char *no_rows; // the report may say what it means that selected samples gave no row

    VECTOR(struct sql_value) values;
    struct arena strings;
    bool out_of_memory; // checked when a query is put together
    struct cost_tables costs;
    size_t row_count;
};

// A string that lasts as long as the query.
PRINTF_LIKE(2, 3) const char *query_format(struct query *query, const char *format, ...);
// The same for a string literal of SQL.
const char *query_quote(struct query *query, const char *bytes, size_t length);
// The same for the contents of `text`, which is freed.
const char *query_keep(struct query *query, struct text *text);

// Gives {name} a value, or another one.
void query_define(struct query *query, const char *name, const char *sql);
// `pattern` with the values filled in; NULL if memory ran out at any time.
const char *query_expand(struct query *query, const char *pattern);

// Defines {names} for a table like symbol_facts.
void query_define_names(struct query *query, const char *symbols);
// Defines {items}, the tables of the selection's single items.
bool query_define_items(struct query *query, struct error *err);
// Defines {costs}, as in cost_tables.h.
bool query_define_costs(struct query *query, unsigned large_tables, struct error *err);
// Defines {wanted}, a list for IN of the symbols that a name stands for, as in function_names.h.
bool query_seek_functions(struct query *query, const char *name, bool *found, struct error *err);
// The same, but it is a failure if there is none.
bool query_find_functions(struct query *query, const char *name, struct error *err);
// The same, with parts and clones such as NAME.cold.
bool query_find_source_functions(struct query *query, const char *name, struct error *err);
// For the keys of --by, defines {key_names} as key_0, key_1 and so on, and {key_columns} as those
// under their own names, and {comma} to go before them. Fills a text column for each.
void query_define_keys(struct query *query, struct text_column *columns);

// Appends one key under its own name, and gives its text column.
struct text_column query_name_key(struct query *query, size_t position, struct text *sql);

// What --sort may name. A list of these starts with the default, and ends with a NULL name.
struct order {
    const char *name, *sql;
};
// Defines {order}, for an ORDER BY.
bool query_define_order(struct query *query, const struct order *orders, struct error *err);
// Defines {bar}, the longest bar of text where a row has that many.
void query_define_bar(struct query *query, size_t bars);

// Prints the query, or its rows in the request's format. A text writer takes all the rows, and
// leaves a failure in them.
typedef void text_writer(struct rows *rows, const void *context, struct output *output);
bool query_print(struct query *query, const char *pattern, text_writer *write_text,
                 const void *context, struct error *err);
bool query_print_table(struct query *query, const char *pattern, const struct text_layout *layout,
                       struct error *err);

void note_no_samples(const struct selection *selection, const struct output *output);
// profile_load, with a remark if nothing is selected.
bool load_profile(struct profile *profile, const struct selection *selection,
                  const struct output *output, struct error *err);
