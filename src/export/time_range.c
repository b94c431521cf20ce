#include "export/time_range.h"

#define YEAR (UINT64_C(365) * 24 * 60 * 60 * 1000000000)

void time_range_init(struct time_range *range)
{
    const struct time_cluster empty = {.span.first = UINT64_MAX};
    *range = (struct time_range){.largest = empty, .rival = empty};
}

static bool join(struct time_cluster *cluster, uint64_t time)
{
    struct time_span *span = &cluster->span;
    if (time + YEAR < span->first || time > span->last + YEAR)
        return false;
    *span = (struct time_span){min_u64(span->first, time), max_u64(span->last, time)};
    cluster->samples++;
    return true;
}

void time_range_add(struct time_range *range, uint64_t time)
{
    range->samples++;
    if (LIKELY(join(&range->largest, time)))
        return;
    if (!join(&range->rival, time))
        range->rival = (struct time_cluster){{time, time}, 1};
    if (range->rival.samples > range->largest.samples) {
        struct time_cluster overtaken = range->largest;
        range->largest = range->rival;
        range->rival = overtaken;
    }
}

void time_range_report(const struct time_range *range, struct diagnostics *diagnostics)
{
    uint64_t strays = range->samples - range->largest.samples;
    if (strays)
        diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED, "sample times", strays,
                        "These samples' times lie more than a year from the others, and are taken "
                        "for damage. The samples count, but not for the recording's time range.");
}
