#include "query/formats/markdown.h"

#include "base/utf8.h"
#include "query/formats/data_formats.h"

void markdown_append_code(struct text *text, const char *name)
{
    struct text printable = {0}, fence = {0};
    text_append_printable(&printable, name);
    do
        text_append_string(&fence, "`");
    while (!fence.failed && strstr(text_string(&printable), text_string(&fence)));
    const char *padding = fence.length > 1 ? " " : "";
    text_format(text, "%s%s", text_string(&fence), padding);
    for (const char *at = text_string(&printable); *at; at++) {
        text_append_string(text, *at == '|' ? "\\" : "");
        text_append(text, at, 1);
    }
    text_format(text, "%s%s", padding, text_string(&fence));
    text->failed |= printable.failed || fence.failed;
    text_deinit(&printable);
    text_deinit(&fence);
}

void markdown_append_cell(struct text *text, const char *cell, bool is_name)
{
    text_append_string(text, "| ");
    (is_name && *cell ? markdown_append_code : text_append_printable)(text, cell);
    text_append_string(text, " ");
}

void markdown_append_rule(struct text *text, bool is_number)
{
    text_append_string(text, is_number ? "|--:" : "|:--");
}

void markdown_end_row(struct text *text)
{
    text_append_string(text, "|\n");
}

static void append_headings(const struct rows *rows, struct text *text)
{
    int count = sqlite3_column_count(rows->statement);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(rows->statement, i);
        text->failed |= !name;
        markdown_append_cell(text, name ? name : "", true);
    }
    markdown_end_row(text);
    for (int i = 0; i < count; i++)
        markdown_append_rule(text, sqlite3_column_type(rows->statement, i) <= SQLITE_FLOAT);
    markdown_end_row(text);
}

void write_markdown(struct rows *rows, struct output *output)
{
    struct text *text = &output->pending, buffer = {0};
    while (rows_next(rows)) {
        if (rows->count == 1)
            append_headings(rows, text);
        for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
            bool is_name = sqlite3_column_type(rows->statement, i) > SQLITE_FLOAT;
            markdown_append_cell(text, clean_text(rows, i, false, &buffer), is_name);
        }
        text->failed |= buffer.failed;
        markdown_end_row(text);
        rows->failed = !output_flush(output, rows->err);
    }
    text_deinit(&buffer);
}
