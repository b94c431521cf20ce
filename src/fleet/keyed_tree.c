#include "fleet/keyed_tree.h"

#include "merge/source_tree.h"
#include "query/select/weighing.h"

static const char *keep_text(struct keyed_tree *keyed, struct cell cell, bool *ok)
{
    const char *kept = arena_copy_text(&keyed->strings, cell.bytes, cell.length);
    *ok &= kept != NULL;
    return kept;
}

// A symbol's other rows follow its first at once.
static bool take_row(struct row_sink *sink, enum table table, const struct cell *cells,
                     size_t column_count, struct error *err)
{
    (void)column_count;
    struct keyed_tree *keyed = (struct keyed_tree *)sink;
    struct symbol_description *last = &keyed->symbols.items[keyed->symbols.count - 1].description;
    bool ok = true;
    if (table == TABLE_DSOS) {
        struct keyed_dso dso = {.short_name = keep_text(keyed, cells[2], &ok),
                                .long_name = keep_text(keyed, cells[3], &ok),
                                .build_id = keep_text(keyed, cells[4], &ok)};
        ok = ok && vector_push(&keyed->dsos, dso);
    } else if (table == TABLE_SYMBOLS) {
        struct symbol_description symbol = {.dso_id = (uint32_t)cells[1].integer,
                                            .start = cells[2].integer,
                                            .end = cells[3].integer,
                                            .binding = cells[4].integer,
                                            .name = keep_text(keyed, cells[5], &ok)};
        ok = ok && vector_push(&keyed->symbols, (struct keyed_symbol){.description = symbol});
    } else if (table == TABLE_SYMBOL_KINDS) {
        last->kind = keep_text(keyed, cells[1], &ok);
        last->entry_offset = cells[2].integer;
    } else if (table == TABLE_SYMBOL_INFO) {
        last->linkage_name = keep_text(keyed, cells[1], &ok);
    }
    return ok || fail_no_memory(err);
}

static bool keep_machines(struct source *source, struct error *err)
{
    struct rows rows = source_rows(source, err, "SELECT id FROM machines WHERE id > 0 ORDER BY 1");
    while (rows_next(&rows)) {
        int64_t id = rows_integer(&rows, 0);
        rows.failed = !id_mapping_add(&source->ids[TABLE_MACHINES], id, id) && !fail_no_memory(err);
    }
    return rows_finish(&rows);
}

bool keyed_tree_read(struct keyed_tree *keyed, const struct store *store, struct error *err)
{
    static const struct export_settings no_options = {.demangle = true};
    keyed->sink.write_row = take_row;
    keyed->source = (struct source){.store = store, .number = 1};
    keyed->rows.sink = &keyed->sink;
    keyed->recordings = (struct merged_recordings){
        .rows = &keyed->rows, .given = &no_options, .remarks = &keyed->remarks};
    struct keyed_symbol unknown = {.description = {.name = "unknown", .kind = "unnamed"}};
    return ((vector_push(&keyed->dsos, (struct keyed_dso){0}) &&
             vector_push(&keyed->symbols, unknown)) ||
            fail_no_memory(err)) &&
           merged_tree_init(&keyed->tree, &keyed->sink, err) &&
           merged_recordings_add(&keyed->recordings, &keyed->source, err) &&
           (!keyed->source.left_out ||
            store_fail_damaged(store, "it has a recording twice", err)) &&
           keep_machines(&keyed->source, err) &&
           source_add_tree(&keyed->source, &keyed->recordings, &keyed->tree, err);
}

void keyed_tree_deinit(struct keyed_tree *keyed)
{
    source_deinit(&keyed->source);
    merged_recordings_deinit(&keyed->recordings);
    diagnostics_deinit(&keyed->remarks);
    merged_tree_deinit(&keyed->tree);
    vector_free(&keyed->dsos);
    vector_free(&keyed->symbols);
    vector_free(&keyed->frame_keys);
    vector_free(&keyed->path_keys);
    arena_deinit(&keyed->strings);
}

// What reports make up for waits without a stack is stored as a function like any other.
static uint32_t no_stack_symbol(struct merged_names *names, struct error *err)
{
    struct dso_description dso = {.short_name = NO_STACK_NAME,
                                  .long_name = NO_STACK_NAME,
                                  .stable_name = NO_STACK_NAME,
                                  .build_id = "",
                                  .kind = "memory",
                                  .code = "user",
                                  .scope = ""};
    struct symbol_description symbol = {.dso_id = merged_dso(names, &dso, 0, err),
                                        .name = NO_STACK_NAME,
                                        .kind = "function",
                                        .file = ""};
    return symbol.dso_id ? merged_symbol(names, &symbol, 0, err) : 0;
}

uint32_t keyed_tree_stack(struct keyed_tree *keyed, int64_t path, int64_t symbol_id,
                          struct error *err)
{
    const struct source *source = &keyed->source;
    int64_t id = path ? id_mapping_find(&source->ids[TABLE_CALL_PATHS], path)
                      : id_mapping_find(&source->ids[TABLE_SYMBOLS], symbol_id);
    if (!path && symbol_id == NO_STACK_SYMBOL && !(id = no_stack_symbol(&keyed->tree.names, err)))
        return 0;
    if (id < 0 || (path && id == ROOT_PATH))
        return store_fail_damaged(source->store, "a call path or a symbol is missing", err);
    if (path)
        return 2 * (uint32_t)id;
    uint32_t top =
        merged_path(&keyed->tree, ROOT_PATH, (struct frame){.symbol_id = (uint32_t)id}, err);
    return top ? 2 * top + 1 : 0;
}

static struct content_key key_of_text(struct text *content)
{
    struct content_key key = key_of_bytes(text_string(content), content->length);
    text_clear(content);
    return key;
}

static void make_name_keys(struct keyed_tree *keyed, struct text *content)
{
    const struct merged_names *names = &keyed->tree.names;
    for (uint32_t id = 1; id < keyed->dsos.count; id++) {
        put_string(content, merged_dso_identity(names, id));
        keyed->dsos.items[id].key = key_of_text(content);
    }
    for (uint32_t id = 1; id < keyed->symbols.count; id++) {
        struct keyed_symbol *symbol = &keyed->symbols.items[id];
        put_key(content, keyed->dsos.items[symbol->description.dso_id].key);
        put_string(content, merged_symbol_identity(names, id));
        put_string(content, symbol->description.name); // which --no-demangle changes
        symbol->key = key_of_text(content);
    }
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
    make_name_keys(keyed, &content);
    bool ok = true;
    vector_each (frame, &keyed->tree.frames) {
        put_key(&content, keyed->symbols.items[frame->symbol_id].key);
        put_place(&content, frame);
        ok = ok && vector_push(&keyed->frame_keys, key_of_text(&content));
    }
    ok = ok && !content.failed;
    text_deinit(&content);
    vector_each (node, &keyed->tree.counted.tree.nodes) {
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
    const struct call_node *nodes = keyed->tree.counted.tree.nodes.items;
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
    const struct frame *place = &keyed->tree.frames.items[frame];
    const struct keyed_symbol *function = &keyed->symbols.items[place->symbol_id];
    const struct symbol_description *symbol = &function->description;
    const struct keyed_dso *dso = &keyed->dsos.items[symbol->dso_id];
    const struct merged_dso *info = &keyed->tree.names.dsos.items[symbol->dso_id];
    const char *of_dso[] = {dso->short_name, dso->long_name,    dso->build_id, info->symbol_source,
                            info->kind,      info->stable_name, info->code};
    int64_t numbers[] = {symbol->start, symbol->end, symbol->binding, symbol->entry_offset};
    put_key(rows, keyed->frame_keys.items[frame]);
    put_unsigned(rows, day, 2);
    put_key(rows, dso->key);
    for (size_t i = 0; i < COUNT_OF(of_dso); i++)
        put_string(rows, of_dso[i]);
    put_unsigned(rows, info->verified, 1);
    put_key(rows, function->key);
    put_string(rows, symbol->name);
    put_string(rows, symbol->kind);
    put_string(rows, symbol->linkage_name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_unsigned(rows, numbers[i], 8);
    put_place(rows, place);
}
