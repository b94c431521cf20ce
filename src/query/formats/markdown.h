// Results as GitHub's Markdown, for a comment on a pull request.
#pragma once

#include "query/formats/output.h"
#include "store/store.h"

// Appends a name as code, in which nothing is a link, a mention, a tag or the end of a cell.
void markdown_append_code(struct text *text, const char *name);

// Append a cell of a row, and of the row that follows the headings.
void markdown_append_cell(struct text *text, const char *cell, bool is_name);
void markdown_append_rule(struct text *text, bool is_number);
void markdown_end_row(struct text *text);

// A table of all of a query's columns. Takes all the rows, and leaves a failure in them.
void write_markdown(struct rows *rows, struct output *output);
