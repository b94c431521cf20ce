#include "unwind/stack_copy.h"

void stack_copy_open(struct stack_copy *copy, const struct sample_extras *extras, struct error *err)
{
    copy->bytes = extras->user_stack.at ? extras->user_stack : cursor_over("", 0, false);
    copy->unread = extras->unread_stack;
    copy->err = err;
    copy->failed = false;
}

bool stack_copy_reach(struct stack_copy *copy, uint64_t size)
{
    size_t held = cursor_left(&copy->bytes);
    if (size > stack_copy_size(copy) || copy->failed)
        return false;
    // A read costs as much as copying some thousand bytes, so each at least doubles them.
    size_t added = min_u64(max_u64(size, 2 * held) - held, copy->unread.size);
    memmove(copy->buffer, copy->bytes.at, held);
    copy->failed = !input_read_at(copy->unread.input, copy->buffer + held, added,
                                  copy->unread.offset, copy->err);
    if (copy->failed)
        return false;
    copy->bytes = cursor_over(copy->buffer, held + added, copy->bytes.swap);
    copy->unread.offset += added;
    copy->unread.size -= added;
    return true;
}
