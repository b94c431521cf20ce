#include "query/formats/data_formats.h"

#include "base/utf8.h"

#include <math.h>
#include <string.h>

void json_append_string(struct text *json, const char *string)
{
    text_append_string(json, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) // a C1 control
            text_format(json, "\\u%04x", *++at);
        else if (*at < ' ' || *at == 0x7f || *at == '<')
            text_format(json, "\\u%04x", *at);
        else if (*at == '"' || *at == '\\')
            text_format(json, "\\%c", *at);
        else
            text_append(json, at, 1);
    }
    text_append_string(json, "\"");
}

const char *clean_text(const struct rows *rows, int column, bool printable, struct text *buffer)
{
    text_clear(buffer);
    if (sqlite3_column_type(rows->statement, column) == SQLITE_BLOB) {
        const uint8_t *bytes = sqlite3_column_blob(rows->statement, column);
        for (int i = 0; bytes && i < sqlite3_column_bytes(rows->statement, column); i++)
            text_format(buffer, "%02X", bytes[i]);
        return text_string(buffer);
    }
    const char *text = rows_text(rows, column);
    if (printable)
        text_append_printable(buffer, text);
    else
        text_append_utf8(buffer, text, strlen(text));
    return text_string(buffer);
}

static bool is_number(const struct rows *rows, int column)
{
    int type = sqlite3_column_type(rows->statement, column);
    return type == SQLITE_INTEGER ||
           (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(rows->statement, column)));
}

static void end_line(struct rows *rows, struct output *output, const char *ending)
{
    text_append_string(&output->pending, ending);
    rows->failed = rows->failed || !output_flush(output, rows->err);
}

static void append_csv_field(struct text *csv, const char *field)
{
    // A spreadsheet would run such a field as a formula, quoted or not.
    bool is_formula = strspn(field + strspn(field, " \t\r\n"), "=+-@");
    bool quoted = strpbrk(field, ",\"\r\n");
    text_append_string(csv, quoted ? "\"" : "");
    text_append_string(csv, is_formula ? "'" : "");
    for (const char *quote; (quote = strchr(field, '"')); field = quote + 1)
        text_format(csv, "%.*s\"\"", (int)(quote - field), field);
    text_append_string(csv, field);
    text_append_string(csv, quoted ? "\"" : "");
}

static const char *column_name(const struct rows *rows, int column, struct text *target)
{
    const char *name = sqlite3_column_name(rows->statement, column);
    target->failed |= !name;
    return name ? name : "";
}

void write_csv(struct rows *rows, struct output *output)
{
    struct text *csv = &output->pending, buffer = {0};
    int count = sqlite3_column_count(rows->statement);
    for (int i = 0; i < count; i++) {
        text_append_string(csv, i ? "," : "");
        append_csv_field(csv, column_name(rows, i, csv));
    }
    end_line(rows, output, "\n");
    while (rows_next(rows)) {
        for (int i = 0; i < count; i++) {
            text_append_string(csv, i ? "," : "");
            if (is_number(rows, i))
                text_append_string(csv, rows_text(rows, i));
            else
                append_csv_field(csv, clean_text(rows, i, output->is_terminal, &buffer));
        }
        csv->failed |= buffer.failed;
        end_line(rows, output, "\n");
    }
    text_deinit(&buffer);
}

void write_json(struct rows *rows, struct output *output)
{
    struct text *json = &output->pending, buffer = {0};
    text_append_string(json, "[");
    while (rows_next(rows)) {
        text_append_string(json, rows->count > 1 ? ",\n{" : "\n{");
        for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
            text_append_string(json, i ? ", " : "");
            json_append_string(json, column_name(rows, i, json));
            text_append_string(json, ": ");
            if (sqlite3_column_type(rows->statement, i) == SQLITE_NULL)
                text_append_string(json, "null");
            else if (is_number(rows, i))
                text_append_string(json, rows_text(rows, i));
            else
                json_append_string(json, clean_text(rows, i, false, &buffer));
        }
        json->failed |= buffer.failed;
        end_line(rows, output, "}");
    }
    end_line(rows, output, "\n]\n");
    text_deinit(&buffer);
}
