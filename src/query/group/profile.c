#include "query/group/profile.h"

#include "base/embed.h"
#include "calltree/rollups.h"
#include "query/select/filter.h"
#include "query/select/weighing.h"
#include "store/sql_text.h"

#include <inttypes.h>
#include <string.h>

EMBED_FILE(describe_symbol_sql, "sql/reports/parts/describe_symbol.sql");

struct loader {
    struct profile *profile;
    const struct selection *selection;
    const struct store *store;
    struct error *err;
    struct stack_tree *stacks;
    struct hash_table functions; // a symbol's id gives its function's index plus 1
    struct rows symbol;          // describe_symbol.sql
    bool out_of_strings;
};

static const char *keep(struct loader *loader, const char *string)
{
    const char *kept = string_pool_intern(&loader->profile->strings, string);
    loader->out_of_strings |= !kept;
    return kept ? kept : "";
}

static bool load_description(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct text text = {0};
    filter_describe(&loader->selection->options, &text);
    profile->filters = keep(loader, text_string(&text));
    profile->event = keep(loader, weight_name(loader->selection));
    profile->weighing = loader->selection->options.weighing;
    profile->by_samples = loader->selection->options.by_samples;

    text_clear(&text);
    text_format(&text,
                "SELECT iif(count(DISTINCT hostname) > 1, count(DISTINCT hostname) || ' hosts', "
                "           max(hostname)), "
                "       iif(count(DISTINCT command_line) > 1, count(*) || ' recordings', "
                "           max(command_line)), total(last_time - first_time), "
                "       min(first_time + wall_clock_offset), unit, sample_period "
                "FROM %s LEFT JOIN event_info ON event_info.id = %" PRId64 " GROUP BY unit",
                weighing_spans(loader->selection), loader->selection->event_id);
    struct rows rows = rows_start(loader->store, sql_string(&text), loader->err);
    text_deinit(&text);
    if (rows_next(&rows)) {
        profile->hostname = keep(loader, rows_text(&rows, 0));
        profile->command_line = keep(loader, rows_text(&rows, 1));
        profile->duration = rows_integer(&rows, 2);
        profile->start_time = rows_integer(&rows, 3);
        profile->unit = keep(loader, rows_text(&rows, 4));
        profile->sample_period = rows_integer(&rows, 5);
    }
    profile->unit = weight_unit(loader->selection, profile->unit);
    if (weighs_time(loader->selection) || loader->selection->options.weight)
        profile->sample_period = 0;
    return rows_finish(&rows) &&
           (rows.count || store_fail_damaged(loader->store, "it has no recording", loader->err));
}

const char *function_kind_name(enum function_kind kind)
{
    static const char *const names[] = {
        [FUNCTION_USER] = "user",
        [FUNCTION_KERNEL] = "kernel",
        [FUNCTION_JIT] = "jit",
        [FUNCTION_INLINED] = "inlined",
        [FUNCTION_TRUNCATED] = "truncated",
        [FUNCTION_SKIPPED] = "skipped",
        [FUNCTION_GROUP] = "group",
        [FUNCTION_UNKNOWN] = "unknown",
    };
    return names[kind];
}

static enum function_kind kind_named(const char *name)
{
    enum function_kind kind = FUNCTION_USER;
    while (kind < FUNCTION_UNKNOWN && strcmp(name, function_kind_name(kind)) != 0)
        kind++;
    return kind;
}

static bool describe_stored(struct loader *loader, int64_t symbol_id,
                            struct profile_function *function)
{
    struct rows *row = &loader->symbol;
    sqlite3_reset(row->statement);
    sqlite3_bind_int64(row->statement, 1, symbol_id);
    if (!rows_next(row))
        return !row->failed &&
               store_fail_damaged(loader->store, "a symbol is missing", loader->err);
    *function = (struct profile_function){
        .symbol_id = symbol_id,
        .kind = kind_named(rows_text(row, 0)),
        .name = keep(loader, rows_text(row, 1)),
        .linkage_name = keep(loader, rows_text(row, 2)),
        .dso = keep(loader, rows_text(row, 3)),
        .dso_path = keep(loader, rows_text(row, 4)),
        .build_id = keep(loader, rows_text(row, 5)),
        .start = rows_integer(row, 6),
        .end = rows_integer(row, 7),
        .text_offset = rows_integer(row, 8),
        .text_address = rows_integer(row, 9),
        .text_size = rows_integer(row, 10),
        .start_line = (uint32_t)rows_integer(row, 11),
    };
    return sqlite3_errcode(loader->store->db) != SQLITE_NOMEM || fail_no_memory(loader->err);
}

static bool add_function(struct loader *loader, uint32_t symbol)
{
    const struct stack_tree *stacks = loader->stacks;
    const char *none = keep(loader, "");
    struct profile_function function = {.symbol_id = stack_tree_symbol_id(stacks, symbol),
                                        .kind = FUNCTION_GROUP};
    function.name = function.linkage_name = function.dso = function.dso_path = function.build_id =
        none;
    if (function.symbol_id < 0)
        function.name = keep(loader, stacks->made_names.items[symbol - stacks->stored_symbols]);
    else if (!describe_stored(loader, symbol, &function))
        return false;
    return (vector_push(&loader->profile->functions, function) &&
            hash_table_add_number(&loader->functions, symbol, loader->profile->functions.count)) ||
           fail_no_memory(loader->err);
}

static bool add_node(struct loader *loader, struct profile_node node, const struct frame *frame)
{
    if (!hash_table_find(&loader->functions, frame->symbol_id) &&
        !add_function(loader, frame->symbol_id))
        return false;
    node.function = (uint32_t)hash_table_number(&loader->functions, frame->symbol_id) - 1;
    node.file = frame->file ? keep(loader, frame->file) : loader->profile->nodes.items[0].file;
    node.line = frame->line;
    return vector_push(&loader->profile->nodes, node) || fail_no_memory(loader->err);
}

// Every node of the stacks has samples under it, so all come, and in order.
static bool add_path(void *context, uint32_t series, uint32_t path, const struct costs *costs,
                     struct error *err)
{
    (void)series, (void)err;
    struct loader *loader = context;
    if (path == ROOT_PATH) {
        loader->profile->nodes.items[0].self = costs->self;
        loader->profile->nodes.items[0].total = costs->total;
        return true;
    }
    const struct call_node *node = &loader->stacks->counted.tree.nodes.items[path];
    return add_node(loader,
                    (struct profile_node){.parent = node->parent - ROOT_PATH,
                                          .self = costs->self,
                                          .total = costs->total},
                    &loader->stacks->frames.items[node->frame]);
}

// The waits among each node's own cost; NULL if memory ran out.
static struct cost *sum_waits(const struct stack_tree *stacks)
{
    struct cost *waiting = calloc(stacks->counted.tree.nodes.count, sizeof *waiting);
    if (!waiting || !weighs_time(stacks->selection))
        return waiting;
    vector_each (tally, &stacks->counted.by_path.list) {
        const char *state = series_value(&stacks->series, tally->series, "state");
        if (!state || strcmp(state, "running") != 0)
            cost_add(&waiting[tally->subject], tally->cost);
    }
    return waiting;
}

static const char *keep_value(struct loader *loader, const struct tally *tally, const char *key)
{
    const char *value = series_value(&loader->stacks->series, tally->series, key);
    return keep(loader, value ? value : "");
}

static bool add_parts(struct loader *loader)
{
    const struct stack_tree *stacks = loader->stacks;
    for (uint32_t number = 1; number <= stacks->place_costs.count; number++) {
        const uint64_t *place = tuple_at(&stacks->places, number);
        const struct tally *tally = &stacks->counted.by_path.list.items[place[0] - 1];
        const char *pid = series_value(&stacks->series, tally->series, "pid");
        struct profile_part part = {
            .node = tally->subject - ROOT_PATH,
            .pid = pid ? (int32_t)strtol(pid, NULL, 10) : 0,
            .process = keep_value(loader, tally, "process"),
            .thread = keep_value(loader, tally, "thread"),
            .cost = stacks->place_costs.items[number - 1],
            .symbol_id = weighs_time(loader->selection) ? 0 : (int64_t)place[1],
            .sym_offset = place[2],
        };
        if (!vector_push(&loader->profile->parts, part))
            return fail_no_memory(loader->err);
    }
    return true;
}

static bool add_nodes(struct loader *loader)
{
    const struct counted_tree *counted = &loader->stacks->counted;
    struct profile *profile = loader->profile;
    struct cost *waiting = sum_waits(loader->stacks);
    stack_tree_join_series(loader->stacks);
    bool ok =
        ((waiting && vector_reserve(&profile->nodes, counted->tree.nodes.count) &&
          vector_push(&profile->nodes, (struct profile_node){.file = keep(loader, "")})) ||
         fail_no_memory(loader->err)) &&
        roll_up(counted, NULL, &(struct rollup_visitor){loader, .path = add_path}, loader->err);
    for (size_t i = 0; ok && i < profile->nodes.count; i++)
        profile->nodes.items[i].waiting = waiting[ROOT_PATH + i];
    free(waiting);
    return ok;
}

static bool prepare_symbols(struct loader *loader)
{
    loader->symbol = rows_start(&loader->selection->store, describe_symbol_sql, loader->err);
    return !loader->symbol.failed;
}

bool profile_from_stacks(struct profile *profile, struct stack_tree *stacks, struct error *err)
{
    const struct selection *selection = stacks->selection;
    struct loader loader = {.profile = profile,
                            .selection = selection,
                            .store = &selection->store,
                            .err = err,
                            .stacks = stacks};
    bool ok = load_description(&loader) && prepare_symbols(&loader) &&
              (!profile->wants_parts || add_parts(&loader)) && add_nodes(&loader) &&
              (!loader.out_of_strings || fail_no_memory(err));
    sqlite3_finalize(loader.symbol.statement);
    hash_table_deinit(&loader.functions);
    return ok;
}

bool profile_load(struct profile *profile, const struct selection *selection, struct error *err)
{
    struct stack_tree stacks = {0};
    struct key_list apart = {0};
    bool has_items = profile->wants_parts && selection->store.has.samples;
    stacks.series.with_places = has_items;
    const struct store_has *has = &selection->store.has;
    bool ok =
        (!has_items || !has->threads ||
         keys_add(&apart, has->pids ? "process,thread,pid" : "process,thread", selection, err)) &&
        (selection->options.weighing != WEIGH_WALL || keys_add(&apart, "state", selection, err)) &&
        stack_tree_load(&stacks, selection, &apart, err) &&
        profile_from_stacks(profile, &stacks, err);
    stack_tree_deinit(&stacks);
    keys_deinit(&apart);
    return ok;
}

void profile_deinit(struct profile *profile)
{
    vector_free(&profile->parts);
    vector_free(&profile->nodes);
    vector_free(&profile->functions);
    string_pool_deinit(&profile->strings);
}
