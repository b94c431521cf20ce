#include "machine/code/jitdump_code.h"

#include "disassemble/instruction_set.h"

// Only what was there before the caller, and still is at the end, is sure to be what it called.
static bool name_operand(void *context, uint64_t address, const struct instruction *instruction,
                         struct code_name *name, struct error *err)
{
    (void)address, (void)err;
    const struct jitdump_code *source = context;
    const struct symbol *symbol = jit_code_find(source->jit, NULL, instruction->operand);
    const struct jit_function *callee = symbol ? jit_code_function(source->jit, symbol) : NULL;
    if (callee && callee != source->function && callee->time <= source->function->time &&
        !source->function->moved_from) // a move changes the distances, and the dump has the old
        *name = (struct code_name){symbol->name, instruction->operand - symbol->start, false};
    return true;
}

bool jitdump_code_find(struct jitdump_code *source, const struct code_request *request,
                       enum instruction_set recorded_set, struct function_code *code,
                       struct error *err)
{
    source->jit = request->symbol->name ? request->dso->jit : NULL;
    source->function = source->jit ? jit_code_function(source->jit, request->symbol) : NULL;
    if (!source->function)
        return true;
    if (!jit_function_read(source->function, JIT_PART_CODE, &source->bytes, err))
        return false;
    if (!source->bytes.length) {
        code->missing = "The jitdump names the function, but does not hold its code.";
        return true;
    }
    const struct jitdump_file *file = source->function->file;
    *code = (struct function_code){
        .bytes = cursor_over(source->bytes.bytes, source->bytes.length, file->swap),
        .address = request->symbol->start,
        .set = file->machine ? instruction_set_of_machine(file->machine) : recorded_set,
        .name_operand = name_operand,
        .source = source,
    };
    return true;
}
