// What a comparison says in words, before its table. Each line ends in a newline.
#pragma once

#include "query/compare/gate.h"

struct wording {
    const char *event;
    bool is_time;     // costs are nanoseconds
    bool is_markdown; // names must then stay text
};

// As in "1.23 s" or "45.6k", with a sign if asked.
void append_cost(struct text *text, const struct wording *wording, double cost, bool with_sign);
// The mean, and the spread if it is known.
void append_estimate(struct text *text, const struct wording *wording,
                     const struct estimate *estimate);
void append_growth(struct text *text, double percent);
void append_p_value(struct text *text, double p);

// Each side's total and number of recordings. Each has its own wording.
void summarise_totals(const struct gate *gate, const struct wording wordings[SIDE_COUNT],
                      struct text *lines);
// What these runs cannot tell.
void summarise_limits(const struct gate *gate, struct text *lines);
// After gate_decide.
void summarise_verdict(const struct gate *gate, const struct wording *wording, struct text *lines);
