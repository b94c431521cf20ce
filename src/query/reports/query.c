#include "query/reports/query.h"

#include "base/embed.h"
#include "base/utf8.h"
#include "query/formats/data_formats.h"
#include "query/formats/markdown.h"
#include "query/group/sql_costs.h"
#include "query/select/function_names.h"
#include "query/select/timing/elapsed.h"
#include "query/select/weighing.h"

#include <ctype.h>

EMBED_FILE(names_sql, "sql/reports/parts/names.sql");

enum {
    BARS_PART_OF_WIDTH = 4,
};

const char *query_keep(struct query *query, struct text *text)
{
    const char *kept = text->failed ? NULL : arena_copy_string(&query->strings, text_string(text));
    text_deinit(text);
    query->out_of_memory |= !kept;
    return kept ? kept : "";
}

const char *query_format(struct query *query, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return query_keep(query, &text);
}

const char *query_quote(struct query *query, const char *bytes, size_t length)
{
    struct text literal = {0};
    sql_quote(&literal, bytes, length);
    return query_keep(query, &literal);
}

void query_define(struct query *query, const char *name, const char *sql)
{
    if (!sql || !vector_reserve(&query->values, query->values.count + 2)) {
        query->out_of_memory = true;
        return;
    }
    struct sql_value *values = query->values.items;
    size_t at = 0;
    while (at < query->values.count && strcmp(values[at].name, name) != 0)
        at++;
    values[at] = (struct sql_value){name, sql};
    query->values.count += at == query->values.count;
    values[query->values.count] = (struct sql_value){0};
}

const char *query_expand(struct query *query, const char *pattern)
{
    if (query->out_of_memory)
        return NULL;
    struct text sql = {0};
    sql_expand(&sql, pattern, query->values.items);
    const char *kept = query_keep(query, &sql);
    return query->out_of_memory ? NULL : kept;
}

void query_define_names(struct query *query, const char *symbols)
{
    query_define(query, "symbols", symbols);
    query_define(query, "names", query_expand(query, names_sql));
}

bool query_define_items(struct query *query, struct error *err)
{
    query_define(query, "items", text_string(&query->selection->items));
    return selection_check_samples(query->selection, err);
}

bool query_define_costs(struct query *query, unsigned large_tables, struct error *err)
{
    struct text sql = {0};
    bool ok = true;
    if (query->request->format == FORMAT_SQL)
        sql_costs_by_stack(query->selection, &sql);
    else
        ok = cost_tables_count(&query->costs, query->selection, large_tables, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    query_define_names(query, "shown_symbols");
    return ok;
}

static bool define_wanted(struct query *query, const char *name, bool with_parts, bool *found,
                          struct error *err)
{
    struct symbol_ids wanted = {0};
    struct text list = {0};
    bool ok = (with_parts ? match_source_functions : match_functions)(query->selection, name,
                                                                      &wanted, err);
    *found = wanted.ids.count;
    symbol_ids_append(&list, &wanted);
    query_define(query, "wanted", query_keep(query, &list));
    vector_free(&wanted.ids);
    return ok && (!query->out_of_memory || fail_no_memory(err));
}

bool query_seek_functions(struct query *query, const char *name, bool *found, struct error *err)
{
    return define_wanted(query, name, false, found, err);
}

bool query_find_source_functions(struct query *query, const char *name, struct error *err)
{
    bool found;
    return define_wanted(query, name, true, &found, err) &&
           (found || fail_as_no_function(query->selection, name, err));
}

bool query_find_functions(struct query *query, const char *name, struct error *err)
{
    bool found;
    return query_seek_functions(query, name, &found, err) &&
           (found || fail_as_no_function(query->selection, name, err));
}

static const char *heading_of(struct query *query, const char *key)
{
    struct text heading = {0};
    text_append_printable(&heading, key);
    bool is_initials = strlen(key) == strlen("dso");
    for (size_t i = 0; i < heading.length && (!i || is_initials); i++)
        heading.bytes[i] = (char)toupper((unsigned char)heading.bytes[i]);
    return query_keep(query, &heading);
}

struct text_column query_name_key(struct query *query, size_t position, struct text *sql)
{
    const struct key *key = &query->selection->keys.items[position];
    char *column = sqlite3_mprintf("key_%d AS \"%w\"", (int)position, key->name);
    sql->failed |= !column;
    text_append_string(sql, column ? column : "");
    sqlite3_free(column);
    return (struct text_column){heading_of(query, key->name), key->name,
                                key->is_number ? STYLE_COUNT : STYLE_KEY};
}

void query_define_keys(struct query *query, struct text_column *columns)
{
    const struct key_list *keys = &query->selection->keys;
    struct text names = {0}, named = {0};
    append_key_names(keys, &names);
    for (size_t i = 0; i < keys->count; i++) {
        text_append_string(&named, i ? ", " : "");
        columns[i] = query_name_key(query, i, &named);
    }
    query_define(query, "key_names", query_keep(query, &names));
    query_define(query, "key_columns", query_keep(query, &named));
    query_define(query, "comma", keys->count ? ", " : "");
}

bool query_define_order(struct query *query, const struct order *orders, struct error *err)
{
    const char *typed = query->request->order, *known = "";
    for (const struct order *order = orders; order->name; order++) {
        const char *column = query_format(query, "%s_ns", order->name);
        if (!typed || strcasecmp(typed, order->name) == 0 || strcasecmp(typed, column) == 0) {
            query_define(query, "order", order->sql);
            return true;
        }
        known = query_format(query, "%s%s%s", known,
                             !*known         ? ""
                             : order[1].name ? ", "
                                             : " or ",
                             order->name);
    }
    const char *key = key_meant_by(typed, strcspn(typed, ","));
    return key ? FAIL(err, ERROR_USAGE, "--sort orders by %s; to group by %s, use --by %s", known,
                      key, key)
               : FAIL(err, ERROR_USAGE, "--sort needs %s, not '%s'", known, typed);
}

void query_define_bar(struct query *query, size_t bars)
{
    static const char longest[] = "########################################";
    size_t room = min_u64(strlen(longest), query->output->width / BARS_PART_OF_WIDTH);
    query_define(query, "bar", query_quote(query, longest, room / bars));
}

static void write_table(struct rows *rows, const void *layout, struct output *output)
{
    write_text_table(rows, layout, output);
}

bool query_print(struct query *query, const char *pattern, text_writer *write_text,
                 const void *context, struct error *err)
{
    struct output *output = query->output;
    enum report_format format = query->request->format;
    const char *sql = query_expand(query, pattern);
    if (sql && format == FORMAT_SQL) {
        store_append_query(query->store, sql, &output->pending);
        return output_flush(output, err);
    }
    struct rows rows = rows_start(query->store, sql, err);
    if (rows.failed)
        return rows_finish(&rows);
    if (format == FORMAT_CSV)
        write_csv(&rows, output);
    else if (format == FORMAT_JSON)
        write_json(&rows, output);
    else if (format == FORMAT_MARKDOWN && write_text != write_table)
        write_markdown(&rows, output);
    else
        write_text(&rows, context, output);
    query->row_count += rows.count;
    return rows_finish(&rows);
}

// Where waits, weights or sums count, a number of samples says little: the cost takes its place.
static struct text_column weighed_column(struct query *query, struct text_column column,
                                         bool are_sums)
{
    const char *samples = strstr(column.source, "samples");
    const struct selection *selection = query->selection;
    bool is_time =
        weighs_time(selection) || (selection->elapsed && elapsed_counts_time(selection->elapsed));
    bool has_weight = selection->options.weight || ((are_sums || selection->elapsed) && !is_time);
    if (!(is_time || has_weight) || column.style != STYLE_COUNT || !samples ||
        strcmp(column.heading, "Samples") != 0)
        return column;
    if (query->selection->options.by_samples)
        return (struct text_column){"Count", column.source, STYLE_COUNT};
    const char *period =
        query_format(query, "%.*speriod", (int)(samples - column.source), column.source);
    return has_weight ? (struct text_column){"Weight", period, STYLE_COUNT}
                      : (struct text_column){"Time", period, STYLE_DURATION};
}

bool query_print_table(struct query *query, const char *pattern, const struct text_layout *layout,
                       struct error *err)
{
    bool are_sums;
    if (!items_are_sums(query->selection, &are_sums, err))
        return false;
    struct text_column columns[MOST_TEXT_COLUMNS + 1] = {0};
    for (size_t i = 0; i < MOST_TEXT_COLUMNS && layout->columns[i].heading; i++)
        columns[i] = weighed_column(query, layout->columns[i], are_sums);
    struct text_layout weighed = *layout;
    weighed.columns = columns;
    weighed.is_markdown = query->request->format == FORMAT_MARKDOWN;
    return query_print(query, pattern, write_table, &weighed, err);
}
