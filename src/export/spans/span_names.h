// The names of spans. Each is valid UTF-8, and stays until deinit. The functions give NULL when
// memory runs out, which `failed` remembers.
#pragma once

#include "export/core.h"

// Set the first field, and leave the rest zero.
struct span_names {
    const struct export_core *core;
    struct string_pool pool;
    struct hash_table by_syscall, by_path;
    struct text scratch;
    uint32_t abis[2]; // libseccomp's, for the kernel's own tasks and for 32-bit ones; 0 if unknown
    bool knows_abis, failed;
};

const char *span_names_keep(struct span_names *names, const char *name);

// Of the system call with that number in the sample's task. `otherwise` may be NULL.
const char *span_names_of_syscall(struct span_names *names, const struct resolved_sample *sample,
                                  int64_t number, const char *otherwise);

// The innermost function of a stack that is not the kernel's locking code.
const char *span_names_of_locker(struct span_names *names, uint32_t path);

void span_names_deinit(struct span_names *names);
