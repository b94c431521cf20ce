// Rows that are held until all have come, and then printed as cpquery prints its own.
#pragma once

#include "base/containers/arena.h"
#include "query/formats/text_table.h"
#include "query/reports/report.h"
#include "tables/row_writing.h"

// Set the first two fields, and leave the rest zero.
struct result {
    const char *columns; // with commas between them
    size_t width;
    VECTOR(struct cell) cells;
    struct arena strings;
};

// Copies a row of `width` cells, and makes its text valid UTF-8.
bool result_add(struct result *result, const struct cell *cells, struct error *err);
void result_deinit(struct result *result);

struct printing {
    struct output *output;
    enum report_format format;
};

// `query` reads the rows as the table `result`.
bool result_print(struct result *result, const char *query, const struct text_column *columns,
                  const struct printing *printing, struct error *err);
