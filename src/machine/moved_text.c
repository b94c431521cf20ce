// Any of these is evidence:
//
//   the file is the program itself, which cannot be closed
//   the memory is exactly the whole huge pages of the file's mapping
//   it exactly fills a hole in the file's mapping, as perf finds it in a running process
#include "machine/moved_text.h"

#define HUGE_PAGE_MASK ((UINT64_C(2) << 20) - 1)

static bool is_of_kind(const struct range *range, enum dso_kind kind)
{
    return range && ((const struct dso *)range->owner)->kind == kind;
}

// Adds the addresses of `part`, as the mapping of `file` has them or would go on to.
static bool add_text(struct address_space *space, const struct range *file, struct range part)
{
    part.offset = file->offset + (part.start - file->start);
    part.owner = file->owner;
    return range_map_overlay(&space->text, part);
}

static bool note_anonymous(struct address_space *space, struct range range)
{
    const struct range *old = range_map_find(&space->maps, range.start);
    if (!is_of_kind(old, DSO_FILE) || range.end != (old->end & ~HUGE_PAGE_MASK) ||
        range.start != ((old->start + HUGE_PAGE_MASK) & ~HUGE_PAGE_MASK))
        return true;
    return add_text(space, old, range);
}

static bool note_hole_before(struct address_space *space, struct range range)
{
    const struct range *hole = range_map_find(&space->maps, range.start - 1);
    if (!is_of_kind(hole, DSO_JIT) || hole->end != range.start)
        return true;
    const struct range *before = range_map_find(&space->maps, hole->start - 1);
    if (!before || before->owner != range.owner ||
        before->offset - before->start != range.offset - range.start)
        return true;
    return add_text(space, before, *hole);
}

bool moved_text_note(struct address_space *space, struct range range, bool executable)
{
    if (!is_of_kind(&range, DSO_FILE))
        return note_anonymous(space, range);
    if (executable && space->awaits_program) {
        space->program = range.owner;
        space->awaits_program = false;
    }
    if (executable && range.owner == space->program)
        return range_map_overlay(&space->text, range);
    const struct range *stale = range_map_next(&space->text, range.start);
    if (stale && stale->start < range.end &&
        !range_map_overlay(&space->text, (struct range){.start = range.start, .end = range.end}))
        return false;
    return note_hole_before(space, range);
}

// A loader's first mapping may span all segments, and so cover data that a JIT is later given.
static bool is_code(const struct binary *binary, uint64_t offset)
{
    const struct elf_file *file = binary->code ? binary->code : binary->debug;
    if (!file)
        return true; // it stays unnamed, with the advice on the missing file
    vector_each (segment, &file->segments)
        if (segment->executable && offset - segment->offset < segment->file_size)
            return true;
    return false;
}

bool moved_text_locate(const struct address_space *space, uint64_t address,
                       struct location *location, struct error *err)
{
    const struct range *range = range_map_find(&space->text, address);
    if (!range || !range->owner)
        return true;
    struct location moved = {.dso = range->owner,
                             .address = range->offset + (address - range->start)};
    if (!dso_load(space->dsos->set, moved.dso, err))
        return false;
    if (is_code(&moved.dso->binary, moved.address))
        *location = moved;
    return true;
}
