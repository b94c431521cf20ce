// Every export of a recording with kernel frames waits for this parser, on about 100,000 lines. So
// names stay in the text, the core's symbols are sorted only if they are out of order, and a
// module's are not touched again until it is hit.
//
// kallsyms gives no sizes. A symbol ends where the next one of the core, or of its own module,
// starts. The last of each, and a core symbol that a module follows, get kallsyms_furthest_end.
#include "symbols/kernel/kallsyms.h"

#include "base/containers/hash.h"
#include "base/line_cursor.h"
#include "symbols/settle.h"

#include <errno.h>

enum {
    KALLSYMS_MAX_SIZE = 256 << 20, // a distribution's kernel with all its modules has about 20 MB
    SHORTEST_USUAL_LINE = 32,
};

struct line {
    uint64_t address;
    unsigned char type;
    struct cursor name, tag; // `tag` is empty for the core
};

uint64_t kallsyms_furthest_end(uint64_t start)
{
    return add_saturating(start, -start % KERNEL_PAGE_SIZE + KERNEL_PAGE_SIZE);
}

// Splits up `line->tag`, which starts as the whole line.
static bool split_line(struct line *line)
{
    struct cursor *rest = &line->tag;
    if (!cursor_hex_word(rest, &line->address))
        return false;
    struct cursor type = cursor_word(rest);
    line->type = cursor_u8(&type);
    line->name = cursor_word(rest);
    size_t tag_length = cursor_left(rest);
    return !cursor_left(&type) && cursor_left(&line->name) &&
           (!tag_length || (tag_length > 2 && rest->at[0] == '[' && rest->end[-1] == ']'));
}

// Makes a string of a word by overwriting the blank after it.
static const char *terminate(struct kallsyms *kallsyms, struct cursor word)
{
    kallsyms->text.bytes[(const char *)word.end - kallsyms->text.bytes] = '\0';
    return (const char *)word.at;
}

struct kallsyms_module *kallsyms_find_module(const struct kallsyms *kallsyms, const char *name)
{
    struct hash_search search = {.key = hash_string(name, 0)};
    for (struct hash_slot *slot; (slot = hash_table_next(&kallsyms->modules_by_name, &search));)
        if (strcmp(kallsyms->modules.items[slot->number - 1].name, name) == 0)
            return &kallsyms->modules.items[slot->number - 1];
    return NULL;
}

static struct kallsyms_module *find_or_add_module(struct kallsyms *kallsyms, const char *name)
{
    struct kallsyms_module *module = kallsyms_find_module(kallsyms, name);
    if (module)
        return module;
    if (!vector_push(&kallsyms->modules, (struct kallsyms_module){.name = name}) ||
        !hash_table_add_number(&kallsyms->modules_by_name, hash_string(name, 0),
                               kallsyms->modules.count))
        return NULL;
    return &kallsyms->modules.items[kallsyms->modules.count - 1];
}

static bool add_to_module(struct kallsyms *kallsyms, const char *tag, struct symbol symbol,
                          bool is_code)
{
    struct kallsyms_module *module = find_or_add_module(kallsyms, tag);
    if (!module)
        return false;
    if (is_code && (!module->first_code || symbol.start < module->first_code))
        module->first_code = symbol.start;
    if (is_code && symbol.start > module->last_code)
        module->last_code = symbol.start;
    return vector_push(&module->symbols, symbol);
}

// $a, $d and $x only mark code and data on Arm. A trampoline's line is one CPU's alias of other
// code.
static bool is_placeholder(const char *name)
{
    return name[0] == '$' || (name[0] == '_' && name[1] == '_' && name[2] == 'e' &&
                              strcmp(name, ENTRY_TRAMPOLINE_NAME) == 0);
}

static bool add_line(struct kallsyms *kallsyms, const struct line *line)
{
    const char *name = terminate(kallsyms, line->name);
    bool in_core = !cursor_left(&line->tag);
    if (in_core)
        kernel_landmarks_note(&kallsyms->landmarks, name, line->address);

    int lower_type = line->type | ('a' - 'A');
    bool is_code = lower_type == 't' || lower_type == 'w';
    if ((!is_code && lower_type != 'd' && lower_type != 'b') || is_placeholder(name))
        return true;
    struct symbol symbol = {
        .start = line->address,
        .end = in_core ? UINT64_MAX : kallsyms_furthest_end(line->address),
        .name = name,
        .binding = line->type == 'W'          ? BINDING_WEAK
                   : line->type != lower_type ? BINDING_GLOBAL
                                              : BINDING_LOCAL,
        .unsized = true,
    };
    return in_core ? vector_push(&kallsyms->core.symbols, symbol)
                   : add_to_module(kallsyms, terminate(kallsyms, line->tag), symbol, is_code);
}

static bool add_lines(struct kallsyms *kallsyms)
{
    struct cursor text = cursor_over_text(text_string(&kallsyms->text), kallsyms->text.length);
    if (!vector_reserve(&kallsyms->core.symbols, cursor_left(&text) / SHORTEST_USUAL_LINE))
        return false;
    for (struct line line; cursor_next_line(&text, &line.tag);) {
        cursor_take(&text, 1); // the newline, which may become a NUL
        const unsigned char *start = line.tag.at;
        if (!split_line(&line))
            unread_lines_add(&kallsyms->unread, cursor_over(start, line.tag.end - start, false));
        else if (!line.address)
            kallsyms->hidden_count++;
        else if (!add_line(kallsyms, &line))
            return false;
    }
    return true;
}

// Some kernels list per-CPU variables and Arm's vectors by offset, as if they lay near address 0.
// The last of them would claim everything up to the kernel.
static void drop_offsets(struct kallsyms *kallsyms)
{
    uint64_t lowest = max_u64(kallsyms->landmarks.text, kallsyms->landmarks.stext) / 2;
    struct symbol_table *core = &kallsyms->core;
    size_t kept = 0;
    vector_each (symbol, &core->symbols)
        if (symbol->start >= lowest)
            core->symbols.items[kept++] = *symbol;
    core->symbols.count = kept;
}

static void end_core_symbol_before(struct symbol_table *core, uint64_t address)
{
    const struct symbol *found = symbol_table_find(core, address);
    if (found)
        core->symbols.items[found - core->symbols.items].end =
            min_u64(found->end, kallsyms_furthest_end(found->start));
}

static bool settle_core(struct kallsyms *kallsyms)
{
    drop_offsets(kallsyms);
    if (!symbol_table_settle(&kallsyms->core))
        return false;
    end_core_symbol_before(&kallsyms->core, UINT64_MAX - 1);
    vector_each (module, &kallsyms->modules)
        end_core_symbol_before(&kallsyms->core, module->symbols.items[0].start);
    return true;
}

int kallsyms_parse(const char *path, struct text text, struct kallsyms **kallsyms)
{
    struct kallsyms *parsed = *kallsyms = malloc(sizeof *parsed);
    if (!parsed) {
        text_deinit(&text);
        return ENOMEM;
    }
    *parsed = (struct kallsyms){.path = strdup(path), .text = text};
    if (parsed->path && add_lines(parsed) && settle_core(parsed))
        return 0;
    kallsyms_destroy(parsed);
    *kallsyms = NULL;
    return ENOMEM;
}

int kallsyms_load(const char *path, enum path_origin origin, const atomic_bool *stop,
                  struct kallsyms **kallsyms)
{
    struct text text = {0};
    int code = file_load_unless(stop, path, origin, KALLSYMS_MAX_SIZE, &text);
    if (!code)
        return kallsyms_parse(path, text, kallsyms);
    text_deinit(&text);
    *kallsyms = NULL;
    return code;
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
    if (!kallsyms)
        return;
    vector_each (module, &kallsyms->modules)
        vector_free(&module->symbols);
    vector_free(&kallsyms->modules);
    hash_table_deinit(&kallsyms->modules_by_name);
    symbol_table_deinit(&kallsyms->core);
    text_deinit(&kallsyms->text);
    free(kallsyms->path);
    free(kallsyms);
}

const char *kallsyms_defect(const struct kallsyms *kallsyms, const struct recorded_kernel *recorded,
                            uint64_t *shift)
{
    *shift = 0;
    if (!kallsyms->core.symbols.count && kallsyms->hidden_count)
        return "has only zeros for addresses: read /proc/kallsyms as root, or with the sysctl "
               "kernel.kptr_restrict set to 0";
    if (!kallsyms->core.symbols.count)
        return "lists no symbols of a kernel: it should be a copy of /proc/kallsyms";
    // A file that starts at the reference symbol's address has not moved, whatever it calls that.
    if (!recorded_kernel_shift(recorded, &kallsyms->landmarks, shift) &&
        kallsyms->core.symbols.items[0].start != recorded->reference)
        return recorded->refers_to_stext ? "lacks _stext, by which the recording places the kernel"
                                         : "lacks _text, by which the recording places the kernel";
    return NULL;
}

bool kallsyms_module_is_generated(const struct kallsyms_module *module)
{
    // The latter are ftrace's trampolines and kprobes' pages.
    return strcmp(module->name, "[bpf]") == 0 || has_prefix(module->name, "[__builtin__");
}

// A module's code comes first, and modules are loaded at page boundaries.
bool kallsyms_module_is_at(const struct kallsyms_module *module, uint64_t start)
{
    return module->first_code >= start && module->first_code - start < KERNEL_PAGE_SIZE;
}

bool kallsyms_module_table(const struct kallsyms_module *module, uint64_t start,
                           struct symbol_table *table)
{
    if (!vector_reserve(&table->symbols, module->symbols.count))
        return false;
    vector_each (listed, &module->symbols) {
        if (listed->start < start)
            continue;
        struct symbol *symbol = &table->symbols.items[table->symbols.count++];
        *symbol = *listed;
        symbol->start -= start;
        symbol->end = listed->start < module->last_code ? UINT64_MAX : listed->end - start;
    }
    return symbol_table_settle(table);
}
