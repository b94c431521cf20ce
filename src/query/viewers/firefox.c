// Version 60 is the first in which threads share their stacks, as ours do. The viewer upgrades any
// older version as it loads. See docs-developer/CHANGELOG-formats.md in firefox-devtools/profiler.
#include "query/viewers/firefox.h"

#include "query/viewers/firefox_tables.h"

#include <inttypes.h>

#define VERSIONS "\"preprocessedProfileVersion\":60,\"version\":33"
#define CATEGORY(name, colour) \
    "{\"name\":\"" name "\",\"color\":\"" colour "\",\"subcategories\":[\"Other\"]}"

// The first are those of `enum code_kind`.
static const char *const categories[] = {
    CATEGORY("Other", "grey"),   CATEGORY("User", "yellow"),  CATEGORY("Kernel", "orange"),
    CATEGORY("JIT", "green"),    CATEGORY("Waiting", "blue"), CATEGORY("Tracepoint", "purple"),
    CATEGORY("Span", "magenta"),
};

enum {
    CATEGORY_WAITING = CODE_JIT + 1,
    CATEGORY_TRACEPOINT,
    CATEGORY_SPAN,
};

// JavaScript's numbers hold 53 bits. What is larger is mostly an address.
static const char fields_sql[] =
    "SELECT name || iif(name IN ('type', 'cause', 'innerWindowID'), '_', ''), "
    "       CASE typeof(value) WHEN 'blob' THEN hex(value) WHEN 'integer' THEN "
    "           iif(value BETWEEN -(1 << 53) AND 1 << 53, value, printf('0x%x', value)) "
    "       ELSE value END "
    "FROM sample_fields WHERE sample_id = ?1";

// Some entries of one thread.
struct run {
    const struct track_entry *first;
    size_t count;
};

struct writer {
    struct firefox_file file;
    const struct tracks *tracks;
    bool periods_are_time;
    struct rows fields;
    struct string_pool keys;
    struct tuple_table events; // of the tracepoints: a name
    struct tuple_table schema; // their fields: an event's name, and a key
};

// In milliseconds, without rounding.
static void write_time(struct firefox_file *file, int64_t nanoseconds)
{
    text_format(&file->stream.pending, "%" PRId64 "e-6", nanoseconds);
}

static void write_samples(struct writer *writer, struct run samples)
{
    struct firefox_file *file = &writer->file;
    const struct profile *profile = &writer->tracks->profile;
    bool weighs_time = writer->periods_are_time && !profile->by_samples;
    firefox_begin_table(file, ",", "samples", samples.count);
    firefox_put(file,
                weighs_time ? ",\"weightType\":\"tracing-ms\"" : ",\"weightType\":\"samples\"");
    firefox_column (file, "stack", samples.count)
        firefox_optional(file, (int64_t)samples.first[row].node - 1);
    firefox_column (file, "time", samples.count)
        write_time(file, samples.first[row].time);
    firefox_column (file, "weight", samples.count)
        text_format(&file->stream.pending, "%" PRIu64 "%s",
                    profile_weight(profile, (struct cost){1, samples.first[row].period}),
                    weighs_time ? "e-6" : "");
    // Without this, a thread is drawn as busy from each sample to the next.
    if (writer->periods_are_time && profile->weighing != WEIGH_OFF_CPU)
        firefox_column (file, "threadCPUDelta", samples.count)
            firefox_number(file, samples.first[row].name ? 0 : (int64_t)samples.first[row].period);
    firefox_put(file, "}");
}

static void write_fields(struct writer *writer, const struct track_entry *tracepoint)
{
    struct firefox_file *file = &writer->file;
    struct rows *fields = &writer->fields;
    uint64_t event = word_of_text(tracepoint->name);
    firefox_index(file, &writer->events, &event);
    sqlite3_reset(fields->statement);
    sqlite3_bind_int64(fields->statement, 1, tracepoint->sample_id);
    while (rows_next(fields)) {
        const char *key = string_pool_intern(&writer->keys, rows_text(fields, 0));
        file->stream.pending.failed |= !key;
        if (key)
            firefox_index(file, &writer->schema, (uint64_t[]){event, word_of_text(key)});
        firefox_put(file, ",");
        firefox_text(file, key);
        firefox_put(file, ":");
        if (sqlite3_column_type(fields->statement, 1) == SQLITE_INTEGER)
            firefox_number(file, rows_integer(fields, 1));
        else
            firefox_text(file, rows_text(fields, 1));
    }
}

struct marker {
    const struct track_entry *entry;
    unsigned category;
};

// `runs` has one of each kind, in the order of their categories.
static struct marker marker_at(const struct run *runs, size_t row)
{
    unsigned kind = 0;
    while (row >= runs[kind].count)
        row -= runs[kind++].count;
    return (struct marker){&runs[kind].first[row], CATEGORY_WAITING + kind};
}

static void write_payload(struct writer *writer, struct marker marker)
{
    struct firefox_file *file = &writer->file;
    firefox_put(file, "{\"type\":");
    firefox_text(file, marker.category == CATEGORY_WAITING ? "Wait"
                       : marker.category == CATEGORY_SPAN  ? "Span"
                                                           : marker.entry->name);
    if (marker.entry->node)
        text_format(&file->stream.pending, ",\"cause\":{\"stack\":%" PRIu32 "}",
                    marker.entry->node - 1);
    if (marker.category == CATEGORY_TRACEPOINT)
        write_fields(writer, marker.entry);
    firefox_put(file, "}");
}

// The viewer sorts them. A tracepoint is an instant, and the others are intervals, of phase 1.
static void write_markers(struct writer *writer, const struct run *runs, size_t count)
{
    struct firefox_file *file = &writer->file;
    firefox_begin_table(file, ",", "markers", count);
    firefox_column (file, "name", count)
        firefox_number(file, firefox_string(file, marker_at(runs, row).entry->name));
    firefox_column (file, "startTime", count)
        write_time(file, marker_at(runs, row).entry->time);
    firefox_column (file, "endTime", count) {
        struct marker marker = marker_at(runs, row);
        if (marker.category != CATEGORY_TRACEPOINT)
            write_time(file, (int64_t)((uint64_t)marker.entry->time + marker.entry->period));
        else
            firefox_put(file, "null");
    }
    firefox_column (file, "phase", count)
        firefox_number(file, marker_at(runs, row).category != CATEGORY_TRACEPOINT);
    firefox_column (file, "category", count)
        firefox_number(file, marker_at(runs, row).category);
    firefox_column (file, "data", count)
        write_payload(writer, marker_at(runs, row));
    firefox_put(file, "}");
}

// The viewer knows a process or a thread by this alone, so a number that recurs gets a suffix.
static void write_id(struct firefox_file *file, const char *key, int64_t number, int64_t repeat)
{
    text_format(&file->stream.pending, ",\"%s\":\"%" PRId64, key, number);
    if (repeat)
        text_format(&file->stream.pending, ".%" PRId64, repeat);
    firefox_put(file, "\"");
}

static void write_identity(struct firefox_file *file, const struct track_thread *thread)
{
    firefox_put(file, "\"name\":");
    firefox_text(file, thread->name);
    firefox_put(file, ",\"processName\":");
    firefox_text(file, thread->process);
    write_id(file, "pid", thread->pid, thread->pid_repeat);
    write_id(file, "tid", thread->tid, thread->tid_repeat);
    text_format(&file->stream.pending,
                ",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
                "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
                "\"pausedRanges\":[]",
                thread->pid == thread->tid ? "true" : "false");
}

// Takes those of a thread from position `*next` on.
static struct run take_run(const struct track_entries *entries, size_t *next, size_t thread)
{
    size_t start = *next;
    while (*next < entries->list.count && entries->list.items[*next].thread == thread)
        ++*next;
    return (struct run){*next > start ? &entries->list.items[start] : NULL, *next - start};
}

static void write_threads(struct writer *writer)
{
    const struct tracks *tracks = writer->tracks;
    size_t next_item = 0, next_wait = 0, next_tracepoint = 0, next_span = 0, written = 0;
    firefox_put(&writer->file, "\"threads\":[");
    for (size_t thread = 0; thread < tracks->thread_count; thread++) {
        struct run items = take_run(&tracks->items, &next_item, thread);
        const struct run runs[] = {take_run(&tracks->waits, &next_wait, thread),
                                   take_run(&tracks->tracepoints, &next_tracepoint, thread),
                                   take_run(&tracks->spans, &next_span, thread)};
        size_t markers = runs[0].count + runs[1].count + runs[2].count;
        if (!items.count && !markers)
            continue;
        firefox_put(&writer->file, written++ ? ",{" : "{");
        write_identity(&writer->file, &tracks->threads[thread]);
        write_samples(writer, items);
        write_markers(writer, runs, markers);
        firefox_put(&writer->file, "}");
    }
    firefox_put(&writer->file, "]");
}

static void write_tracepoint_schema(struct writer *writer, uint64_t event)
{
    struct firefox_file *file = &writer->file;
    struct text label = {0};
    firefox_put(file, ",{\"display\":[\"marker-chart\",\"marker-table\"],\"name\":");
    firefox_text(file, text_of_word(event));
    firefox_put(file, ",\"fields\":[");
    for (uint32_t number = 1; number <= tuple_count(&writer->schema); number++) {
        const uint64_t *field = tuple_at(&writer->schema, number);
        if (field[0] != event)
            continue;
        const char *key = text_of_word(field[1]);
        firefox_put(file, label.length ? ",{" : "{");
        firefox_put(file, "\"format\":\"string\",\"key\":");
        firefox_text(file, key);
        firefox_put(file, "}");
        text_format(&label, "%s%s={marker.data.%s}", label.length ? " " : "", key, key);
    }
    firefox_put(file, "],\"tableLabel\":");
    firefox_text(file, text_string(&label));
    firefox_put(file, "}");
    file->stream.pending.failed |= label.failed;
    text_deinit(&label);
}

// The mean time that a running sample stands for, or a millisecond if that is not known.
static int64_t sampling_interval(const struct writer *writer)
{
    struct cost running = {0};
    vector_each (item, &writer->tracks->items.list)
        if (writer->periods_are_time && !item->name)
            cost_add(&running, (struct cost){1, item->period});
    return running.period ? (int64_t)max_u64(running.period / running.samples, 1) : 1000000;
}

static void write_meta(struct writer *writer)
{
    struct firefox_file *file = &writer->file;
    const struct profile *profile = &writer->tracks->profile;
    firefox_put(file, ",\"meta\":{" VERSIONS ",\"importedFrom\":\"cpexport\",\"processType\":0,"
                      "\"stackwalk\":1,\"symbolicated\":true,\"symbolicationNotSupported\":true,"
                      "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
                      "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\","
                      "\"threadCPUDelta\":\"ns\"},\"interval\":");
    write_time(file, sampling_interval(writer));
    firefox_put(file, ",\"startTime\":");
    write_time(file, (int64_t)profile->start_time);
    firefox_put(file, ",\"product\":");
    firefox_text(file, profile->event);
    firefox_column (file, "categories", COUNT_OF(categories))
        firefox_put(file, categories[row]);

    const char *const facts[][2] = {{"Host", profile->hostname},
                                    {"Command", profile->command_line},
                                    {"Filters", profile->filters},
                                    {"Weight", profile->by_samples ? "samples" : profile->unit}};
    firefox_put(file, ",\"extra\":[{\"label\":\"Recording\"");
    firefox_column (file, "entries", COUNT_OF(facts)) {
        text_format(&file->stream.pending,
                    "{\"label\":\"%s\",\"format\":\"string\",\"value\":", facts[row][0]);
        firefox_text(file, facts[row][1]);
        firefox_put(file, "}");
    }
    firefox_put(
        file, "}],\"markerSchema\":[{\"name\":\"Wait\",\"fields\":[],\"display\":"
              "[\"marker-chart\",\"marker-table\",\"timeline-overview\"]},"
              "{\"name\":\"Span\",\"fields\":[],\"display\":[\"marker-chart\",\"marker-table\"]}");
    for (uint32_t number = 1; number <= tuple_count(&writer->events); number++)
        write_tracepoint_schema(writer, *tuple_at(&writer->events, number));
    firefox_put(file, "]}");
}

bool firefox_render(const struct tracks *tracks, const struct selection *selection,
                    struct text *file, struct error *err)
{
    struct writer writer = {
        .file.strings.width = 1,
        .tracks = tracks,
        .periods_are_time = strcmp(tracks->profile.unit, "nanoseconds") == 0,
        .fields = rows_start(&selection->store, fields_sql, err),
        .events.width = 1,
        .schema.width = 2,
    };
    gzip_stream_init(&writer.file.stream, file);
    firefox_put(&writer.file, "{");
    write_threads(&writer);
    write_meta(&writer);
    firefox_write_shared(&writer.file, tracks, !selection->hidden.ids.count);
    firefox_put(&writer.file, "}");
    bool compressed = gzip_stream_finish(&writer.file.stream);

    tuple_table_deinit(&writer.file.strings);
    text_deinit(&writer.file.scratch);
    string_pool_deinit(&writer.keys);
    tuple_table_deinit(&writer.events);
    tuple_table_deinit(&writer.schema);
    return rows_finish(&writer.fields) && (compressed || fail_no_memory(err));
}
