#include "export/broken_stacks.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    // Any program spends its first moments in the dynamic linker, which may keep no frame pointer.
    FEWEST_BROKEN = 20,
    LEAST_PERCENT = 50,
    MOST_NAMED = 8,
};

void broken_stacks_deinit(struct broken_stacks *stacks)
{
    vector_free(&stacks->by_comm);
}

bool broken_stacks_meet(struct broken_stacks *stacks, const struct export_core *core,
                        const struct resolved_sample *sample, struct error *err)
{
    while (stacks->by_comm.count <= sample->ids.comm)
        if (!vector_push(&stacks->by_comm, (struct program_chains){0}))
            return fail_no_memory(err);
    const struct comm *comm = machines_process_comm(&core->machines, sample->actor.thread);
    stacks->by_comm.items[sample->ids.comm].name = comm ? comm->name : "unknown";
    return true;
}

static int by_name(const void *left, const void *right)
{
    const struct program_chains *a = left, *b = right;
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static int most_broken_first(const void *left, const void *right)
{
    const struct program_chains *a = left, *b = right;
    return a->broken != b->broken ? (a->broken < b->broken ? 1 : -1) : by_name(a, b);
}

// Sums the processes of each name, and moves the programs to warn of to the front.
static size_t select_broken(struct program_chains *all, size_t count)
{
    qsort(all, count, sizeof *all, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct program_chains sum = all[i];
        while (++i < count && by_name(&sum, &all[i]) == 0)
            sum = (struct program_chains){all[i].name ? all[i].name : sum.name,
                                          sum.count + all[i].count, sum.broken + all[i].broken};
        if (sum.broken >= FEWEST_BROKEN && 100 * sum.broken >= LEAST_PERCENT * sum.count)
            all[kept++] = sum;
    }
    qsort(all, kept, sizeof *all, most_broken_first);
    return kept;
}

void broken_stacks_report(struct broken_stacks *stacks, struct diagnostics *diagnostics)
{
    struct program_chains *programs = stacks->by_comm.items;
    size_t count = programs ? select_broken(programs, stacks->by_comm.count) : 0;
    struct text names = {0};
    uint64_t broken = 0;
    for (size_t i = 0; i < count; i++) {
        broken += programs[i].broken;
        if (i < MOST_NAMED)
            text_format(&names, "%s%s (%" PRIu64 "%%)", i ? ", " : "", programs[i].name,
                        100 * programs[i].broken / programs[i].count);
    }
    if (count > MOST_NAMED)
        text_format(&names, " and %zu more", count - MOST_NAMED);
    if (count)
        diagnostics_add(diagnostics, DIAGNOSTIC_BROKEN_STACK, "frame pointers", broken,
                        "Most stacks of %s break off within two frames, in code that keeps no "
                        "frame pointer. Their callers and totals cannot be trusted; self costs "
                        "can. Record with --call-graph dwarf, or build with "
                        "-fno-omit-frame-pointer.",
                        text_string(&names));
    diagnostics->failed |= names.failed;
    text_deinit(&names);
}
