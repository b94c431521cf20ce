// Profiles as one HTML page that needs no other file and no network.
#pragma once

#include "web/views.h"

enum {
    PAGE_SIZE_GOAL = 10 * 1000 * 1000,
};

struct page_request {
    struct views *sides; // one, or a before and an after
    size_t side_count;
    bool is_absolute, ignores_dso; // of a comparison
    size_t size_goal;              // time is kept more coarsely until the page is smaller
};

// Fills an empty `page`. It is larger than the goal only if even the coarsest time does not help.
bool flamegraph_render(const struct page_request *request, struct text *page, struct error *err);
