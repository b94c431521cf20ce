#include "symbols/symbol_table.h"

#include "base/containers/memory.h"
#include "base/containers/sort.h"

static bool is_sorted(const struct symbol_table *table)
{
    for (size_t i = 1; i < table->symbols.count; i++)
        if (table->symbols.items[i - 1].start > table->symbols.items[i].start)
            return false;
    return true;
}

bool symbol_table_sort(struct symbol_table *table)
{
    size_t count = table->symbols.count;
    if (count < 2 || is_sorted(table))
        return true;
    struct sort_pair *order = allocate_array(count, sizeof *order);
    struct symbol *sorted = allocate_array(count, sizeof *sorted);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct sort_pair){table->symbols.items[i].start, i};
    bool ok = order && sorted && sort_pairs(order, count);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = table->symbols.items[order[i].value];
        free(table->symbols.items);
        table->symbols.items = sorted;
        table->symbols.capacity = count;
    } else {
        free(sorted);
    }
    free(order);
    return ok;
}

static uint64_t covered_end(const struct symbol *symbol)
{
    return max_u64(symbol->end, add_saturating(symbol->start, 1));
}

bool symbol_table_seal(struct symbol_table *table)
{
    const struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, first_overlap = 1;
    while (first_overlap < count && symbols[first_overlap - 1].end <= symbols[first_overlap].start)
        first_overlap++;
    free(table->reach);
    table->reach = NULL;
    if (first_overlap >= count)
        return true;
    table->reach = malloc(count * sizeof *table->reach);
    if (!table->reach)
        return false;
    for (size_t i = 0; i < count; i++)
        table->reach[i] = max_u64(i ? table->reach[i - 1] : 0, covered_end(&symbols[i]));
    return true;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count;
    if (!count || address < symbols[0].start)
        return NULL;
    size_t last = 0;
    for (size_t half; (half = count / 2); count -= half) {
        // Both of the next step's, since a large table is seldom in the CPU's cache.
        prefetch(&symbols[last + half / 2]);
        prefetch(&symbols[last + half + half / 2]);
        last += symbols[last + half].start <= address ? half : 0;
    }

    // Past the end of a nested symbol, go back to the one around it.
    if (table->reach && address < table->reach[last])
        while (address >= covered_end(&symbols[last]))
            last--;
    return address < covered_end(&symbols[last]) ? &symbols[last] : NULL;
}

void symbol_table_deinit(struct symbol_table *table)
{
    vector_free(&table->symbols);
    vector_free(&table->rivals);
    free(table->reach);
    table->reach = NULL;
}
