#include "fleet/pulled_tree.h"

#include "base/embed.h"

#include <inttypes.h>
#include <stdio.h>

EMBED_FILE(fleet_stacks_sql, "sql/clickhouse/stacks.sql");
EMBED_FILE(fleet_frames_sql, "sql/clickhouse/frames.sql");

#define FRAME_LAYOUT "kksssssss1ksss8888s8811"
#define ALL_STACKS "all the stacks"
#define ALL_FRAMES "all the frames"

enum {
    KEY_TEXT_SIZE = 2 * sizeof(struct content_key) + 1,
};

bool pulled_tree_init(struct pulled_tree *pulled, struct server *server, struct row_sink *sink,
                      struct error *err)
{
    *pulled = (struct pulled_tree){
        .server = server, .stack_keys.width = KEY_WORDS, .frame_keys.width = KEY_WORDS};
    return profile_writer_init(&pulled->profile, sink, err);
}

void pulled_tree_deinit(struct pulled_tree *pulled)
{
    profile_writer_deinit(&pulled->profile);
    tuple_table_deinit(&pulled->stack_keys);
    tuple_table_deinit(&pulled->frame_keys);
    free(pulled->stacks);
    free(pulled->has_frame);
    vector_free(&pulled->frames);
}

// The key is made again from the frames, which proves the row.
static bool take_stack(void *context, struct reply_row *row, struct error *err)
{
    struct pulled_tree *pulled = context;
    struct content_key key = take_key(row), made = {0};
    uint32_t number = tuple_find(&pulled->stack_keys, key.words);
    struct pulled_stack *stack = &pulled->stacks[number];
    if (stack->path)
        return true;
    stack->has_chain = cursor_u8(&row->bytes);
    pulled->frames.count = 0;
    for (uint64_t left = cursor_uleb128(&row->bytes); left; left--) {
        struct content_key frame_key = take_key(row);
        uint32_t frame = tuple_number(&pulled->frame_keys, frame_key.words);
        if (!frame || !vector_push(&pulled->frames, frame))
            return fail_no_memory(err);
        made = key_of_pair(made, frame_key);
    }
    made = stack->has_chain ? made : key_of_bytes(&made, sizeof made);
    if (!number || !pulled->frames.count || memcmp(&made, &key, sizeof key) != 0)
        return server_fail_incomplete(pulled->server, ALL_STACKS, err);
    pulled->missing--;
    if (!stack->has_chain)
        return (stack->path = pulled->frames.items[0]);
    stack->path = call_tree_add(&pulled->profile.counted.tree, pulled->frames.items,
                                pulled->frames.count, err);
    return stack->path;
}

static const char *spell_key(struct content_key key, char text[KEY_TEXT_SIZE])
{
    snprintf(text, KEY_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, key.words[0], key.words[1]);
    return text;
}

static const char *take_optional_string(struct reply_row *row)
{
    const char *string = take_string(row);
    return *string ? string : NULL;
}

// A push has told which DSOs and functions are one, by their keys. So these stand in for all that
// a merge would go by.
static bool take_dso(struct profile_names *names, struct reply_row *row, uint32_t *id,
                     struct error *err)
{
    char scope[KEY_TEXT_SIZE];
    struct content_key key = take_key(row);
    struct dso_description dso = {.scope = spell_key(key, scope)};
    dso.short_name = take_string(row);
    dso.long_name = take_string(row);
    dso.build_id = take_string(row);
    dso.symbol_source = take_optional_string(row);
    dso.kind = take_string(row);
    dso.stable_name = take_string(row);
    dso.code = take_string(row);
    dso.verified = cursor_u8(&row->bytes);
    return key_is_zero(key) || (*id = profile_dso(names, &dso, 0, err));
}

static bool take_symbol(struct profile_names *names, struct reply_row *row, uint32_t *id,
                        struct error *err)
{
    char file[KEY_TEXT_SIZE];
    struct symbol_description symbol = {0};
    if (!take_dso(names, row, &symbol.dso_id, err))
        return false;
    struct content_key key = take_key(row);
    symbol.file = spell_key(key, file);
    symbol.name = take_string(row);
    symbol.kind = take_string(row);
    symbol.linkage_name = take_optional_string(row);
    int64_t *numbers[] = {&symbol.start, &symbol.end, &symbol.binding, &symbol.entry_offset};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = (int64_t)cursor_u64(&row->bytes);
    return key_is_zero(key) || (*id = profile_symbol(names, &symbol, 0, err));
}

static bool take_frame(void *context, struct reply_row *row, struct error *err)
{
    struct pulled_tree *pulled = context;
    struct profile_names *names = &pulled->profile.names;
    uint32_t number = tuple_find(&pulled->frame_keys, take_key(row).words);
    if (!number)
        return server_fail_incomplete(pulled->server, ALL_FRAMES, err);
    if (pulled->has_frame[number])
        return true;
    pulled->has_frame[number] = true;
    pulled->missing--;
    struct frame *frame = &pulled->profile.frames.items[number];
    *frame = (struct frame){0};
    if (!take_symbol(names, row, &frame->symbol_id, err))
        return false;
    const char *file = take_optional_string(row);
    frame->line = (uint32_t)cursor_u64(&row->bytes);
    frame->ip = cursor_u64(&row->bytes);
    frame->inlined_into = cursor_u8(&row->bytes) != 0;
    frame->in_kernel = cursor_u8(&row->bytes);
    return !file || (frame->file = string_pool_intern(&names->strings, file)) ||
           fail_no_memory(err);
}

static bool fetch_all(struct pulled_tree *pulled, const char *sql, const struct tuple_table *keys,
                      struct row_reader reader, const char *what, struct error *err)
{
    pulled->missing = tuple_count(keys);
    return server_select(pulled->server, sql, keys, reader, err) &&
           (!pulled->missing || server_fail_incomplete(pulled->server, what, err));
}

bool pulled_tree_fetch(struct pulled_tree *pulled, struct error *err)
{
    if (!(pulled->stacks = calloc(tuple_count(&pulled->stack_keys) + 1, sizeof *pulled->stacks)))
        return fail_no_memory(err);
    if (!fetch_all(pulled, fleet_stacks_sql, &pulled->stack_keys,
                   ROW_READER("k1K", take_stack, pulled), ALL_STACKS, err))
        return false;
    size_t count = tuple_count(&pulled->frame_keys) + 1;
    if (!(pulled->has_frame = calloc(count, sizeof(bool))) ||
        !vector_reserve(&pulled->profile.frames, count))
        return fail_no_memory(err);
    pulled->profile.frames.count = count;
    return fetch_all(pulled, fleet_frames_sql, &pulled->frame_keys,
                     ROW_READER(FRAME_LAYOUT, take_frame, pulled), ALL_FRAMES, err);
}

bool pulled_tree_count(struct pulled_tree *pulled, uint32_t event_id, uint32_t stack,
                       struct cost cost, struct error *err)
{
    struct pulled_stack found = pulled->stacks[stack];
    uint32_t symbol_id = found.has_chain ? 0 : pulled->profile.frames.items[found.path].symbol_id;
    return profile_count(&pulled->profile, event_id, found.has_chain ? found.path : 0, symbol_id,
                         cost, err);
}
