// The line number state machine of DWARF 2 to 5 (section 6.2 of version 5).
//
// libdw has one too, but it sorts the rows of all sequences together. The linker puts discarded
// functions at address 0, and the rows of a long one then mingle with those of real code.
#include "symbols/dwarf/source_lines.h"

#include <dwarf.h>

struct line_machine {
    struct source_lines *lines;
    uint64_t code_start;
    struct cursor program;

    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const unsigned char *operand_counts; // of the standard opcodes, from 1

    struct line_row row;
    size_t first_row; // of the present sequence
};

static const struct line_row initial_row = {.file = 1, .line = 1};

// The tables of folders and files are left to libdw.
static bool read_header(struct line_machine *machine, struct cursor c)
{
    uint64_t length = cursor_u32(&c);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    machine->program = cursor_split(&c, offset_size == 8 ? cursor_u64(&c) : length);
    uint16_t version = cursor_u16(&machine->program);
    cursor_take(&machine->program, version >= 5 ? 2 : 0); // address and segment sizes
    struct cursor header =
        cursor_split(&machine->program, cursor_unsigned(&machine->program, offset_size));
    machine->instruction_size = cursor_u8(&header);
    cursor_take(&header, version >= 4 ? 2 : 1); // operations per instruction, default is_stmt
    machine->line_base = (int8_t)cursor_u8(&header);
    machine->line_range = cursor_u8(&header);
    machine->opcode_base = cursor_u8(&header);
    machine->operand_counts = cursor_take(&header, machine->opcode_base - 1U);
    return version >= 2 && version <= 5 && machine->line_range && !header.overrun;
}

// Of several rows for one address, the last is the one that covers the instruction.
static bool add_row(struct line_machine *machine)
{
    struct source_lines *lines = machine->lines;
    if (lines->rows.count > machine->first_row &&
        lines->rows.items[lines->rows.count - 1].address == machine->row.address)
        lines->rows.count--;
    return vector_push(&lines->rows, machine->row);
}

static bool end_sequence(struct line_machine *machine)
{
    struct source_lines *lines = machine->lines;
    if (!add_row(machine))
        return false;
    struct line_sequence sequence = {machine->first_row, lines->rows.count - machine->first_row};
    bool discarded = lines->rows.items[sequence.first].address < machine->code_start;
    if (discarded)
        lines->rows.count = sequence.first;
    machine->first_row = lines->rows.count;
    machine->row = initial_row;
    return discarded || vector_push(&lines->sequences, sequence);
}

static bool run_extended(struct line_machine *machine)
{
    struct cursor c = cursor_split(&machine->program, cursor_uleb128(&machine->program));
    uint8_t opcode = cursor_u8(&c);
    if (opcode == DW_LNE_set_address)
        machine->row.address = cursor_unsigned(&c, cursor_left(&c));
    return opcode != DW_LNE_end_sequence || end_sequence(machine);
}

static void advance(struct line_machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->instruction_size;
}

static bool run_opcode(struct line_machine *machine)
{
    struct cursor *c = &machine->program;
    uint8_t opcode = cursor_u8(c);
    if (opcode >= machine->opcode_base) {
        int steps = opcode - machine->opcode_base;
        advance(machine, steps / machine->line_range);
        machine->row.line += machine->line_base + steps % machine->line_range;
        return add_row(machine);
    }
    switch (opcode) {
    case 0:
        return run_extended(machine);
    case DW_LNS_copy:
        return add_row(machine);
    case DW_LNS_advance_pc:
        advance(machine, cursor_uleb128(c));
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (UINT8_MAX - machine->opcode_base) / machine->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += cursor_u16(c);
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)cursor_sleb128(c);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_uleb128(c);
        break;
    default:
        for (int i = 0; i < machine->operand_counts[opcode - 1]; i++)
            cursor_uleb128(c);
    }
    return true;
}

bool source_lines_read(struct source_lines *lines, struct cursor program, uint64_t code_start)
{
    struct line_machine machine = {.lines = lines, .code_start = code_start, .row = initial_row};
    bool has_header = read_header(&machine, program);
    while (has_header && cursor_left(&machine.program))
        if (!run_opcode(&machine))
            return false;
    lines->damaged = !has_header || machine.program.overrun;

    vector_each (sequence, &lines->sequences) {
        const struct line_row *rows = &lines->rows.items[sequence->first];
        struct range range = {rows[0].address, rows[sequence->count - 1].address, 0, sequence};
        if (!range_map_overlay(&lines->by_address, range))
            return false;
    }
    return true;
}

const struct line_row *source_lines_find(const struct source_lines *lines, uint64_t address)
{
    const struct range *range = range_map_find(&lines->by_address, address);
    if (!range)
        return NULL;
    const struct line_sequence *sequence = range->owner;
    const struct line_row *row = &lines->rows.items[sequence->first];
    for (size_t count = sequence->count, half; (half = count / 2); count -= half)
        row += row[half].address <= address ? half : 0;
    return row;
}

void source_lines_deinit(struct source_lines *lines)
{
    range_map_deinit(&lines->by_address);
    vector_free(&lines->sequences);
    vector_free(&lines->rows);
}
