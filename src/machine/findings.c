#include "machine/findings.h"

#include <inttypes.h>

// A map that the user gave must be accounted for even if it named nothing, and so has no DSO row.
static bool account_for_map(struct machines *machines, int32_t pid)
{
    bool found = false;
    vector_each (machine, &machines->all) {
        struct dso *dso = hash_table_pointer(&(*machine)->mapped.jits_by_pid, (uint32_t)pid);
        if (!dso)
            continue;
        found = true;
        diagnostics_merge(machines->diagnostics, &dso->report.diagnostics);
        diagnostics_deinit(&dso->report.diagnostics);
        dso->report.diagnostics = (struct diagnostics){0};
    }
    return found;
}

static void report_uncertain(struct machines *machines, const struct hash_table *jits)
{
    for (size_t i = 0; i < jits->capacity; i++) {
        const struct dso *dso = jits->slots[i].pointer;
        if (dso && dso->uncertain_frames)
            diagnostics_add(
                machines->diagnostics, DIAGNOSTIC_UNCERTAIN, dso->long_name, dso->uncertain_frames,
                "The perf map lists different functions at these addresses and holds "
                "no times, so the last was taken. A jitdump has times: run node with "
                "--perf-prof, or python with -X perf_jit, under `perf record -k mono`.");
    }
}

bool machines_report_findings(struct machines *machines, struct error *err)
{
    const struct symbol_search *search = machines->search;
    for (size_t i = 0; i < search->perf_map_count; i++)
        if (!account_for_map(machines, search->perf_maps[i].pid))
            diagnostics_add(
                machines->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, search->perf_maps[i].path, 1,
                "The recording has no generated code of process %" PRId32
                ". Give --perf-map the pid that perf saw, not the one inside a container.",
                search->perf_maps[i].pid);

    const char *guest_files[] = {search->guest_kallsyms, search->guest_modules,
                                 search->guest_mount};
    for (size_t i = 0; machines->all.count == 1 && i < COUNT_OF(guest_files); i++)
        if (guest_files[i])
            diagnostics_add(machines->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, guest_files[i], 1,
                            "The recording has no guest. Record with perf kvm --guest record.");

    size_t unmounted = 0; // the host counts too
    vector_each (machine, &machines->all) {
        unmounted += !(*machine)->root;
        report_uncertain(machines, &(*machine)->mapped.jits_by_pid);
        if (!kernel_finish((*machine)->kernel, err))
            return false;
    }
    for (size_t i = 0; machines->all.count > 1 && unmounted == 1 && i < COUNT_OF(guest_files); i++)
        if (guest_files[i] && guest_files[i] != search->guest_mount)
            diagnostics_add(
                machines->diagnostics, DIAGNOSTIC_UNUSABLE_FILE, guest_files[i], 1,
                "The file was not used, as each guest has a folder under --guestmount.");
    return true;
}
