#include "fleet/schema.h"

#include "base/embed.h"

#include <inttypes.h>

EMBED_FILE(fleet_schema_sql, "sql/clickhouse/schema.sql");
EMBED_FILE(fleet_cluster_sql, "sql/clickhouse/cluster.sql");
EMBED_FILE(fleet_settings_sql, "sql/clickhouse/settings.sql");
EMBED_FILE(fleet_survey_sql, "sql/clickhouse/survey.sql");
EMBED_FILE(fleet_unfreed_sql, "sql/clickhouse/unfreed.sql");

enum {
    SCHEMA_VERSION = 1,
    FIRST_RELEASE_WITH_TTL = 21, // with all that we use of it
    // A day is kept to its end, and a TTL goes by the server's time zone.
    TTL_SPARE_DAYS = 2,
    TABLES_OF_FIRST_RELEASE = 4,
    KEYS_IN_A_STATEMENT = 2000, // which may have 256 kB
};

// The columns of settings.sql and of survey.sql.
enum {
    SERIAL,
    VERSION,
    KEEP_DAYS,
    KEPT_FROM,
    NOW,
    HAS_ALL_TABLES,
    HAS_REPLICAS,
};
enum {
    HAS_CLUSTER,
    REPLICAS,
    HAS_SETTINGS,
    HAS_SUMS,
    HAS_LOCAL_SUMS,
};

// Each before those that it refers to.
static const char *const dated_tables[] = {"recordings", "sums",    "stacks",
                                           "frames",     "details", "forgotten"};

// With internal_replication a row goes to one replica, for a kind of table that ours are not to
// copy it. Without, a push that fails leaves the replicas unlike. A query reads any one of them.
static bool refuse_replicas(const struct server *server, const char *cluster, struct error *err)
{
    return FAIL(err, ERROR_INPUT,
                "%s: the cluster '%s' has replicas, between which cpfleet's tables are not copied, "
                "so a query would miss recordings; "
                "under remote_servers, list each node as a shard of its own, which keeps all that "
                "is stored",
                server->url, cluster);
}

// FINAL must not let a forgotten row hide that of a later push, so those go first.
const char *fleet_recordings_table(const struct fleet_settings *settings)
{
    return settings->has_all_tables ? "cpfleet.recordings FINAL PREWHERE content GLOBAL NOT IN "
                                      "(SELECT content FROM cpfleet.forgotten)"
                                    : "cpfleet.recordings FINAL";
}

bool fleet_read_settings(struct server *server, struct fleet_settings *settings, struct error *err)
{
    struct single_row row;
    if (!select_single_row(server, fleet_settings_sql, "8888s888", &row, err))
        return false;
    if (row.numbers[VERSION] != SCHEMA_VERSION)
        return FAIL(err, ERROR_INPUT,
                    "%s: its tables have schema version %" PRIu64
                    ", and this cpfleet knows version %d; use the cpfleet that made them",
                    server->url, row.numbers[VERSION], SCHEMA_VERSION);
    if (row.numbers[HAS_REPLICAS])
        return refuse_replicas(server, row.string, err);
    uint64_t now = row.numbers[NOW], span = row.numbers[KEEP_DAYS] * SECONDS_A_DAY;
    *settings = (struct fleet_settings){
        .serial = row.numbers[SERIAL],
        .has_all_tables = row.numbers[HAS_ALL_TABLES],
        .keep_days = row.numbers[KEEP_DAYS],
        .kept_from = max_u64(row.numbers[KEPT_FROM], span && span < now ? now - span : 0)};
    memcpy(settings->cluster, row.string, sizeof settings->cluster);
    return true;
}

static const char *local_suffix(const char *cluster)
{
    return *cluster ? "_local" : "";
}

static bool run_script(struct server *server, struct statements *parts, const char *script,
                       const char *cluster, struct error *err)
{
    for (const char *end; (end = strstr(script, ";\n")); script = end + 2) {
        const char *sql =
            STATEMENT(parts, part_format(parts, "%.*s", (int)(end - script), script),
                      {"local", local_suffix(cluster)}, {"cluster", part_string(parts, cluster)});
        if (!server_execute(server, sql, err))
            return false;
    }
    return true;
}

static bool alter_table(struct server *server, struct statements *parts, const char *cluster,
                        const char *table, const char *change, struct error *err)
{
    return server_execute(server,
                          STATEMENT(parts, "ALTER TABLE cpfleet.{table}{local} {change}",
                                    {"change", change}, {"table", table},
                                    {"local", local_suffix(cluster)}),
                          err);
}

static bool alter_tables(struct server *server, struct statements *parts, const char *cluster,
                         bool has_all, const char *change, struct error *err)
{
    for (size_t i = 0; i < (has_all ? COUNT_OF(dated_tables) : TABLES_OF_FIRST_RELEASE); i++)
        if (!alter_table(server, parts, cluster, dated_tables[i], change, err))
            return false;
    return true;
}

static bool take_unfreed(void *contents, struct reply_row *row, struct error *err)
{
    return tuple_number(contents, take_key(row).words) || fail_no_memory(err);
}

// The keys are spelt out: the server would run a subquery for each part, on all shards.
static bool free_forgotten(struct server *server, struct statements *parts, const char *cluster,
                           struct error *err)
{
    struct tuple_table contents = {.width = KEY_WORDS};
    struct text list = {0};
    bool ok =
        server_select(server, STATEMENT(parts, fleet_unfreed_sql, {"local", local_suffix(cluster)}),
                      NULL, ROW_READER("k", take_unfreed, &contents), err);
    for (uint32_t number = 1; ok && number <= tuple_count(&contents); number++) {
        text_format(&list, "%s%s", list.length ? ", " : "",
                    part_bytes(parts, tuple_at(&contents, number), sizeof(struct content_key)));
        if (number % KEYS_IN_A_STATEMENT && number < tuple_count(&contents))
            continue;
        const char *keys = part_keep(parts, &list),
                   *change = part_format(parts, "DELETE WHERE content IN (%s)", keys);
        ok = alter_table(server, parts, cluster, "details",
                         part_format(parts, "DELETE WHERE key IN (%s)", keys), err) &&
             alter_table(server, parts, cluster, "sums", change, err) &&
             alter_table(server, parts, cluster, "recordings", change, err);
    }
    tuple_table_deinit(&contents);
    return ok;
}

static bool free_expired(struct server *server, struct statements *parts,
                         struct fleet_settings *settings, struct error *err)
{
    return fleet_read_settings(server, settings, err) &&
           (!settings->kept_from ||
            alter_tables(server, parts, settings->cluster, settings->has_all_tables,
                         part_format(parts, "DELETE WHERE day < %s",
                                     part_day(parts, settings->kept_from / SECONDS_A_DAY)),
                         err));
}

static bool try_expire(void *server, struct error *err)
{
    struct fleet_settings settings;
    struct statements parts = {0};
    bool ok = free_expired(server, &parts, &settings, err) &&
              (!settings.has_all_tables || free_forgotten(server, &parts, settings.cluster, err));
    statements_deinit(&parts);
    return ok;
}

bool fleet_expire(struct server *server, struct error *err)
{
    return server_retry(server, try_expire, server, err);
}

static bool read_earlier_settings(const struct fleet_init *init, const struct single_row *survey,
                                  struct fleet_settings *settings, struct error *err)
{
    struct server *server = init->server;
    bool is_cluster = *init->cluster;
    if (is_cluster && !survey->numbers[HAS_CLUSTER])
        return FAIL(err, ERROR_INPUT, "%s: has no cluster '%s' under remote_servers", server->url,
                    init->cluster);
    if (survey->numbers[REPLICAS])
        return refuse_replicas(server, init->cluster, err);
    struct single_row count = {0};
    if (survey->numbers[HAS_SETTINGS] &&
        !select_single_row(server, "SELECT count() FROM cpfleet.settings", "8", &count, err))
        return false;
    if (count.numbers[0] && !fleet_read_settings(server, settings, err))
        return false;
    // An init that was cut short has left tables, but no settings.
    bool has_tables = survey->numbers[HAS_SUMS] || survey->numbers[HAS_LOCAL_SUMS];
    if ((has_tables && is_cluster != (survey->numbers[HAS_LOCAL_SUMS] != 0)) ||
        (count.numbers[0] && strcmp(settings->cluster, init->cluster) != 0))
        return FAIL(err, ERROR_INPUT, "%s: its tables were made %s%s, which init cannot change",
                    server->url,
                    survey->numbers[HAS_LOCAL_SUMS] ? "with --cluster " : "for one node",
                    settings->cluster);
    return true;
}

static bool write_settings(const struct fleet_init *init, const struct fleet_settings *earlier,
                           uint64_t keep_days, struct error *err)
{
    struct text row = {0};
    put_unsigned(&row, earlier->serial + 1, 8);
    put_unsigned(&row, SCHEMA_VERSION, 8);
    put_unsigned(&row, keep_days, 8);
    put_unsigned(&row, earlier->kept_from, 8);
    put_string(&row, init->cluster);
    bool ok = server_insert(init->server, "settings", &row, err);
    text_deinit(&row);
    return ok;
}

static bool make_tables(struct fleet_init *init, struct statements *parts, struct error *err)
{
    struct server *server = init->server;
    struct single_row survey;
    struct fleet_settings earlier = {0};
    const char *cluster = init->cluster;
    const char *sql = STATEMENT(parts, fleet_survey_sql, {"cluster", part_string(parts, cluster)});
    if (!select_single_row(server, sql, "s88888", &survey, err) ||
        !read_earlier_settings(init, &survey, &earlier, err))
        return false;
    uint64_t days = init->keep_days == KEEP_DAYS_AS_BEFORE ? earlier.keep_days : init->keep_days;
    bool has_ttl = strtol(survey.string, NULL, 10) >= FIRST_RELEASE_WITH_TTL;
    init->needs_expire = days && !has_ttl;
    if (!run_script(server, parts, fleet_schema_sql, cluster, err) ||
        (*cluster && !run_script(server, parts, fleet_cluster_sql, cluster, err)))
        return false;
    // A TTL that is not there cannot be removed, and may be gone since an earlier try.
    const char *ttl = part_format(parts, "MODIFY TTL day + %" PRIu64 "%s", days + TTL_SPARE_DAYS,
                                  days ? "" : " DELETE WHERE 0");
    bool sets_ttl = has_ttl && (days || earlier.keep_days);
    return (!sets_ttl || alter_tables(server, parts, cluster, true, ttl, err)) &&
           write_settings(init, &earlier, days, err) &&
           (!init->needs_expire || free_expired(server, parts, &earlier, err));
}

static bool try_init(void *init, struct error *err)
{
    struct statements parts = {0};
    bool ok = make_tables(init, &parts, err);
    statements_deinit(&parts);
    return ok;
}

bool fleet_init(struct fleet_init *init, struct error *err)
{
    return server_retry(init->server, try_init, init, err);
}
