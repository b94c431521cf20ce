#include "sqlite/btree/page_file.h"

#include "sqlite/btree/encoding.h"

#include <errno.h>
#include <unistd.h>

enum {
    LOCK_BYTE = 1 << 30,
    MAX_PAGES = (1 << 30) - 1, // what libsqlite3 takes by default: 4 TiB of 4 KiB pages
};

// The database header, as big-endian words.
enum {
    HEADER_PAGE_SIZE = 4, // in the upper half; 1 stands for 65536
    HEADER_CHANGE_COUNTER = 6,
    HEADER_PAGE_COUNT = 7,
    HEADER_PAGE_COUNT_VALID_FOR = 23, // a change counter
    HEADER_WORDS = 25,
};

static bool read_header(const struct output_file *output, uint32_t *header, struct error *err)
{
    ssize_t size = HEADER_WORDS * sizeof *header, got = pread(output->pending.fd, header, size, 0);
    return got == size || destination_fail(&output->destination, got < 0 ? errno : EIO, err);
}

bool page_file_init(struct page_file *file, const struct output_file *output, struct error *err)
{
    uint32_t header[HEADER_WORDS];
    if (!read_header(output, header, err))
        return false;
    uint32_t size = be32toh(header[HEADER_PAGE_SIZE]) >> 16;
    uint32_t count = be32toh(header[HEADER_PAGE_COUNT]);
    file->output = output;
    file->page_size = size == 1 ? 65536 : size;
    file->lock_slot = LOCK_BYTE / file->page_size;
    atomic_init(&file->slot_count, count - (count > file->lock_slot));
    return true;
}

static bool write_pages(const struct page_file *file, uint32_t number, const uint8_t *pages,
                        size_t count, struct error *err)
{
    return output_file_write(file->output, pages, count * file->page_size,
                             (uint64_t)(number - 1) * file->page_size, err);
}

bool page_file_write(const struct page_file *file, uint64_t slot, const uint8_t *pages,
                     size_t count, struct error *err)
{
    if (slot + count >= MAX_PAGES)
        return destination_fail(&file->output->destination, EFBIG, err);
    size_t run = slot < file->lock_slot ? min_u64(count, file->lock_slot - slot) : count;
    return write_pages(file, page_file_number(file, slot), pages, run, err) &&
           (run == count ||
            page_file_write(file, slot + run, pages + run * file->page_size, count - run, err));
}

bool page_file_replace(const struct page_file *file, uint32_t number, const uint8_t *page,
                       struct error *err)
{
    return write_pages(file, number, page, 1, err);
}

bool page_file_finish(const struct page_file *file, struct error *err)
{
    uint32_t header[HEADER_WORDS];
    if (!read_header(file->output, header, err))
        return false;
    header[HEADER_PAGE_COUNT] = htobe32(page_file_number(file, file->slot_count - 1));
    header[HEADER_CHANGE_COUNTER] = htobe32(be32toh(header[HEADER_CHANGE_COUNTER]) + 1);
    header[HEADER_PAGE_COUNT_VALID_FOR] = header[HEADER_CHANGE_COUNTER];
    return output_file_write(file->output, header, sizeof header, 0, err);
}
