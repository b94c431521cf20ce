#include "merge/copied_tables.h"

const struct copied_table copied_tables[] = {
    {TABLE_MACHINE_INFO, .references = {{"recording_id", TABLE_RECORDINGS}},
     .names_machines = true},
    {TABLE_MACHINES, .references = {{"id", TABLE_MACHINE_INFO}}, .names_machines = true},
    {TABLE_DIAGNOSTICS, .references = {{"recording_id", TABLE_RECORDINGS}}},
    {TABLE_THREADS, .references = {{"machine_id", TABLE_MACHINES}, {"process_id", TABLE_THREADS}},
     .only_integers = true},
    {TABLE_COMMS, .references = {{"c_thread_id", TABLE_THREADS}}},
    {TABLE_COMM_THREADS, .references = {{"comm_id", TABLE_COMMS}, {"thread_id", TABLE_THREADS}},
     .only_integers = true},
    {TABLE_SAMPLES,
     .references = {{"evsel_id", TABLE_SELECTED_EVENTS},
                    {"machine_id", TABLE_MACHINES},
                    {"thread_id", TABLE_THREADS},
                    {"comm_id", TABLE_COMMS},
                    {"dso_id", TABLE_DSOS},
                    {"symbol_id", TABLE_SYMBOLS},
                    {"to_dso_id", TABLE_DSOS},
                    {"to_symbol_id", TABLE_SYMBOLS},
                    {"call_path_id", TABLE_CALL_PATHS}},
     .only_integers = true},
    {TABLE_SAMPLE_FIELDS, .references = {{"sample_id", TABLE_SAMPLES}}},
    {TABLE_BRANCH_ENTRIES, .references = {{"sample_id", TABLE_SAMPLES},
                                          {"from_symbol_id", TABLE_SYMBOLS},
                                          {"to_symbol_id", TABLE_SYMBOLS}}},
    {TABLE_CALLS,
     .references = {{"thread_id", TABLE_THREADS},
                    {"comm_id", TABLE_COMMS},
                    {"call_path_id", TABLE_CALL_PATHS},
                    {"call_id", TABLE_SAMPLES},
                    {"return_id", TABLE_SAMPLES},
                    {"parent_call_path_id", TABLE_CALL_PATHS},
                    {"parent_id", TABLE_CALLS}},
     .only_integers = true},
    {TABLE_CONTEXT_SWITCHES,
     .references = {{"machine_id", TABLE_MACHINES},
                    {"thread_out_id", TABLE_THREADS},
                    {"comm_out_id", TABLE_COMMS},
                    {"thread_in_id", TABLE_THREADS},
                    {"comm_in_id", TABLE_COMMS}},
     .only_integers = true},
    {TABLE_WAITS, .references = {{"thread_id", TABLE_THREADS},
                                 {"call_path_id", TABLE_CALL_PATHS},
                                 {"sample_id", TABLE_SAMPLES},
                                 {"waker_sample_id", TABLE_SAMPLES},
                                 {"comm_id", TABLE_COMMS}}},
    {TABLE_SPANS, .references = {{"thread_id", TABLE_THREADS},
                                 {"call_path_id", TABLE_CALL_PATHS},
                                 {"start_sample_id", TABLE_SAMPLES},
                                 {"end_sample_id", TABLE_SAMPLES}}},
    {TABLE_PROCESSES, .references = {{"recording_id", TABLE_RECORDINGS},
                                     {"parent_id", TABLE_PROCESSES},
                                     {"thread_id", TABLE_THREADS}}},
    {TABLE_INSTRUCTIONS, .references = {{"symbol_id", TABLE_SYMBOLS}}, .is_shared = true},
    {TABLE_SOURCE_FILES, .references = {{"dso_id", TABLE_DSOS}}, .is_shared = true,
     .shared_by = "path"},
};

const size_t copied_table_count = COUNT_OF(copied_tables);

bool merge_knows_table(enum table table)
{
    static const bool made_anew[TABLE_COUNT] = {
        [TABLE_BRANCH_TYPES] = true,     [TABLE_RECORDINGS] = true,
        [TABLE_RECORDING_LABELS] = true, [TABLE_SELECTED_EVENTS] = true,
        [TABLE_EVENT_INFO] = true,       [TABLE_DSOS] = true,
        [TABLE_DSO_INFO] = true,         [TABLE_SYMBOLS] = true,
        [TABLE_SYMBOL_KINDS] = true,     [TABLE_SYMBOL_INFO] = true,
        [TABLE_CALL_PATHS] = true,       [TABLE_CALL_PATH_INFO] = true,
        [TABLE_CALL_PATH_LINES] = true,  [TABLE_CALL_PATH_TOTALS] = true,
        [TABLE_FUNCTION_TOTALS] = true,  [TABLE_EDGE_TOTALS] = true,
        [TABLE_RECORDING_EVENTS] = true,
    };
    for (size_t i = 0; i < copied_table_count; i++)
        if (copied_tables[i].table == table)
            return true;
    return made_anew[table];
}
