// The filters that take a list of names: of processes and threads, hosts, recordings, labels and
// states. Each name is a glob where nothing has it exactly. A list fails only if none of its names
// is known, as it may serve many files.
#include "query/select/filter.h"

#include "base/embed.h"
#include "query/select/nearest.h"
#include "query/select/typed.h"
#include "store/sql_text.h"

EMBED_FILE(named_thread_sql, "sql/reports/parts/named_thread.sql");
EMBED_FILE(listed_names_sql, "sql/reports/parts/listed_names.sql");

bool find_listed_names(const struct selection *selection, const char *list, const char *what,
                       const char *known, struct text *names, struct error *err)
{
    struct text typed = {0}, sql = {0};
    for (struct list_entry entry = {.rest = list}; take_list_entry(&entry);) {
        text_append_string(&typed, "(");
        sql_quote(&typed, entry.whole, entry.whole_length);
        text_append_string(&typed, "), ");
    }
    text_append_string(&typed, "(");
    sql_quote(&typed, list, strlen(list)); // the comma may be part of a name
    text_append_string(&typed, ")");
    sql_expand(&sql, listed_names_sql,
               (struct sql_value[]){{"known", known}, {"typed", text_string(&typed)}, {0}});
    sql.failed |= typed.failed;

    struct rows rows = rows_start(&selection->store, sql_string(&sql), err);
    while (rows_next(&rows)) {
        text_append_string(names, rows.count > 1 ? ", " : "");
        sql_quote(names, rows_text(&rows, 0), strlen(rows_text(&rows, 0)));
    }
    text_clear(&sql);
    text_format(&sql,
                "WITH known (name) AS (%s) SELECT DISTINCT name FROM known WHERE name NOT NULL",
                known);
    bool ok = rows_finish(&rows) && (rows.count || fail_with_nearest(&selection->store, what, list,
                                                                     sql_string(&sql), err));
    text_deinit(&typed);
    text_deinit(&sql);
    return ok && (!names->failed || fail_no_memory(err));
}

// `pattern` is a condition in which {names} are those that were found.
static bool add_names(const struct selection *selection, const char *list, const char *what,
                      const char *known, const char *pattern, struct text *condition,
                      struct error *err)
{
    struct text names = {0};
    bool ok = find_listed_names(selection, list, what, known, &names, err);
    sql_expand(condition, pattern, (struct sql_value[]){{"names", text_string(&names)}, {0}});
    text_deinit(&names);
    return ok;
}

#define OF_RECORDINGS(which) \
    "machine_id IN (SELECT id FROM machine_info WHERE recording_id IN (" which "))"

// All that a recording may be called. The rtrim leaves a path's folder.
#define RECORDING_NAMES                                                               \
    "(SELECT id, name FROM recordings UNION SELECT id, CAST(id AS TEXT) FROM "        \
    "recordings "                                                                     \
    "UNION SELECT id, substr(name, length(rtrim(name, replace(name, '/', ''))) + 1) " \
    "FROM recordings UNION SELECT id, " RECORDING_TITLE " FROM recordings)"

bool add_comm_filter(struct selection *selection, const char *list, struct text *condition,
                     struct error *err)
{
    return add_names(selection, list, "process or thread", "SELECT comm FROM comms WHERE id > 0",
                     named_thread_sql, condition, err);
}

bool add_host_filter(struct selection *selection, const char *list, struct text *condition,
                     struct error *err)
{
    return add_names(selection, list, "host", "SELECT hostname FROM recordings",
                     OF_RECORDINGS("SELECT id FROM recordings WHERE hostname IN ({names})"),
                     condition, err);
}

bool add_recording_filter(struct selection *selection, const char *list, struct text *condition,
                          struct error *err)
{
    return add_names(selection, list, "recording", "SELECT name FROM " RECORDING_NAMES,
                     OF_RECORDINGS("SELECT id FROM " RECORDING_NAMES " WHERE name IN ({names})"),
                     condition, err);
}

bool add_label_filter(struct selection *selection, const char *label, struct text *condition,
                      struct error *err)
{
    const char *equals = strchr(label, '=');
    if (!equals || equals == label)
        return FAIL(err, ERROR_USAGE, "--label needs KEY=VALUE, as in release=41, not '%s'", label);
    return add_names(
        selection, label, "label", "SELECT key || '=' || value FROM recording_labels",
        OF_RECORDINGS(
            "SELECT recording_id FROM recording_labels WHERE key || '=' || value IN ({names})"),
        condition, err);
}

bool add_state_filter(struct selection *selection, const char *list, struct text *condition,
                      struct error *err)
{
    return add_names(selection, list, "state",
                     selection->options.weighing == WEIGH_SPANS
                         ? "VALUES ('ok'), ('failed'), ('open')"
                         : "VALUES ('running'), ('preempted'), ('sleeping'), ('uninterruptible'), "
                           "('blocked'), ('stopped'), ('traced'), ('parked'), ('idle')",
                     "coalesce(state, 'running') IN ({names})", condition, err);
}
