#include "profile/profile_writer.h"

#include "calltree/tree_tables.h"

bool profile_writer_init(struct profile_writer *profile, struct row_sink *sink, struct error *err)
{
    *profile = (struct profile_writer){.rows.sink = sink};
    return profile_names_init(&profile->names, err) && counted_tree_init(&profile->counted, err) &&
           (vector_push(&profile->frames, (struct frame){0}) || fail_no_memory(err));
}

void profile_writer_deinit(struct profile_writer *profile)
{
    recording_rows_deinit(&profile->rows);
    profile_names_deinit(&profile->names);
    counted_tree_deinit(&profile->counted);
    vector_free(&profile->frames);
    hash_table_deinit(&profile->frames_by_content);
    hash_table_deinit(&profile->children);
}

uint32_t profile_recording(struct profile_writer *profile, recording_row row, struct error *err)
{
    struct row_sink *sink = profile->rows.sink;
    struct cell id = integer_cell(profile->rows.count + 1);
    bool ok = write_recording_row(&profile->rows, row, err) &&
              WRITE_NAMED(sink, TABLE_MACHINES, err, .id = id, .pid = integer_cell(-1),
                          .root_dir = string_cell("")) &&
              WRITE_NAMED(sink, TABLE_MACHINE_INFO, err, .id = id, .recording_id = id);
    return ok ? profile->rows.count : 0;
}

uint32_t profile_frame(struct profile_writer *profile, struct frame frame, struct error *err)
{
    if (frame.file && !(frame.file = string_pool_intern(&profile->names.strings, frame.file)))
        return fail_no_memory(err);
    struct hash_search search = {.key = frame_hash(&frame)};
    for (struct hash_slot *slot; (slot = hash_table_next(&profile->frames_by_content, &search));)
        if (frame_equals(&profile->frames.items[slot->number], &frame))
            return (uint32_t)slot->number;
    uint32_t id = (uint32_t)profile->frames.count;
    bool ok = vector_push(&profile->frames, frame) &&
              hash_table_add_number(&profile->frames_by_content, search.key, id);
    return ok ? id : fail_no_memory(err);
}

uint32_t profile_path(struct profile_writer *profile, uint32_t parent, struct frame frame,
                      struct error *err)
{
    uint32_t frame_id = profile_frame(profile, frame, err);
    if (!frame_id)
        return 0;
    uint64_t key = pack_u32(parent, frame_id);
    uint32_t path = (uint32_t)hash_table_number(&profile->children, key);
    if (path)
        return path;
    path = call_tree_append(&profile->counted.tree, parent, frame_id, err);
    return !path || hash_table_add_number(&profile->children, key, path) ? path
                                                                         : fail_no_memory(err);
}

bool profile_count(struct profile_writer *profile, uint32_t event_id, uint32_t path,
                   uint32_t symbol_id, struct cost cost, struct error *err)
{
    struct tallies *tallies = path ? &profile->counted.by_path : &profile->counted.chainless;
    uint32_t tally = tallies_find(tallies, event_id, path ? path : symbol_id, err);
    if (tally)
        tallies_count(tallies, tally, cost);
    return tally;
}

bool profile_writer_finish(struct profile_writer *profile, struct workers *workers,
                           struct export_outcome *outcome, struct error *err)
{
    const struct profile_names *names = &profile->names;
    uint64_t *frame_counts = calloc(names->symbols.count, sizeof *frame_counts);
    if (!frame_counts)
        return fail_no_memory(err);
    struct symbol_rows symbols;
    bool ok = symbol_rows_init(&symbols, profile->rows.sink, err) &&
              write_event_rows(&profile->rows, err) && profile_names_write(names, &symbols, err);
    struct tree_legend legend = symbol_rows_legend(&symbols, profile->frames.items);
    ok = ok &&
         write_tree_tables(symbols.sink, &profile->counted, &legend, workers, frame_counts, err);
    outcome->call_paths = profile->counted.tree.nodes.count - (ROOT_PATH + 1);
    for (size_t id = 0; id < names->symbols.count; id++) {
        const char *kind = names->symbols.items[id].kind;
        bool is_named = strcmp(kind, "function") == 0 || strcmp(kind, "inlined") == 0;
        outcome->frames += is_named || strcmp(kind, "unnamed") == 0 ? frame_counts[id] : 0;
        outcome->named_frames += is_named ? frame_counts[id] : 0;
    }
    symbol_rows_deinit(&symbols);
    free(frame_counts);
    return ok;
}
