#include "calltree/rollup_rows.h"

#include "calltree/rollups.h"

struct rollup_writer {
    const struct tree_shape *shape;
    uint64_t *frame_counts;
    struct row_batch paths, functions, edges;
    int64_t last_path, last_function, last_edge;
};

static bool write_path(void *context, uint32_t event_id, uint32_t path, const struct costs *costs,
                       struct error *err)
{
    struct rollup_writer *writer = context;
    if (path != ROOT_PATH)
        writer->frame_counts[writer->shape->nodes[path].symbol_id] += costs->total.samples;
    int64_t id = ++writer->last_path;
    return ADD_ROW(&writer->paths, err, id, event_id, path, costs->self.samples, costs->self.period,
                   costs->total.samples, costs->total.period);
}

static bool write_function(void *context, uint32_t event_id, uint32_t symbol_id,
                           const struct costs *costs, struct cost chainless, struct error *err)
{
    struct rollup_writer *writer = context;
    writer->frame_counts[symbol_id] += chainless.samples;
    int64_t id = ++writer->last_function;
    return ADD_ROW(&writer->functions, err, id, event_id, symbol_id, costs->self.samples,
                   costs->self.period, costs->total.samples, costs->total.period, chainless.samples,
                   chainless.period);
}

static bool write_edge(void *context, uint32_t event_id, const struct call_edge *edge,
                       struct cost cost, struct error *err)
{
    struct rollup_writer *writer = context;
    int64_t id = ++writer->last_edge;
    return ADD_ROW(&writer->edges, err, id, event_id, edge->caller, edge->callee, cost.samples,
                   cost.period);
}

bool write_rollups(struct row_sink *sink, const struct counted_tree *counted,
                   const struct tree_shape *shape, struct workers *workers, uint64_t *frame_counts,
                   struct error *err)
{
    struct rollup_writer writer = {
        .shape = shape,
        .frame_counts = frame_counts,
        .paths = {.sink = sink, .workers = workers, .table = TABLE_CALL_PATH_TOTALS},
        .functions = {.sink = sink, .table = TABLE_FUNCTION_TOTALS},
        .edges = {.sink = sink, .table = TABLE_EDGE_TOTALS},
    };
    struct rollup_visitor visitor = {&writer, write_path, write_function, write_edge};
    bool ok = roll_up(counted, shape, &visitor, err) && row_batch_finish(&writer.paths, err) &&
              row_batch_finish(&writer.functions, err) && row_batch_finish(&writer.edges, err);
    row_batch_deinit(&writer.paths);
    row_batch_deinit(&writer.functions);
    row_batch_deinit(&writer.edges);
    return ok;
}
