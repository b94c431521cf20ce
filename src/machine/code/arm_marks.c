#include "machine/code/arm_marks.h"

#include "disassemble/instruction_set.h"
#include "elf/elf_references.h"

static enum instruction_set set_of_mapping_symbol(const char *name)
{
    if (name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
        return SET_UNSUPPORTED;
    return name[1] == 'a'   ? SET_ARM
           : name[1] == 't' ? SET_THUMB
           : name[1] == 'x' ? SET_ARM64
           : name[1] == 'd' ? SET_DATA
                            : SET_UNSUPPORTED;
}

static bool read_list(struct arm_marks *marks, const struct elf_file *file, uint32_t type,
                      const struct elf_file *runtime)
{
    struct elf_symbol_list list;
    if (!file || !elf_file_symbol_list(file, type, &list))
        return true;
    for (size_t i = 1; i < list.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_list_get(&list, i, &entry);
        if (!name || entry.st_shndx == SHN_UNDEF)
            continue;
        struct code_mark mark = {.set = set_of_mapping_symbol(name)};
        marks->are_complete |= mark.set != SET_UNSUPPORTED;
        if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(entry.st_info) == STT_FUNC) {
            mark.set = entry.st_value & 1 ? SET_THUMB : SET_ARM;
            entry.st_value &= ~(uint64_t)1;
        }
        if (mark.set && elf_offset_of_symbol(runtime, &entry, &mark.start) &&
            !vector_push(&marks->list, mark))
            return false;
    }
    return true;
}

// Of marks at one place the last counts, which is that of code rather than of empty data.
static int compare_marks(const void *left, const void *right)
{
    const struct code_mark *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start ? 1 : -1) : (int)a->set - (int)b->set;
}

bool arm_marks_read(struct arm_marks *marks, const struct binary *binary)
{
    const struct elf_file *symbols = binary_symtab_file(binary), *code = binary->code;
    if (!read_list(marks, symbols ? symbols : binary->mini_debug, SHT_SYMTAB, code) ||
        !read_list(marks, code, SHT_DYNSYM, code))
        return false;
    if (marks->list.count)
        qsort(marks->list.items, marks->list.count, sizeof *marks->list.items, compare_marks);
    return true;
}

void arm_marks_apply(const struct arm_marks *marks, uint64_t start, struct function_code *code)
{
    const struct code_mark *list = marks->list.items;
    size_t after = 0;
    for (size_t end = marks->list.count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (list[middle].start <= start)
            after = middle + 1;
        else
            end = middle;
    }
    // A linker's stubs have no marks of their own, and may follow data.
    if (after && (list[after - 1].start == start ||
                  (marks->are_complete && list[after - 1].set != SET_DATA)))
        code->set = list[after - 1].set;
    else if (code->set == SET_ARM)
        code->set = arm_or_thumb(code->bytes, code->address);
    if (list) {
        code->marks = list + after;
        code->marks_end = list + marks->list.count;
    }
}
