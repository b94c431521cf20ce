// The DSOs and symbols of a profile: each is kept once, however often it is given. docs/merging.md
// says which count as the same.
#pragma once

#include "base/containers/string_pool.h"
#include "base/containers/vector.h"
#include "base/text.h"
#include "calltree/symbol_rows.h"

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

// Rows that are equal in all that identifies them, but stand side by side in one `origin`, are
// twins and stay apart. An origin is any number that is not used again; 0 has no twins.
struct identities {
    struct hash_table ids;     // by the address of the interned key
    VECTOR(uint64_t) origins;  // by id: where it was last seen
    VECTOR(const char *) keys; // by id, less one
};

struct profile_names {
    // By id, with pooled text. A DSO has the weakest evidence that was given for it.
    VECTOR(struct dso_description) dsos;
    VECTOR(struct symbol_description) symbols;
    struct identities dso_identities, symbol_identities;
    struct string_pool strings;
    struct text key;
};

// Deinit it after a failure too.
bool profile_names_init(struct profile_names *names, struct error *err);
void profile_names_deinit(struct profile_names *names);

// These give the id, or 0 on failure.
uint32_t profile_dso(struct profile_names *names, const struct dso_description *dso,
                     uint64_t origin, struct error *err);
uint32_t profile_symbol(struct profile_names *names, const struct symbol_description *symbol,
                        uint64_t origin, struct error *err);

// All that tells one from the others, or a symbol from the others of its DSO, in any merge. A
// fleet's stored keys are made of these, so a change to them keeps old and new rows apart.
static inline const char *profile_dso_identity(const struct profile_names *names, uint32_t id)
{
    return names->dso_identities.keys.items[id - 1];
}

static inline const char *profile_symbol_identity(const struct profile_names *names, uint32_t id)
{
    return strchr(names->symbol_identities.keys.items[id - 1], ' '); // past its DSO's id
}

bool profile_names_write(const struct profile_names *names, struct symbol_rows *rows,
                         struct error *err);
