#include "export/counts.h"

#include "calltree/tree_tables.h"

#include <inttypes.h>

void counts_init(struct counts *counts, struct export_core *core)
{
    *counts = (struct counts){.core = core};
    recording_times_init(&counts->times);
}

void counts_deinit(struct counts *counts)
{
    broken_stacks_deinit(&counts->broken);
}

bool counts_add_sample(struct counts *counts, const struct resolved_sample *sample,
                       struct error *err)
{
    const struct record *record = sample->record;
    struct catalog_event *totals = &counts->core->catalog.events.items[sample->event_id - 1];
    totals->samples++;
    totals->period += record->sample.period;
    counts->cut_samples[sample->stack.cut]++;
    counts->repaired_samples += sample->stack.is_repaired;
    counts->samples_with_gaps += sample->stack.has_gap;
    uint32_t uncertain = sample->own.is_uncertain + sample->stack.uncertain_callers;
    if (UNLIKELY(uncertain))
        address_space_count_uncertain(sample->actor.thread->space, uncertain);
    // A tool that makes a sample up gives it time 0.
    if (LIKELY(record->time && record->time != TIME_UNKNOWN)) {
        recording_times_add_sample(&counts->times, record->time);
        if (UNLIKELY(record->event->is_off_cpu) && record->sample.period <= record->time)
            recording_times_cover(&counts->times, record->time - record->sample.period,
                                  record->time);
    }
    return broken_stacks_add(&counts->broken, counts->core, sample, err);
}

static const struct {
    const char *subject, *message;
} cuts[CUT_CAUSE_COUNT] = {
    [CUT_BY_KERNEL] =
        {"kernel.perf_event_max_stack",
         "The chain fills the kernel's limit, so its outer frames are missing. Raise the "
         "limit, as with sysctl kernel.perf_event_max_stack=1024, and the event's max-stack "
         "if it has one, and record again."},
    [CUT_ASTRAY] = {"frame pointers",
                    "The chain fills kernel.perf_event_max_stack but ends where no code is, as "
                    "when a function has no frame pointer. Record with --call-graph dwarf, or "
                    "build with -fno-omit-frame-pointer."},
    [CUT_AT_DEFERRED_LIMIT] =
        {"deferred chain limit",
         "The kernel stops the deferred user part of a chain at 510 entries. For "
         "deeper stacks, record without deferral and raise kernel.perf_event_max_stack."},
    [CUT_AT_OFF_CPU_LIMIT] =
        {"--off-cpu", "perf record --off-cpu keeps 32 frames of a stack. For deeper ones, record "
                      "with -g -e sched:sched_switch --switch-events."},
    [CUT_BROKEN] =
        {"frame pointers",
         "The chain breaks off in code that keeps no frame pointer, such as most C libraries; "
         "cpquery's callees '[truncated]' tells where. Record with --call-graph dwarf, or build "
         "that code with -fno-omit-frame-pointer."},
    [CUT_IN_JAVA] = {"frame pointers",
                     "The chain breaks off in Java's compiled code, which by default keeps no "
                     "frame pointer. Run java with -XX:+PreserveFramePointer."},
    [CUT_UNREADABLE] =
        {"unreadable stack",
         "The kernel could not read on from a frame, as happens during exec and exit and while a "
         "stack page is being faulted in. No option changes that."},
    [CUT_AT_RETURN_PROBE] =
        {"return probe",
         "A return probe has replaced the last return address of the chain. Linux 6.11 and later "
         "put the real one back."},
    [CUT_IN_BRANCH_STACK] =
        {"branch stack",
         "The CPU keeps only its latest calls, at most 32, and none from before the recording. "
         "Record with --call-graph dwarf, or with -g and frame pointers."},
};

static void report_stacks(const struct counts *counts, struct diagnostics *diagnostics)
{
    if (counts->repaired_samples)
        diagnostics_add(diagnostics, DIAGNOSTIC_REPAIRED_STACK, "frame pointers",
                        counts->repaired_samples,
                        "A function without a frame hid its caller, which was restored from the "
                        "code. Export with --as-recorded for the chains as perf shows them.");
    if (counts->samples_with_gaps)
        diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED_FRAMES, "frame pointers",
                        counts->samples_with_gaps,
                        "A function without a frame hid callers that the code does not name; "
                        "[skipped] stands for them. Record with --call-graph dwarf to have all.");
    if (counts->cut_samples[CUT_BY_OPTION])
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "--max-stack",
                        counts->cut_samples[CUT_BY_OPTION],
                        "Only the %" PRIu32 " frames nearest the leaf were kept. Export without "
                        "--max-stack to keep all.",
                        counts->core->job->settings->max_stack);
    for (size_t cut = 0; cut < CUT_CAUSE_COUNT; cut++)
        if (counts->cut_samples[cut] && cuts[cut].subject)
            diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, cuts[cut].subject,
                            counts->cut_samples[cut], "%s", cuts[cut].message);
}

void counts_report(struct counts *counts)
{
    struct diagnostics *diagnostics = counts->core->diagnostics;
    report_stacks(counts, diagnostics);
    recording_times_report(&counts->times, diagnostics);
    broken_stacks_report(&counts->broken, diagnostics);
    unwinder_report(counts->core->frames.unwinder, diagnostics);
}

bool counts_write_tree(const struct counts *counts, uint64_t *frame_counts, struct error *err)
{
    const struct export_core *core = counts->core;
    struct tree_legend legend = symbol_rows_legend(&core->symbols.rows, core->frames.all.items);
    return write_tree_tables(core->job->sink, &core->counted, &legend, core->job->workers,
                             frame_counts, err);
}
