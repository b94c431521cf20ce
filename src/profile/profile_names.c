#include "profile/profile_names.h"

#include <inttypes.h>

enum {
    // A kernel and its modules move by whole pages from one boot to the next.
    PAGE_OFFSET_MASK = 0xfff,
};

bool profile_names_init(struct profile_names *names, struct error *err)
{
    *names = (struct profile_names){0};
    struct dso_description no_dso = {.build_id = "", .kind = "", .code = ""};
    struct symbol_description unmapped = {.name = "unknown", .kind = "unnamed"};
    return (vector_push(&names->dsos, no_dso) && vector_push(&names->symbols, unmapped) &&
            vector_push(&names->dso_identities.origins, 0) &&
            vector_push(&names->symbol_identities.origins, 0)) ||
           fail_no_memory(err);
}

static void identities_deinit(struct identities *identities)
{
    hash_table_deinit(&identities->ids);
    vector_free(&identities->origins);
    vector_free(&identities->keys);
}

void profile_names_deinit(struct profile_names *names)
{
    vector_free(&names->dsos);
    vector_free(&names->symbols);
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
static uint32_t identify(struct profile_names *names, struct identities *identities,
                         uint64_t origin, struct error *err)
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

// Points at a copy that lasts. NULL stays.
static bool keep(struct profile_names *names, const char **text)
{
    return !*text || (*text = string_pool_intern(&names->strings, *text));
}

static bool add_dso(struct profile_names *names, struct dso_description dso, struct error *err)
{
    dso.scope = dso.symbol_source = NULL;
    dso.verified = false;
    return (keep(names, &dso.short_name) && keep(names, &dso.long_name) &&
            keep(names, &dso.build_id) && keep(names, &dso.kind) && keep(names, &dso.stable_name) &&
            keep(names, &dso.code) && vector_push(&names->dsos, dso)) ||
           fail_no_memory(err);
}

uint32_t profile_dso(struct profile_names *names, const struct dso_description *dso,
                     uint64_t origin, struct error *err)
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
    if (!id || (id == names->dsos.count && !add_dso(names, *dso, err)))
        return 0;

    struct dso_description *merged = &names->dsos.items[id];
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
                             const struct dso_description *dso)
{
    uint64_t start = symbol->start, end = symbol->end;
    if (strcmp(symbol->kind, "function") == 0 && strcmp(dso->code, "kernel") == 0) {
        start = strcmp(dso->kind, "kernel_symbol") == 0 ? 0 : start & PAGE_OFFSET_MASK;
        end = 0;
    } else if (*dso->build_id) {
        end = 0; // a symbol without a size ends at the next, which a stripped copy may lack
    }
    text_format(key, " %" PRIx64 " %" PRIx64, start, end);
}

uint32_t profile_symbol(struct profile_names *names, const struct symbol_description *symbol,
                        uint64_t origin, struct error *err)
{
    text_clear(&names->key);
    text_format(&names->key, "%" PRIu32, symbol->dso_id);
    add_place_to_key(&names->key, symbol, &names->dsos.items[symbol->dso_id]);
    add_to_key(&names->key, symbol->kind);
    add_to_key(&names->key, symbol->linkage_name ? symbol->linkage_name : symbol->name);
    add_to_key(&names->key, symbol->file);
    uint32_t id = identify(names, &names->symbol_identities, origin, err);
    if (id < names->symbols.count)
        return id;
    struct symbol_description added = *symbol;
    added.file = NULL;
    bool ok = keep(names, &added.name) && keep(names, &added.kind) &&
              keep(names, &added.linkage_name) && vector_push(&names->symbols, added);
    return ok ? id : fail_no_memory(err);
}

static bool write_dso(struct row_sink *sink, struct cell id, const struct dso_description *dso,
                      struct error *err)
{
    return WRITE_ROW(sink, TABLE_DSOS, err, id, integer_cell(dso->machine_id),
                     string_cell(dso->short_name), string_cell(dso->long_name),
                     string_cell(dso->build_id)) &&
           WRITE_NAMED(sink, TABLE_DSO_INFO, err, .id = id,
                       .symbol_source = string_cell(dso->symbol_source),
                       .verified = integer_cell(dso->verified), .kind = string_cell(dso->kind),
                       .stable_name = string_cell(dso->stable_name), .code = string_cell(dso->code),
                       .text_offset = optional_integer_cell(dso->text.size, dso->text.offset),
                       .text_address = optional_integer_cell(dso->text.size, dso->text.address),
                       .text_size = nonzero_cell(dso->text.size));
}

bool profile_names_write(const struct profile_names *names, struct symbol_rows *rows,
                         struct error *err)
{
    bool ok = true;
    for (size_t id = 1; ok && id < names->dsos.count; id++)
        ok = write_dso(rows->sink, integer_cell((int64_t)id), &names->dsos.items[id], err);
    for (size_t id = 1; ok && id < names->symbols.count; id++) {
        const struct symbol_description *symbol = &names->symbols.items[id];
        const struct dso_description *dso = &names->dsos.items[symbol->dso_id];
        ok = write_symbol_rows(rows, symbol, dso->stable_name, strcmp(dso->code, "jit") == 0, err);
    }
    return ok;
}
