// The tree of processes, with their lifetimes and the cost of each subtree.
#include "base/embed.h"
#include "query/reports/query.h"

EMBED_FILE(processes_sql, "sql/reports/processes.sql");

static const struct text_column columns[] = {
    {"Recording", "recording", STYLE_NAME},
    {"Total", "total_percent", STYLE_PERCENT},
    {"Self", "self_percent", STYLE_PERCENT},
    {"Samples", "self_samples", STYLE_COUNT},
    {"Start", "start", STYLE_SECONDS},
    {"End", "end", STYLE_SECONDS},
    {"PID", "pid", STYLE_COUNT},
    {"Process", "process", STYLE_TREE_NAME},
    {0},
};

static bool run(struct query *query, struct error *err)
{
    const struct store *store = query->store;
    int64_t recordings, lacking;
    if (!store_number(store, "SELECT count(*) FROM recordings", &recordings, err) ||
        !store_require(store, STORE_PROCESSES, "", "processes", err) ||
        !store_require(store, STORE_PIDS, "", "processes", err) ||
        !store_number(store,
                      "SELECT count(DISTINCT recording_id) FROM recording_events WHERE samples > 0 "
                      "AND recording_id NOT IN (SELECT recording_id FROM processes)",
                      &lacking, err))
        return false;
    if (lacking)
        query->output->note("%s: some recordings list no processes, as imported profiles and those "
                            "of format 1 may not; their cost is under [unknown]",
                            store->path);
    query_define(query, "recording", RECORDING_TITLE);
    bool ok = query_define_items(query, err) &&
              query_print_table(query, processes_sql,
                                &(struct text_layout){.columns = columns + (recordings < 2)}, err);
    if (!query->row_count)
        query->no_rows = "no process has that share of the selected samples; see --min-percent";
    query->row_count =
        0; // there are rows even if nothing was selected, which is then worth a remark
    return ok;
}

const struct report processes_report = {
    .name = "processes",
    .summary = "the tree of processes, with the cost of each subtree",
    .takes = TAKES_LIST | TAKES_MIN_PERCENT | TAKES_MAX_DEPTH,
    .needs_single_items = true,
    .run = run,
};
