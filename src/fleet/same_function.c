#include "fleet/same_function.h"

#include "base/embed.h"
#include "naming/stable_names.h"

EMBED_FILE(fleet_functions_sql, "sql/clickhouse/functions.sql");
EMBED_FILE(fleet_function_names_sql, "sql/clickhouse/function_names.sql");

// The columns of functions.sql.
enum {
    EXACT,
    GLOBBED,
    SIMILAR,
};

// Generated code is one recording's own, so its DSO stands for the recording.
static bool take_name(void *names, struct reply_row *row, struct error *err)
{
    const char *name = take_string(row);
    return stable_names_add(names, take_key(row).words[0], name) || fail_no_memory(err);
}

// What all of a function's names start and end with.
struct ends {
    const char *name;
    size_t length, head, tail;
};

static struct ends shared_with(struct ends ends, const char *name)
{
    size_t length = strlen(name), head = 0, tail = 0;
    if (!ends.name)
        return (struct ends){name, length, length, length};
    while (head < ends.head && name[head] == ends.name[head])
        head++;
    while (tail < min_u64(ends.tail, length) &&
           name[length - 1 - tail] == ends.name[ends.length - 1 - tail])
        tail++;
    return (struct ends){ends.name, ends.length, head, tail};
}

// A class that is generated has another name in each run, too many to list in a statement. So this
// says how they start and end, and lists the names that only look alike. NULL if it has no other
// name.
static const char *describe_names(struct statements *sql, const struct stable_names *names,
                                  const char *name, const char *similar)
{
    struct ends ends = {0};
    bool has_others = false;
    const char *stable = stable_name(names, name);
    vector_each (seen, &names->seen)
        if (seen->recording && strcmp(stable_name(names, seen->name), stable) == 0) {
            ends = shared_with(ends, seen->name);
            has_others |= strcmp(seen->name, name) != 0;
        }
    if (!has_others)
        return NULL;

    struct text condition = {0};
    struct hash_table listed = {0};
    text_format(
        &condition,
        "%s AND startsWith(function, %s) AND endsWith(function, %s) AND function NOT IN (''",
        similar, part_bytes(sql, ends.name, ends.head),
        part_bytes(sql, ends.name + ends.length - ends.tail, ends.tail));
    vector_each (seen, &names->seen) {
        struct ends shared = shared_with(ends, seen->name);
        if (shared.head < ends.head || shared.tail < ends.tail ||
            strcmp(stable_name(names, seen->name), stable) == 0 ||
            hash_table_find(&listed, (uintptr_t)seen->name))
            continue;
        condition.failed |= !hash_table_add_number(&listed, (uintptr_t)seen->name, 1);
        text_format(&condition, ", %s", part_string(sql, seen->name));
    }
    text_append_string(&condition, ")");
    hash_table_deinit(&listed);
    return part_keep(sql, &condition);
}

bool find_same_function(struct server *server, struct statements *sql, const char *name,
                        const char **condition, struct error *err)
{
    struct text clue = {0};
    stable_name_clue(name, &clue);
    const char *exact =
        part_format(sql, "has([function, linkage_name], %s)", part_string(sql, name));
    const char *glob = part_glob(sql, "function", name);
    const char *similar = clue.length ? part_format(sql, "position(function, %s) > 0",
                                                    part_string(sql, text_string(&clue)))
                                      : exact;
    sql->failed |= clue.failed;
    text_deinit(&clue);

    struct single_row found;
    struct stable_names names = {0};
    bool ok = select_single_row(server,
                                STATEMENT(sql, fleet_functions_sql, {"exact", exact},
                                          {"glob", glob}, {"similar", similar}),
                                "888", &found, err) &&
              server_select(server, STATEMENT(sql, fleet_function_names_sql, {"similar", similar}),
                            NULL, ROW_READER("sk", take_name, &names), err) &&
              (names.seen.count >= found.numbers[SIMILAR] ||
               server_fail_incomplete(server, "all the names", err)) &&
              // A name that no build had is settled as that of recording 0.
              (((found.numbers[EXACT] || stable_names_add(&names, 0, name)) &&
                stable_names_settle(&names)) ||
               fail_no_memory(err));
    const char *same = ok ? describe_names(sql, &names, name, similar) : NULL;
    stable_names_deinit(&names);
    if (!ok)
        return false;
    *condition = same                   ? part_format(sql, "(%s OR %s)", exact, same)
                 : found.numbers[EXACT] ? exact
                                        : glob;
    return same || found.numbers[EXACT] || found.numbers[GLOBBED] ||
           FAIL(err, ERROR_INPUT,
                "%s: no stored function is named '%s'; give its whole name, or a glob such as "
                "'*%s*'",
                server->url, name, name);
}
