// A permutation test. If both sides ran one program, any choice of the runs might have been the
// after side, whatever the shape of the noise and however costs move together. So a growth stands
// out only if few other choices give as clear a one in any cost: Westfall and Young's method.
#pragma once

#include "base/compiler.h"

// The ways to choose the after side; a large number stands for any that is larger.
double count_choices(size_t before_runs, size_t after_runs);

struct run_table {
    size_t before_runs, after_runs, costs;
    double *cells; // run by run, those before first. Standardising overwrites them
};

// Centres and scales one cost, so that its sum over the after side is its correlation with the
// side. Gives that correlation.
double standardise(struct run_table *table, size_t cost, double least_variance);

// The correlation that a cost must exceed, so that at most `share` of the choices have one that
// does. Where even one choice is more than that, it must lead all others by a margin.
// False if memory ran out.
bool correlation_to_exceed(const struct run_table *table, double share, double *correlation);
