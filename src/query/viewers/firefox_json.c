#include "query/viewers/firefox_json.h"

#include "base/utf8.h"
#include "query/formats/data_formats.h"

void firefox_text(struct firefox_file *file, const char *text)
{
    text_clear(&file->scratch);
    if (text)
        text_append_utf8(&file->scratch, text, strlen(text));
    file->stream.pending.failed |= file->scratch.failed;
    json_append_string(&file->stream.pending, text_string(&file->scratch));
}

uint32_t firefox_index(struct firefox_file *file, struct tuple_table *table, const uint64_t *tuple)
{
    uint32_t number = tuple_number(table, tuple);
    file->stream.pending.failed |= !number;
    return number ? number - 1 : 0;
}

uint32_t firefox_string(struct firefox_file *file, const char *pooled)
{
    return firefox_index(file, &file->strings, (uint64_t[]){word_of_text(pooled)});
}

void firefox_number(struct firefox_file *file, int64_t number)
{
    text_format(&file->stream.pending, "%lld", (long long)number);
}

void firefox_optional(struct firefox_file *file, int64_t number)
{
    if (number < 0)
        firefox_put(file, "null");
    else
        firefox_number(file, number);
}

void firefox_begin_table(struct firefox_file *file, const char *after, const char *name,
                         size_t length)
{
    text_format(&file->stream.pending, "%s\"%s\":{\"length\":%zu", after, name, length);
}

bool firefox_next_cell(struct firefox_file *file, const char *name, size_t row, size_t length)
{
    gzip_stream_drain(&file->stream);
    if (!row)
        text_format(&file->stream.pending, ",\"%s\":[", name);
    firefox_put(file, row == length ? "]" : row ? "," : "");
    return row < length;
}

void firefox_constant_column(struct firefox_file *file, const char *name, size_t length,
                             const char *json)
{
    firefox_column (file, name, length)
        firefox_put(file, json);
}
