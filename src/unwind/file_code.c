#include "unwind/file_code.h"

#include "unwind/call_site.h"

enum {
    MOST_OUTLINED_SIZE = 4 << 20,
    MOST_STUB_STEPS = 3,
    GOT_CALL_SIZE = 6,
    MOST_ARGUMENT_STEPS = 24, // from loading an argument to the call
};

static bool check_memory(struct file_code *code, bool ok)
{
    if (!ok && !code->finder->failed) {
        fail_no_memory(code->finder->err);
        code->finder->failed = true;
    }
    return ok;
}

static GElf_Shdr header_of(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return elf_file_section(file, name, &header) ? header : (GElf_Shdr){0};
}

static void destroy_code(void *data)
{
    struct file_code *code = data;
    arena_deinit(&code->memory);
    hash_table_deinit(&code->outlines);
    vector_free(&code->links);
    elf_references_deinit(&code->references);
    hash_table_deinit(&code->arguments);
    free(code);
}

struct file_code *file_code_of(struct rule_finder *finder, struct dso *dso)
{
    if (finder->failed || !dso || dso->kind != DSO_FILE || dso->code == CODE_JIT)
        return NULL;
    struct file_rules *rules = rule_finder_file(finder, dso, finder->err);
    finder->failed = !rules;
    if (!rules || !dso->binary.code)
        return NULL;
    if (rules->code.data)
        return rules->code.data;
    const struct elf_file *file = dso->binary.code;
    struct file_code code = {
        .finder = finder,
        .rules = rules,
        .binary = rules->cfi->binary,
        .file = file,
        .cpu = cpu_for_elf(file->header.e_machine),
        .is_x86 = file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386,
        .is_go = elf_file_is_go(file),
        .got = header_of(file, ".got"),
        .plt_got = header_of(file, ".got.plt"),
    };
    GElf_Shdr header;
    code.gnu_hash = elf_section_bytes(file, elf_file_section(file, ".gnu.hash", &header));
    if (!elf_file_symbol_list(file, SHT_DYNSYM, &code.dynamic_symbols))
        code.dynamic_symbols.count = 0;
    rules->code = (struct binary_part){malloc(sizeof code), destroy_code};
    return check_memory(&code, rules->code.data) ? memcpy(rules->code.data, &code, sizeof code)
                                                 : NULL;
}

const struct rule *file_code_rule(struct file_code *code, uint64_t offset)
{
    const struct rule *rule = file_rules_find(code->rules, &code->finder->pool, offset);
    return check_memory(code, rule) ? rule : rule_of_kind(RULE_NO_FILE);
}

struct entry_bounds file_code_function(struct file_code *code, uint64_t offset)
{
    const struct symbol *symbol = symbol_table_find(&code->binary->table, offset);
    struct entry_bounds bounds = {0};
    if (symbol)
        return (struct entry_bounds){symbol->start, symbol->end};
    check_memory(code, file_cfi_function(code->rules->cfi, offset, &bounds));
    return bounds;
}

static struct cursor bytes_at(const struct file_code *code, uint64_t offset)
{
    struct cursor bytes = elf_file_bytes(code->file);
    cursor_take(&bytes, offset);
    return bytes;
}

bool file_code_step(const struct file_code *code, uint64_t *offset, struct x86_step *step)
{
    struct cursor bytes = bytes_at(code, *offset);
    uint64_t address;
    if (!elf_file_address_of(code->file, *offset, &address) ||
        !x86_step_take(&bytes, code->cpu->word_size == 8, address, step))
        return false;
    *offset += step->size;
    if (step->kind == X86_FROM_REGISTER)
        step->operand = (uint32_t)(step->operand + (code->plt_got.sh_size ? code->plt_got.sh_addr
                                                                          : code->got.sh_addr));
    return true;
}

static struct target code_at(const struct file_code *code, uint64_t address, enum target_kind kind)
{
    struct target target = {.kind = kind};
    vector_each (segment, &code->file->segments)
        if (segment->executable && address - segment->address < segment->file_size)
            target.offset = segment->offset + (address - segment->address);
    return target.offset ? target : (struct target){0};
}

// Only the GOT is constant: a program may change any other pointer.
static struct target through_slot(struct file_code *code, uint64_t slot)
{
    uint64_t offset;
    if ((slot - code->got.sh_addr >= code->got.sh_size &&
         slot - code->plt_got.sh_addr >= code->plt_got.sh_size) ||
        !elf_file_offset_of(code->file, slot, &offset))
        return (struct target){0};
    if (!code->has_references)
        check_memory(code, elf_references_read(&code->references, code->file));
    code->has_references = true;
    const struct elf_reference *reference = elf_references_find(&code->references, slot);
    if (reference && reference->name)
        return (struct target){.name = reference->name, .kind = TARGET_IMPORT};
    enum target_kind kind = reference && reference->is_resolver ? TARGET_RESOLVER : TARGET_CODE;
    if (reference && reference->offset)
        return (struct target){.offset = reference->offset, .kind = kind};
    struct cursor contents = bytes_at(code, offset);
    return code_at(code, cursor_unsigned(&contents, code->cpu->word_size), kind);
}

static struct target target_of(struct file_code *code, const struct x86_step *step)
{
    if (step->kind == X86_NO_OPERAND)
        return (struct target){0};
    return step->kind == X86_RELATIVE || step->takes_address
               ? code_at(code, step->operand, TARGET_CODE)
               : through_slot(code, step->operand);
}

// A stub is code that jumps through the GOT at once. mold's first load a register.
static struct target past_stub(struct file_code *code, struct target target)
{
    struct x86_step step;
    uint64_t at = target.offset;
    for (int i = 0; target.kind == TARGET_CODE && i < MOST_STUB_STEPS; i++) {
        struct cursor bytes = bytes_at(code, at);
        bool loads_index = cursor_u16(&bytes) == 0xbb41; // mov $index, %r11d
        if (!file_code_step(code, &at, &step))
            break;
        if (step.flow == FLOW_JUMP && step.kind != X86_RELATIVE) {
            struct target beyond = target_of(code, &step);
            return beyond.kind == TARGET_UNKNOWN ? target : beyond;
        }
        if (!step.is_idle && !loads_index)
            break;
    }
    return target;
}

static struct code_link link_of(struct file_code *code, const struct x86_step *step, uint64_t site)
{
    struct target first = target_of(code, step);
    return (struct code_link){site, first.kind == TARGET_CODE ? first.offset : 0,
                              step->flow == FLOW_ON ? first : past_stub(code, first), step->flow};
}

static void add_step(struct file_code *code, struct outline *outline, const struct x86_step *step,
                     uint64_t site)
{
    if (step->sets_frame && !outline->framed_from)
        outline->framed_from = site;
    outline->restores_frame |= step->restores_frame;
    outline->has_return |= step->flow == FLOW_RETURN;
    if (step->flow == FLOW_RETURN || (step->flow == FLOW_ON && !step->takes_address))
        return;
    uint64_t reached = step->kind == X86_RELATIVE ? target_of(code, step).offset : 0;
    if (reached >= outline->start + (step->flow == FLOW_CALL) && reached < outline->end)
        return;
    struct code_link link = link_of(code, step, site);
    if (link.target.kind != TARGET_UNKNOWN)
        check_memory(code, vector_push(&code->links, link));
    else if (step->flow == FLOW_JUMP)
        outline->has_computed_jump = true;
}

const struct outline *file_code_outline(struct file_code *code, uint64_t offset)
{
    struct outline *outline = hash_table_pointer(&code->outlines, offset);
    if (outline)
        return outline;
    struct entry_bounds bounds = file_code_function(code, offset);
    if (bounds.end <= bounds.start || bounds.end - bounds.start > MOST_OUTLINED_SIZE)
        return NULL;
    if ((outline = hash_table_pointer(&code->outlines, bounds.start)))
        return outline;

    struct outline draft = {.start = bounds.start, .end = bounds.end};
    code->links.count = 0;
    for (uint64_t at = bounds.start; at < bounds.end;) {
        struct x86_step step;
        if (file_code_step(code, &at, &step))
            add_step(code, &draft, &step, at);
        else
            at++;
    }
    draft.link_count = code->links.count;
    size_t size = draft.link_count * sizeof *draft.links;
    outline = arena_allocate(&code->memory, sizeof draft + size);
    if (!check_memory(code,
                      outline && hash_table_add_pointer(&code->outlines, bounds.start, outline)))
        return NULL;
    *outline = draft;
    if (size)
        memcpy(outline->links, code->links.items, size);
    return outline;
}

// Bytes that only look like such a call lead to no code, or to no slot of the GOT.
struct code_link file_code_call_before(struct file_code *code, uint64_t offset)
{
    for (uint64_t size = GOT_CALL_SIZE - 1; size <= GOT_CALL_SIZE; size++) {
        uint64_t at = offset - size;
        struct x86_step step;
        if (file_code_step(code, &at, &step) && at == offset && step.flow == FLOW_CALL)
            return link_of(code, &step, offset);
    }
    return (struct code_link){0};
}

static bool is_function(const GElf_Sym *entry)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    return entry->st_shndx != SHN_UNDEF &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

static uint32_t word_at(struct cursor words, uint64_t index)
{
    cursor_take(&words, sizeof(uint32_t) * index);
    return cursor_u32(&words);
}

// The first symbol that may have the name, or 0. A .gnu.hash has four counts, a Bloom filter, the
// buckets, and for each symbol a word that is odd at the end of its bucket.
static size_t first_candidate(struct file_code *code, const char *name, struct cursor *ends)
{
    struct cursor table = code->gnu_hash;
    uint32_t buckets = cursor_u32(&table), first_hashed = cursor_u32(&table);
    uint64_t filter_words = cursor_u32(&table);
    cursor_take(&table, sizeof(uint32_t) + filter_words * code->cpu->word_size);
    if (!buckets || table.overrun)
        return 1;
    uint32_t first = word_at(table, elf_gnu_hash(name) % buckets);
    cursor_take(&table, sizeof(uint32_t) * ((uint64_t)buckets + first - first_hashed));
    *ends = table;
    return first;
}

struct target file_code_next_export(struct file_code *code, const char *name, size_t *last)
{
    struct cursor ends = {0};
    size_t index = code->is_x86 ? first_candidate(code, name, &ends) : 0;
    for (bool is_end = !index; !is_end && index < code->dynamic_symbols.count; index++) {
        is_end = ends.at && cursor_u32(&ends) & 1;
        GElf_Sym entry;
        const char *own = elf_symbol_list_get(&code->dynamic_symbols, index, &entry);
        if (index > *last && own && is_function(&entry) && strcmp(own, name) == 0) {
            *last = index;
            return code_at(code, entry.st_value,
                           GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC ? TARGET_RESOLVER
                                                                        : TARGET_CODE);
        }
    }
    return (struct target){0};
}

uint64_t file_code_direct_call(const struct file_code *code, struct entry_bounds caller,
                               uint64_t callee)
{
    const int opcode = 0xe8;
    struct cursor all = bytes_at(code, caller.start),
                  body = cursor_split(&all, min_u64(caller.end - caller.start, MOST_OUTLINED_SIZE));
    for (const unsigned char *start = body.at, *found;
         cursor_left(&body) && (found = memchr(body.at, opcode, cursor_left(&body)));) {
        cursor_take(&body, (size_t)(found - body.at) + 1);
        struct cursor operand = body;
        int32_t distance = (int32_t)cursor_u32(&operand);
        uint64_t site = caller.start + (uint64_t)(operand.at - start);
        if (!operand.overrun && site + distance == callee)
            return site;
    }
    return 0;
}

uint64_t file_code_main(struct file_code *code)
{
    const struct symbol_table *table = &code->binary->table;
    for (size_t i = 0; !code->has_main && i < table->symbols.count; i++) {
        const struct symbol *symbol = &table->symbols.items[i];
        if (symbol->binding == BINDING_GLOBAL && strcmp(symbol->name, "main") == 0)
            code->main = symbol->start;
    }
    code->has_main = true;
    return code->main;
}

static void list_third_arguments(struct file_code *code)
{
    static const char lea_rdx[] = "\x48\x8d\x15";
    code->has_arguments = true;
    vector_each (segment, &code->file->segments) {
        struct cursor all = bytes_at(code, segment->offset);
        struct cursor text = cursor_split(&all, segment->executable ? segment->file_size : 0);
        for (const unsigned char *start = text.at, *found;
             cursor_left(&text) &&
             (found = memmem(text.at, cursor_left(&text), lea_rdx, strlen(lea_rdx)));) {
            cursor_take(&text, (size_t)(found - text.at) + strlen(lea_rdx));
            int32_t distance = (int32_t)cursor_u32(&text);
            uint64_t end = segment->offset + (uint64_t)(text.at - start), target = end + distance;
            if (target - segment->offset < segment->file_size &&
                !hash_table_find(&code->arguments, target) &&
                !check_memory(code, hash_table_add_number(&code->arguments, target, end)))
                return;
        }
    }
}

bool file_code_starts_threads_at(struct file_code *code, uint64_t start)
{
    if (!code->has_arguments)
        list_third_arguments(code);
    uint64_t at = hash_table_number(&code->arguments, start);
    struct x86_step step;
    for (int i = 0; at && i < MOST_ARGUMENT_STEPS && file_code_step(code, &at, &step); i++)
        if (step.flow == FLOW_CALL || step.flow == FLOW_JUMP) {
            struct target callee = link_of(code, &step, at).target;
            if (callee.kind == TARGET_CODE) // in a static program, it has lost its name as well
                return !code->binary->table.symbols.count;
            return callee.name && strcmp(callee.name, "pthread_create") == 0;
        }
    return false;
}
