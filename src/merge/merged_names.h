// The DSOs and symbols of a database that is made of many: each is written once, however many
// inputs have it. docs/merging.md says which count as the same.
#pragma once

#include "base/containers/string_pool.h"
#include "base/containers/vector.h"
#include "base/text.h"
#include "tables/row_writing.h"

// Where an ELF file's executable segments are; all zeros if that is not known.
struct text_segment {
    int64_t offset, address, size;
};

// The columns of `dsos` and `dso_info`. Only `symbol_source` may be NULL.
struct dso_description {
    int64_t machine_id;
    const char *short_name, *long_name, *build_id;
    const char *symbol_source, *kind, *stable_name, *code;
    bool verified;
    struct text_segment text;
    // Without a build id, DSOs of one path are the same only if this text is too.
    const char *scope;
};

// The columns of `symbols`, `symbol_kinds` and `symbol_info`. Only `linkage_name` may be NULL.
struct symbol_description {
    uint32_t dso_id;
    int64_t start, end, binding, entry_offset;
    const char *name, *kind, *linkage_name;
    const char *file; // tells apart inlined functions of one name; may be empty
};

struct merged_dso {
    const char *symbol_source, *kind, *stable_name, *code;
    bool verified, has_build_id;
    struct text_segment text;
};

// Rows that are equal in all that identifies them, but stand side by side in one `origin`, are
// twins and stay apart. An origin is any number that is not used again; 0 has no twins.
struct identities {
    struct hash_table ids;     // by the address of the interned key
    VECTOR(uint64_t) origins;  // by id: where it was last seen
    VECTOR(const char *) keys; // by id, less one
};

struct merged_names {
    struct row_sink *sink;
    VECTOR(struct merged_dso) dsos; // these three are by id
    VECTOR(uint64_t) name_hashes;
    VECTOR(bool) is_unnamed;
    uint32_t truncated_id; // of the symbol, or 0
    struct identities dso_identities, symbol_identities;
    struct string_pool strings;
    struct text key;
};

// Deinit it after a failure too.
bool merged_names_init(struct merged_names *names, struct row_sink *sink, struct error *err);
void merged_names_deinit(struct merged_names *names);

// These give the id, or 0 on failure.
uint32_t merged_dso(struct merged_names *names, const struct dso_description *dso, uint64_t origin,
                    struct error *err);
uint32_t merged_symbol(struct merged_names *names, const struct symbol_description *symbol,
                       uint64_t origin, struct error *err);

// All that tells one from the others, or a symbol from the others of its DSO, in any merge. A
// fleet's stored keys are made of these, so a change to them keeps old and new rows apart.
static inline const char *merged_dso_identity(const struct merged_names *names, uint32_t id)
{
    return names->dso_identities.keys.items[id - 1];
}

static inline const char *merged_symbol_identity(const struct merged_names *names, uint32_t id)
{
    return strchr(names->symbol_identities.keys.items[id - 1], ' '); // past its DSO's id
}

// Writes `dso_info`, which tells of all inputs.
bool merged_names_finish(struct merged_names *names, struct error *err);
