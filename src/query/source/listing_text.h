// The rows of annotate.sql for people: source between the instructions, and shares in the margin.
#pragma once

#include "query/source/sources.h"

struct listing_style {
    struct sources *sources;
    double min_percent; // colder stretches are folded
    bool by_samples;
};

// A text_writer, whose context is a listing_style.
void write_listings(struct rows *rows, const void *style, struct output *output);
