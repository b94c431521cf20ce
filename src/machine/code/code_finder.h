// Chooses the source of a function's code, or says why there is none.
#pragma once

#include "machine/code/elf_code.h"
#include "machine/code/jitdump_code.h"
#include "machine/code/kcore_code.h"

// Set what `kcore` needs, and leave the rest zero.
struct code_finder {
    struct jitdump_code jitdump;
    struct kcore_code kcore;
    struct elf_code elf;
};

// `code` is valid until the next call.
bool code_finder_find(struct code_finder *finder, const struct code_request *request,
                      struct function_code *code, struct error *err);
void code_finder_deinit(struct code_finder *finder);
