// The format is that of https://sqlite.org/fileformat2.html, sections 1.6 and 2.1.
#include "store/table_pages.h"

#include "base/cursor.h"
#include "base/text.h"
#include "sqlite/btree/encoding.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    MOST_LEVELS = 12,
    MOST_FIELDS = 64,
    LARGEST_PAGE = 65536,
    OVERFLOW_MARGIN = 35, // a record that comes nearer to a page's size goes on in other pages
    NO_INTEGER = 1 << 20, // a size that fits no page
    FIRST_TEXT_TYPE = 13,
    RECENT_TEXT_BITS = 9,
};

struct page_reader {
    sqlite3_file *file;
    size_t page_size;
    unsigned char *pages; // one for each level, and room to load a whole word at the end
    size_t positions[MOST_PAGE_COLUMNS], column_count, field_count;
    uint32_t sizes[UINT8_MAX + 1]; // by serial type
    size_t text_count;
    struct string_pool *texts;
    struct recent_text {
        const char *string;
        uint32_t size;
    } recent[1 << RECENT_TEXT_BITS];
    page_row_visitor *visit;
    void *context;
    int64_t last_id;
    struct error *err;
    bool failed;
};

// Negative if it has all nine bytes, which nothing here needs.
static inline int64_t take_varint(struct cursor *c)
{
    int64_t value = 0;
    for (int i = 1; i < MAX_VARINT_SIZE; i++) {
        uint8_t byte = cursor_u8(c);
        value = value << 7 | (byte & 0x7f);
        if (byte < ONE_BYTE_VARINTS)
            return value;
    }
    return -1;
}

static inline int64_t integer_at(const unsigned char *at, uint8_t type, uint32_t size)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return size ? (int64_t)be64toh(word) >> (64 - 8 * size) : type == SERIAL_ZERO + 1;
}

// NULL if memory ran out. Most rows repeat a text, which its first and last bytes then find.
static inline const char *text_at(struct page_reader *reader, const unsigned char *at,
                                  uint32_t size)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = size ? (be64toh(word) >> (64 - 8 * min_u64(size, 8))) + at[size - 1] + size : 0;
    struct recent_text *recent =
        &reader->recent[word * 0x9e3779b97f4a7c15 >> (64 - RECENT_TEXT_BITS)];
    if (LIKELY(recent->string && recent->size == size && memcmp(recent->string, at, size) == 0))
        return recent->string;
    char text[ONE_BYTE_VARINTS / 2] = {0};
    memcpy(text, at, size);
    const char *string = string_pool_intern(reader->texts, text);
    *recent = (struct recent_text){string, (uint32_t)strlen(text)};
    return string;
}

// This and the next three return whether to go on.
static inline bool read_texts(struct page_reader *reader, const unsigned char *types,
                              const unsigned char *values, const uint32_t *offsets, int64_t *cells)
{
    for (size_t i = 0; i < reader->column_count; i++)
        if ((types[reader->positions[i]] >= FIRST_TEXT_TYPE) != (i < reader->text_count))
            return false;
    for (size_t i = 0; i < reader->text_count; i++) {
        size_t at = reader->positions[i];
        if (!(cells[i] = (intptr_t)text_at(reader, values + offsets[at], reader->sizes[types[at]])))
            return !(reader->failed = !fail_no_memory(reader->err));
    }
    return true;
}

static inline bool read_row(struct page_reader *reader, struct cursor cell)
{
    int64_t size = take_varint(&cell), id = take_varint(&cell);
    if (!id && !reader->last_id)
        return !cell.overrun;
    struct cursor record = cursor_split(&cell, size);
    size_t header_size = cursor_u8(&record);
    const unsigned char *types = cursor_take(&record, header_size - 1);
    if (!types || id <= reader->last_id || header_size <= reader->field_count ||
        header_size >= ONE_BYTE_VARINTS || (size_t)size + OVERFLOW_MARGIN > reader->page_size)
        return false;
    uint32_t offsets[MOST_FIELDS], end = 0;
    for (size_t i = 0; i < reader->field_count; i++) {
        offsets[i] = end;
        end += reader->sizes[types[i]];
    }
    const unsigned char *values = cursor_take(&record, end);
    if (!values)
        return false;
    int64_t cells[MOST_PAGE_COLUMNS];
    if (reader->text_count && !read_texts(reader, types, values, offsets, cells))
        return false;
    for (size_t i = reader->text_count; i < reader->column_count; i++) {
        size_t at = reader->positions[i];
        cells[i] = integer_at(values + offsets[at], types[at], reader->sizes[types[at]]);
    }
    reader->last_id = id;
    return reader->visit(reader->context, id, cells, reader->err) || !(reader->failed = true);
}

static struct cursor next_cell(const unsigned char *page, size_t size, struct cursor *offsets)
{
    struct cursor cell = cursor_over(page, size, !HOST_IS_BIG_ENDIAN);
    cursor_take(&cell, cursor_u16(offsets));
    cell.overrun |= offsets->overrun;
    return cell;
}

// Each leaf must bring a later id, so a damaged tree cannot make it go round.
static bool read_page(struct page_reader *reader, uint32_t number, size_t level)
{
    size_t size = reader->page_size;
    unsigned char *page = reader->pages + level * size;
    if (level == MOST_LEVELS || number < 2 ||
        reader->file->pMethods->xRead(reader->file, page, (int)size,
                                      (int64_t)((number - 1) * (uint64_t)size)))
        return false;
    struct cursor header = cursor_over(page, size, !HOST_IS_BIG_ENDIAN);
    uint8_t type = cursor_u8(&header);
    cursor_take(&header, 2);
    size_t count = cursor_u16(&header);
    cursor_take(&header, 3);
    if (type == LEAF_PAGE) {
        int64_t before = reader->last_id;
        while (count--) {
            struct cursor cell = next_cell(page, size, &header);
            if (cell.overrun || !read_row(reader, cell))
                return false;
        }
        return reader->last_id > before;
    }
    uint32_t last_child = cursor_u32(&header);
    while (type == INTERIOR_PAGE && count--) {
        struct cursor cell = next_cell(page, size, &header);
        if (cell.overrun || !read_page(reader, cursor_u32(&cell), level + 1))
            return false;
    }
    return type == INTERIOR_PAGE && read_page(reader, last_child, level + 1);
}

// 0 unless the file alone holds the database, and its pages are all for SQLite's own use.
static size_t plain_page_size(sqlite3_file *file)
{
    unsigned char bytes[5];
    if (file->pMethods->xRead(file, bytes, sizeof bytes, 16))
        return 0;
    struct cursor header = cursor_over(bytes, sizeof bytes, !HOST_IS_BIG_ENDIAN);
    size_t size = cursor_u16(&header);
    bool has_log = cursor_u16(&header) != 0x101;
    return has_log || cursor_u8(&header) ? 0 : size == 1 ? LARGEST_PAGE : size;
}

// The root page and the columns' positions, if the table has them all and `id` is its row id.
static struct rows start_layout(const struct store *store, const char *table,
                                const char *const *columns, struct error *err)
{
    struct text sql = {0};
    text_append_string(
        &sql, "WITH fields AS (SELECT * FROM pragma_table_xinfo(?1, 'main')) SELECT rootpage");
    for (; *columns; columns++)
        text_format(&sql, ", coalesce((SELECT cid FROM fields WHERE name = '%s'), -1)", *columns);
    text_append_string(
        &sql, " FROM main.sqlite_schema WHERE type = 'table' AND name = ?1 AND NOT EXISTS "
              "(SELECT 1 FROM pragma_index_list(?1, 'main') WHERE origin = 'pk') AND "
              "(SELECT sum(pk) = 1 AND max(pk AND name = 'id') AND NOT max(hidden) FROM fields)");
    struct rows rows = rows_start(store, sql_string(&sql), err);
    text_deinit(&sql);
    if (!rows.failed)
        sqlite3_bind_text(rows.statement, 1, table, -1, SQLITE_STATIC);
    return rows;
}

static void read_tree(struct page_reader *reader, const struct rows *layout)
{
    static const uint32_t sizes[] = {0, 1, 2, 3, 4, 6, 8, NO_INTEGER, 0, 0};
    for (size_t type = 0; type < COUNT_OF(reader->sizes); type++)
        reader->sizes[type] = type < COUNT_OF(sizes) ? sizes[type] : NO_INTEGER;
    for (uint32_t type = FIRST_TEXT_TYPE; reader->texts && type < ONE_BYTE_VARINTS; type += 2)
        reader->sizes[type] = (type - FIRST_TEXT_TYPE) / 2;
    reader->column_count = (size_t)sqlite3_column_count(layout->statement) - 1;
    for (size_t i = 0; i < reader->column_count; i++) {
        reader->positions[i] = (size_t)rows_integer(layout, (int)i + 1);
        if (reader->positions[i] >= MOST_FIELDS)
            return;
        reader->field_count = max_u64(reader->field_count, reader->positions[i] + 1);
    }
    sqlite3 *db = layout->store->db;
    if (sqlite3_txn_state(db, "main") != SQLITE_TXN_READ ||
        sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&reader->file) ||
        !reader->file->pMethods || !(reader->page_size = plain_page_size(reader->file)))
        return;
    if ((reader->pages = calloc(1, MOST_LEVELS * reader->page_size + sizeof(uint64_t))))
        read_page(reader, (uint32_t)rows_integer(layout, 0), 0);
    else
        reader->failed = !fail_no_memory(reader->err);
    free(reader->pages);
}

static bool read_pages(struct page_reader *reader, const struct store *store, const char *table,
                       const char *const *columns)
{
    // While this query is open, its lock keeps writers out.
    struct rows layout = start_layout(store, table, columns, reader->err);
    if (rows_next(&layout))
        read_tree(reader, &layout);
    layout.failed |= reader->failed;
    return rows_finish(&layout);
}

bool table_pages_read(const struct store *store, const char *table, const char *const *columns,
                      page_row_visitor *visit, void *context, int64_t *last_id, struct error *err)
{
    struct page_reader reader = {.visit = visit, .context = context, .err = err};
    bool ok = read_pages(&reader, store, table, columns);
    *last_id = reader.last_id;
    return ok;
}

bool table_read(const struct store *store, const char *table, const char *const *columns,
                page_row_visitor *visit, void *context, struct error *err)
{
    return table_read_texts(store, table, columns, 0, NULL, visit, context, err);
}

bool table_read_texts(const struct store *store, const char *table, const char *const *columns,
                      size_t text_count, struct string_pool *texts, page_row_visitor *visit,
                      void *context, struct error *err)
{
    struct page_reader reader = {
        .text_count = text_count, .texts = texts, .visit = visit, .context = context, .err = err};
    int64_t cells[MOST_PAGE_COLUMNS];
    if (!read_pages(&reader, store, table, columns))
        return false;
    struct text sql = {0};
    text_append_string(&sql, "SELECT id");
    int count = 0;
    for (; columns[count]; count++)
        text_format(&sql, ", %s", columns[count]);
    text_format(&sql, " FROM %s WHERE id > %" PRId64, table, reader.last_id);
    struct rows rows = rows_start(store, sql_string(&sql), err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        for (int i = 0; i < count; i++)
            if (i >= (int)text_count)
                cells[i] = rows_integer(&rows, i + 1);
            else if (!(cells[i] = (intptr_t)string_pool_intern(texts, rows_text(&rows, i + 1))))
                rows.failed = !fail_no_memory(err);
        rows.failed = rows.failed || !visit(context, rows_integer(&rows, 0), cells, err);
    }
    return rows_finish(&rows);
}
