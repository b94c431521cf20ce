// Flame graphs as one HTML page that needs no other file and no network.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "query/group/profile.h"

// Both append the page to `page`, and fail only when memory runs out.
bool flamegraph_render(const struct profile *profile, struct text *page, struct error *err);
bool flamegraph_render_diff(const struct profile *before, const struct profile *after,
                            struct text *page, struct error *err);
