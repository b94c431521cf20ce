// The functions of two selections, side by side. Neither an address nor a pid is the same in
// another recording, so only the stable names of a function and of its DSO count. Under --by, each
// combination of the keys' values takes the place of a function.
#pragma once

#include "query/compare/statistics.h"
#include "query/group/key_costs.h"

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT,
};

struct compared {
    const char *function; // or the keys' values, as a finding names them
    struct observed self[SIDE_COUNT], total[SIDE_COUNT];
};

struct run_cost {
    uint32_t function, run; // from 0
    double self;
};

// Set the first three fields, and leave the rest zero.
struct comparison {
    const struct stable_names *stable;
    bool ignores_dso;
    bool keeps_runs_apart; // each recording is a run; this reads the samples of a merged database

    struct key_list keys; // by which the sides' rows match
    bool is_grouped;      // those are of --by, and not the function and the DSO
    struct runs runs[SIDE_COUNT];
    struct compared whole;
    VECTOR(struct compared) functions;
    VECTOR(struct run_cost) run_costs[SIDE_COUNT];
    struct tuple_table by_name; // numbers the functions by their keys' values
    struct string_pool names;
};

// Comes first. The keys borrow from `before`.
bool comparison_choose_keys(struct comparison *comparison, const struct selection *before,
                            const struct selection *after, struct error *err);

bool comparison_add_side(struct comparison *comparison, enum side side,
                         const struct selection *selection, struct error *err);
// A step of that: a function's own cost in the run at hand, which ends when the whole observes it.
bool comparison_observe(struct comparison *comparison, enum side side, struct compared *function,
                        double cost, uint64_t samples);
void comparison_deinit(struct comparison *comparison);

// A cost of one side, as a percentage of that side's whole.
double comparison_share(const struct comparison *comparison, enum side side,
                        const struct observed *cost);
// Of `self` or `total`.
struct difference comparison_difference(const struct comparison *comparison,
                                        const struct observed costs[SIDE_COUNT], double unevenness);

// The percentage of the first side's cost that the second has under the same name, but only in
// other DSOs. False if memory ran out.
bool comparison_share_of_moved(const struct comparison *comparison, double *percent);
