// Costs by tally and slice of time. Slices merge when there are too many cells, so memory follows
// the cells that are kept, and no weight is ever dropped.
#pragma once

#include "calltree/tallies.h"

enum {
    NO_TIME = 0, // the slice of what has none; the others count from 1
};

struct time_cell {
    uint32_t tally, slice;
    uint32_t entering; // how many of its items began in an earlier slice
    uint64_t longest;  // of its items' whole durations
    struct cost cost;
};

// Set `most_cells`, and leave the rest zero. Times are nanoseconds from a recording's start.
struct time_cells {
    size_t most_cells;
    uint64_t start, end; // of the axis
    uint64_t width;      // of a slice; 0 if there is no axis
    uint64_t period;     // of a typical sample, once they are grouped
    bool was_coarsened;
    VECTOR(struct time_cell) list;
    VECTOR(uint32_t) last; // by tally: its latest cell, counted from 1; 0 for none
};

// Lays a few hundred slices of a round width over the times from `first` to `last`.
void time_cells_set_axis(struct time_cells *cells, uint64_t first, uint64_t last);

// A negative time is none. The period is shared among the slices that the duration covers, and the
// samples count in the first. Cells are fewest if a tally's times ascend.
bool time_cells_add(struct time_cells *cells, uint32_t tally, int64_t time, uint64_t duration,
                    struct cost cost);

// Puts each tally's cells together, in the order that they came, which coarsening keeps. Later
// passes then read memory in order. Call it after the last time_cells_add.
bool time_cells_group(struct time_cells *cells);

// Whether enough slices would be left to show anything.
bool time_cells_can_coarsen(const struct time_cells *cells);
// Doubles the slices' width.
void time_cells_coarsen(struct time_cells *cells);

void time_cells_deinit(struct time_cells *cells);
