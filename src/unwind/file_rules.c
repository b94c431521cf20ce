#include "unwind/file_rules.h"

enum {
    BLOCK_SIZE = 256,
    MAX_ENTRY_FUNCTION_SIZE = 4096,
    MAX_ENTRY_GAP_SIZE = 128, // above the size of a dynamic linker's entry code
};

// Hand-written code at the outer end of a stack, which often has no CFI.
static const struct {
    const char *name;
    enum rule_kind kind;
} known_functions[] = {
    {"_dl_start_user", RULE_OUTERMOST},
    {"clone", RULE_THREAD_START},
    {"__clone", RULE_THREAD_START},
};

struct file_rules *file_rules_create(struct binary *binary)
{
    struct file_cfi *cfi = file_cfi_of(binary);
    struct file_rules *rules = cfi ? calloc(1, sizeof *rules) : NULL;
    if (rules)
        rules->cfi = cfi;
    return rules;
}

void file_rules_destroy(struct file_rules *rules)
{
    if (!rules)
        return;
    if (rules->code.data)
        rules->code.destroy(rules->code.data);
    vector_free(&rules->ranges);
    hash_table_deinit(&rules->by_block);
    free(rules);
}

static bool is_executable(const struct elf_file *file, uint64_t address)
{
    vector_each (segment, &file->segments)
        if (segment->executable && address - segment->address < segment->memory_size)
            return true;
    return false;
}

// Only GNU ld on x86 writes CFI for its stubs.
static bool is_stub(struct file_rules *rules, const struct elf_file *file, const struct cpu *cpu,
                    uint64_t address)
{
    static const char *const sections[STUB_SECTIONS] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    bool is_inside = false;
    for (size_t i = 0; i < STUB_SECTIONS; i++) {
        GElf_Shdr plt, dynamic;
        if (!rules->has_stubs && elf_file_section(file, sections[i], &plt)) {
            bool has_header = i == 0 && elf_file_section(file, ".dynamic", &dynamic);
            rules->stubs[i] = (struct entry_bounds){plt.sh_addr + has_header * cpu->plt_header_size,
                                                    plt.sh_addr + plt.sh_size};
        }
        is_inside |= address >= rules->stubs[i].start && address < rules->stubs[i].end;
    }
    rules->has_stubs = true;
    return is_inside;
}

// Not every e_entry starts a process. Older linkers give a library the start of its text, and
// i386's vdso, which is a single segment, gives the function for system calls.
static bool has_entry_point(const struct elf_file *file)
{
    GElf_Shdr section;
    if (file->header.e_type == ET_EXEC || elf_file_section(file, ".interp", &section))
        return true;
    return file->header.e_entry && file->segments.count > 1 &&
           !(elf_file_section(file, ".text", &section) && section.sh_addr == file->header.e_entry);
}

// An offset of a binary, in its other terms too.
struct place {
    const struct elf_file *file;
    const struct cpu *cpu;
    uint64_t offset, address;
};

// Nothing calls the code at the entry point, whatever its CFI says. Its extent is that of its
// unwind entry, or of its symbol, or else of the gap that it leaves between entries.
static bool is_entry_code(struct file_rules *rules, const struct place *place, bool *answer)
{
    uint64_t entry = place->file->header.e_entry & ~place->cpu->mode_bits;
    uint64_t distance = place->address - entry;
    *answer = false;
    if (distance >= MAX_ENTRY_FUNCTION_SIZE || !has_entry_point(place->file))
        return true;
    struct entry_bounds bounds;
    if (!file_cfi_entry(rules->cfi, place->address, &bounds))
        return false;
    const struct symbol *symbol = symbol_table_find(&rules->cfi->binary->table, place->offset);
    if (place->address < bounds.end)
        *answer = bounds.start == entry;
    else if (symbol)
        *answer = place->offset - symbol->start == distance;
    else
        *answer = bounds.end <= entry && distance < MAX_ENTRY_GAP_SIZE;
    return true;
}

static enum rule_kind kind_without_cfi(struct file_rules *rules, const struct place *place)
{
    const struct binary *binary = rules->cfi->binary;
    const struct symbol *symbol = symbol_table_find(&binary->table, place->offset);
    for (size_t i = 0; symbol && i < COUNT_OF(known_functions); i++)
        if (strcmp(symbol->name, known_functions[i].name) == 0)
            return known_functions[i].kind;
    if (!binary->code)
        return RULE_NO_FILE;
    return is_stub(rules, place->file, place->cpu, place->address) ? RULE_STUB : RULE_NO_CFI;
}

// Sets *size if the rule is known to hold for more than one byte from `offset` on.
static const struct rule *work_out(struct file_rules *rules, struct rule_pool *pool,
                                   uint64_t offset, uint64_t *size)
{
    const struct binary *binary = rules->cfi->binary;
    struct place place = {.file = binary->code ? binary->code : binary->debug, .offset = offset};
    place.cpu = place.file ? cpu_for_elf(place.file->header.e_machine) : NULL;
    if (!place.cpu || !binary_address_of(binary, offset, &place.address) ||
        !is_executable(place.file, place.address))
        return rule_of_kind(binary->code ? RULE_NOT_CODE : RULE_NO_FILE);

    bool at_entry;
    if (!is_entry_code(rules, &place, &at_entry))
        return NULL;
    if (at_entry)
        return rule_of_kind(RULE_OUTERMOST);

    Dwarf_Frame *row;
    if (!file_cfi_row(rules->cfi, place.address, &row))
        return NULL;
    if (!row)
        return rule_of_kind(kind_without_cfi(rules, &place));
    Dwarf_Addr end;
    dwarf_frame_info(row, NULL, &end, NULL);
    *size = end - place.address;
    const struct rule *rule = rule_translate(pool, row, place.cpu);
    free(row);
    return rule;
}

const struct rule *file_rules_find(struct file_rules *rules, struct rule_pool *pool,
                                   uint64_t offset)
{
    struct hash_search search = {.key = offset / BLOCK_SIZE};
    for (struct hash_slot *slot; (slot = hash_table_next(&rules->by_block, &search));) {
        const struct ruled_range *known = &rules->ranges.items[slot->number - 1];
        if (offset >= known->start && offset < known->end)
            return known->rule;
    }
    uint64_t size = 1;
    const struct rule *rule = work_out(rules, pool, offset, &size);
    // An address before a known one of its row.
    search.probes = 0;
    for (struct hash_slot *slot; rule && (slot = hash_table_next(&rules->by_block, &search));) {
        struct ruled_range *known = &rules->ranges.items[slot->number - 1];
        if (known->end == offset + size && known->rule == rule) {
            known->start = offset;
            return rule;
        }
    }
    if (!rule || !vector_push(&rules->ranges, (struct ruled_range){offset, offset + size, rule}) ||
        !hash_table_add_number(&rules->by_block, search.key, rules->ranges.count))
        return NULL;
    return rule;
}
