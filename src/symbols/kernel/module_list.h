// Kernel modules by name: as /proc/modules lists them, and as paths spell them.
#pragma once

#include "base/file.h"
#include "symbols/unread_lines.h"

#define MODULE_LINE_FORM "NAME SIZE USERS DEPENDENTS STATE ADDRESS"

struct listed_module {
    const char *name; // in brackets
    uint64_t start, size;
};

// All zeros is an empty list.
struct module_list {
    VECTOR(struct listed_module) modules; // highest address first
    struct arena names;
    size_t hidden_count; // lines whose address is zero
    struct unread_lines unread;
};

// Returns 0, or what file_load gives. Deinit the list either way.
int module_list_load(struct module_list *list, const char *path, enum path_origin origin);
// False when memory runs out.
bool module_list_parse(struct module_list *list, const char *text, size_t size);
void module_list_deinit(struct module_list *list);

// Whether a path is a module's, packed or not, or is a name in brackets.
bool is_module_path(const char *path);

// The kernel's name for a module, in brackets: /lib/my-mod.ko.xz gives [my_mod]. NULL when memory
// runs out.
const char *module_name_of(const char *path, struct arena *arena);
