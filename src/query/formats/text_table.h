// Results for people: some of a query's columns, lined up and fitted to the terminal.
#pragma once

#include "query/formats/output.h"
#include "store/store.h"

enum {
    MOST_TEXT_COLUMNS = 24
};

enum column_style {
    STYLE_COUNT,
    STYLE_PERCENT,
    STYLE_CHANGE,   // a signed difference of percentages
    STYLE_DURATION, // from nanoseconds
    STYLE_LATENCY,  // the same, to three digits
    STYLE_SECONDS,  // or NULL
    STYLE_WORD,     // text that is never shortened
    // The others are text, which is shortened to fit.
    STYLE_NAME,
    STYLE_CALLERS,    // "a < b < c", which loses its last names first
    STYLE_KEY,        // a name, or NULL for none
    STYLE_TREE_NAME,  // indented by the query's `depth`
    STYLE_LINE,       // a file's path, with the query's `line`
    STYLE_SHORT_LINE, // the same with the base name; the column is left out if no row has one
};

struct text_column {
    const char *heading;
    const char *source; // the query's column; NULL for that in the same position, as it is
    enum column_style style;
};

struct text_layout {
    const struct text_column *columns; // up to the first with no heading
    // If the rows are in groups, one for each function, a group starts with this title and its
    // function, whose columns are `group_prefix` followed by symbol_id, label and dso.
    const char *group_title, *group_prefix;
    const char *footnote; // NULL, or a column whose text, if any, is a line below its row
    bool is_markdown;     // in which nothing is shortened
};

// Takes all the rows, and leaves a failure in them. Writes nothing if there are none.
void write_text_table(struct rows *rows, const struct text_layout *layout, struct output *output);
// The same for all of a query's columns. A long result comes in parts, each with its headings.
void write_whole_table(struct rows *rows, struct output *output);
