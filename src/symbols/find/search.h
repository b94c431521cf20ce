// Where names may be sought, and the account that each search gives of itself.
#pragma once

#include "base/diagnostics.h"
#include "base/error.h"
#include "base/text.h"

#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>

struct perf_map_option {
    int32_t pid;
    const char *path;
};

// Constant during an export, so tasks share it. Paths are NULL where not given.
struct symbol_search {
    const char *symfs;
    const char *buildid_dir; // the user's, or else $HOME/.debug
    const char *const *debug_dirs;
    size_t debug_dir_count;
    const char *kallsyms, *vmlinux, *kcore_dir;
    const char *guest_kallsyms, *guest_modules, *guest_mount;
    const struct perf_map_option *perf_maps;
    size_t perf_map_count;
    bool debuginfod;
    bool want_debug_info; // DWARF is needed too, so seek a debug file even once names are found
    bool is_second_user;  // of the cache of binaries, on another thread
    uint32_t most_perf_map_size;   // if not 0, a larger one counts as a lack of memory
    const atomic_bool *cancelled;  // may be NULL; ends a download
    struct binary_cache *binaries; // if NULL, nothing is shared
    struct file_watch *watch;      // that cache's; if NULL, nothing is watched
    struct workers *workers;       // may be NULL; they unpack debug sections

    // Put before /proc, /sys, /boot, /lib/modules and /usr/lib/debug. Empty, but in tests.
    const char *system_root;

    // From the recording.
    const char *recorded_kcore_dir;
    const char *os_release;
    const struct stored_symbols *stored; // for machine/stored_names.h; may be NULL
    bool maps_come_last;                 // as with --tail-synthesize
    bool recorded_here;      // its host name, release and architecture are this machine's
    bool recorded_elsewhere; // it states one of them, and that differs
    bool has_user_stacks;    // so programs' debug files are sought too, for their .debug_frame
    bool monotonic_clock;    // its times can be compared with a jitdump's
    // When its file was made and last written, by the wall clock; zeros where unknown.
    struct timespec recording_began, recording_ended;
};

// Whoever goes on without a file passes the errno value through here. If descriptors or memory ran
// out, the export then fails at its end, rather than blame the file. Returns `code`.
int search_note_failure(const struct symbol_search *search, const char *path, int code);

// For a mapped file that is no binary's: the export fails if it is written to.
void search_watch_file(const struct symbol_search *search, const char *path,
                       const struct stat *status);

// Whether the names that were read can be trusted, as to the two above. Else it replaces `err`.
bool search_check_files(const struct symbol_search *search, struct error *err);

// All zeros is an empty report.
struct search_report {
    struct text source; // the file that the names came from; empty if none did
    bool verified;      // a recorded build id confirmed that file
    bool is_not_elf;    // the file was found, but is of another format
    struct text advice; // for frames left unnamed: the cause, then the remedy
    struct text trail;  // a line for each place tried, with what was found there
    struct diagnostics diagnostics;
};

// Adds "PATH: outcome" to the trail.
PRINTF_LIKE(3, 4)
void search_report_tried(struct search_report *report, const char *path, const char *format, ...);

bool search_report_ran_out_of_memory(const struct search_report *report);
void search_report_deinit(struct search_report *report);
