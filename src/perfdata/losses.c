#include "perfdata/losses.h"

#include <inttypes.h>
#include <stdio.h>

// Not -F, which would thin out the tracepoints too.
#define LOWER_RATE "a lower rate, given to the sampling event alone, as in -e cpu-clock/freq=99/"

static bool is_known(uint32_t type)
{
    return type <= TYPE_LAST_KNOWN_OF_KERNEL || type_is_simpleperfs(type) ||
           (type >= TYPE_FIRST_OF_PERF && type <= TYPE_LAST_KNOWN_OF_PERF);
}

static void note_unknown(struct losses *losses, struct diagnostics *diagnostics, uint32_t type)
{
    unsigned at = 0;
    while (at < losses->unknown_type_count && losses->unknown_types[at] != type)
        at++;
    char subject[32] = "further record types";
    if (at < COUNT_OF(losses->unknown_types)) {
        losses->unknown_types[at] = type;
        losses->unknown_type_count += at == losses->unknown_type_count;
        snprintf(subject, sizeof subject, "record type %u", type);
    }
    diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED, subject, 1,
                    "This cpexport does not know %s; such records were skipped.", subject);
}

void note_damaged_record(struct diagnostics *diagnostics, uint32_t type)
{
    char subject[40] = "damaged samples";
    if (type != PERF_RECORD_SAMPLE)
        snprintf(subject, sizeof subject, "damaged records of type %u", type);
    diagnostics_add(diagnostics, DIAGNOSTIC_SKIPPED, subject, 1,
                    "The recording has %s, too short for their fields; they were skipped.",
                    subject);
}

// perf's closing report has no time, and comes only for an event that can read its losses.
static bool is_closing_report(const struct events *events, const struct raw_record *record)
{
    return !record->time && record->source != NO_SOURCE &&
           events->sources.items[record->source].state->event.read_format & READ_FORMAT_LOST;
}

static void add(uint64_t *total, uint64_t count)
{
    *total = add_saturating(*total, count);
}

void losses_count_record(struct losses *losses, struct description *description,
                         const struct raw_record *record)
{
    struct cursor body = raw_record_body(record);
    if (record->type == PERF_RECORD_LOST) {
        cursor_u64(&body); // the id
        add(&losses->lost_by_kernel, cursor_u64(&body));
    } else if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_TO_FILTER)) {
        add(is_closing_report(&description->events, record) ? &losses->lost_by_perf
                                                            : &losses->dropped,
            cursor_u64(&body));
    } else if (record->type == PERF_RECORD_THROTTLE) {
        losses->throttles++;
    } else if (record->type == TYPE_AUXTRACE) {
        add(&losses->aux_bytes, cursor_u64(&body));
    } else if (!is_known(record->type)) {
        note_unknown(losses, &description->diagnostics, record->type);
    }
    if (body.overrun)
        note_damaged_record(&description->diagnostics, record->type);
}

static void report_lost(struct diagnostics *diagnostics, const char *subject, uint64_t count,
                        uint64_t taken, const char *cause)
{
    if (count)
        diagnostics_add(diagnostics, DIAGNOSTIC_LOST, subject, count,
                        "%" PRIu64 " of %" PRIu64 " samples (%.3g%%) were lost %s", count, taken,
                        100 * (double)count / (double)taken, cause);
}

uint64_t losses_report(const struct losses *losses, struct diagnostics *diagnostics)
{
    uint64_t overflowed = max_u64(losses->lost_by_kernel, losses->lost_by_perf);
    uint64_t lost = add_saturating(overflowed, losses->dropped);
    uint64_t taken = add_saturating(lost, losses->samples_kept);
    report_lost(diagnostics, "buffer", overflowed, taken,
                "because perf's buffer was full. Record with a larger one (-m) or at " LOWER_RATE
                ".");
    report_lost(diagnostics, "hardware", losses->dropped, taken,
                "by the sampling hardware. Record fewer precise events at once, or at " LOWER_RATE
                ".");
    if (losses->throttles)
        diagnostics_add(diagnostics, DIAGNOSTIC_THROTTLED, "sampling rate", losses->throttles,
                        "The kernel paused sampling because it took too long. Raise the sysctl "
                        "kernel.perf_event_max_sample_rate, or record at " LOWER_RATE ".");
    if (losses->aux_bytes)
        diagnostics_add(diagnostics, DIAGNOSTIC_AUX_DATA, "hardware trace", losses->aux_bytes,
                        "The recording holds a hardware trace, such as Intel PT, which is not "
                        "decoded. Turn it into samples with `perf inject --itrace`, and export "
                        "that file.");
    return lost;
}
