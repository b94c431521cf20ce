// A command of cpquery, and what the user asks of it. Each report is one file in this folder, which
// defines a `struct report`; src/cli/query_commands.c lists them.
#pragma once

#include "query/formats/output.h"
#include "query/select/selection.h"

// The groups of options that a report may take.
enum {
    TAKES_SELECTION = 1 << 0, // the event, the filters and the weights
    TAKES_SQL = 1 << 1,
    TAKES_FORMAT = 1 << 2,
    TAKES_LIMIT = 1 << 3,
    TAKES_SORT = 1 << 4,
    TAKES_MIN_PERCENT = 1 << 5,
    TAKES_MAX_DEPTH = 1 << 6,
    TAKES_OUTPUT = 1 << 7,
    TAKES_HIDING = 1 << 8,
    TAKES_KEYS = 1 << 9,
    TAKES_KEYS_AS_FRAMES = 1 << 10,
    TAKES_INVERTED = 1 << 11,
    TAKES_COMPARISON = 1 << 12,
    TAKES_WAKERS = 1 << 13, // and is always about waits
    TAKES_GATE = 1 << 14,
    TAKES_SOURCE = 1 << 15,
    TAKES_STEP = 1 << 16,
    TAKES_ORDER = 1 << 17, // --sort, by columns of its own
    TAKES_LONGEST = 1 << 18,
    TAKES_RETURN = 1 << 19,

    TAKES_TABLE = TAKES_SQL | TAKES_FORMAT,
    TAKES_LIST = TAKES_SELECTION | TAKES_TABLE | TAKES_LIMIT,
    TAKES_ONLY_FOR_ROWS = TAKES_TABLE | TAKES_LIMIT | TAKES_SORT | TAKES_MIN_PERCENT | TAKES_GATE,
};

enum report_operand {
    OPERAND_NONE,
    OPERAND_FUNCTION,
    OPERAND_START, // a function, which may be left out
    OPERAND_SPANS, // their names, which may be left out; they are the items
    OPERAND_DATABASE,
    OPERAND_QUERY, // which comes from stdin if it is left out
};

enum report_format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_SQL, // the query itself, which is not run
};

static inline bool format_is_for_people(enum report_format format)
{
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

struct report_request {
    const struct report *report;
    enum report_format format;
    const struct selection *selection;
    const struct selection *after;       // of the operand, if that is a database
    const struct selection *other_event; // the second of -e A,B, or NULL
    const char *name;                    // the operand, if that is a function or spans
    const char *query;                   // the same, if that is a query
    uint64_t limit;                      // of rows; 0 for none
    bool has_default_limit;
    bool sort_by_total;
    const char *order; // as it was typed, or NULL
    uint64_t longest;  // how many single items to list, or 0
    bool shows_wakers, probes_return;
    const char *step;                       // as it was typed, or NULL
    bool is_absolute, ignores_dso, is_gate; // of a comparison
    double allowed_growth;                  // by the gate, in percent
    const char *source_dir;                 // where a moved tree of source files is, or NULL
    double min_percent;
    uint64_t max_depth; // 0 for none
};

struct query;

// A report prints rows with `run`, or makes a file with `render`. For one that can do both, -o
// chooses the file. One that has an `ending` and no `render` is drawn as a flame graph.
struct report {
    const char *name;
    enum report_operand operand;
    const char *synopsis, *summary; // for the help: what follows the name, and what it gives
    unsigned takes;
    bool needs_single_items; // whatever the options are
    bool compares;           // recordings with each other
    bool pairs_events;       // it takes -e A,B
    unsigned text_rows;      // how many it shows as text by default; 0 for all
    double min_percent;      // its default
    const char *ending;      // of the name of the file that it renders
    bool (*run)(struct query *query, struct error *err);
    bool (*render)(const struct report_request *request, const struct output *output,
                   struct text *file, struct error *err);
};

extern const struct report info_report, top_report, tree_report, callers_report, callees_report,
    lines_report, annotate_report, folded_report, pprof_report, firefox_report, probe_report,
    waits_report, latency_report, timeline_report, processes_report, sql_report, diff_report,
    outliers_report;

bool report_run(const struct report_request *request, struct output *output, struct error *err);
