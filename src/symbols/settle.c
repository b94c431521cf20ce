// Users compare our names with `perf report`'s, so the choice among aliases is perf's. It prefers,
// in this order: a size, a binding that is not weak, a global one, fewer leading underscores, a
// longer name, a name that is no system call wrapper's, and the earlier symbol. It gives sizes
// before it chooses, one list at a time, and only the last alias of a list has room to grow.
#include "symbols/settle.h"

#include "symbols/demangle.h"

#include <string.h>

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
        .wrapper = strncmp(name, "SyS", 3) == 0 || strncmp(name, "compat_SyS", 10) == 0,
    };
}

static bool name_outranks(struct name_rank later, struct name_rank earlier)
{
    if (later.underscores != earlier.underscores)
        return later.underscores < earlier.underscores;
    if (later.length != earlier.length)
        return later.length > earlier.length;
    return earlier.wrapper;
}

static int rank_symbol(const struct symbol *symbol)
{
    static const int by_binding[] = {[BINDING_WEAK] = 0, [BINDING_LOCAL] = 1, [BINDING_GLOBAL] = 2};
    return (symbol->end > symbol->start ? 4 : 0) + by_binding[symbol->binding];
}

static bool outranks(const struct symbol *later, const struct symbol *earlier, struct text *scratch)
{
    if (rank_symbol(later) != rank_symbol(earlier))
        return rank_symbol(later) > rank_symbol(earlier);
    if (strcmp(later->name, earlier->name) == 0)
        return false;
    struct name_rank rank = rank_name(later->name, scratch);
    return name_outranks(rank, rank_name(earlier->name, scratch));
}

static void give_ends(struct symbol *aliases, size_t count, uint64_t next_start)
{
    for (size_t i = 0; i < count; i++) {
        bool last_of_list = i + 1 == count || aliases[i + 1].dynamic != aliases[i].dynamic;
        if (aliases[i].unsized)
            aliases[i].end = last_of_list ? min_u64(aliases[i].end, next_start) : aliases[i].start;
    }
}

bool symbol_table_settle(struct symbol_table *table)
{
    if (!symbol_table_sort(table))
        return false;
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, kept = 0;
    struct text scratch = {0};
    for (size_t first = 0, next; first < count; first = next) {
        for (next = first + 1; next < count && symbols[next].start == symbols[first].start;)
            next++;
        give_ends(symbols + first, next - first, next < count ? symbols[next].start : UINT64_MAX);
        size_t best = first;
        for (size_t i = first + 1; i < next; i++)
            if (outranks(&symbols[i], &symbols[best], &scratch))
                best = i;
        symbols[kept++] = symbols[best];
    }
    table->symbols.count = kept;
    bool ok = !scratch.failed;
    text_deinit(&scratch);
    return ok && symbol_table_seal(table);
}
