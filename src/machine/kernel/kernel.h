// One machine's kernel: its maps over time (core, modules, BPF programs), and their names.
#pragma once

#include "machine/dso.h"
#include "perfdata/record.h"

struct kernel;

struct kernel_setup {
    int32_t machine_pid;
    const char *root; // a guest's folder under --guestmount, or NULL
    struct dso_set *dsos;
    const struct symbol_search *search;
    struct workers *workers;
    // For what concerns no DSO that was hit, such as a file that the user named in vain.
    struct diagnostics *diagnostics;
};

// What `setup` points to must outlive the kernel.
struct kernel *kernel_create(const struct kernel_setup *setup, struct error *err);
void kernel_destroy(struct kernel *kernel);

// A kernel-mode entry of the recording's build ids. The kernel's may be listed under any path.
bool kernel_note_build_id(struct kernel *kernel, const struct named_build_id *entry,
                          struct error *err);
bool kernel_add_mapping(struct kernel *kernel, const struct mapping *mapping, struct error *err);
bool kernel_change_symbol(struct kernel *kernel, const struct kernel_symbol_change *change,
                          struct error *err);

// Starts reading names in the background, from what the records so far have said. It never changes
// a result.
void kernel_prefetch(struct kernel *kernel);

// Reads names on first use. Its answers change only with the three record functions above.
bool kernel_locate(struct kernel *kernel, uint64_t address, struct location *location,
                   struct error *err);

// After the last record: reports files that the user named and that did not serve, even if no
// sample was in the kernel.
bool kernel_finish(struct kernel *kernel, struct error *err);
