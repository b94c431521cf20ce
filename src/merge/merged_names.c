#include "merge/merged_names.h"

#include "catalog/symbol_catalog.h"

#include <inttypes.h>

enum {
    // A kernel and its modules move by whole pages from one boot to the next.
    PAGE_OFFSET_MASK = 0xfff,
};

static bool add_name(struct merged_names *names, const char *name, uint32_t dso_id, bool is_unnamed,
                     struct error *err)
{
    uint64_t hash = hash_names(&names->key, name, names->dsos.items[dso_id].stable_name);
    return (!names->key.failed && vector_push(&names->name_hashes, hash) &&
            vector_push(&names->is_unnamed, is_unnamed)) ||
           fail_no_memory(err);
}

bool merged_names_init(struct merged_names *names, struct row_sink *sink, struct error *err)
{
    *names = (struct merged_names){.sink = sink};
    if (!vector_push(&names->dsos, (struct merged_dso){.kind = "", .code = ""}) ||
        !vector_push(&names->dso_identities.origins, 0) ||
        !vector_push(&names->symbol_identities.origins, 0))
        return fail_no_memory(err);
    return add_name(names, "unknown", 0, true, err);
}

static void identities_deinit(struct identities *identities)
{
    hash_table_deinit(&identities->ids);
    vector_free(&identities->origins);
    vector_free(&identities->keys);
}

void merged_names_deinit(struct merged_names *names)
{
    vector_free(&names->dsos);
    vector_free(&names->name_hashes);
    vector_free(&names->is_unnamed);
    identities_deinit(&names->dso_identities);
    identities_deinit(&names->symbol_identities);
    string_pool_deinit(&names->strings);
    text_deinit(&names->key);
}

// With its length, so that no two lists of names give one key.
static void add_to_key(struct text *key, const char *name)
{
    text_format(key, " %zu:%s", strlen(name), name);
}

// The id of the key at hand, which is the next one if it is new. The nth twin of one origin is
// taken for the nth of another.
static uint32_t identify(struct merged_names *names, struct identities *identities, uint64_t origin,
                         struct error *err)
{
    size_t length = names->key.length;
    for (uint32_t twin = 1;; twin++) {
        const char *key = string_pool_intern(&names->strings, text_string(&names->key));
        if (!key || names->key.failed)
            return fail_no_memory(err);
        uint32_t id = (uint32_t)hash_table_number(&identities->ids, (uintptr_t)key);
        if (!id) {
            id = (uint32_t)identities->origins.count;
            bool ok = vector_push(&identities->origins, origin) &&
                      vector_push(&identities->keys, key) &&
                      hash_table_add_number(&identities->ids, (uintptr_t)key, id);
            return ok ? id : fail_no_memory(err);
        }
        if (!origin || identities->origins.items[id] != origin) {
            identities->origins.items[id] = origin;
            return id;
        }
        names->key.length = length;
        text_format(&names->key, " #%" PRIu32, twin);
    }
}

static bool add_dso(struct merged_names *names, const struct dso_description *dso,
                    struct error *err)
{
    struct merged_dso added = {
        .kind = string_pool_intern(&names->strings, dso->kind),
        .stable_name = string_pool_intern(&names->strings, dso->stable_name),
        .code = string_pool_intern(&names->strings, dso->code),
        .has_build_id = *dso->build_id,
    };
    if (!added.kind || !added.stable_name || !added.code || !vector_push(&names->dsos, added))
        return fail_no_memory(err);
    return WRITE_ROW(names->sink, TABLE_DSOS, err, integer_cell(names->dsos.count - 1),
                     integer_cell(dso->machine_id), string_cell(dso->short_name),
                     string_cell(dso->long_name), string_cell(dso->build_id));
}

uint32_t merged_dso(struct merged_names *names, const struct dso_description *dso, uint64_t origin,
                    struct error *err)
{
    bool has_build_id = *dso->build_id;
    text_clear(&names->key);
    add_to_key(&names->key, dso->kind);
    add_to_key(&names->key, dso->build_id);
    add_to_key(&names->key, strcmp(dso->kind, "kernel") == 0 ? dso->stable_name : dso->short_name);
    if (!has_build_id) {
        add_to_key(&names->key, dso->long_name);
        add_to_key(&names->key, dso->scope);
    }
    uint32_t id = identify(names, &names->dso_identities, has_build_id ? 0 : origin, err);
    if (!id || (id == names->dsos.count && !add_dso(names, dso, err)))
        return 0;

    struct merged_dso *merged = &names->dsos.items[id];
    if (!merged->text.size)
        merged->text = dso->text;
    // The weakest evidence stands for all.
    if (dso->symbol_source && (!merged->symbol_source || (merged->verified && !dso->verified))) {
        merged->verified = dso->verified;
        if (!(merged->symbol_source = string_pool_intern(&names->strings, dso->symbol_source)))
            return fail_no_memory(err);
    }
    return id;
}

// What stays of a symbol's place wherever its DSO is loaded.
static void add_place_to_key(struct text *key, const struct symbol_description *symbol,
                             const struct merged_dso *dso)
{
    uint64_t start = symbol->start, end = symbol->end;
    if (strcmp(symbol->kind, "function") == 0 && strcmp(dso->code, "kernel") == 0) {
        start = strcmp(dso->kind, "kernel_symbol") == 0 ? 0 : start & PAGE_OFFSET_MASK;
        end = 0;
    } else if (dso->has_build_id) {
        end = 0; // a symbol without a size ends at the next, which a stripped copy may lack
    }
    text_format(key, " %" PRIx64 " %" PRIx64, start, end);
}

static bool write_symbol(struct row_sink *sink, uint32_t id,
                         const struct symbol_description *symbol, struct error *err)
{
    return WRITE_ROW(sink, TABLE_SYMBOLS, err, integer_cell(id), integer_cell(symbol->dso_id),
                     integer_cell(symbol->start), integer_cell(symbol->end),
                     integer_cell(symbol->binding), string_cell(symbol->name)) &&
           WRITE_ROW(sink, TABLE_SYMBOL_KINDS, err, integer_cell(id), string_cell(symbol->kind),
                     integer_cell(symbol->entry_offset)) &&
           (!symbol->linkage_name || WRITE_ROW(sink, TABLE_SYMBOL_INFO, err, integer_cell(id),
                                               string_cell(symbol->linkage_name)));
}

uint32_t merged_symbol(struct merged_names *names, const struct symbol_description *symbol,
                       uint64_t origin, struct error *err)
{
    text_clear(&names->key);
    text_format(&names->key, "%" PRIu32, symbol->dso_id);
    add_place_to_key(&names->key, symbol, &names->dsos.items[symbol->dso_id]);
    add_to_key(&names->key, symbol->kind);
    add_to_key(&names->key, symbol->linkage_name ? symbol->linkage_name : symbol->name);
    add_to_key(&names->key, symbol->file);
    uint32_t id = identify(names, &names->symbol_identities, origin, err);
    if (id < names->name_hashes.count)
        return id;
    if (strcmp(symbol->kind, "truncated") == 0)
        names->truncated_id = id;
    bool is_unnamed = strcmp(symbol->kind, "unnamed") == 0;
    bool ok = add_name(names, symbol->name, symbol->dso_id, is_unnamed, err) &&
              write_symbol(names->sink, id, symbol, err);
    return ok ? id : 0;
}

bool merged_names_finish(struct merged_names *names, struct error *err)
{
    for (size_t id = 1; id < names->dsos.count; id++) {
        const struct merged_dso *dso = &names->dsos.items[id];
        if (!WRITE_ROW(
                names->sink, TABLE_DSO_INFO, err, integer_cell(id), string_cell(dso->symbol_source),
                integer_cell(dso->verified), string_cell(dso->kind), string_cell(dso->stable_name),
                string_cell(dso->code), optional_integer_cell(dso->text.size, dso->text.offset),
                optional_integer_cell(dso->text.size, dso->text.address),
                optional_integer_cell(dso->text.size, dso->text.size)))
            return false;
    }
    return true;
}
