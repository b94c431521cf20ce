#include "calltree/tree_tables.h"

#include "calltree/path_rows.h"
#include "calltree/rollup_rows.h"

enum {
    // In a larger tree, the two passes that need an array by node take turns with the memory.
    MOST_NODES_SIDE_BY_SIDE = 2000000,
};

struct table_task {
    struct task task;
    struct row_sink *sink;
    const struct call_tree *tree;
    const struct tree_legend *legend;
    const struct tree_shape *shape;
    struct workers *workers;
    struct table_task *sequel;
    struct error error;
};

static void run_indexes(void *argument)
{
    struct table_task *work = argument;
    work->sink->end_table(work->sink, TABLE_CALL_PATHS, &work->error);
}

// The indexes go to the back of the queue, for whichever thread is free first.
static void run_call_paths(void *argument)
{
    struct table_task *work = argument;
    if (write_call_paths(work->sink, work->tree, work->legend, &work->error))
        task_start(&work->sequel->task, work->workers, run_indexes, work->sequel);
}

static void run_call_path_info(void *argument)
{
    struct table_task *work = argument;
    write_call_path_info(work->sink, work->tree, work->legend, work->shape, &work->error);
}

// Waits for the task if all is well so far, and else gets rid of it.
static bool collect(struct table_task *work, bool ok, struct error *err)
{
    if (!ok)
        task_abandon(&work->task);
    return ok && task_succeeds(&work->task, &work->error, err);
}

bool write_tree_tables(struct row_sink *sink, const struct counted_tree *counted,
                       const struct tree_legend *legend, struct workers *workers,
                       uint64_t *frame_counts, struct error *err)
{
    struct tree_shape shape;
    struct table_task indexes = {.sink = sink};
    struct table_task paths = {.sink = sink,
                               .workers = workers,
                               .sequel = &indexes,
                               .tree = &counted->tree,
                               .legend = legend};
    struct table_task info = {
        .sink = sink, .tree = &counted->tree, .legend = legend, .shape = &shape};
    task_start(&paths.task, workers, run_call_paths, &paths);
    bool ok = tree_shape_init(&shape, &counted->tree, legend, err);
    if (ok) {
        task_start(&info.task, workers, run_call_path_info, &info);
        if (counted->tree.nodes.count > MOST_NODES_SIDE_BY_SIDE)
            task_wait(&info.task);
        ok = write_rollups(sink, counted, &shape, workers, frame_counts, err);
    }
    ok = collect(&paths, ok, err);
    ok = collect(&indexes, ok, err);
    ok = collect(&info, ok, err);
    tree_shape_deinit(&shape);
    return ok;
}
