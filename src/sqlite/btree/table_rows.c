#include "sqlite/btree/table_rows.h"

// For a size, which is below 2^14, in front of bytes that put_varint would overwrite.
static uint8_t *put_short_varint(uint8_t *out, size_t value)
{
    if (value >= ONE_BYTE_VARINTS)
        *out++ = (uint8_t)(value >> 7 | 0x80);
    *out = value & 0x7f;
    return out + 1;
}

// A cell is the size of its record, the rowid and the record.
static uint8_t *put_integer_row(uint8_t *cell, const int64_t *row, size_t column_count)
{
    uint8_t *record = put_varint(cell + 1, (uint64_t)row[0]), *types = record + 1;
    uint8_t *end = types + column_count;
    record[0] = (uint8_t)(1 + column_count);
    types[0] = SERIAL_NULL;
    for (size_t i = 1; i < column_count; i++)
        end = put_integer(end, row[i], &types[i]);

    size_t size = (size_t)(end - record);
    if (LIKELY(size < ONE_BYTE_VARINTS)) {
        cell[0] = (uint8_t)size;
        return end;
    }
    memmove(cell + 2, cell + 1, (size_t)(end - cell - 1));
    put_short_varint(cell, size);
    return end + 1;
}

bool table_rows_add_integers(struct btree *tree, const int64_t *values, size_t column_count,
                             size_t row_count, struct error *err)
{
    for (const int64_t *row = values; row_count--; row += column_count) {
        const uint8_t *end = put_integer_row(btree_next_cell(tree), row, column_count);
        if (!btree_add_cell(tree, end, (struct btree_key){.rowid = row[0]}, err))
            return false;
    }
    return true;
}

enum {
    MAX_RECORD_HEADER_SIZE = 2 + MAX_TABLE_COLUMNS * MAX_VARINT_SIZE + ENCODING_SLACK,
    OVERFLOW_LINK_SIZE = 4,
};

struct encoded_record {
    const uint8_t *bytes;
    size_t size;
};

static size_t record_size_bound(const struct cell *cells, size_t column_count)
{
    size_t bound = MAX_RECORD_HEADER_SIZE + ENCODING_SLACK;
    for (size_t i = 1; i < column_count; i++)
        bound += cells[i].type == CELL_TEXT || cells[i].type == CELL_BLOB ? cells[i].length
                                                                          : sizeof(int64_t);
    return bound;
}

// The values are placed first, and then the header, whose size is known by then, before them.
static struct encoded_record encode_record(uint8_t *buffer, const struct cell *cells,
                                           size_t column_count)
{
    uint8_t types[MAX_RECORD_HEADER_SIZE], *type = types;
    uint8_t *values = buffer + MAX_RECORD_HEADER_SIZE, *end = values;
    *type++ = SERIAL_NULL;
    for (const struct cell *cell = cells + 1; cell < cells + column_count; cell++) {
        if (cell->type == CELL_NULL) {
            *type++ = SERIAL_NULL;
        } else if (cell->type == CELL_INTEGER) {
            end = put_integer(end, cell->integer, type++);
        } else {
            uint64_t empty_type = cell->type == CELL_TEXT ? SERIAL_TEXT : SERIAL_BLOB;
            type = put_varint(type, empty_type + 2 * (uint64_t)cell->length);
            if (cell->length)
                end = mempcpy(end, cell->bytes, cell->length);
        }
    }
    size_t types_size = (size_t)(type - types);
    size_t header_size = types_size + (types_size + 1 < ONE_BYTE_VARINTS ? 1 : 2);
    uint8_t *start = values - header_size;
    memcpy(put_short_varint(start, header_size), types, types_size);
    return (struct encoded_record){start, (size_t)(end - start)};
}

// How much of a record stays in its leaf. The format prescribes these sums.
static size_t local_size(size_t record_size, size_t page_size)
{
    size_t most = page_size - 35, least = (page_size - 12) * 32 / 255 - 23;
    if (record_size <= most)
        return record_size;
    size_t filling_pages = least + (record_size - least) % (page_size - OVERFLOW_LINK_SIZE);
    return filling_pages <= most ? filling_pages : least;
}

// Writes a chain of pages, each of which starts with the number of the next.
static bool write_overflow(struct page_file *file, const uint8_t *bytes, size_t size,
                           uint32_t *first_page, struct error *err)
{
    size_t room = file->page_size - OVERFLOW_LINK_SIZE, count = (size + room - 1) / room;
    uint8_t *pages = calloc(count, file->page_size);
    if (!pages)
        return fail_no_memory(err);
    uint64_t slot = page_file_reserve(file, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t next = i + 1 < count ? page_file_number(file, slot + i + 1) : 0;
        uint8_t *content = put_big_endian(pages + i * file->page_size, next, OVERFLOW_LINK_SIZE);
        memcpy(content, bytes + i * room, min_u64(room, size - i * room));
    }
    *first_page = page_file_number(file, slot);
    bool ok = page_file_write(file, slot, pages, count, err);
    free(pages);
    return ok;
}

bool table_rows_add(struct btree *tree, const struct cell *cells, size_t column_count,
                    struct text *scratch, struct error *err)
{
    if (!text_reserve(scratch, record_size_bound(cells, column_count)))
        return fail_no_memory(err);
    struct encoded_record record = encode_record((uint8_t *)scratch->bytes, cells, column_count);
    size_t local = local_size(record.size, tree->file->page_size);

    uint8_t *end = put_varint(btree_next_cell(tree), record.size);
    end = put_varint(end, (uint64_t)cells[0].integer);
    end = mempcpy(end, record.bytes, local);
    if (local < record.size) {
        uint32_t first_page;
        if (!write_overflow(tree->file, record.bytes + local, record.size - local, &first_page,
                            err))
            return false;
        end = put_big_endian(end, first_page, OVERFLOW_LINK_SIZE);
    }
    return btree_add_cell(tree, end, (struct btree_key){.rowid = cells[0].integer}, err);
}
