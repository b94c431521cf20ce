// What this machine says of the kernel that it runs. Paths are under the search's `system_root`.
// A file that cannot be read gives an empty answer; these return false only when memory runs out.
#pragma once

#include "base/build_id.h"
#include "symbols/find/search.h"

bool running_kernel_build_id(const struct symbol_search *search, struct build_id *id);
// `module` is a name in brackets.
bool running_module_build_id(const struct symbol_search *search, const char *module,
                             struct build_id *id);
bool running_kernel_release(const struct symbol_search *search, struct text *release);
// The sysctl kernel.perf_event_max_stack, or 0.
bool running_kernel_max_stack(const struct symbol_search *search, uint32_t *max_stack);
