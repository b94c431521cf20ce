// What a database has, and the refusal of whoever needs what it lacks.
#pragma once

#include "store/store.h"

// A database that cpfleet pulled has the time that threads waited as an event of this name.
#define OFF_CPU_EVENT "off-cpu"
// On a row of selected_events: it is that of perf record --off-cpu, whose samples are waits.
#define IS_PERFS_OFF_CPU "name GLOB 'offcpu-time*'"
// Their samples are no thread's running.
#define IDLE_THREADS "SELECT id FROM threads WHERE tid = 0 AND id > 0"
#define RECORD_WAITS "perf record -g -e cpu-clock -e sched:sched_switch --switch-events"

// Each is an entry of the table in contents.c. A database with no cost at all lacks none of the
// first four.
enum store_content {
    STORE_SAMPLES, // single ones, and not only their sums
    STORE_TIMES,
    STORE_THREADS,
    STORE_CPUS,
    STORE_WAITS, // single ones, as rows or as samples of perf record --off-cpu
    STORE_WAKERS,
    STORE_SPANS,
    STORE_LINES,
    STORE_FILES,
    STORE_INSTRUCTIONS,
    STORE_PROCESSES,
    STORE_PIDS,
};

// Fills `store->has`.
bool store_survey(struct store *store, struct error *err);

// If the database lacks it, that is an input error that says how to get it. `who` needs it: a
// report or, after `dashes`, an option.
bool store_require(const struct store *store, enum store_content content, const char *dashes,
                   const char *who, struct error *err);
// That error alone.
bool store_refuse(const struct store *store, enum store_content content, const char *dashes,
                  const char *who, struct error *err);

// The samples of an event must add up to what event_info says, or two reports would disagree. The
// first is for who has added them up already; the second reads them all, at some 20 ns each.
bool store_check_sum(const struct store *store, int64_t event_id, uint64_t samples, uint64_t period,
                     struct error *err);
bool store_check_samples(const struct store *store, struct error *err);

// Checks that call_paths is one tree, which takes a scan of it.
bool store_check_tree(const struct store *store, struct error *err);

// By the ids of threads, which are below `bound`. The caller frees it.
bool *store_idle_threads(const struct store *store, size_t *bound, struct error *err);

// A number above all ids of a table whose ids are dense, for sizing an array.
bool store_id_bound(const struct store *store, const char *table, size_t *bound, struct error *err);
