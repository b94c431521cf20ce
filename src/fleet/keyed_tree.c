#include "fleet/keyed_tree.h"

#include "merge/input_tree.h"
#include "query/select/weighing.h"

static bool keep_machines(struct merge_input *input, struct error *err)
{
    struct rows rows =
        rows_format(input->store, err, "SELECT id FROM machines WHERE id > 0 ORDER BY 1");
    while (rows_next(&rows)) {
        int64_t id = rows_integer(&rows, 0);
        rows.failed = !id_mapping_add(&input->ids[TABLE_MACHINES], id, id) && !fail_no_memory(err);
    }
    return rows_finish(&rows);
}

bool keyed_tree_read(struct keyed_tree *keyed, const struct store *store, struct error *err)
{
    static const struct export_settings no_options = {.demangle = true};
    keyed->input = (struct merge_input){.store = store, .number = 1};
    keyed->recordings =
        (struct merged_recordings){.given = &no_options, .remarks = &keyed->remarks};
    return profile_writer_init(&keyed->profile, NULL, err) &&
           merged_recordings_add(&keyed->recordings, &keyed->input, err) &&
           (!keyed->input.left_out || store_fail_damaged(store, "it has a recording twice", err)) &&
           keep_machines(&keyed->input, err) &&
           merge_input_add_tree(&keyed->input, &keyed->recordings, &keyed->profile, err);
}

void keyed_tree_deinit(struct keyed_tree *keyed)
{
    merge_input_deinit(&keyed->input);
    merged_recordings_deinit(&keyed->recordings);
    diagnostics_deinit(&keyed->remarks);
    profile_writer_deinit(&keyed->profile);
    vector_free(&keyed->dso_keys);
    vector_free(&keyed->symbol_keys);
    vector_free(&keyed->frame_keys);
    vector_free(&keyed->path_keys);
}

// What reports make up for waits without a stack is stored as a function like any other.
static uint32_t no_stack_symbol(struct profile_names *names, struct error *err)
{
    struct dso_description dso = {.short_name = NO_STACK_NAME,
                                  .long_name = NO_STACK_NAME,
                                  .stable_name = NO_STACK_NAME,
                                  .build_id = "",
                                  .kind = "memory",
                                  .code = "user",
                                  .scope = ""};
    struct symbol_description symbol = {.dso_id = profile_dso(names, &dso, 0, err),
                                        .name = NO_STACK_NAME,
                                        .kind = "function",
                                        .file = ""};
    return symbol.dso_id ? profile_symbol(names, &symbol, 0, err) : 0;
}

uint32_t keyed_tree_stack(struct keyed_tree *keyed, int64_t path, int64_t symbol_id,
                          struct error *err)
{
    const struct merge_input *input = &keyed->input;
    int64_t id = path ? id_mapping_find(&input->ids[TABLE_CALL_PATHS], path)
                      : id_mapping_find(&input->ids[TABLE_SYMBOLS], symbol_id);
    if (!path && symbol_id == NO_STACK_SYMBOL &&
        !(id = no_stack_symbol(&keyed->profile.names, err)))
        return 0;
    if (id < 0 || (path && id == ROOT_PATH))
        return store_fail_damaged(input->store, "a call path or a symbol is missing", err);
    if (path)
        return 2 * (uint32_t)id;
    uint32_t top =
        profile_path(&keyed->profile, ROOT_PATH, (struct frame){.symbol_id = (uint32_t)id}, err);
    return top ? 2 * top + 1 : 0;
}

static struct content_key key_of_text(struct text *content)
{
    struct content_key key = key_of_bytes(text_string(content), content->length);
    text_clear(content);
    return key;
}

// The first of each stands for none, and is zero.
static bool make_name_keys(struct keyed_tree *keyed, struct text *content)
{
    const struct profile_names *names = &keyed->profile.names;
    bool ok = vector_push(&keyed->dso_keys, (struct content_key){0}) &&
              vector_push(&keyed->symbol_keys, (struct content_key){0});
    for (uint32_t id = 1; ok && id < names->dsos.count; id++) {
        put_string(content, profile_dso_identity(names, id));
        ok = vector_push(&keyed->dso_keys, key_of_text(content));
    }
    for (uint32_t id = 1; ok && id < names->symbols.count; id++) {
        const struct symbol_description *symbol = &names->symbols.items[id];
        put_key(content, keyed->dso_keys.items[symbol->dso_id]);
        put_string(content, profile_symbol_identity(names, id));
        put_string(content, symbol->name); // which --no-demangle changes
        ok = vector_push(&keyed->symbol_keys, key_of_text(content));
    }
    return ok;
}

static void put_place(struct text *rows, const struct frame *frame)
{
    put_string(rows, frame->file);
    put_unsigned(rows, frame->line, 8);
    put_unsigned(rows, frame->ip, 8);
    put_unsigned(rows, frame->inlined_into != 0, 1);
    put_unsigned(rows, frame->in_kernel, 1);
}

bool keyed_tree_make_keys(struct keyed_tree *keyed, struct error *err)
{
    struct text content = {0};
    bool ok = make_name_keys(keyed, &content);
    for (size_t id = 0; ok && id < keyed->profile.frames.count; id++) {
        const struct frame *frame = &keyed->profile.frames.items[id];
        put_key(&content, keyed->symbol_keys.items[frame->symbol_id]);
        put_place(&content, frame);
        ok = vector_push(&keyed->frame_keys, key_of_text(&content));
    }
    ok = ok && !content.failed;
    text_deinit(&content);
    vector_each (node, &keyed->profile.counted.tree.nodes) {
        struct content_key key = {0};
        if (ok && keyed->path_keys.count > ROOT_PATH)
            key = key_of_pair(keyed->path_keys.items[node->parent],
                              keyed->frame_keys.items[node->frame]);
        ok = ok && vector_push(&keyed->path_keys, key);
    }
    return ok || fail_no_memory(err);
}

struct content_key keyed_tree_stack_key(const struct keyed_tree *keyed, uint32_t stack)
{
    struct content_key key = keyed->path_keys.items[path_of_stack(stack)];
    return stack % 2 ? key_of_bytes(&key, sizeof key) : key;
}

void put_stack(struct text *rows, const struct keyed_tree *keyed, uint32_t stack, uint64_t day)
{
    const struct call_node *nodes = keyed->profile.counted.tree.nodes.items;
    size_t depth = 0;
    for (uint32_t path = path_of_stack(stack); path != ROOT_PATH; path = nodes[path].parent)
        depth++;
    put_key(rows, keyed_tree_stack_key(keyed, stack));
    put_unsigned(rows, day, 2);
    put_unsigned(rows, stack % 2 == 0, 1);
    put_length(rows, depth);
    if (!text_reserve(rows, depth * sizeof(struct content_key)))
        return;
    rows->length += depth * sizeof(struct content_key);
    char *at = rows->bytes + rows->length;
    for (uint32_t path = path_of_stack(stack); path != ROOT_PATH; path = nodes[path].parent) {
        at -= sizeof(struct content_key);
        memcpy(at, &keyed->frame_keys.items[nodes[path].frame], sizeof(struct content_key));
    }
}

void put_frame(struct text *rows, const struct keyed_tree *keyed, uint32_t frame, uint64_t day)
{
    const struct frame *place = &keyed->profile.frames.items[frame];
    const struct symbol_description *symbol = &keyed->profile.names.symbols.items[place->symbol_id];
    const struct dso_description *dso = &keyed->profile.names.dsos.items[symbol->dso_id];
    const char *of_dso[] = {dso->short_name, dso->long_name,   dso->build_id, dso->symbol_source,
                            dso->kind,       dso->stable_name, dso->code};
    int64_t numbers[] = {symbol->start, symbol->end, symbol->binding, symbol->entry_offset};
    put_key(rows, keyed->frame_keys.items[frame]);
    put_unsigned(rows, day, 2);
    put_key(rows, keyed->dso_keys.items[symbol->dso_id]);
    for (size_t i = 0; i < COUNT_OF(of_dso); i++)
        put_string(rows, of_dso[i]);
    put_unsigned(rows, dso->verified, 1);
    put_key(rows, keyed->symbol_keys.items[place->symbol_id]);
    put_string(rows, symbol->name);
    put_string(rows, symbol->kind);
    put_string(rows, symbol->linkage_name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_unsigned(rows, numbers[i], 8);
    put_place(rows, place);
}
