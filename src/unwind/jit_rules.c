// libdw takes CFI only from an ELF file, so a function's table is wrapped in the least of one.
// That lasts for one look-up, as few addresses of a function are ever asked for.
#include "unwind/jit_rules.h"

#include "base/containers/hash.h"

#include <elfutils/libdw.h>
#include <errno.h>
#include <gelf.h>

#define SECTION_NAMES "\0.eh_frame"

enum {
    TABLE_ALIGNMENT = 8,
    // Where the wrapped function starts. Any address but 0 would do, since its table is relative.
    CODE_ADDRESS = 0x1000,
};

struct known_rule {
    const struct jit_function *function;
    uint64_t address;
    const struct rule *rule;
};

// An ELF file of either class and byte order is written field by field.
struct image {
    struct text bytes;
    size_t word_size;
    bool big_endian;
};

static void put(struct image *image, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)(value >> 8 * (image->big_endian ? size - 1 - i : i));
        text_append(&image->bytes, &byte, 1);
    }
}

static void put_section(struct image *image, GElf_Shdr section)
{
    put(image, section.sh_name, 4);
    put(image, section.sh_type, 4);
    put(image, 0, image->word_size); // flags
    put(image, section.sh_addr, image->word_size);
    put(image, section.sh_offset, image->word_size);
    put(image, section.sh_size, image->word_size);
    put(image, 0, 8);                // link, info
    put(image, 0, image->word_size); // alignment
    put(image, 0, image->word_size); // entry size
}

static void wrap_table(struct image *image, uint16_t machine, uint64_t address,
                       const struct text *table)
{
    bool is_wide = image->word_size == 8;
    size_t header_size = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    size_t section_size = is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    unsigned char ident[EI_NIDENT] = ELFMAG;
    ident[EI_CLASS] = is_wide ? ELFCLASS64 : ELFCLASS32;
    ident[EI_DATA] = image->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    ident[EI_VERSION] = EV_CURRENT;
    text_append(&image->bytes, ident, sizeof ident);
    put(image, ET_DYN, 2);
    put(image, machine, 2);
    put(image, EV_CURRENT, 4);
    put(image, 0, image->word_size); // entry point
    put(image, 0, image->word_size); // program headers
    put(image, header_size, image->word_size);
    put(image, 0, 4); // flags
    put(image, header_size, 2);
    put(image, 0, 4); // the program headers' size and number
    put(image, section_size, 2);
    put(image, 3, 2); // sections
    put(image, 2, 2); // the one with their names

    size_t contents = header_size + 3 * section_size;
    put_section(image, (GElf_Shdr){0});
    put_section(image, (GElf_Shdr){.sh_name = 1,
                                   .sh_type = SHT_PROGBITS,
                                   .sh_addr = address,
                                   .sh_offset = contents,
                                   .sh_size = table->length});
    put_section(image, (GElf_Shdr){.sh_type = SHT_STRTAB,
                                   .sh_offset = contents + table->length,
                                   .sh_size = sizeof SECTION_NAMES});
    text_append(&image->bytes, table->bytes, table->length);
    text_append(&image->bytes, SECTION_NAMES, sizeof SECTION_NAMES);
}

// NULL when memory runs out, which only errno tells from a table without this row.
static const struct rule *translate_row(struct rule_pool *pool, const struct cpu *cpu,
                                        struct text *file, uint64_t address)
{
    errno = 0;
    Elf *elf = elf_memory(file->bytes, file->length);
    Dwarf_CFI *cfi = elf ? dwarf_getcfi_elf(elf) : NULL;
    Dwarf_Frame *row = NULL;
    const struct rule *rule;
    if (cfi && dwarf_cfi_addrframe(cfi, address, &row) == 0)
        rule = rule_translate(pool, row, cpu);
    else
        rule = errno == ENOMEM ? NULL : rule_of_kind(RULE_JIT);
    free(row);
    dwarf_cfi_end(cfi);
    elf_end(elf);
    return rule && rule->kind == RULE_NO_CFI ? rule_of_kind(RULE_JIT) : rule;
}

static const struct rule *work_out(struct rule_pool *pool, const struct cpu *cpu,
                                   const struct jit_function *function, uint64_t address,
                                   struct error *err)
{
    struct text table = {0};
    struct image image = {.word_size = cpu->word_size,
                          .big_endian = function->file->swap != HOST_IS_BIG_ENDIAN};
    const struct rule *rule = NULL;
    if (jit_function_read(function, JIT_PART_UNWIND, &table, err)) {
        const struct symbol *symbol = &function->symbol;
        uint64_t size =
            (symbol->end - symbol->start + TABLE_ALIGNMENT - 1) & -(uint64_t)TABLE_ALIGNMENT;
        wrap_table(&image, cpu->elf_machine, CODE_ADDRESS + size, &table);
        if (!image.bytes.failed)
            rule = translate_row(pool, cpu, &image.bytes, CODE_ADDRESS + (address - symbol->start));
        if (!rule)
            fail_no_memory(err);
    }
    text_deinit(&image.bytes);
    text_deinit(&table);
    return rule;
}

const struct rule *jit_rules_find(struct jit_rules *rules, struct rule_pool *pool,
                                  const struct cpu *cpu, const struct jit_function *function,
                                  uint64_t address, struct error *err)
{
    if (!function->parts[JIT_PART_UNWIND].size)
        return rule_of_kind(RULE_JIT);
    struct hash_search search = {.key = address ^ hash_integer((uintptr_t)function)};
    for (struct hash_slot *slot; (slot = hash_table_next(&rules->by_place, &search));) {
        const struct known_rule *known = slot->pointer;
        if (known->function == function && known->address == address)
            return known->rule;
    }
    const struct rule *rule = work_out(pool, cpu, function, address, err);
    if (!rule)
        return NULL;
    struct known_rule *known = arena_allocate(&rules->memory, sizeof *known);
    if (!known || !hash_table_add_pointer(&rules->by_place, search.key, known))
        return null_for_no_memory(err);
    *known = (struct known_rule){function, address, rule};
    return rule;
}

void jit_rules_deinit(struct jit_rules *rules)
{
    hash_table_deinit(&rules->by_place);
    arena_deinit(&rules->memory);
}
