// What this machine says of the kernel that it runs. Paths are under `system_root`. A file that
// cannot be read gives an empty answer; these return false only when memory runs out.
#pragma once

#include "base/build_id.h"
#include "base/text.h"

bool running_kernel_build_id(const char *system_root, struct build_id *id);
// `module` is a name in brackets.
bool running_module_build_id(const char *system_root, const char *module, struct build_id *id);
bool running_kernel_release(const char *system_root, struct text *release);
// The sysctl kernel.perf_event_max_stack, or 0.
bool running_kernel_max_stack(const char *system_root, uint32_t *max_stack);
