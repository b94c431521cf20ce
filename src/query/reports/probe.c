// Lines for /sys/kernel/tracing/uprobe_events, for functions that were sampled.
#include "base/embed.h"
#include "elf/elf_file.h"
#include "naming/probe_lines.h"
#include "query/reports/query.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

EMBED_FILE(probe_sql, "sql/reports/probe.sql");

enum {
    PROBE_FUNCTION,
    PROBE_LABEL,
    PROBE_DSO,
    PROBE_PATH,
    PROBE_BUILD_ID,
    PROBE_START,
    PROBE_SIZE,
    PROBE_OBSTACLE,
    PROBE_ENTRY_OFFSET,
};

// The length of the name in NAME+OFFSET, or all of `operand` if it ends in no number.
static size_t split_offset(const char *operand, uint64_t *offset)
{
    *offset = 0;
    const char *plus = strrchr(operand, '+');
    if (!plus || !isdigit((unsigned char)plus[1]))
        return strlen(operand);
    char *end;
    uint64_t number = strtoull(plus + 1, &end, strpbrk(plus, "xX") ? 16 : 10);
    if (*end)
        return strlen(operand);
    *offset = number;
    return (size_t)(plus - operand);
}

static bool explain_obstacle(const struct rows *row, uint64_t offset, struct output *output)
{
    const char *obstacle = rows_text(row, PROBE_OBSTACLE);
    uint64_t size = rows_integer(row, PROBE_SIZE);
    char past_end[80];
    snprintf(past_end, sizeof past_end, "the offset is past its end: it has %" PRIu64 " bytes",
             size);
    if (!*obstacle && offset && offset >= size)
        obstacle = past_end;
    if (!*obstacle && !probe_line_can_hold(rows_text(row, PROBE_PATH)))
        obstacle = "a probe line cannot hold its file's path, which has a blank, a # or a control "
                   "character, or is too long; link the file to a plain path";
    if (*obstacle)
        output->note("no probe for %s in %s: %s", rows_text(row, PROBE_LABEL),
                     rows_text(row, PROBE_DSO), obstacle);
    return *obstacle;
}

// A probe at a stale offset can land inside an instruction. It is only a warning, as the line may
// be meant for the machine of the recording.
static void warn_of_other_build(const struct rows *row, const struct elf_file *file,
                                struct output *output)
{
    const char *recorded = rows_text(row, PROBE_BUILD_ID);
    char present[BUILD_ID_TEXT_SIZE];
    build_id_format(&file->build_id, present);
    if (*recorded && (!*present || strncmp(recorded, present, strlen(present)) != 0))
        output->note("warning: %s is now another build than the recorded one, %s, to which the "
                     "offset belongs",
                     rows_text(row, PROBE_PATH), recorded);
}

// False if it can have no probe after all.
static bool check_file(struct rows *row, bool with_return, struct output *output)
{
    struct elf_file *file;
    int code = elf_file_open(rows_text(row, PROBE_PATH), &file);
    if (code)
        return code != ENOMEM || !(row->failed = !fail_no_memory(row->err));
    bool would_crash = with_return && elf_file_is_go(file);
    if (would_crash)
        output->note("no probe for %s in %s: a return probe crashes Go code, whose stacks move",
                     rows_text(row, PROBE_LABEL), rows_text(row, PROBE_DSO));
    else
        warn_of_other_build(row, file, output);
    elf_file_close(file);
    return !would_crash;
}

struct wish {
    uint64_t offset;
    bool with_return;
};

static void append_probe(struct text *line, const struct rows *row, const struct wish *wish,
                         size_t twin, bool is_return)
{
    text_append_string(line, is_return ? "r:" : "p:");
    probe_append_group(line, rows_text(row, PROBE_PATH));
    text_append_string(line, "/");
    probe_append_event(line, rows_text(row, PROBE_FUNCTION), twin);
    // Every call passes the local entry. An offset counts from the start, as in a disassembly.
    uint64_t within = wish->offset ? wish->offset : (uint64_t)rows_integer(row, PROBE_ENTRY_OFFSET);
    text_format(line, "%s %s:0x%" PRIx64 "%s\n", is_return ? "__return" : "",
                rows_text(row, PROBE_PATH), (uint64_t)rows_integer(row, PROBE_START) + within,
                wish->with_return ? " sp=$stack" : "");
}

// Writes the lines of each function that can have them, and a note for each other.
static void write_probes(struct rows *rows, const void *context, struct output *output)
{
    const struct wish *wish = context;
    size_t written = 0;
    while (rows_next(rows)) {
        if (explain_obstacle(rows, wish->offset, output) ||
            !check_file(rows, wish->with_return, output))
            continue;
        append_probe(&output->pending, rows, wish, written, false);
        if (wish->with_return)
            append_probe(&output->pending, rows, wish, written, true);
        written++;
        rows->failed = !output_flush(output, rows->err);
    }
    if (!rows->failed && !written)
        rows->failed = !FAIL(rows->err, ERROR_INPUT, "%s: no sampled function of that name%s",
                             rows->store->path, rows->count ? " can be probed" : "");
}

// The whole operand is tried first, in case a name ends like an offset.
static bool run(struct query *query, struct error *err)
{
    const char *name = query->request->name;
    struct wish wish = {.with_return = query->request->probes_return};
    bool found;
    return query_seek_functions(query, name, &found, err) &&
           (found ||
            query_find_functions(
                query, query_format(query, "%.*s", (int)split_offset(name, &wish.offset), name),
                err)) &&
           (!wish.with_return || !wish.offset ||
            FAIL(err, ERROR_USAGE, "--return needs a function's entry; leave out the offset")) &&
           query_print(query, probe_sql, write_probes, &wish, err);
}

const struct report probe_report = {
    .name = "probe",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME[+OFFSET]",
    .summary = "uprobe_events lines for the functions of that name",
    .takes = TAKES_SQL | TAKES_RETURN,
    .run = run,
};
