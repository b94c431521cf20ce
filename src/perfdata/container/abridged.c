#include "perfdata/container/abridged.h"

#include "perfdata/format.h"

#include <linux/perf_event.h>

void abridged_sample_make(unsigned char *start, size_t head_size, struct unread_bytes rest)
{
    struct unread_bytes middle = {rest.input, rest.offset - sizeof middle,
                                  rest.size - ABRIDGED_TAIL_SIZE + sizeof middle};
    uint16_t size = (uint16_t)(head_size + ABRIDGED_TAIL_SIZE);
    memcpy(start + offsetof(struct perf_event_header, size), &size, sizeof size);
    memcpy(start + head_size - sizeof middle, &middle, sizeof middle);
}

bool abridged_sample_restore(struct raw_record *sample, struct arena *memory, struct error *err)
{
    struct cursor body = raw_record_body(sample), head;
    struct unread_bytes middle = abridged_take(&body, &head);
    size_t head_size = cursor_left(&head), rest = middle.size + ABRIDGED_TAIL_SIZE;
    unsigned char *whole = arena_allocate(memory, head_size + rest);
    if (!whole)
        return fail_no_memory(err);
    sample->body = memcpy(whole, head.at, head_size);
    sample->size = (uint32_t)(head_size + rest);
    sample->is_abridged = false;
    return input_read_at(middle.input, whole + head_size, rest, middle.offset, err);
}
