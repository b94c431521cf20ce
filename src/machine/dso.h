// A DSO is anything that code runs from: a file, a JIT's memory, the kernel, a module or a BPF
// program. Each exists once for all the processes that map it, and its names are read on first hit.
#pragma once

#include "base/workers.h"
#include "machine/runtime.h"
#include "symbols/find/binary_load.h"
#include "symbols/jit/jit_code.h"

enum {
    HOST_PID = -1,
    DEFAULT_GUEST_PID = 0,
};

// The `root` of a machine's requests, from its folder under --guestmount, which may be NULL.
static inline const char *request_root(int32_t machine_pid, const char *folder)
{
    return folder || machine_pid == HOST_PID ? folder : "";
}

enum dso_kind {
    DSO_FILE,   // the vdso too
    DSO_JIT,    // a process's anonymous executable memory
    DSO_MEMORY, // anonymous data, which has no names
    DSO_KERNEL,
    DSO_MODULE,
    DSO_KERNEL_SYMBOL, // announced by a KSYMBOL record: a BPF program or a trampoline
};

// Whose code it is. Unlike the kind, it counts the files that `perf inject --jit` makes as a JIT's.
enum dso_code {
    CODE_USER,
    CODE_KERNEL,
    CODE_JIT,
};

struct dso {
    enum dso_kind kind;
    enum dso_code code;
    uint32_t index;       // in the order of creation, from 0
    uint32_t file_number; // see mapped_dsos.h
    int32_t machine_pid;
    const char *short_name, *long_name;
    const char *stable_name; // the short name without a pid, so equal across recordings
    struct build_id build_id;
    bool is_executable; // in some mapping so far

    // Filled by the first hit. For the kernel's kinds, kernel.c does that.
    bool loaded;
    struct binary binary;
    struct search_report report;
    struct symbol_table stored_names; // from the recording; they come before those of a file

    struct binary_request request; // DSO_FILE, DSO_JIT
    struct jit_code *jit;          // DSO_JIT
    uint64_t uncertain_frames;     // DSO_JIT
    enum runtime runtime;          // that it is a file of
    struct dso_load *load;         // a load in progress
};

// What an address resolves to.
struct location {
    struct dso *dso;             // NULL if nothing is mapped there
    uint64_t address;            // in the terms of the DSO's symbols; for a file, the offset
    const struct symbol *symbol; // NULL if it has no name; stays where it is until the export ends
    bool is_uncertain;           // a perf map lists another function there too
};

// Owns all DSOs, and the build ids that the recording lists by path.
struct dso_set;

// `search` must outlive the set. `workers` may be NULL.
struct dso_set *dso_set_create(const struct symbol_search *search, struct workers *workers,
                               struct error *err);
void dso_set_destroy(struct dso_set *set);

// Enters a line of the recording's list of build ids. A path that is listed with two different
// ids, as from two containers, has none: nothing tells which mapping is which.
bool dso_set_list_build_id(struct dso_set *set, int32_t machine_pid, const char *path,
                           const struct build_id *id, struct error *err);
// None if the path is not listed.
struct build_id dso_set_listed_build_id(const struct dso_set *set, int32_t machine_pid,
                                        const char *path);

// A new DSO with copies of the names. It has the build id listed for `long_name`, if any.
struct dso *dso_set_add(struct dso_set *set, enum dso_kind kind, int32_t machine_pid,
                        const char *short_name, const char *long_name, struct error *err);

// For a file that holds a JIT's code, though its name does not tell.
void dso_mark_generated(struct dso *dso);

// Whether loading a DSO may download its files.
bool dso_set_downloads(const struct dso_set *set);

// The kernel's page in a process, to which a function with a return probe returns.
static inline bool dso_is_probe_page(const struct dso *dso)
{
    return dso && strcmp(dso->long_name, "[uprobes]") == 0;
}

// Starts reading a file's names in the background. It never changes a result.
void dso_prefetch(struct dso_set *set, struct dso *dso);

// Reads the names of a file or a JIT, unless that is done.
bool dso_load(struct dso_set *set, struct dso *dso, struct error *err);

// For a loaded DSO: whether a process's JIT may list code in it, as .NET does in its libraries.
bool dso_may_hold_generated_code(const struct dso *dso);
