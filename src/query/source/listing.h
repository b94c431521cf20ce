// One function's instructions, and what a reader needs of them: its loops, and which are worth
// showing.
#pragma once

#include "base/containers/vector.h"

enum {
    MOST_LANES = 6 // of loops, side by side
};

// Strings are pooled, and empty where there is none.
struct listed_instruction {
    int64_t offset, target; // the target is -1 unless it is a jump within the function
    int64_t samples, taken, mispredicted;
    double weight, percent;
    const char *text, *file, *inlined, *call_file;
    int64_t line, call_line;
    bool goes_on;     // the next instruction may follow it
    bool is_indirect; // a jump that may lead anywhere

    bool is_shown;
    bool is_minor_inline;   // its own source line is too cold to be shown
    char lanes[MOST_LANES]; // the innermost first: ',' starts a loop, '|' is in one, '`' ends one
};

struct listing {
    VECTOR(struct listed_instruction) rows; // by rising offset
    size_t lane_count;
};

// Sets `is_shown` around the rows that have `min_percent` of the cost or of the taken jumps, and
// draws the loops that have as much. False when memory runs out.
bool listing_lay_out(struct listing *listing, double min_percent);
