// The rows of folded.sql as lines of a stack, a space and a weight, without the query's cost of
// building and sorting every stack's text.
#pragma once

#include "query/formats/output.h"
#include "query/select/selection.h"

bool write_folded(const struct selection *selection, struct output *output, size_t *line_count,
                  struct error *err);
