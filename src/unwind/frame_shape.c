#include "unwind/frame_shape.h"

#include "unwind/cpu.h"

#include <dwarf.h>

enum {
    POWERPC_SP = 1,
};

static bool is_in_memory(Dwarf_Frame *row, int number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    return dwarf_frame_register(row, number, room, &operations, &count) == 0 && count &&
           operations[0].atom == DW_OP_call_frame_cfa &&
           operations[count - 1].atom != DW_OP_stack_value;
}

static struct frame_shape shape_of(Dwarf_Frame *row, const struct cpu *cpu)
{
    Dwarf_Op *cfa;
    size_t count;
    if (dwarf_frame_cfa(row, &cfa, &count) != 0 || !count)
        return (struct frame_shape){0};
    bool on_sp =
        count == 1 && cfa->atom == DW_OP_bregx && cfa->number == (cpu ? cpu->sp : POWERPC_SP);
    return (struct frame_shape){
        .is_known = true,
        .saved_return = is_in_memory(row, dwarf_frame_info(row, NULL, NULL, NULL)),
        .moved_sp = !on_sp || cfa->number2,
        .has_frame =
            !on_sp || cfa->number2 > (cpu && cpu->link == NO_REGISTER ? cpu->word_size : 0),
        // arm64's compilers base the CFA on sp even so.
        .frame_pointer = cpu && (cpu->link == NO_REGISTER ? !on_sp : is_in_memory(row, cpu->fp)),
    };
}

bool frame_shape_at(struct file_cfi *cfi, uint64_t address, struct frame_shape *shape)
{
    const struct elf_file *file = cfi->binary->code ? cfi->binary->code : cfi->binary->debug;
    Dwarf_Frame *row;
    if (!file_cfi_row(cfi, address, &row))
        return false;
    *shape = row ? shape_of(row, cpu_for_elf(file->header.e_machine)) : (struct frame_shape){0};
    free(row);
    return true;
}
