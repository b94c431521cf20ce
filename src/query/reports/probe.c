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
static bool warn_of_other_build(const struct rows *row, struct output *output)
{
    const char *path = rows_text(row, PROBE_PATH), *recorded = rows_text(row, PROBE_BUILD_ID);
    struct elf_file *file;
    int code = *recorded ? elf_file_open(path, &file) : ENOENT;
    if (code)
        return code != ENOMEM || fail_no_memory(row->err);
    char present[BUILD_ID_TEXT_SIZE];
    build_id_format(&file->build_id, present);
    if (!*present || strncmp(recorded, present, strlen(present)) != 0)
        output->note("warning: %s is now another build than the recorded one, %s, to which the "
                     "offset belongs",
                     path, recorded);
    elf_file_close(file);
    return true;
}

// Writes a line for each function that can have one, and a note for each other.
static void write_probes(struct rows *rows, const void *context, struct output *output)
{
    uint64_t offset = *(const uint64_t *)context;
    struct text *line = &output->pending;
    size_t written = 0;
    while (rows_next(rows)) {
        if (explain_obstacle(rows, offset, output))
            continue;
        text_append_string(line, "p:");
        probe_append_group(line, rows_text(rows, PROBE_PATH));
        text_append_string(line, "/");
        probe_append_event(line, rows_text(rows, PROBE_FUNCTION), written++);
        // Every call passes the local entry. An offset counts from the start, as in a disassembly.
        uint64_t within = offset ? offset : (uint64_t)rows_integer(rows, PROBE_ENTRY_OFFSET);
        text_format(line, " %s:0x%" PRIx64 "\n", rows_text(rows, PROBE_PATH),
                    (uint64_t)rows_integer(rows, PROBE_START) + within);
        rows->failed = !warn_of_other_build(rows, output) || !output_flush(output, rows->err);
    }
    if (!rows->failed && !written)
        rows->failed = !FAIL(rows->err, ERROR_INPUT, "%s: no sampled function of that name%s",
                             rows->store->path, rows->count ? " can be probed" : "");
}

// The whole operand is tried first, in case a name ends like an offset.
static bool run(struct query *query, struct error *err)
{
    const char *name = query->request->name;
    uint64_t offset = 0;
    bool found;
    return query_seek_functions(query, name, &found, err) &&
           (found ||
            query_find_functions(
                query, query_format(query, "%.*s", (int)split_offset(name, &offset), name), err)) &&
           query_print(query, probe_sql, write_probes, &offset, err);
}

const struct report probe_report = {
    .name = "probe",
    .operand = OPERAND_FUNCTION,
    .synopsis = "NAME[+OFFSET]",
    .summary = "uprobe_events lines for the functions of that name",
    .takes = TAKES_SQL,
    .run = run,
};
