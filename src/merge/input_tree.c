#include "merge/input_tree.h"

#include "base/file.h"

// Generated code is its recording's own: a pid in its name is equal only by chance. A kernel's path
// says nothing of its build.
static const char *scope_of(const struct dso_description *dso,
                            const struct merged_recording *recording)
{
    if (strcmp(dso->code, "jit") == 0 || strcmp(dso->kind, "memory") == 0)
        return recording->fingerprint;
    return strcmp(dso->code, "kernel") == 0 ? recording->kernel : "";
}

static bool add_dsos(struct merge_input *input, const struct merged_recordings *recordings,
                     struct profile_names *names, struct error *err)
{
    struct rows rows = rows_format(
        input->store, err,
        "SELECT dsos.id, machine_id, short_name, long_name, build_id, symbol_source, kind, "
        "stable_name, code, verified, coalesce(recording_id, 1), text_offset, text_address, "
        "text_size FROM dsos LEFT JOIN dso_info USING (id) "
        "LEFT JOIN machine_info ON machine_info.id = machine_id WHERE dsos.id > 0 ORDER BY "
        "1");
    while (rows_next(&rows)) {
        int64_t machine_id = merge_input_refer(input, &rows, 1, TABLE_MACHINES);
        struct dso_description dso = {
            .machine_id = machine_id == ID_LEFT_OUT ? 0 : machine_id,
            .short_name = rows_text(&rows, 2),
            .long_name = rows_text(&rows, 3),
            .build_id = rows_text(&rows, 4),
            .symbol_source = rows_optional_text(&rows, 5),
            .kind = rows_text(&rows, 6),
            .stable_name = rows_text(&rows, 7),
            .code = rows_text(&rows, 8),
            .verified = rows_integer(&rows, 9),
            .text = {rows_integer(&rows, 11), rows_integer(&rows, 12), rows_integer(&rows, 13)},
        };
        uint64_t at = (uint64_t)rows_integer(&rows, 10) - 1;
        if (at >= input->recordings.count) {
            merge_input_fail_damaged(&rows, "a machine has no recording");
            break;
        }
        dso.scope = scope_of(&dso, &recordings->list.items[input->recordings.items[at] - 1]);
        merge_input_share(input, &rows, TABLE_DSOS, profile_dso(names, &dso, input->number, err));
    }
    return rows_finish(&rows);
}

static bool add_symbols(struct merge_input *input, struct profile_names *names, struct error *err)
{
    struct rows rows = rows_format(
        input->store, err,
        "SELECT symbol_id, facts.dso_id, facts.sym_start, facts.sym_end, binding, facts.name, "
        "kind, "
        "linkage_name, CASE WHEN kind = 'inlined' AND linkage_name IS NULL THEN ("
        "  SELECT file FROM call_paths CROSS JOIN call_path_lines USING (id) "
        "  WHERE call_paths.symbol_id = facts.symbol_id) END, entry_offset, start_line "
        "FROM symbol_facts AS facts CROSS JOIN symbols ON symbols.id = symbol_id "
        "LEFT JOIN symbol_info ON symbol_info.id = symbol_id WHERE symbol_id > 0 ORDER BY 1");
    while (rows_next(&rows)) {
        struct symbol_description symbol = {
            .dso_id = (uint32_t)merge_input_refer(input, &rows, 1, TABLE_DSOS),
            .start = rows_integer(&rows, 2),
            .end = rows_integer(&rows, 3),
            .binding = rows_integer(&rows, 4),
            .name = rows_text(&rows, 5),
            .kind = rows_text(&rows, 6),
            .linkage_name = rows_optional_text(&rows, 7),
            .file = path_base_name(rows_text(&rows, 8)),
            .entry_offset = rows_integer(&rows, 9),
            .start_line = rows_integer(&rows, 10),
        };
        uint64_t origin = pack_u32(input->number, (uint32_t)rows_integer(&rows, 1));
        merge_input_share(input, &rows, TABLE_SYMBOLS, profile_symbol(names, &symbol, origin, err));
    }
    return rows_finish(&rows);
}

static bool add_paths(struct merge_input *input, struct profile_writer *profile, struct error *err)
{
    struct rows rows = rows_format(
        input->store, err,
        "SELECT id, parent_id, symbol_id, ip, in_kernel, file, line, inlined FROM call_paths "
        "LEFT JOIN call_path_info USING (id) LEFT JOIN call_path_lines USING (id) "
        "WHERE id > 0 ORDER BY id");
    if (rows_next(&rows))
        merge_input_share(input, &rows, TABLE_CALL_PATHS, ROOT_PATH);
    while (rows_next(&rows)) {
        uint32_t parent = (uint32_t)merge_input_refer(input, &rows, 1, TABLE_CALL_PATHS);
        struct frame frame = {
            .symbol_id = (uint32_t)merge_input_refer(input, &rows, 2, TABLE_SYMBOLS),
            .ip = rows_integer(&rows, 3),
            .in_kernel = rows_integer(&rows, 4),
            .file = rows_optional_text(&rows, 5),
            .line = (uint32_t)rows_integer(&rows, 6),
            .inlined_into = rows_integer(&rows, 7) != 0,
        };
        if (parent)
            merge_input_share(input, &rows, TABLE_CALL_PATHS,
                              profile_path(profile, parent, frame, err));
        else
            merge_input_fail_damaged(&rows, "its call paths do not form a tree");
    }
    return rows_finish(&rows);
}

bool merge_input_add_tree(struct merge_input *input, const struct merged_recordings *recordings,
                          struct profile_writer *profile, struct error *err)
{
    return add_dsos(input, recordings, &profile->names, err) &&
           add_symbols(input, &profile->names, err) && add_paths(input, profile, err);
}

bool merge_input_add_costs(const struct merge_input *input, struct profile_writer *profile,
                           struct error *err)
{
    struct rows rows = rows_format(
        input->store, err,
        input->left_out
            ? "SELECT id, evsel_id, call_path_id, symbol_id, 1, period FROM samples WHERE id > 0"
            : "SELECT 0, evsel_id, call_path_id, 0, self_samples, self_period "
              "FROM call_path_totals WHERE self_samples > 0 UNION ALL "
              "SELECT 0, evsel_id, 0, symbol_id, chainless_samples, chainless_period "
              "FROM function_totals WHERE chainless_samples > 0");
    while (rows_next(&rows)) {
        if (merge_input_refer(input, &rows, 0, TABLE_SAMPLES) == ID_LEFT_OUT)
            continue;
        uint32_t event_id = (uint32_t)merge_input_refer(input, &rows, 1, TABLE_SELECTED_EVENTS);
        uint32_t path = (uint32_t)merge_input_refer(input, &rows, 2, TABLE_CALL_PATHS);
        uint32_t symbol_id = (uint32_t)merge_input_refer(input, &rows, 3, TABLE_SYMBOLS);
        struct cost cost = {rows_integer(&rows, 4), rows_integer(&rows, 5)};
        if (!event_id)
            merge_input_fail_damaged(&rows, "a cost has no event");
        else if (!profile_count(profile, event_id, path, symbol_id, cost, err))
            rows.failed = true;
    }
    return rows_finish(&rows);
}
