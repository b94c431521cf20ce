#include "machine/code/elf_code.h"

#include "disassemble/instruction_set.h"

// A module's addresses are its file offsets. The relocation of an instruction's operand is its
// first, and counts from its own place.
static const struct elf_reference *find_in_module(const struct elf_code *source, uint64_t address,
                                                  const struct instruction *instruction,
                                                  uint64_t *offset)
{
    for (uint64_t place = address; place < address + instruction->size; place++) {
        const struct elf_reference *reference = elf_references_find(&source->references, place);
        if (reference) {
            *offset = reference->offset + (instruction->operand - place);
            return reference;
        }
    }
    *offset = instruction->operand;
    return NULL;
}

static bool name_operand(void *context, uint64_t address, const struct instruction *instruction,
                         struct code_name *name, struct error *err)
{
    struct elf_code *source = context;
    const struct binary *binary = source->binary;
    const struct elf_reference *reference;
    uint64_t offset;
    if (binary->code->header.e_type == ET_REL)
        reference = find_in_module(source, address, instruction, &offset);
    else if ((reference = elf_references_find(&source->references, instruction->operand)))
        offset = reference->offset;
    else if (!elf_file_offset_of(binary->code, instruction->operand, &offset))
        return true;

    const struct symbol *symbol = symbol_table_find(&binary->table, offset);
    if (reference && reference->name)
        *name = (struct code_name){.name = reference->name, .offset = offset};
    else if (symbol && (!symbol->label || symbol->start == offset))
        *name = name_in_table(&binary->table, symbol, offset, &source->scratch);
    name->is_elsewhere = reference;
    return !source->scratch.failed || fail_no_memory(err);
}

static bool open_binary(struct elf_code *source, const struct binary *binary)
{
    if (source->binary == binary)
        return true;
    elf_code_deinit(source);
    source->binary = binary;
    unsigned machine = binary->code->header.e_machine;
    return ((machine != EM_ARM && machine != EM_AARCH64) ||
            arm_marks_read(&source->marks, binary)) &&
           elf_references_read(&source->references, binary->code);
}

bool elf_code_find(struct elf_code *source, const struct code_request *request,
                   struct function_code *code, struct error *err)
{
    const struct binary *binary = &request->dso->binary;
    const struct elf_file *file = binary->code;
    uint64_t start = request->symbol->start;
    // A vmlinux may hold debug information alone.
    if (!file ||
        (request->dso->kind == DSO_KERNEL && !elf_file_section(file, ".text", &(GElf_Shdr){0})))
        return true;
    struct cursor bytes = elf_file_bytes(file);
    cursor_take(&bytes, start);
    bytes = cursor_split(&bytes, request->symbol->end - start);
    if (bytes.overrun)
        return true;
    if (!open_binary(source, binary))
        return fail_no_memory(err);

    *code = (struct function_code){.bytes = bytes,
                                   .address = start,
                                   .set = instruction_set_of_machine(file->header.e_machine),
                                   .name_operand = name_operand,
                                   .source = source};
    binary_address_of(binary, start, &code->address);
    // Only the data of such files is big-endian.
    if (code->set == SET_ARM64 || (code->set == SET_ARM && file->header.e_flags & EF_ARM_BE8))
        code->bytes.swap = HOST_IS_BIG_ENDIAN;
    arm_marks_apply(&source->marks, start, code);
    return true;
}

void elf_code_deinit(struct elf_code *source)
{
    vector_free(&source->marks.list);
    elf_references_deinit(&source->references);
    text_deinit(&source->scratch);
    *source = (struct elf_code){0};
}
