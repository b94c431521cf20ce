// Which DSO a user mapping belongs to. A file is known by its path and by its build id or inode, so
// that two builds at one path stay apart; executable anonymous memory belongs to its process's JIT.
#pragma once

#include "base/containers/hash_table.h"
#include "base/containers/range_map.h"
#include "machine/dso.h"
#include "perfdata/record.h"

// One for each machine. Set the first three fields, and leave the rest zero.
struct mapped_dsos {
    struct dso_set *set;
    int32_t machine_pid;
    const char *root;

    // All but the JITs, by their `file_number`. Machines that get the same mappings agree in it.
    VECTOR(struct dso *) files;
    struct hash_table by_identity;
    struct hash_table jits_by_pid;
    struct text path;
};

// The range to map, with its DSO as the owner.
bool mapped_dsos_range(struct mapped_dsos *dsos, const struct mapping *mapping, struct range *range,
                       struct error *err);

struct dso *mapped_dsos_jit(struct mapped_dsos *dsos, int32_t pid, struct error *err);

void mapped_dsos_deinit(struct mapped_dsos *dsos);
