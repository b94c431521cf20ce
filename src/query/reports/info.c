// `info` as a list in sections. Nothing is shortened, since a remedy or a path must be read whole.
#include "base/columns.h"
#include "base/embed.h"
#include "base/utf8.h"
#include "query/reports/query.h"

#include <ctype.h>
#include <string.h>

EMBED_FILE(info_sql, "sql/reports/info.sql");

enum {
    INFO_SECTION,
    INFO_KIND,
    INFO_SUBJECT,
    INFO_VALUE,
    INFO_DETAIL,
};

enum {
    SUBJECT_COLUMN = 2,
    MESSAGE_COLUMN = 6,
    VALUE_COLUMN = 22,
};

struct info_line {
    struct text subject, body;
    size_t body_column;
};

static void describe(struct info_line *item, const struct rows *rows)
{
    const char *value = rows_text(rows, INFO_VALUE), *detail = rows_text(rows, INFO_DETAIL);
    bool is_diagnostic = strcmp(rows_text(rows, INFO_SECTION), "missing") == 0 && *detail;
    text_clear(&item->subject);
    text_clear(&item->body);
    text_append_printable(&item->subject, rows_text(rows, INFO_SUBJECT));
    if (is_diagnostic) {
        text_append_string(&item->subject, item->subject.length ? " (" : "(");
        text_append_printable(&item->subject, rows_text(rows, INFO_KIND));
        text_format(&item->subject, ": %lld)", (long long)rows_integer(rows, INFO_VALUE));
    } else {
        text_append_printable(&item->body, value);
        text_append_string(&item->body, *value && *detail ? " " : "");
    }
    text_append_printable(&item->body, detail);
    item->body_column = is_diagnostic ? MESSAGE_COLUMN : VALUE_COLUMN;
}

static void append_item(struct text *text, const struct info_line *item, size_t width)
{
    const char *subject = text_string(&item->subject);
    size_t column = SUBJECT_COLUMN + columns_of(subject);
    text->failed |= item->subject.failed || item->body.failed;
    text_format(text, "%*s", SUBJECT_COLUMN, "");
    if (column < item->body_column && item->body.length) {
        text_append_string(text, subject);
    } else {
        append_wrapped(text, subject, SUBJECT_COLUMN, width);
        column = 0;
    }
    if (item->body.length) {
        text_format(text, "%*s", (int)(item->body_column - column), "");
        append_wrapped(text, text_string(&item->body), item->body_column, width);
    }
}

static void write_text(struct rows *rows, const void *context, struct output *output)
{
    (void)context;
    struct info_line item = {0};
    struct text section = {0}, *text = &output->pending;
    while (rows_next(rows)) {
        const char *name = rows_text(rows, INFO_SECTION);
        if (*name && strcmp(name, text_string(&section)) != 0) {
            text_format(text, "%s%c%s\n", section.length ? "\n" : "", toupper(*name), name + 1);
            text_clear(&section);
            text_append_string(&section, name);
            text->failed |= section.failed;
        }
        describe(&item, rows);
        append_item(text, &item, output->width);
        rows->failed = !output_flush(output, rows->err);
    }
    text_deinit(&section);
    text_deinit(&item.subject);
    text_deinit(&item.body);
}

static bool run(struct query *query, struct error *err)
{
    // Text is for a person, who will not read of a thousand recordings.
    query_define(query, "most", format_is_for_people(query->request->format) ? "20" : "9e999");
    return query_print(query, info_sql, write_text, NULL, err);
}

const struct report info_report = {
    .name = "info",
    .summary = "what was recorded, and what is missing and why",
    .takes = TAKES_TABLE,
    .run = run,
};
