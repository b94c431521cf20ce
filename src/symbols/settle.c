// Users compare our names with `perf report`'s, so the choice among aliases is perf's. It prefers,
// in this order: a size, a binding that is not weak, a global one, fewer leading underscores, a
// longer name, a name that is no system call wrapper's, and the earlier symbol. It gives sizes
// before it chooses, one list at a time, and only the last alias of a list has room to grow.
// Unlike perf, we let no alias grow beside one that states its size: OCaml's marker of a module's
// start would take the place of the module's first function.
#include "symbols/settle.h"

#include "symbols/demangle.h"

#include <string.h>

static const char end_of_aliases[] = "";

// What the choice depends on in a name. perf looks at it after demangling.
struct name_rank {
    size_t underscores, length;
    bool wrapper;
};

static struct name_rank rank_name(const char *name, struct text *scratch)
{
    text_clear(scratch);
    if (demangle(name, scratch))
        name = text_string(scratch);
    return (struct name_rank){
        .underscores = strspn(name, "_"),
        .length = strlen(name),
        .wrapper = has_prefix(name, "SyS") || has_prefix(name, "compat_SyS"),
    };
}

static bool name_outranks(const char *later_name, const char *earlier_name, struct text *scratch)
{
    if (strcmp(later_name, earlier_name) == 0)
        return false;
    struct name_rank later = rank_name(later_name, scratch);
    struct name_rank earlier = rank_name(earlier_name, scratch);
    if (later.underscores != earlier.underscores)
        return later.underscores < earlier.underscores;
    if (later.length != earlier.length)
        return later.length > earlier.length;
    return earlier.wrapper;
}

const char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol,
                              struct text *scratch)
{
    const char *best = symbol->name;
    for (size_t i = symbol->rivals; i && table->rivals.items[i - 1]; i++)
        if (name_outranks(table->rivals.items[i - 1], best, scratch))
            best = table->rivals.items[i - 1];
    return best;
}

const char *symbol_table_alias(const struct symbol_table *table, const struct symbol *symbol,
                               size_t *place)
{
    if (!symbol->rivals)
        return NULL;
    if (!(*place)++)
        return symbol->name;
    const char *const *names = &table->rivals.items[symbol->rivals - 1];
    if (!names[*place - 2]) // the end of the rivals
        ++*place;
    return names[*place - 2] == end_of_aliases ? NULL : names[*place - 2];
}

static void swap_symbols(struct symbol *a, struct symbol *b)
{
    struct symbol first = *a;
    *a = *b;
    *b = first;
}

static int rank_symbol(const struct symbol *symbol)
{
    static const int by_binding[] = {[BINDING_WEAK] = 0, [BINDING_LOCAL] = 1, [BINDING_GLOBAL] = 2};
    return (symbol->end > symbol->start ? 4 : 0) + by_binding[symbol->binding];
}

static void give_ends(struct symbol *aliases, size_t count, uint64_t next_start)
{
    for (size_t i = 0; i < count; i++)
        if (!aliases[i].unsized && aliases[i].end > aliases[i].start)
            next_start = aliases[i].start;
    for (size_t i = 0; i < count; i++) {
        bool last_of_list = i + 1 == count || aliases[i + 1].dynamic != aliases[i].dynamic;
        if (aliases[i].unsized)
            aliases[i].end = last_of_list ? min_u64(aliases[i].end, next_start) : aliases[i].start;
    }
}

// Moves the aliases of the highest rank to the front, in their order, and counts them.
static size_t keep_highest(struct symbol *aliases, size_t count)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        int lead = rank_symbol(&aliases[i]) - rank_symbol(&aliases[0]);
        if (lead > 0)
            kept = 0;
        if (lead >= 0)
            swap_symbols(&aliases[kept++], &aliases[i]);
    }
    return kept;
}

static bool end_together(const struct symbol *aliases, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (aliases[i].end != aliases[0].end)
            return false;
    return true;
}

// Lists the `rival_count` - 1 aliases after the first, then the rest.
static bool keep_names(struct symbol_table *table, struct symbol *aliases, size_t rival_count,
                       size_t count)
{
    aliases[0].rivals = (uint32_t)table->rivals.count + 1;
    for (size_t i = 1; i <= count; i++)
        if ((i == rival_count && !vector_push(&table->rivals, NULL)) ||
            !vector_push(&table->rivals, i < count ? aliases[i].name : end_of_aliases))
            return false;
    return true;
}

enum alias_care {
    ALIASES_DROPPED,
    ALIASES_KEPT,
    ALIASES_CHOSEN_LATER,
};

// Leaves the choice in aliases[0].
static bool choose(struct symbol_table *table, struct symbol *aliases, size_t count,
                   enum alias_care care, struct text *scratch)
{
    size_t highest = keep_highest(aliases, count);
    bool is_left = care == ALIASES_CHOSEN_LATER && end_together(aliases, highest);
    for (size_t i = 1; !is_left && i < highest; i++)
        if (name_outranks(aliases[i].name, aliases[0].name, scratch))
            swap_symbols(&aliases[0], &aliases[i]);
    return !scratch->failed && (count == 1 || care == ALIASES_DROPPED ||
                                keep_names(table, aliases, is_left ? highest : 1, count));
}

static bool settle(struct symbol_table *table, enum alias_care care)
{
    bool ok = true;
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, kept = 0;
    struct text scratch = {0};
    for (size_t first = 0, next; ok && first < count; first = next) {
        for (next = first + 1; next < count && symbols[next].start == symbols[first].start;)
            next++;
        give_ends(symbols + first, next - first, next < count ? symbols[next].start : UINT64_MAX);
        ok = choose(table, symbols + first, next - first, care, &scratch);
        symbols[kept++] = symbols[first];
    }
    table->symbols.count = kept;
    text_deinit(&scratch);
    return ok && symbol_table_seal(table);
}

bool symbol_table_settle(struct symbol_table *table)
{
    return symbol_table_sort(table) && settle(table, ALIASES_DROPPED);
}

bool symbol_table_settle_kernel(struct symbol_table *table)
{
    return symbol_table_sort(table) && settle(table, ALIASES_KEPT);
}

// perf shows the label or the function around it, as the shape of its search tree has it.
static void drop_inner_labels(struct symbol_table *table)
{
    size_t kept = 0;
    struct symbol outer = {0};
    vector_each (symbol, &table->symbols) {
        if (!symbol->unsized && symbol->end > outer.end)
            outer = *symbol;
        if (!symbol->label || symbol->start == outer.start || symbol->start >= outer.end)
            table->symbols.items[kept++] = *symbol;
    }
    table->symbols.count = kept;
}

bool symbol_table_settle_program(struct symbol_table *table)
{
    if (!symbol_table_sort(table))
        return false;
    drop_inner_labels(table);
    return settle(table, ALIASES_CHOSEN_LATER);
}
