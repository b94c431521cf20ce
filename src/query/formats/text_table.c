// The cells are formatted and kept until all widths are known. Numbers are never cut; the text
// columns give up what the terminal lacks, the widest first.
#include "query/formats/text_table.h"

#include "base/columns.h"
#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "base/file.h"
#include "base/utf8.h"
#include "query/formats/data_formats.h"
#include "query/formats/markdown.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    GAP = 2,
    FOOTNOTE_INDENT = 10,
    NARROWEST_TEXT = 8,
    MOST_INDENTS = 64,
    MOST_KEPT_LINES = 100000, // of a user's query, which may give millions
    COLUMNS_PER_INDENT = 10,  // of the terminal's width, so that a deep tree leaves room for names
};

struct line {
    const char *title;    // of the group that starts here, or NULL
    const char *footnote; // or NULL
    size_t indent;        // of the last cell, in columns
    const char **cells;
};

struct table {
    const struct text_layout *layout;
    size_t column_count, width;
    size_t *widths; // 0 for a column that is left out
    VECTOR(struct line) lines;
    int64_t group;
    struct text cell; // in the making; its `failed` serves for the whole table
    struct arena strings;
};

static bool is_text(enum column_style style)
{
    return style >= STYLE_NAME;
}

static const char *keep_cell(struct table *table)
{
    const char *kept = arena_copy_string(&table->strings, text_string(&table->cell));
    table->cell.failed |= !kept;
    text_clear(&table->cell);
    return kept ? kept : "";
}

static void format_source_line(struct text *cell, const struct rows *rows, const char *file)
{
    text_append_printable(cell, file);
    text_format(cell, ":%" PRId64, rows_integer(rows, rows_column(rows, "line")));
}

static void format_duration(struct text *cell, double nanoseconds)
{
    if (nanoseconds >= 1e9)
        text_format(cell, "%.2f s", nanoseconds / 1e9);
    else if (nanoseconds >= 1e6)
        text_format(cell, "%.1f ms", nanoseconds / 1e6);
    else
        text_format(cell, "%.0f us", nanoseconds / 1e3);
}

static void format_latency(struct text *cell, double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double number = nanoseconds;
    size_t unit = 0;
    for (; number >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        number /= 1000;
    text_format(cell, "%.*f %s", unit ? (number < 99.95) + (number < 9.995) : 0, number,
                units[unit]);
}

// Past the deepest indent the tree starts again from the left, so that it keeps its shape.
static size_t indent_for_depth(const struct table *table, const struct rows *rows)
{
    uint64_t depth = rows_integer(rows, rows_column(rows, "depth"));
    return 2 * ((depth - 1) % min_u64(MOST_INDENTS, table->width / COLUMNS_PER_INDENT + 1));
}

static void format_cell(struct table *table, const struct rows *rows,
                        const struct text_column *column, struct line *line)
{
    struct text *cell = &table->cell;
    int source = rows_column(rows, column->source);
    bool is_null = sqlite3_column_type(rows->statement, source) == SQLITE_NULL;
    double number = sqlite3_column_double(rows->statement, source);
    const char *text = rows_text(rows, source);
    switch (column->style) {
    case STYLE_PERCENT:
        text_format(cell, "%.2f%%", number);
        break;
    case STYLE_CHANGE:
        text_format(cell, "%+.2f", number);
        break;
    case STYLE_SECONDS:
        if (!is_null)
            text_format(cell, "%.3f", number);
        break;
    case STYLE_DURATION:
        format_duration(cell, number);
        break;
    case STYLE_LATENCY:
        format_latency(cell, number);
        break;
    case STYLE_TREE_NAME:
        line->indent = indent_for_depth(table, rows);
        __attribute__((fallthrough));
    case STYLE_COUNT:
    case STYLE_WORD:
    case STYLE_CALLERS:
    case STYLE_NAME:
        text_append_printable(cell, text);
        break;
    case STYLE_KEY:
        text_append_printable(cell, is_null ? "(none)" : text);
        break;
    case STYLE_LINE:
        if (*text)
            format_source_line(cell, rows, text);
        else
            text_append_string(cell, "(no line)");
        break;
    case STYLE_SHORT_LINE:
        if (*text)
            format_source_line(cell, rows, path_base_name(text));
        break;
    }
}

static int group_column(const struct table *table, const struct rows *rows, const char *suffix)
{
    char name[32];
    snprintf(name, sizeof name, "%s%s", table->layout->group_prefix, suffix);
    return rows_column(rows, name);
}

static const char *new_group_title(struct table *table, const struct rows *rows)
{
    if (!table->layout->group_title)
        return NULL;
    int64_t group = rows_integer(rows, group_column(table, rows, "symbol_id"));
    if (table->lines.count && group == table->group)
        return NULL;
    table->group = group;
    text_format(&table->cell, "%s ", table->layout->group_title);
    text_append_printable(&table->cell, rows_text(rows, group_column(table, rows, "label")));
    text_append_string(&table->cell, " in ");
    text_append_printable(&table->cell, rows_text(rows, group_column(table, rows, "dso")));
    return keep_cell(table);
}

static size_t indent_of(const struct table *table, const struct line *line, size_t column)
{
    return column + 1 == table->column_count ? line->indent : 0;
}

static const char **new_cells(struct table *table)
{
    const char **cells = arena_allocate(&table->strings, table->column_count * sizeof *cells);
    table->cell.failed |= !cells;
    return cells;
}

static void add_line(struct table *table, const struct rows *rows)
{
    struct line line = {.title = new_group_title(table, rows), .cells = new_cells(table)};
    for (size_t i = 0; line.cells && i < table->column_count; i++) {
        if (table->layout->columns[i].source)
            format_cell(table, rows, &table->layout->columns[i], &line);
        else
            clean_text(rows, (int)i, true, &table->cell);
        line.cells[i] = keep_cell(table);
        size_t width = indent_of(table, &line, i) + columns_of(line.cells[i]);
        table->widths[i] = max_u64(table->widths[i], width);
    }
    if (table->layout->footnote) {
        text_append_printable(&table->cell,
                              rows_text(rows, rows_column(rows, table->layout->footnote)));
        line.footnote = table->cell.length ? keep_cell(table) : NULL;
    }
    table->cell.failed |= !vector_push(&table->lines, line);
}

// The last column holds what the report is about, so it may be three times as wide as the others.
static size_t width_under_cap(const struct table *table, size_t column, size_t cap)
{
    if (!is_text(table->layout->columns[column].style))
        return table->widths[column];
    cap = column + 1 == table->column_count ? cap : cap / 3;
    return min_u64(table->widths[column], max_u64(cap, NARROWEST_TEXT));
}

static bool fits_under_cap(const struct table *table, size_t cap)
{
    size_t sum = 0;
    for (size_t i = 0; i < table->column_count; i++)
        sum += table->widths[i] ? width_under_cap(table, i, cap) + GAP : 0;
    return sum - GAP <= table->width;
}

static void fit_widths(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->widths[i])
            table->widths[i] =
                max_u64(table->widths[i], columns_of(table->layout->columns[i].heading));
    if (table->width == SIZE_MAX)
        return;
    size_t cap = 3 * table->width;
    while (cap && !fits_under_cap(table, cap))
        cap--;
    for (size_t i = 0; i < table->column_count; i++)
        table->widths[i] = width_under_cap(table, i, cap);
}

// A template's arguments say least, so they go first. Returns the columns used.
static size_t append_cell(struct text *text, const char *cell, size_t room)
{
    if (columns_of(cell) <= room)
        return append_shortened(text, cell, room);
    struct text plain = {0};
    append_without_templates(&plain, cell);
    text->failed |= plain.failed;
    size_t used = append_shortened(text, text_string(&plain), room);
    text_deinit(&plain);
    return used;
}

static size_t append_callers(struct text *text, const char *cell, size_t room)
{
    struct text kept = {0};
    text_append_string(&kept, cell);
    for (size_t at = kept.length; !kept.failed && at-- > 1;)
        if (strncmp(kept.bytes + at, " < ", 3) == 0 && columns_of(kept.bytes) > room)
            kept.bytes[at] = '\0';
    text->failed |= kept.failed;
    size_t used = append_cell(text, text_string(&kept), room);
    text_deinit(&kept);
    return used;
}

static void append_line(const struct table *table, const struct line *line, struct text *text)
{
    size_t blanks = 0; // are written only if something follows them
    for (size_t i = 0; i < table->column_count; i++) {
        size_t room = table->widths[i];
        if (!room)
            continue;
        if (!*line->cells[i]) {
            blanks += room + GAP;
            continue;
        }
        size_t least = min_u64(columns_of(line->cells[i]), NARROWEST_TEXT);
        size_t before = table->layout->columns[i].style >= STYLE_WORD
                            ? min_u64(indent_of(table, line, i), room - min_u64(room, least))
                            : room - columns_of(line->cells[i]);
        text_format(text, "%*s", (int)(blanks + before), "");
        bool lists = table->layout->columns[i].style == STYLE_CALLERS;
        blanks = room - before -
                 (lists ? append_callers : append_cell)(text, line->cells[i], room - before) + GAP;
    }
    text_append_string(text, "\n");
}

static void append_markdown_row(const struct table *table, const struct line *line, bool is_heading,
                                struct text *text)
{
    const struct text_column *columns = table->layout->columns;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->widths[i])
            markdown_append_cell(text, line->cells[i],
                                 columns[i].style >= STYLE_WORD &&
                                     !(is_heading && !strchr(line->cells[i], ':')));
    if (table->layout->footnote)
        markdown_append_cell(text, line->footnote ? line->footnote : "", true);
    markdown_end_row(text);
    for (size_t i = 0; is_heading && i < table->column_count + !!table->layout->footnote; i++)
        if (i == table->column_count || table->widths[i])
            markdown_append_rule(text, i < table->column_count && columns[i].style < STYLE_WORD);
    if (is_heading)
        markdown_end_row(text);
}

static void append_markdown(const struct table *table, const struct line *headings,
                            const struct line *line, struct text *text)
{
    bool is_first = line == table->lines.items;
    if (line->title) {
        text_append_string(text, is_first ? "" : "\n");
        markdown_append_code(text, line->title);
        text_append_string(text, "\n\n");
    }
    if (line->title || is_first)
        append_markdown_row(table, headings, true, text);
    append_markdown_row(table, line, false, text);
}

static void append_plain(const struct table *table, const struct line *headings,
                         const struct line *line, struct text *text)
{
    bool is_first = line == table->lines.items;
    if (line->title) {
        text_append_string(text, is_first ? "" : "\n");
        append_cell(text, line->title, table->width);
        text_append_string(text, "\n");
    }
    if (line->title || is_first)
        append_line(table, headings, text);
    append_line(table, line, text);
    if (line->footnote) {
        text_format(text, "%*s", FOOTNOTE_INDENT, "");
        append_callers(text, line->footnote, table->width - min_u64(table->width, FOOTNOTE_INDENT));
        text_append_string(text, "\n");
    }
}

static bool write_lines(struct table *table, struct output *output, struct error *err)
{
    struct text *text = &output->pending;
    struct line headings = {.cells = new_cells(table)};
    if (!headings.cells)
        return fail_no_memory(err);
    for (size_t i = 0; i < table->column_count; i++)
        headings.cells[i] = table->layout->columns[i].heading;
    vector_each (line, &table->lines) {
        (table->layout->is_markdown ? append_markdown : append_plain)(table, &headings, line, text);
        if (!output_flush(output, err))
            return false;
    }
    return true;
}

static void begin_table(struct table *table)
{
    while (table->layout->columns[table->column_count].heading)
        table->column_count++;
    table->widths = arena_allocate(&table->strings, table->column_count * sizeof *table->widths);
    table->cell.failed = !table->widths;
}

static void end_table(struct table *table, struct rows *rows, struct output *output)
{
    if (table->cell.failed)
        rows->failed = !fail_no_memory(rows->err);
    if (!rows->failed && table->lines.count) {
        fit_widths(table);
        rows->failed = !write_lines(table, output, rows->err);
    }
    vector_free(&table->lines);
    text_deinit(&table->cell);
    arena_deinit(&table->strings);
}

void write_text_table(struct rows *rows, const struct text_layout *layout, struct output *output)
{
    struct table table = {.layout = layout, .width = output->width};
    begin_table(&table);
    while (!table.cell.failed && rows_next(rows))
        add_line(&table, rows);
    end_table(&table, rows, output);
}

// Returns whether more rows may follow. A column is of numbers until it has had a text.
static bool write_part(struct rows *rows, struct text_column *columns, struct output *output)
{
    struct table table = {.layout = &(struct text_layout){.columns = columns},
                          .width = output->width};
    begin_table(&table);
    while (!table.cell.failed && table.lines.count < MOST_KEPT_LINES && rows_next(rows)) {
        for (size_t i = 0; i < table.column_count; i++) {
            int type = sqlite3_column_type(rows->statement, (int)i);
            if (type == SQLITE_TEXT || type == SQLITE_BLOB)
                columns[i].style = STYLE_NAME;
            table.widths[i] = max_u64(table.widths[i], 1); // so that it is not left out
        }
        add_line(&table, rows);
    }
    bool is_full = table.lines.count == MOST_KEPT_LINES;
    end_table(&table, rows, output);
    return is_full && !rows->failed;
}

void write_whole_table(struct rows *rows, struct output *output)
{
    int count = sqlite3_column_count(rows->statement);
    struct table names = {0};
    struct text_column *columns = arena_allocate(&names.strings, (count + 1) * sizeof *columns);
    names.cell.failed = !columns;
    for (int i = 0; columns && i < count; i++) {
        const char *name = sqlite3_column_name(rows->statement, i);
        names.cell.failed |= !name;
        text_append_printable(&names.cell, name ? name : "");
        columns[i] = (struct text_column){keep_cell(&names), NULL, STYLE_COUNT};
    }
    while (!names.cell.failed && write_part(rows, columns, output))
        continue;
    end_table(&names, rows, output);
}
