#include "cli/export_report.h"

#include "cli/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    BAR_WIDTH = 24,
    MOST_NOTES = 3,
    MOST_WARNINGS = 10, // about the inputs of a merge
};

#define ERASE_LINE "\r\033[K"

void progress_bar_draw(void *context, const struct cpexport_progress *progress)
{
    struct progress_bar *bar = context;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = (int64_t)time.tv_sec * 10 + time.tv_nsec / 100000000;
    if (now == bar->last_drawn)
        return;
    bar->last_drawn = now;
    bar->visible = true;

    char gauge[BAR_WIDTH + 16] = "";
    if (progress->bytes_total) {
        double share = (double)min_u64(progress->bytes_read, progress->bytes_total) /
                       (double)progress->bytes_total;
        char filled[BAR_WIDTH + 1] = "";
        memset(filled, '#', (size_t)(share * BAR_WIDTH));
        snprintf(gauge, sizeof gauge, "[%-*s] %3d%%  ", BAR_WIDTH, filled, (int)(share * 100));
    }
    fprintf(stderr, ERASE_LINE "%s%" PRIu64 " MB, %" PRIu64 " samples", gauge,
            progress->bytes_read / 1000000, progress->samples);
}

void progress_bar_erase(struct progress_bar *bar)
{
    if (bar->visible)
        fputs(ERASE_LINE, stderr);
    bar->visible = false;
}

// A merge's own remarks all show, since the database does not keep them.
void print_warnings(const char *command, const struct cpexport *job)
{
    size_t count = 0, most = cpexport_get_summary(job)->recordings > 1 ? MOST_WARNINGS : SIZE_MAX;
    const struct cpexport_diagnostic *entry;
    for (size_t i = 0; (entry = cpexport_get_diagnostic(job, i)); i++)
        if (entry->is_warning && (strcmp(entry->kind, "merge") == 0 || ++count <= most))
            print_message(command, "warning: %s: %s", entry->subject, entry->message);
    if (count > most)
        print_message(command, "warning: and %zu more, which cpquery's info shows", count - most);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_note(const struct cpexport_diagnostic *note)
{
    if (strcmp(note->kind, "unnamed") == 0 || strcmp(note->kind, "uncertain") == 0)
        print_message(NULL, "  %" PRIu64 " %s frame%s in %s: %s", note->count, note->kind,
                      plural(note->count), note->subject, note->message);
    else if (strcmp(note->kind, "truncated_stack") == 0)
        print_message(NULL, "  %" PRIu64 " truncated stack%s (%s): %s", note->count,
                      plural(note->count), note->subject, note->message);
    else
        print_message(NULL, "  %s: %s", note->subject, note->message);
}

static bool is_of_stacks(const struct cpexport_diagnostic *note)
{
    return strcmp(note->kind, "repaired_stack") == 0 || strcmp(note->kind, "skipped_frames") == 0;
}

static uint64_t count_of_kind(const struct cpexport *job, const char *kind)
{
    uint64_t count = 0;
    const struct cpexport_diagnostic *entry;
    for (size_t i = 0; (entry = cpexport_get_diagnostic(job, i)); i++)
        count += strcmp(entry->kind, kind) == 0 ? entry->count : 0;
    return count;
}

// The notes have the causes and remedies of the cut ones.
static void print_stack_counts(const struct cpexport *job)
{
    uint64_t repaired = count_of_kind(job, "repaired_stack");
    uint64_t with_gaps = count_of_kind(job, "skipped_frames");
    if (repaired || with_gaps)
        print_message(
            NULL, "  Stacks: %" PRIu64 " repaired, %" PRIu64 " have gaps, %" PRIu64 " are cut.%s",
            repaired, with_gaps, count_of_kind(job, "truncated_stack"),
            with_gaps ? " perf record --call-graph dwarf leaves no gaps." : "");
}

// The few notes with the greatest counts are those whose remedy would improve the result most.
static void print_greatest_notes(const struct cpexport *job)
{
    const struct cpexport_diagnostic *greatest[MOST_NOTES] = {0}, *entry;
    size_t count = 0;
    for (size_t i = 0; (entry = cpexport_get_diagnostic(job, i)); i++) {
        if (entry->is_warning || is_of_stacks(entry))
            continue;
        count++;
        for (size_t rank = 0; entry && rank < MOST_NOTES; rank++) {
            const struct cpexport_diagnostic *holder = greatest[rank];
            if (!holder || entry->count > holder->count) {
                greatest[rank] = entry;
                entry = holder;
            }
        }
    }
    for (size_t rank = 0; rank < MOST_NOTES && greatest[rank]; rank++)
        print_note(greatest[rank]);
    if (count > MOST_NOTES)
        print_message(NULL, "  and %zu more in the diagnostics table, which cpquery's info shows",
                      count - MOST_NOTES);
}

void print_summary(const struct cpexport *job, const char *database)
{
    const struct cpexport_summary *summary = cpexport_get_summary(job);
    char named[48] = "";
    if (summary->frames) {
        // Rounded down, so that 100% means all.
        int tenths = (int)(1000 * ((double)summary->named_frames / (double)summary->frames));
        snprintf(named, sizeof named, ", %d.%d%% of frames named", tenths / 10, tenths % 10);
    }
    char recordings[40] = "";
    if (summary->recordings > 1)
        snprintf(recordings, sizeof recordings, "%" PRIu64 " recordings, ", summary->recordings);
    print_message(NULL, "%s: %s%" PRIu64 " sample%s, %" PRIu64 " call path%s%s", database,
                  recordings, summary->samples, plural(summary->samples), summary->call_paths,
                  plural(summary->call_paths), named);
    if (summary->samples && !summary->call_paths)
        print_message(NULL, "  The samples have no stacks; perf record -g records them.");
    print_stack_counts(job);
    print_greatest_notes(job);
}
