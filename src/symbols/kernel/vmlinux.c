#include "symbols/kernel/vmlinux.h"

#include "symbols/elf_symbols.h"
#include "symbols/settle.h"

static const char *find_defect(struct vmlinux *vmlinux, const struct recorded_kernel *recorded)
{
    const struct elf_file *file = vmlinux->binary.code;
    struct elf_symbol_list list;
    if (recorded->build_id.size && !build_id_matches(&recorded->build_id, &file->build_id))
        return "is not the recorded kernel: its build id differs";
    if (!elf_file_symbol_list(file, SHT_SYMTAB, &list))
        return "has no symbol table: it was stripped";
    for (size_t i = 1; i < list.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_list_get(&list, i, &entry);
        if (name)
            kernel_landmarks_note(&vmlinux->landmarks, name, entry.st_value);
    }
    if (!(vmlinux->landmarks.text || vmlinux->landmarks.stext) ||
        !recorded_kernel_shift(recorded, &vmlinux->landmarks, &vmlinux->shift))
        return "is no kernel: it lacks _text or _stext";
    return NULL;
}

// A file of debug information alone has no bytes in its segments, so their offsets collide. No
// other file tells the true ones: lay the segments end to end.
static void invent_offsets(struct elf_file *file)
{
    uint64_t offset = 0;
    vector_each (segment, &file->segments) {
        segment->offset = offset;
        segment->file_size = segment->memory_size;
        offset += segment->memory_size;
    }
}

static bool make_table(struct binary *binary)
{
    return elf_symbols_append(&binary->table, binary->code, SHT_SYMTAB, binary->code) &&
           symbol_table_settle_kernel(&binary->table);
}

bool vmlinux_read(struct vmlinux *vmlinux, struct elf_file *file, struct binary_cache *cache,
                  const struct recorded_kernel *recorded, const char **defect)
{
    *vmlinux = (struct vmlinux){.binary.code = file};
    *defect = find_defect(vmlinux, recorded);
    if (*defect) {
        vmlinux_deinit(vmlinux);
        return true;
    }
    if (!elf_file_section(file, ".text", &(GElf_Shdr){0}))
        invent_offsets(file);
    return binary_read_table(&vmlinux->binary, cache, false, make_table);
}

void vmlinux_deinit(struct vmlinux *vmlinux)
{
    binary_deinit(&vmlinux->binary);
    *vmlinux = (struct vmlinux){0};
}
