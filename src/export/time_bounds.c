#include "export/time_bounds.h"

#define YEAR (UINT64_C(365) * 24 * 60 * 60 * 1000000000)

void recording_times_init(struct recording_times *times)
{
    const struct time_cluster empty = {.bounds.first = UINT64_MAX};
    *times = (struct recording_times){.largest = empty, .rival = empty, .others = empty.bounds};
}

static bool join(struct time_cluster *cluster, uint64_t time)
{
    if (time + YEAR < cluster->bounds.first || time > cluster->bounds.last + YEAR)
        return false;
    cluster->bounds = time_bounds_join(cluster->bounds, (struct time_bounds){time, time});
    cluster->samples++;
    return true;
}

void recording_times_add_sample(struct recording_times *times, uint64_t time)
{
    times->samples++;
    if (LIKELY(join(&times->largest, time)))
        return;
    if (!join(&times->rival, time))
        times->rival = (struct time_cluster){{time, time}, 1};
    if (times->rival.samples > times->largest.samples) {
        struct time_cluster overtaken = times->largest;
        times->largest = times->rival;
        times->rival = overtaken;
    }
}

void recording_times_report(const struct recording_times *times, struct diagnostics *diagnostics)
{
    uint64_t strays = times->samples - times->largest.samples;
    if (strays)
        diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED, "sample times", strays,
                        "These samples' times lie more than a year from the others, and are taken "
                        "for damage. The samples count, but not for the recording's time range.");
}
