#include "import/known_lines.h"

enum {
    MOST_BYTES = 32 << 20,
};

struct known_line *known_lines_add(struct known_lines *lines, struct import_names *names,
                                   struct cursor line, uint64_t hash,
                                   const struct script_frame *frame)
{
    size_t length = cursor_left(&line);
    struct known_line *known = arena_allocate(&lines->memory, sizeof *known + length);
    if (!known || !hash_table_add_pointer(&lines->table, hash, known))
        return null_for_no_memory(names->err);
    lines->bytes += sizeof *known + length;
    known->length = (uint32_t)length;
    cursor_copy(&line, known->text, length);
    known->offset = frame->offset;
    known->named = (struct named_frame){.name = names_keep(names, frame->symbol),
                                        .address = frame->address,
                                        .is_inlined = frame->is_inlined};
    if (!known->named.name ||
        !names_dso(names, frame->dso, NULL, frame->address, &known->named.dso_id))
        return NULL;
    known->identity = names_identity(&known->named);
    return known;
}

void known_lines_limit(struct known_lines *lines)
{
    if (lines->bytes > MOST_BYTES)
        known_lines_deinit(lines);
}

void known_lines_deinit(struct known_lines *lines)
{
    hash_table_deinit(&lines->table);
    arena_deinit(&lines->memory);
    lines->bytes = 0;
}
