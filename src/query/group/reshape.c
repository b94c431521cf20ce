#include "query/group/reshape.h"

#include "base/embed.h"
#include "query/group/inverted_reach.h"
#include "store/sql_text.h"

// NOLINTNEXTLINE(readability-redundant-declaration): the header shares it
EMBED_FILE(jit_copies_sql, "sql/reports/parts/jit_copies.sql");

struct symbol_role {
    uint32_t first_copy; // 0 if it is no later copy
    bool is_hidden, is_start;
};

// A frame of the stack at hand.
struct step {
    uint32_t frame, path_id;
};

struct reshaper {
    struct stack_tree *stacks;
    const struct selection *selection;
    struct error *err;
    struct symbol_role *roles; // by stored symbol
    uint32_t *new_frames;      // by old frame; 0 if it is hidden
    size_t key_count;          // of those that become frames
    struct key_values frame_keys[MOST_KEYS];
    struct tuple_table made; // a key's position and value give a made symbol's index

    struct call_tree old_tree;
    uint32_t *old_path_ids;
    VECTOR(struct step) steps; // innermost first
    VECTOR(uint32_t) path;
};

static bool read_roles(struct reshaper *reshaper, const char *query, bool of_copies)
{
    size_t count = reshaper->stacks->stored_symbols;
    struct text sql = {0};
    text_format(&sql, "WITH %s %s", jit_copies_sql, query);
    struct rows rows = rows_start(&reshaper->selection->store, sql_string(&sql), reshaper->err);
    text_deinit(&sql);
    while (rows_next(&rows)) {
        uint64_t id = rows_integer(&rows, 0);
        if (id < count && of_copies)
            reshaper->roles[id].first_copy = (uint32_t)min_u64(rows_integer(&rows, 1), id);
        else if (id < count)
            reshaper->roles[id].is_hidden = true;
    }
    return rows_finish(&rows);
}

static bool assign_roles(struct reshaper *reshaper)
{
    const struct selection *selection = reshaper->selection;
    size_t count = reshaper->stacks->stored_symbols;
    vector_each (id, &selection->hidden.ids)
        if ((uint64_t)*id < count)
            reshaper->roles[*id].is_hidden = true;
    vector_each (id, &selection->start.ids)
        if ((uint64_t)*id < count)
            reshaper->roles[*id].is_start = true;
    return (!selection->options.hides_kernel ||
            read_roles(reshaper, "SELECT symbol_id FROM symbol_facts WHERE code = 'kernel'",
                       false)) &&
           (!selection->has_copies || reshaper->stacks->keeps_copies ||
            read_roles(reshaper, "SELECT symbol_id, first_id FROM jit_copies", true));
}

static bool map_frames(struct reshaper *reshaper, size_t count)
{
    for (size_t id = 1; id < count; id++) {
        struct frame frame = reshaper->stacks->frames.items[id];
        const struct symbol_role *role = &reshaper->roles[frame.symbol_id];
        if (role->is_hidden || (frame.in_kernel && reshaper->selection->options.hides_kernel))
            continue;
        frame.symbol_id = role->first_copy ? role->first_copy : frame.symbol_id;
        frame.in_kernel = false;
        if (!(reshaper->new_frames[id] = stack_tree_frame(reshaper->stacks, frame)))
            return fail_no_memory(reshaper->err);
    }
    return true;
}

static bool push_made_frame(struct reshaper *reshaper, size_t index)
{
    struct stack_tree *stacks = reshaper->stacks;
    uint32_t frame = stack_tree_frame(
        stacks, (struct frame){.symbol_id = (uint32_t)(stacks->stored_symbols + index)});
    return (frame && vector_push(&reshaper->steps, (struct step){frame, 0})) ||
           fail_no_memory(reshaper->err);
}

// *own is the innermost frame that is not hidden, as the database has it.
static bool collect_steps(struct reshaper *reshaper, uint32_t leaf, uint32_t stop,
                          struct frame *own)
{
    const struct stack_tree *stacks = reshaper->stacks;
    const struct call_node *nodes = reshaper->old_tree.nodes.items;
    reshaper->steps.count = 0;
    *own = (struct frame){.symbol_id = (uint32_t)stacks->stored_symbols};
    for (uint32_t node = leaf; node != stop; node = nodes[node].parent) {
        struct step step = {reshaper->new_frames[nodes[node].frame], reshaper->old_path_ids[node]};
        if (step.frame && !reshaper->steps.count)
            *own = stacks->frames.items[nodes[node].frame];
        if (step.frame && !vector_push(&reshaper->steps, step))
            return fail_no_memory(reshaper->err);
    }
    return reshaper->steps.count || push_made_frame(reshaper, MADE_HIDDEN);
}

static void invert_steps(struct step *steps, size_t count)
{
    for (size_t low = 0, high = count - 1; low < high; low++, high--) {
        struct step step = steps[low];
        steps[low] = steps[high];
        steps[high] = step;
    }
}

static bool is_start(const struct reshaper *reshaper, uint32_t frame)
{
    uint32_t symbol = reshaper->stacks->frames.items[frame].symbol_id;
    return frame && symbol < reshaper->stacks->stored_symbols && reshaper->roles[symbol].is_start;
}

static void cut_at_start(struct reshaper *reshaper)
{
    while (reshaper->steps.count &&
           !is_start(reshaper, reshaper->steps.items[reshaper->steps.count - 1].frame))
        reshaper->steps.count--;
}

// As inverted_reach.
static uint32_t *find_stops(const struct reshaper *reshaper)
{
    const struct tallies *tallies = &reshaper->stacks->counted.by_path;
    const struct call_node *nodes = reshaper->old_tree.nodes.items;
    uint32_t *firsts = calloc(tallies->list.count + 1, sizeof *firsts);
    for (size_t i = 0; firsts && i < tallies->list.count; i++) {
        uint32_t node = tallies->list.items[i].subject;
        while (reshaper->selection->options.start && node != ROOT_PATH &&
               !is_start(reshaper, reshaper->new_frames[nodes[node].frame]))
            node = nodes[node].parent;
        firsts[i] = node;
    }
    uint32_t *stops =
        firsts ? inverted_reach(reshaper->stacks, (struct inversion){&reshaper->old_tree,
                                                                     reshaper->new_frames, firsts})
               : NULL;
    free(firsts);
    return stops;
}

static bool push_key_frame(struct reshaper *reshaper, size_t position, uint32_t series,
                           const struct frame *own)
{
    struct stack_tree *stacks = reshaper->stacks;
    const struct key *key = &reshaper->selection->keys.items[position];
    const char *value = key->reads ? series_value(&stacks->series, series, key->name) : NULL;
    if (!key->reads && !key_value_of_frame(&reshaper->frame_keys[position],
                                           stack_tree_symbol_id(stacks, own->symbol_id), own->file,
                                           &value, reshaper->err))
        return false;
    uint32_t number = tuple_number(&reshaper->made, (uint64_t[]){position, word_of_text(value)});
    size_t index = FIXED_MADE_SYMBOLS - 1 + number;
    if (!number || (index == stacks->made_names.count &&
                    !vector_push(&stacks->made_names, value ? value : "(none)")))
        return fail_no_memory(reshaper->err);
    return push_made_frame(reshaper, index);
}

// Gives the leaf, or 0 on failure.
static uint32_t add_steps(struct reshaper *reshaper)
{
    struct stack_tree *stacks = reshaper->stacks;
    struct call_tree *tree = &stacks->counted.tree;
    size_t count = reshaper->steps.count;
    if (!vector_reserve(&reshaper->path, count))
        return fail_no_memory(reshaper->err);
    for (size_t i = 0; i < count; i++)
        reshaper->path.items[i] = reshaper->steps.items[count - 1 - i].frame;
    uint32_t leaf = call_tree_add(tree, reshaper->path.items, count, reshaper->err);
    if (!leaf)
        return 0;
    while (stacks->path_ids.count < tree->nodes.count)
        if (!vector_push(&stacks->path_ids, 0))
            return fail_no_memory(reshaper->err);
    uint32_t node = leaf;
    vector_each (step, &reshaper->steps) {
        uint32_t *first = &stacks->path_ids.items[node];
        *first = step->path_id - 1 < *first - 1 ? step->path_id : *first; // 0 comes last
        node = tree->nodes.items[node].parent;
    }
    return leaf;
}

// Sets the tally's subject to its new leaf, or to 0 if it has none.
static bool reshape_stack(struct reshaper *reshaper, struct tally *tally, uint32_t stop)
{
    const struct selection_options *options = &reshaper->selection->options;
    struct frame own;
    if (!collect_steps(reshaper, tally->subject, stop, &own))
        return false;
    if (options->is_inverted)
        invert_steps(reshaper->steps.items, reshaper->steps.count);
    if (options->start)
        cut_at_start(reshaper);
    tally->subject = 0;
    if (!reshaper->steps.count)
        return true;
    for (size_t position = reshaper->key_count; position--;)
        if (!push_key_frame(reshaper, position, tally->series, &own))
            return false;
    return (tally->subject = add_steps(reshaper));
}

static bool reshape_all(struct reshaper *reshaper)
{
    struct tallies *tallies = &reshaper->stacks->counted.by_path;
    bool is_inverted = reshaper->selection->options.is_inverted;
    uint32_t *stops = is_inverted ? find_stops(reshaper) : NULL;
    bool ok = stops || !is_inverted || fail_no_memory(reshaper->err);
    size_t kept = 0;
    for (size_t i = 0; ok && i < tallies->list.count; i++) {
        ok = reshape_stack(reshaper, &tallies->list.items[i], stops ? stops[i] : ROOT_PATH);
        if (tallies->list.items[i].subject)
            tallies->list.items[kept++] = tallies->list.items[i];
    }
    tallies->list.count = kept;
    free(stops);
    return ok;
}

bool reshape_stacks(struct stack_tree *stacks, struct error *err)
{
    const struct selection *selection = stacks->selection;
    size_t frame_count = stacks->frames.count;
    struct reshaper reshaper = {
        .stacks = stacks,
        .selection = selection,
        .err = err,
        .roles = calloc(stacks->stored_symbols + FIXED_MADE_SYMBOLS, sizeof *reshaper.roles),
        .new_frames = calloc(frame_count, sizeof *reshaper.new_frames),
        .key_count = selection->options.keys_are_frames ? selection->keys.count : 0,
        .made.width = 2,
        .old_tree = stacks->counted.tree,
        .old_path_ids = stacks->path_ids.items,
    };
    memset(&stacks->path_ids, 0, sizeof stacks->path_ids);
    for (size_t i = 0; i < reshaper.key_count; i++)
        reshaper.frame_keys[i] = (struct key_values){.selection = selection,
                                                     .key = &selection->keys.items[i],
                                                     .texts = &stacks->series.texts};
    bool ok = call_tree_init(&stacks->counted.tree, err) &&
              ((reshaper.roles && reshaper.new_frames) || fail_no_memory(err)) &&
              assign_roles(&reshaper) && map_frames(&reshaper, frame_count) &&
              reshape_all(&reshaper);

    free(reshaper.roles);
    free(reshaper.new_frames);
    for (size_t i = 0; i < reshaper.key_count; i++)
        key_values_deinit(&reshaper.frame_keys[i]);
    tuple_table_deinit(&reshaper.made);
    call_tree_deinit(&reshaper.old_tree);
    free(reshaper.old_path_ids);
    vector_free(&reshaper.steps);
    vector_free(&reshaper.path);
    return ok;
}
