#include "query/reports/query.h"

#include "base/embed.h"
#include "query/formats/data_formats.h"
#include "query/select/nearest.h"

EMBED_FILE(wanted_sql, "sql/reports/parts/wanted.sql");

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

bool query_define_costs(struct query *query, unsigned large_tables, struct error *err)
{
    struct text sql = {0};
    bool ok = query->request->format == FORMAT_SQL
                  ? cost_tables_spell_out(query->selection, "", &sql, err)
                  : cost_tables_count(&query->costs, query->selection, large_tables, &sql, err);
    query_define(query, "costs", query_keep(query, &sql));
    return ok;
}

bool query_seek_functions(struct query *query, size_t length, bool *found, struct error *err)
{
    query_define(query, "name", query_quote(query, query->request->name, length));
    query_define(query, "wanted", query_expand(query, wanted_sql));
    int64_t count;
    bool ok = store_number(
        query->store, query_expand(query, "WITH {facts}, {wanted} SELECT count(*) FROM wanted"),
        &count, err);
    *found = count;
    return ok;
}

bool query_find_functions(struct query *query, size_t length, struct error *err)
{
    bool found;
    return query_seek_functions(query, length, &found, err) &&
           (found ||
            fail_with_nearest(query->store, "sampled function",
                              query_format(query, "%.*s", (int)length, query->request->name),
                              "SELECT DISTINCT name FROM symbols WHERE id > 0", err));
}

bool query_print(struct query *query, const char *pattern, text_writer *write_text,
                 const void *context, struct error *err)
{
    struct output *output = query->output;
    enum report_format format = query->request->format;
    const char *sql = query_expand(query, pattern);
    if (sql && format == FORMAT_SQL) {
        text_append_string(&output->pending, sql);
        return output_flush(output, err);
    }
    struct rows rows = rows_start(query->store, sql, err);
    if (rows.failed)
        return rows_finish(&rows);
    if (format == FORMAT_CSV)
        write_csv(&rows, output);
    else if (format == FORMAT_JSON)
        write_json(&rows, output);
    else
        write_text(&rows, context, output);
    query->row_count += rows.count;
    return rows_finish(&rows);
}

static void write_table(struct rows *rows, const void *layout, struct output *output)
{
    write_text_table(rows, layout, output);
}

bool query_print_table(struct query *query, const char *pattern, const struct text_layout *layout,
                       struct error *err)
{
    return query_print(query, pattern, write_table, layout, err);
}
