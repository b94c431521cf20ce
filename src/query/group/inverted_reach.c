// All stacks climb a frame at a time, and those drop out whose branch has become too small.
#include "query/group/inverted_reach.h"

struct climber {
    uint32_t tally, branch;
};

struct climb {
    struct inversion inversion;
    const struct tallies *tallies;
    bool by_samples;
    uint32_t *nodes; // by tally: the next to take
    VECTOR(struct climber) climbers;
};

static double weight_of(const struct climb *climb, uint32_t tally)
{
    struct cost cost = climb->tallies->list.items[tally].cost;
    return (double)(climb->by_samples ? cost.samples : cost.period);
}

// 0 at the root.
static uint32_t take_frame(const struct inversion *inversion, uint32_t *node)
{
    uint32_t frame = 0;
    for (; !frame && *node != ROOT_PATH; *node = inversion->tree->nodes.items[*node].parent)
        frame = inversion->shown_frames[inversion->tree->nodes.items[*node].frame];
    return frame;
}

static bool climb_one_frame(struct climb *climb, double least)
{
    struct tuple_table branches = {.width = 2};
    double *weights = calloc(climb->climbers.count + 1, sizeof *weights);
    bool ok = weights;
    vector_each (it, &climb->climbers) {
        uint32_t frame = take_frame(&climb->inversion, &climb->nodes[it->tally]);
        ok = ok && (it->branch = tuple_number(&branches, (uint64_t[]){it->branch, frame}));
        if (ok)
            weights[it->branch] += weight_of(climb, it->tally);
    }
    size_t kept = 0;
    vector_each (it, &climb->climbers)
        if (ok && weights[it->branch] >= least && climb->nodes[it->tally] != ROOT_PATH)
            climb->climbers.items[kept++] = *it;
    climb->climbers.count = kept;
    tuple_table_deinit(&branches);
    free(weights);
    return ok;
}

uint32_t *inverted_reach(const struct stack_tree *stacks, struct inversion inversion)
{
    const struct selection_options *options = &stacks->selection->options;
    size_t count = stacks->counted.by_path.list.count;
    struct climb climb = {.inversion = inversion,
                          .tallies = &stacks->counted.by_path,
                          .by_samples = options->by_samples,
                          .nodes = calloc(count + 1, sizeof *climb.nodes)};
    bool ok = climb.nodes;
    double whole = 0;
    for (uint32_t tally = 0; ok && tally < count; tally++) {
        climb.nodes[tally] = inversion.first_nodes[tally];
        whole += climb.nodes[tally] == ROOT_PATH ? 0 : weight_of(&climb, tally);
        ok = vector_push(&climb.climbers, (struct climber){tally, 0});
    }
    // A little less, so that rounding drops no branch that the report shows.
    double least = whole * options->least_percent / 100.001;
    for (uint64_t depth = 0;
         ok && climb.climbers.count && (!options->most_depth || depth <= options->most_depth);
         depth++)
        ok = climb_one_frame(&climb, least);
    vector_free(&climb.climbers);
    if (!ok)
        free(climb.nodes);
    return ok ? climb.nodes : NULL;
}
