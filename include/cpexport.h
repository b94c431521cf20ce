/* libcpexport: turns a Linux `perf record` file into an SQLite database.
 *
 *     struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
 *     options.recording = "perf.data";
 *     options.database = "out.db";
 *     struct cpexport *job = cpexport_new();
 *     if (job && cpexport_run(job, &options) != CPEXPORT_OK)
 *         fprintf(stderr, "%s\n", cpexport_error(job));
 *     cpexport_free(job);
 *
 * The library never prints, exits or handles signals. Different jobs may run at the same time on
 * different threads. Structures only grow, at their end, so a program keeps working with later
 * releases. Strings that the library returns may hold any bytes of the recording: escape them
 * before they reach a terminal.
 *
 * Running out of memory or descriptors is an error, and so is a binary that is written to during
 * the export. Two cases cannot come back as one: a binary that is truncated or overwritten while it
 * is mapped can raise SIGBUS or SIGSEGV, and libdw crashes or exits on a few allocations that fail.
 * A program that must outlive these exports in a child process.
 */
#ifndef CPEXPORT_H
#define CPEXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CPEXPORT_VERSION "0.1.0"
#define CPEXPORT_API __attribute__((visibility("default")))

enum cpexport_status {
    CPEXPORT_OK,
    CPEXPORT_BAD_OPTIONS,
    CPEXPORT_BAD_INPUT,  /* the recording, or a file named in the options */
    CPEXPORT_BAD_OUTPUT, /* the database exists, or could not be written */
    CPEXPORT_NO_MEMORY,
    CPEXPORT_CANCELLED
};

/* Bits of `cpexport_options.flags`; all but the last are the command's options of those names. */
enum {
    CPEXPORT_FORCE = 1 << 0,
    CPEXPORT_NO_DEMANGLE = 1 << 1,
    CPEXPORT_INLINE = 1 << 2,
    CPEXPORT_LINES = 1 << 3,
    CPEXPORT_CALLS = 1 << 4,
    CPEXPORT_DEBUGINFOD = 1 << 5,
    CPEXPORT_ANNOTATE = 1 << 6,
    CPEXPORT_AS_RECORDED = 1 << 7,
    CPEXPORT_SYNC = 1 << 8 /* the database is on disk when cpexport_run returns */
};

/* The map file of a JIT, by the pid that the process has in the recording. */
struct cpexport_perf_map {
    int32_t pid;
    const char *path;
};

/* A row of `recording_labels`. The key is not empty, and has no = or comma. */
struct cpexport_label {
    const char *key, *value;
};

/* Rows of `spans`, from each `start` event to the thread's next `end` event. */
struct cpexport_span {
    const char *name, *start, *end;
};

struct cpexport_progress {
    uint64_t bytes_read;
    uint64_t bytes_total; /* 0 for a pipe */
    uint64_t samples;
};

/* Start from CPEXPORT_OPTIONS_INIT. Zero or NULL gives each field's default. What the fields point
 * to need only last until cpexport_run returns. */
struct cpexport_options {
    size_t size; /* of this structure, as the caller was compiled with it */

    const char *recording; /* a file, a directory, or "-" for standard input */
    const char *database;
    uint64_t flags;
    uint32_t max_stack; /* keep this many frames nearest the leaf; by default all */
    uint32_t jobs;      /* threads; by default one for each available CPU */

    /* Where names come from; see cpexport(1). */
    const char *symfs;
    const char *buildid_dir; /* by default $HOME/.debug */
    const char *const *debug_dirs;
    size_t debug_dir_count;
    const char *kallsyms;
    const char *vmlinux;
    const char *kcore_dir;
    const char *guest_kallsyms;
    const char *guest_modules;
    const char *guest_mount;
    const struct cpexport_perf_map *perf_maps;
    size_t perf_map_count;

    /* Callbacks run on the thread that called cpexport_run, and get `context`. */
    void *context;
    /* After every few megabytes of input. */
    void (*on_progress)(void *context, const struct cpexport_progress *progress);
    /* Once for each place where names for `dso` were sought, with what was found there. */
    void (*on_search)(void *context, const char *dso, const char *attempt);

    const struct cpexport_label *labels; /* for every recording */
    size_t label_count;

    /* In place of `recording`: recordings and databases of this library, to be merged. */
    const char *const *inputs;
    size_t input_count;

    const struct cpexport_span *spans; /* every recording must have their events */
    size_t span_count;

    const char *command_line; /* stored in place of a perf.data's own */
};

#ifdef __cplusplus
#define CPEXPORT_OPTIONS_INIT                  \
    [] {                                       \
        struct cpexport_options options_ = {}; \
        options_.size = sizeof options_;       \
        return options_;                       \
    }()
#else
#define CPEXPORT_OPTIONS_INIT                   \
    {                                           \
        .size = sizeof(struct cpexport_options) \
    }
#endif

struct cpexport_summary {
    uint64_t samples;
    uint64_t call_paths; /* without the root */
    uint64_t frames;     /* of all samples; one for a sample that has no chain */
    uint64_t named_frames;
    bool complete;       /* false if a recording was cut short */
    uint64_t recordings; /* each counted once */
};

/* A row of the database's `diagnostics` table. A merge sums those that are alike, and adds its own
 * remarks, of the kind "merge". */
struct cpexport_diagnostic {
    const char *kind;
    const char *subject;
    uint64_t count;
    const char *message; /* the cause, then the remedy */
    bool is_warning;     /* data was lost, or an option did not do what was asked */
};

/* One export and its outcome. */
struct cpexport;

/* NULL if memory runs out. */
CPEXPORT_API struct cpexport *cpexport_new(void);

/* Frees the job and all that was borrowed from it. Takes NULL too. */
CPEXPORT_API void cpexport_free(struct cpexport *job);

/* Runs the export; once for each job. On failure no file is left, and none is changed. */
CPEXPORT_API enum cpexport_status cpexport_run(struct cpexport *job,
                                               const struct cpexport_options *options);

/* Makes cpexport_run give up soon. Safe in any thread, in a callback and in a signal handler. */
CPEXPORT_API void cpexport_cancel(struct cpexport *job);

/* After a failure: the file and the cause. Otherwise "". */
CPEXPORT_API const char *cpexport_error(const struct cpexport *job);

/* After a success. Diagnostics count from 0, and past the last is NULL. */
CPEXPORT_API const struct cpexport_summary *cpexport_get_summary(const struct cpexport *job);
CPEXPORT_API const struct cpexport_diagnostic *cpexport_get_diagnostic(const struct cpexport *job,
                                                                       size_t index);

/* The library's CPEXPORT_VERSION, which may be later than the header's. */
CPEXPORT_API const char *cpexport_version(void);

#ifdef __cplusplus
}
#endif

#endif
