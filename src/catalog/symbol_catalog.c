#include "catalog/symbol_catalog.h"

#include "base/containers/hash.h"
#include "base/file.h"
#include "symbols/demangle.h"
#include "symbols/settle.h"

#include <inttypes.h>

#define UNKNOWN_NAME "unknown"

static const char *const kind_names[] = {
    [SYMBOL_UNNAMED] = "unnamed",     [SYMBOL_NAMED] = "function",  [SYMBOL_INLINED] = "inlined",
    [SYMBOL_TRUNCATED] = "truncated", [SYMBOL_SKIPPED] = "skipped",
};

bool symbol_catalog_init(struct symbol_catalog *symbols, struct catalog *catalog,
                         const struct symbol_search *search, bool demangle, struct error *err)
{
    *symbols = (struct symbol_catalog){.catalog = catalog, .search = search, .demangle = demangle};
    return symbol_rows_init(&symbols->rows, catalog->sink, err) &&
           (vector_push(&symbols->symbols, (struct exported_symbol){0}) || fail_no_memory(err));
}

void symbol_catalog_deinit(struct symbol_catalog *symbols)
{
    symbol_rows_deinit(&symbols->rows);
    vector_free(&symbols->symbols);
    hash_table_deinit(&symbols->named);
    hash_table_deinit(&symbols->by_place);
    string_pool_deinit(&symbols->inlined_keys);
    text_deinit(&symbols->demangled);
    text_deinit(&symbols->scratch);
}

// `dso` is NULL for the one symbol that belongs to none.
static uint32_t add(struct symbol_catalog *symbols, struct dso *dso, const struct symbol *symbol,
                    struct exported_symbol entry, struct error *err)
{
    if (dso && !(entry.dso_id = catalog_dso(symbols->catalog, dso, err)))
        return 0;
    text_clear(&symbols->demangled);
    bool was_mangled = symbols->demangle && demangle(symbol->name, &symbols->demangled);
    const char *name = was_mangled ? text_string(&symbols->demangled) : symbol->name;
    uint32_t id = (uint32_t)symbols->symbols.count;
    if (symbols->demangled.failed || symbols->scratch.failed ||
        !vector_push(&symbols->symbols, entry))
        return fail_no_memory(err);
    struct symbol_description row = {.dso_id = entry.dso_id,
                                     .start = (int64_t)symbol->start,
                                     .end = (int64_t)symbol->end,
                                     .binding = symbol->binding,
                                     .entry_offset = symbol->entry_offset,
                                     .start_line = entry.start_line,
                                     .name = name,
                                     .kind = kind_names[entry.kind],
                                     .linkage_name = was_mangled ? symbol->name : NULL};
    return write_symbol_rows(&symbols->rows, &row, dso ? dso->stable_name : NULL,
                             dso && dso->code == CODE_JIT, err)
               ? id
               : 0;
}

static uint32_t remember(struct hash_table *table, uint64_t key, uint32_t id, struct error *err)
{
    return !id || hash_table_add_number(table, key, id) ? id : fail_no_memory(err);
}

uint32_t symbol_catalog_named(struct symbol_catalog *symbols, struct dso *dso,
                              const struct symbol *symbol, struct error *err)
{
    // DSOs may share a table. Within one, the key tells the symbol.
    uint32_t dso_id = id_at(&symbols->catalog->dso_ids, dso->index);
    struct hash_search search = {.key = (uintptr_t)symbol ^ hash_integer(dso->index)};
    for (struct hash_slot *slot; (slot = hash_table_next(&symbols->named, &search));)
        if (symbols->symbols.items[slot->number].dso_id == dso_id)
            return (uint32_t)slot->number;
    struct source_function function = {
        .name = symbol_table_name(&dso->binary.table, symbol, &symbols->scratch)};
    if (symbols->search->want_debug_info &&
        !source_map_function(&dso->binary, symbols->search, dso->long_name, symbol, &function, err))
        return 0;
    struct symbol chosen = *symbol;
    chosen.name = function.name;
    uint32_t id = add(symbols, dso, &chosen,
                      (struct exported_symbol){
                          .kind = SYMBOL_NAMED, .named = symbol, .start_line = function.line},
                      err);
    return remember(&symbols->named, search.key, id, err);
}

static uint32_t find_or_add(struct symbol_catalog *symbols, struct dso *dso,
                            const struct symbol *symbol, struct exported_symbol entry,
                            struct error *err)
{
    uint32_t dso_id = id_at(&symbols->catalog->dso_ids, dso->index);
    struct hash_search search = {.key = entry.place ^ hash_integer(dso->index)};
    for (struct hash_slot *slot; (slot = hash_table_next(&symbols->by_place, &search));) {
        const struct exported_symbol *known = &symbols->symbols.items[slot->number];
        if (known->place == entry.place && known->dso_id == dso_id && known->kind == entry.kind)
            return (uint32_t)slot->number;
    }
    return remember(&symbols->by_place, search.key, add(symbols, dso, symbol, entry, err), err);
}

uint32_t symbol_catalog_unnamed(struct symbol_catalog *symbols, struct dso *dso, uint64_t start,
                                uint64_t end, struct error *err)
{
    return find_or_add(
        symbols, dso, &(struct symbol){.start = start, .end = end, .name = UNKNOWN_NAME},
        (struct exported_symbol){.kind = SYMBOL_UNNAMED, .place = start, .end = end}, err);
}

uint32_t symbol_catalog_inlined(struct symbol_catalog *symbols, struct dso *dso,
                                const struct source_frame *function, struct error *err)
{
    // Each unit that inlines a function describes it anew. A linkage name identifies it; static
    // functions, which may share a name, are told apart by where they are defined.
    const char *name = function->linkage_name  ? function->linkage_name
                       : function->scoped_name ? function->scoped_name
                                               : function->name;
    name = name ? name : UNKNOWN_NAME;
    text_clear(&symbols->scratch);
    text_append_string(&symbols->scratch, name);
    if (!function->linkage_name && function->declared_file)
        text_format(&symbols->scratch, " %s:%" PRIu32, path_base_name(function->declared_file),
                    function->declared_line);
    const char *key = string_pool_intern(&symbols->inlined_keys, text_string(&symbols->scratch));
    if (!key || symbols->scratch.failed)
        return fail_no_memory(err);
    return find_or_add(symbols, dso, &(struct symbol){.name = name},
                       (struct exported_symbol){.kind = SYMBOL_INLINED,
                                                .place = (uintptr_t)key,
                                                .start_line = function->declared_line},
                       err);
}

uint32_t symbol_catalog_mark(struct symbol_catalog *symbols, enum symbol_kind kind,
                             struct error *err)
{
    bool is_gap = kind == SYMBOL_SKIPPED;
    uint32_t *id = is_gap ? &symbols->skipped_id : &symbols->truncated_id;
    if (!*id)
        *id = add(symbols, NULL, &(struct symbol){.name = is_gap ? "[skipped]" : "[truncated]"},
                  (struct exported_symbol){.kind = kind}, err);
    return *id;
}
