#include "query/source/listing_text.h"

#include "base/columns.h"
#include "base/containers/string_pool.h"
#include "base/file.h"
#include "base/utf8.h"
#include "query/source/listing.h"

#include <inttypes.h>

#define RED "\033[31m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"
#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define PLAIN "\033[0m"
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5

enum {
    MARGIN = 17, // columns for a share and an offset
    LEAST_ROOM = 8,
};

// A line of source between the instructions. All zeros is none.
struct heading {
    const char *file;
    int64_t line;
    const char *inlined; // or NULL
};

struct writer {
    const struct listing_style *style;
    struct output *output;
    struct listing listing;
    struct string_pool strings;
    int64_t symbol_id, dso_id;
    const char *label, *dso;
    struct heading heading, host; // the last that was written, and the last not of inlined code
    struct text line, fitted;     // `line` is in the making; its `failed` serves for all
};

// Writes `line` after `used` columns of margin.
static void end_line(struct writer *writer, size_t used, const char *colour)
{
    struct text *out = &writer->output->pending;
    size_t room = max_u64(writer->output->width, used + LEAST_ROOM) - used;
    bool paints = *colour && writer->output->has_colour;
    text_clear(&writer->fitted);
    text_append_printable(&writer->fitted, text_string(&writer->line));
    text_append_string(out, paints ? colour : "");
    if (writer->fitted.length <= room) // no character is wider than its bytes
        text_append_string(out, text_string(&writer->fitted));
    else
        append_shortened(out, text_string(&writer->fitted), room);
    text_append_string(out, paints ? PLAIN "\n" : "\n");
    writer->line.failed |= writer->fitted.failed;
    text_clear(&writer->line);
}

// Above an instruction, only the loops that began before it pass. Returns the columns used.
static size_t write_lanes(struct writer *writer, const struct listed_instruction *row,
                          bool is_above)
{
    struct text *out = &writer->output->pending;
    char tip = ' ';
    for (size_t lane = writer->listing.lane_count; lane--;) {
        char mark = row->lanes[lane];
        if (is_above)
            mark = mark && mark != ',' ? '|' : ' ';
        else if (mark == ',' || mark == '`')
            tip = mark == ',' ? '>' : '-';
        else if (!mark)
            mark = tip == ' ' ? ' ' : '-';
        text_append(out, &mark, 1);
    }
    if (!writer->listing.lane_count)
        return MARGIN;
    text_format(out, "%c ", tip);
    return MARGIN + writer->listing.lane_count + 2;
}

static void write_remark(struct writer *writer, const struct listed_instruction *below,
                         const char *colour)
{
    text_format(&writer->output->pending, "%*s", MARGIN, "");
    end_line(writer, write_lanes(writer, below, true), colour);
}

static void format_inlined(struct writer *writer, const char *function)
{
    text_append_string(&writer->line, "  (inlined ");
    append_without_templates(&writer->line, function);
    text_append_string(&writer->line, ")");
}

static void write_heading(struct writer *writer, const struct listed_instruction *below,
                          struct heading heading)
{
    struct heading *last = &writer->heading;
    bool has_file = heading.file && *heading.file;
    if (last->file ? heading.file == last->file && heading.line == last->line &&
                         heading.inlined == last->inlined
                   : !has_file)
        return;
    *last = heading;
    text_append_string(&writer->line, heading.inlined ? " " : "");
    text_append_string(&writer->line, has_file ? path_base_name(heading.file) : "(no line)");
    if (heading.line)
        text_format(&writer->line, ":%" PRId64, heading.line);
    const char *text =
        sources_line(writer->style->sources, writer->dso_id, heading.file, heading.line);
    if (*text)
        text_format(&writer->line, "  %s", text);
    if (heading.inlined)
        format_inlined(writer, heading.inlined);
    write_remark(writer, below, CYAN);
}

// Inlined code comes under the line of the function itself that led to it.
static void write_source(struct writer *writer, const struct listed_instruction *row)
{
    bool is_inlined = *row->inlined;
    struct heading own = {row->file, row->line, is_inlined ? row->inlined : NULL};
    struct heading host = is_inlined ? (struct heading){row->call_file, row->call_line, NULL} : own;
    bool shows_own = is_inlined && !row->is_minor_inline;
    if (!shows_own || host.file != writer->host.file || host.line != writer->host.line)
        write_heading(writer, row, writer->host = host);
    if (shows_own)
        write_heading(writer, row, own);
}

static void write_instruction(struct writer *writer, const struct listed_instruction *row)
{
    struct text *out = &writer->output->pending;
    const char *colour = row->percent >= HOT_PERCENT    ? RED
                         : row->percent >= WARM_PERCENT ? GREEN
                                                        : "";
    bool paints = *colour && writer->output->has_colour;
    if (row->samples)
        text_format(out, "%s%6.2f%%%s", paints ? colour : "", row->percent, paints ? PLAIN : "");
    text_format(out, "%*" PRIx64 "  ", row->samples ? 8 : 15, row->offset);
    size_t used = write_lanes(writer, row, false);
    text_append_string(&writer->line, "  ");
    if (used + 2 + strlen(row->text) > writer->output->width)
        append_without_templates(&writer->line, row->text);
    else
        text_append_string(&writer->line, row->text);
    if (row->taken)
        text_format(&writer->line, "  (taken %" PRId64 ", mispredicted %" PRId64 ")", row->taken,
                    row->mispredicted);
    if (row->is_minor_inline)
        format_inlined(writer, row->inlined);
    end_line(writer, used, colour);
}

// Returns the last row that it folded.
static const struct listed_instruction *
write_fold(struct writer *writer, const struct listed_instruction *first, double whole)
{
    const struct listed_instruction *row = first;
    double weight = 0;
    for (; row < writer->listing.rows.items + writer->listing.rows.count && !row->is_shown; row++)
        weight += row->weight;
    text_format(&writer->line, "... %td instructions", row - first);
    if (weight > 0)
        text_format(&writer->line, ", %.2f%%", 100 * weight / whole);
    write_remark(writer, first, FAINT);
    return row - 1;
}

static bool write_function(struct writer *writer, struct error *err)
{
    uint64_t samples = 0;
    double weight = 0;
    vector_each (row, &writer->listing.rows) {
        samples += row->samples;
        weight += row->weight;
    }
    if (!listing_lay_out(&writer->listing, writer->style->min_percent))
        return fail_no_memory(err);
    text_format(&writer->line, "Instructions of %s in %s: %" PRIu64 " sample%s", writer->label,
                writer->dso, samples, samples == 1 ? "" : "s");
    end_line(writer, 0, BOLD);
    text_append_string(&writer->output->pending, "  Share  Offset\n");

    const struct listed_instruction *row = writer->listing.rows.items;
    writer->heading = writer->host = (struct heading){0};
    for (const struct listed_instruction *end = row + writer->listing.rows.count; row < end;
         row++) {
        if (row->is_shown) {
            write_source(writer, row);
            write_instruction(writer, row);
        } else {
            row = write_fold(writer, row, weight);
            writer->heading = writer->host = (struct heading){0};
        }
        if (!output_flush(writer->output, err))
            return false;
    }
    writer->listing.rows.count = 0;
    return !writer->line.failed || fail_no_memory(err);
}

// The first columns of annotate.sql.
enum {
    PERCENT,
    SYM_OFFSET,
    SAMPLES,
    PERIOD,
    INSTRUCTION,
    FILE_PATH,
    LINE,
    ADDRESS,
    SIZE,
    FLOW,
    TARGET_OFFSET,
    INLINED_FUNCTION,
    CALL_FILE,
    CALL_LINE,
    TAKEN,
    MISPREDICTED,
    FUNCTION,
    DSO,
    LABEL,
    SYMBOL_ID,
    DSO_ID,
};

static const char *keep(struct writer *writer, const struct rows *rows, int column)
{
    const char *kept = string_pool_intern(&writer->strings, rows_text(rows, column));
    writer->line.failed |= !kept;
    return kept ? kept : "";
}

static void add_row(struct writer *writer, const struct rows *rows)
{
    const char *flow = rows_text(rows, FLOW);
    bool has_target = sqlite3_column_type(rows->statement, TARGET_OFFSET) != SQLITE_NULL;
    struct listed_instruction row = {
        .offset = rows_integer(rows, SYM_OFFSET),
        .target = has_target && strcmp(flow, "call") != 0 ? rows_integer(rows, TARGET_OFFSET) : -1,
        .samples = rows_integer(rows, SAMPLES),
        .taken = rows_integer(rows, TAKEN),
        .mispredicted = rows_integer(rows, MISPREDICTED),
        .weight = (double)rows_integer(rows, writer->style->by_samples ? SAMPLES : PERIOD),
        .percent = sqlite3_column_double(rows->statement, PERCENT),
        .text = keep(writer, rows, INSTRUCTION),
        .file = keep(writer, rows, FILE_PATH),
        .inlined = keep(writer, rows, INLINED_FUNCTION),
        .call_file = keep(writer, rows, CALL_FILE),
        .line = rows_integer(rows, LINE),
        .call_line = rows_integer(rows, CALL_LINE),
        .is_indirect = !strcmp(flow, "indirect"),
    };
    row.goes_on = !row.is_indirect && strcmp(flow, "jump") != 0 && strcmp(flow, "return") != 0;
    if (!writer->listing.rows.count) {
        writer->symbol_id = rows_integer(rows, SYMBOL_ID);
        writer->dso_id = rows_integer(rows, DSO_ID);
        writer->label = keep(writer, rows, LABEL);
        writer->dso = keep(writer, rows, DSO);
    }
    writer->line.failed |= !vector_push(&writer->listing.rows, row);
}

void write_listings(struct rows *rows, const void *style, struct output *output)
{
    struct writer writer = {.style = style, .output = output};
    while (!writer.line.failed && rows_next(rows)) {
        if (writer.listing.rows.count && rows_integer(rows, SYMBOL_ID) != writer.symbol_id) {
            rows->failed = !write_function(&writer, rows->err);
            text_append_string(&output->pending, "\n");
        }
        add_row(&writer, rows);
    }
    if (!rows->failed && writer.line.failed)
        rows->failed = !fail_no_memory(rows->err);
    if (!rows->failed && writer.listing.rows.count)
        rows->failed = !write_function(&writer, rows->err);
    vector_free(&writer.listing.rows);
    string_pool_deinit(&writer.strings);
    text_deinit(&writer.line);
    text_deinit(&writer.fitted);
}
