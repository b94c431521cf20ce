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

    struct line_header *header;

    struct line_row row, opening;
    size_t first_row; // of the present sequence
};

static const struct line_row initial_row = {.file = 1, .line = 1};

// Of several rows for one address, the last is the one that covers the instruction.
static bool add_row(struct line_machine *machine)
{
    struct source_lines *lines = machine->lines;
    if (lines->rows.count == machine->first_row)
        machine->opening = machine->row;
    else if (lines->rows.items[lines->rows.count - 1].address == machine->row.address)
        lines->rows.count--;
    return vector_push(&lines->rows, machine->row);
}

static bool end_sequence(struct line_machine *machine)
{
    struct source_lines *lines = machine->lines;
    if (!add_row(machine))
        return false;
    struct line_sequence sequence = {.first = machine->first_row,
                                     .count = lines->rows.count - machine->first_row,
                                     .opening = machine->opening};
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
    if (opcode == DW_LNE_define_file)
        return line_header_add_file(machine->header, &c);
    return opcode != DW_LNE_end_sequence || end_sequence(machine);
}

static void advance(struct line_machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->header->instruction_size;
}

static bool run_opcode(struct line_machine *machine)
{
    struct cursor *c = &machine->program;
    uint8_t opcode = cursor_u8(c);
    if (opcode >= machine->header->opcode_base) {
        int steps = opcode - machine->header->opcode_base;
        advance(machine, steps / machine->header->line_range);
        machine->row.line += machine->header->line_base + steps % machine->header->line_range;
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
        advance(machine, (UINT8_MAX - machine->header->opcode_base) / machine->header->line_range);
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
        for (int i = 0; i < machine->header->operand_counts[opcode - 1]; i++)
            cursor_uleb128(c);
    }
    return true;
}

bool source_lines_read(struct source_lines *lines, struct line_header *header, uint64_t code_start)
{
    struct line_machine machine = {.lines = lines,
                                   .code_start = code_start,
                                   .program = header->program,
                                   .header = header,
                                   .row = initial_row};
    while (header->is_valid && cursor_left(&machine.program))
        if (!run_opcode(&machine))
            return false;
    lines->damaged = !header->is_valid || machine.program.overrun;

    vector_each (sequence, &lines->sequences) {
        const struct line_row *rows = &lines->rows.items[sequence->first];
        struct range range = {rows[0].address, rows[sequence->count - 1].address, 0, sequence};
        const struct line_sequence *earlier = source_lines_sequence(lines, range.start);
        if (earlier && lines->rows.items[earlier->first].address == range.start)
            sequence->twin = earlier;
        if (!range_map_overlay(&lines->by_address, range))
            return false;
    }
    return true;
}

bool source_lines_refit(struct source_lines *lines, uint64_t shift, uint64_t end)
{
    struct line_sequence *sequence = lines->sequences.items;
    lines->rows.count = sequence->count;
    vector_each (row, &lines->rows)
        row->address -= shift;
    range_map_deinit(&lines->by_address);
    sequence->count++;
    return vector_push(&lines->rows, (struct line_row){.address = UINT64_MAX}) &&
           range_map_overlay(&lines->by_address,
                             (struct range){lines->rows.items[0].address, end, 0, sequence});
}

struct line_sequence *source_lines_sequence(const struct source_lines *lines, uint64_t address)
{
    const struct range *range = range_map_find(&lines->by_address, address);
    return range ? range->owner : NULL;
}

const struct line_row *source_lines_row(const struct source_lines *lines,
                                        const struct line_sequence *sequence, uint64_t address)
{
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
