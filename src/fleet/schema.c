#include "fleet/schema.h"

#include "base/embed.h"

#include <inttypes.h>

EMBED_FILE(fleet_schema_sql, "sql/clickhouse/schema.sql");
EMBED_FILE(fleet_cluster_sql, "sql/clickhouse/cluster.sql");
EMBED_FILE(fleet_settings_sql, "sql/clickhouse/settings.sql");
EMBED_FILE(fleet_survey_sql, "sql/clickhouse/survey.sql");

enum {
    SCHEMA_VERSION = 1,
    FIRST_RELEASE_WITH_TTL = 21, // with all that we use of it
    // A day is kept to its end, and a TTL goes by the server's time zone.
    TTL_SPARE_DAYS = 2,
};

// The columns of settings.sql and of survey.sql.
enum {
    SERIAL,
    VERSION,
    KEEP_DAYS,
    KEPT_FROM,
    NOW,
};
enum {
    HAS_CLUSTER,
    HAS_SETTINGS,
    HAS_SUMS,
    HAS_LOCAL_SUMS,
};

// Each before those that it refers to.
static const char *const dated_tables[] = {"recordings", "sums", "stacks", "frames"};

bool fleet_read_settings(struct server *server, struct fleet_settings *settings, struct error *err)
{
    struct single_row row;
    if (!select_single_row(server, fleet_settings_sql, "8888s8", &row, err))
        return false;
    if (row.numbers[VERSION] != SCHEMA_VERSION)
        return FAIL(err, ERROR_INPUT,
                    "%s: its tables have schema version %" PRIu64
                    ", and this cpfleet knows version %d; use the cpfleet that made them",
                    server->url, row.numbers[VERSION], SCHEMA_VERSION);
    uint64_t now = row.numbers[NOW], span = row.numbers[KEEP_DAYS] * SECONDS_A_DAY;
    *settings = (struct fleet_settings){
        .serial = row.numbers[SERIAL],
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

static bool alter_tables(struct server *server, struct statements *parts, const char *cluster,
                         const char *change, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(dated_tables); i++) {
        const char *sql =
            STATEMENT(parts, "ALTER TABLE cpfleet.{table}{local} {change}", {"change", change},
                      {"table", dated_tables[i]}, {"local", local_suffix(cluster)});
        if (!server_execute(server, sql, err))
            return false;
    }
    return true;
}

static bool try_expire(void *server, struct error *err)
{
    struct fleet_settings settings;
    struct statements parts = {0};
    bool ok = fleet_read_settings(server, &settings, err) &&
              (!settings.kept_from ||
               alter_tables(server, &parts, settings.cluster,
                            part_format(&parts, "DELETE WHERE day < %s",
                                        part_day(&parts, settings.kept_from / SECONDS_A_DAY)),
                            err));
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
    if (!select_single_row(server, sql, "s8888", &survey, err) ||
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
    return (!sets_ttl || alter_tables(server, parts, cluster, ttl, err)) &&
           write_settings(init, &earlier, days, err) &&
           (!init->needs_expire || try_expire(server, err));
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
