// The reports that are one query each. To add one, write its file in sql/reports, give it an entry
// in report.c, and a command in src/cli/query_arguments.c.
#pragma once

#include "query/formats/output.h"
#include "query/select/selection.h"

enum report_kind {
    REPORT_INFO,
    REPORT_TOP,
    REPORT_TREE,
    REPORT_CALLERS,
    REPORT_CALLEES,
    REPORT_LINES,
    REPORT_FOLDED,
    REPORT_DIFF,
    REPORT_PROBE,
};

enum report_format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_SQL, // the query itself, which is not run
};

struct report_request {
    enum report_kind kind;
    enum report_format format;
    const struct selection *selection;
    const struct selection *after; // diff
    const char *name;              // callers, callees, lines; for probe, NAME or NAME+OFFSET
    uint64_t limit;                // of rows; 0 for none
    bool sort_by_total;            // top, lines, diff
    double min_percent;            // tree
    uint64_t max_depth;            // tree; 0 for none
};

// Gives the number of rows in *row_count.
bool report_run(const struct report_request *request, struct output *output, size_t *row_count,
                struct error *err);
