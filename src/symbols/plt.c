// A stub jumps through a GOT slot, and the relocation that fills the slot has the name. One that
// names no symbol is an IRELATIVE, whose addend is the address of an IFUNC in the same file.
#include "symbols/plt.h"

#include "base/containers/hash_table.h"
#include "elf/plt_stubs.h"
#include "symbols/elf_symbols.h"
#include "symbols/settle.h"

struct plt_naming {
    const struct elf_file *code, *symbols;
    struct elf_symbol_list imports;
    struct symbol_table ifuncs; // by address; read at first need
    bool ifuncs_read;

    struct plt_stubs stubs;
    struct hash_table unnamed; // slot -> 1 + index of a stub, or NAMED
    uint64_t lowest_slot;

    struct symbol_table *table;
    struct arena *names;
};

#define NAMED UINT64_MAX

static bool append_ifuncs(struct symbol_table *ifuncs, const struct elf_file *file, uint32_t type)
{
    struct elf_symbol_list list;
    if (!elf_file_symbol_list(file, type, &list))
        return true;
    for (size_t i = 1; i < list.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_list_get(&list, i, &entry);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC && entry.st_shndx != SHN_UNDEF &&
            !vector_push(&ifuncs->symbols, (struct symbol){.start = entry.st_value,
                                                           .end = entry.st_value,
                                                           .name = name,
                                                           .binding = elf_binding(&entry)}))
            return false;
    }
    return true;
}

static bool read_ifuncs(struct plt_naming *naming)
{
    if (naming->ifuncs_read)
        return true;
    naming->ifuncs_read = true;
    return append_ifuncs(&naming->ifuncs, naming->symbols, SHT_SYMTAB) &&
           append_ifuncs(&naming->ifuncs, naming->code, SHT_DYNSYM) &&
           symbol_table_settle(&naming->ifuncs);
}

// A REL relocation keeps its addend in the slot.
static uint64_t slot_contents(const struct elf_file *file, uint64_t slot)
{
    struct cursor bytes = elf_file_bytes(file);
    uint64_t offset;
    if (!elf_file_offset_of(file, slot, &offset))
        return 0;
    cursor_take(&bytes, offset);
    return cursor_unsigned(&bytes, gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT));
}

// Leaves *name NULL if the relocation tells none.
static bool find_target(struct plt_naming *naming, const GElf_Rela *relocation, const char **name)
{
    GElf_Sym entry;
    *name = elf_symbol_list_get(&naming->imports, GELF_R_SYM(relocation->r_info), &entry);
    if (GELF_R_SYM(relocation->r_info))
        return true;
    if (!read_ifuncs(naming))
        return false;
    uint64_t resolver = relocation->r_addend ? (uint64_t)relocation->r_addend
                                             : slot_contents(naming->code, relocation->r_offset);
    const struct symbol *ifunc = symbol_table_find(&naming->ifuncs, resolver);
    *name = ifunc ? ifunc->name : NULL;
    return true;
}

static bool add_stub(struct plt_naming *naming, const struct plt_stub *stub, const char *target)
{
    struct symbol symbol = {.binding = BINDING_GLOBAL};
    if (!target || !elf_file_offset_of(naming->code, stub->start, &symbol.start))
        return true;
    symbol.end = symbol.start + (stub->end - stub->start);
    symbol.name = arena_format(naming->names, "%.*s@plt", (int)strcspn(target, "@"), target);
    return symbol.name && vector_push(&naming->table->symbols, symbol);
}

static bool apply_relocations(struct plt_naming *naming, Elf_Data *relocations)
{
    GElf_Rela relocation;
    for (uint32_t i = 0; elf_relocation_get(relocations, i, &relocation); i++) {
        if (relocation.r_offset < naming->lowest_slot) // most do, and this spares them a look-up
            continue;
        struct hash_search search = {.key = relocation.r_offset};
        for (struct hash_slot *slot; (slot = hash_table_next(&naming->unnamed, &search));) {
            const char *target;
            if (slot->number == NAMED)
                break;
            if (!find_target(naming, &relocation, &target) ||
                !add_stub(naming, &naming->stubs.list.items[slot->number - 1], target))
                return false;
            slot->number = NAMED;
        }
    }
    return true;
}

static bool name_stubs(struct plt_naming *naming)
{
    for (size_t i = 0; i < naming->stubs.list.count; i++) {
        uint64_t slot = naming->stubs.list.items[i].slot;
        naming->lowest_slot = min_u64(naming->lowest_slot, slot);
        // A slot has two stubs at most. Taking more would make the table slow.
        struct hash_search search = {.key = slot};
        bool full = hash_table_next(&naming->unnamed, &search);
        full = full && hash_table_next(&naming->unnamed, &search);
        if (!full && !hash_table_add_number(&naming->unnamed, slot, i + 1))
            return false;
    }
    elf_file_symbol_list(naming->code, SHT_DYNSYM, &naming->imports);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(naming->code->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
            !apply_relocations(naming, elf_getdata(section, NULL)))
            return false;
    return true;
}

bool plt_append(struct symbol_table *table, const struct elf_file *code,
                const struct elf_file *symbols, struct arena *names)
{
    struct plt_naming naming = {
        .code = code,
        .symbols = symbols,
        .lowest_slot = UINT64_MAX,
        .table = table,
        .names = names,
    };
    bool ok =
        plt_stubs_find(&naming.stubs, code) && (!naming.stubs.list.count || name_stubs(&naming));
    vector_free(&naming.stubs.list);
    hash_table_deinit(&naming.unnamed);
    symbol_table_deinit(&naming.ifuncs);
    return ok;
}
