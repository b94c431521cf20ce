#include "record/exits.h"

#include "disassemble/x86_step.h"
#include "unwind/frame_shape.h"

enum {
    MOST_PARTS = 4, // the compiler moves code that seldom runs into parts of its own
};

struct search {
    struct binary *binary;
    struct file_cfi *cfi;
    struct entry_bounds parts[MOST_PARTS];
    size_t part_count;
    struct exits exits;
};

static bool is_in_a_part(const struct search *search, uint64_t address)
{
    for (size_t i = 0; i < search->part_count; i++)
        if (address >= search->parts[i].start && address < search->parts[i].end)
            return true;
    return false;
}

static bool add_part(struct search *search, uint64_t address)
{
    return search->part_count < MOST_PARTS &&
           file_cfi_entry(search->cfi, address, &search->parts[search->part_count++]) &&
           is_in_a_part(search, address);
}

static bool is_cold(const struct binary *binary, uint64_t address)
{
    uint64_t offset;
    const struct symbol *symbol = elf_file_offset_of(binary->code, address, &offset)
                                      ? symbol_table_find(&binary->table, offset)
                                      : NULL;
    return symbol && strstr(symbol->name, ".cold");
}

// A tail call comes after the frame has been given up.
static bool follow_jump(struct search *search, uint64_t address, const struct x86_step *jump)
{
    bool is_direct = jump->kind == X86_RELATIVE;
    if (is_direct && is_in_a_part(search, jump->operand))
        return true;
    struct frame_shape shape = {0};
    frame_shape_at(search->cfi, address, &shape);
    if (!is_direct)
        return shape.has_frame;
    return (shape.has_frame || is_cold(search->binary, jump->operand)) &&
           add_part(search, jump->operand);
}

static bool read_part(struct search *search, struct entry_bounds part)
{
    uint64_t offset;
    if (!elf_file_offset_of(search->binary->code, part.start, &offset))
        return false;
    struct cursor file = elf_file_bytes(search->binary->code);
    cursor_split(&file, offset);
    struct cursor code = cursor_split(&file, part.end - part.start);
    struct x86_step step;
    for (uint64_t address = part.start; address < part.end; address += step.size) {
        if (!x86_step_take(&code, true, address, &step))
            return false;
        if ((step.flow == FLOW_BRANCH || step.flow == FLOW_JUMP) &&
            !follow_jump(search, address, &step))
            return false;
        if (step.flow != FLOW_RETURN)
            continue;
        if (search->exits.count == MOST_EXITS)
            return false;
        search->exits.offsets[search->exits.count++] = offset + address - part.start;
    }
    return true;
}

struct exits exits_find(struct binary *binary, uint64_t offset)
{
    struct search search = {.binary = binary, .cfi = file_cfi_of(binary)};
    uint64_t address;
    bool is_sure = binary->code->header.e_machine == EM_X86_64 && search.cfi &&
                   binary_address_of(binary, offset, &address) && add_part(&search, address);
    for (size_t i = 0; is_sure && i < search.part_count; i++)
        is_sure = read_part(&search, search.parts[i]);
    return is_sure ? search.exits : (struct exits){0};
}
