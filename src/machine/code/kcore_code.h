// The kernel's code as it ran, with the patches of its boot, from a kcore of that boot.
#pragma once

#include "machine/code/function_code.h"
#include "machine/kernel/kernel.h"
#include "perfdata/recording.h"

// Set the first two fields, and leave the rest zero.
struct kcore_code {
    struct kernel *kernel; // the host's
    const struct recording *recording;
    struct text bytes, scratch;
};

// Leaves `code` as it is if no kcore has the function.
bool kcore_code_find(struct kcore_code *source, const struct code_request *request,
                     struct function_code *code, struct error *err);
void kcore_code_deinit(struct kcore_code *source);
