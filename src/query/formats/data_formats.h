// Results for programs. Each writer takes all the rows of a query, and leaves a failure in them.
#pragma once

#include "query/formats/output.h"
#include "store/store.h"

// RFC 4180 with a header line, but with plain newlines.
void write_csv(struct rows *rows, struct output *output);
// An array with an object for each row.
void write_json(struct rows *rows, struct output *output);

// A JSON string that is also safe in a terminal and in an HTML script element. `string` is UTF-8.
void json_append_string(struct text *json, const char *string);

// A cell as valid UTF-8, which a damaged database may not hold, or a blob in hex. It is in
// `buffer`.
const char *clean_text(const struct rows *rows, int column, bool printable, struct text *buffer);
