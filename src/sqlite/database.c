// The file has one writer at a time. First libsqlite3 creates the schema. Then the bulk loader
// appends the rows. At the commit libsqlite3 takes over again, to add late calls and to tidy up.
#include "sqlite/database.h"

#include "base/embed.h"
#include "sqlite/btree/bulk_table.h"
#include "sqlite/format.h"
#include "sqlite/row_window.h"

#include <pthread.h>
#include <stdlib.h>

EMBED_FILE(schema_perf_tables, "sql/schema/perf_tables.sql");
EMBED_FILE(schema_tables, "sql/schema/tables.sql");
EMBED_FILE(schema_indexes, "sql/schema/indexes.sql");
EMBED_FILE(schema_perf_views, "sql/schema/perf_views.sql");
EMBED_FILE(schema_views, "sql/schema/views.sql");
EMBED_FILE(schema_fixed_rows, "sql/schema/fixed_rows.sql");
EMBED_FILE(schema_finish, "sql/schema/finish.sql");

static const char *const schema[] = {
    schema_perf_tables, schema_tables, schema_indexes,
    schema_perf_views,  schema_views,  schema_fixed_rows,
};

enum {
    // Larger pages load no faster, and every table and index takes at least one.
    DATABASE_PAGE_SIZE = 4096
};

struct database {
    struct row_sink sink; // first, so that its address is the database's
    struct output_file output;
    struct page_file pages;
    struct connection connection; // while rows arrive, only `calls` uses it
    struct bulk_table *bulk[TABLE_COUNT];
    struct row_window calls; // a call's row comes when it ends, and so out of order
    pthread_mutex_t start_lock;
    atomic_bool is_loading;
    struct error start_error;
    bool is_complete;
};

bool database_check_path(const char *path, bool replace, struct error *err)
{
    struct destination destination;
    bool ok = destination_init(&destination, path, replace, err);
    destination_deinit(&destination);
    return ok;
}

static bool create_schema(struct connection *connection, struct error *err)
{
    bool ok = connection_run_format(connection, err,
                                    "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                                    DATABASE_APPLICATION_ID, DATABASE_FORMAT_VERSION);
    for (size_t i = 0; ok && i < COUNT_OF(schema); i++)
        ok = connection_run(connection, schema[i], err);
    return ok && connection_run(connection, "COMMIT", err);
}

// The transaction that this begins writes only to the temporary table of late calls.
static bool start_loading(struct database *database, struct error *err)
{
    bool ok = page_file_init(&database->pages, &database->output, err) &&
              connection_run(&database->connection, "BEGIN", err);
    for (enum table i = 0; ok && i < TABLE_COUNT; i++) {
        enum key_order order =
            i == TABLE_SAMPLE_FIELDS || i == TABLE_BRANCH_ENTRIES ? KEYS_ORDERED : KEYS_UNORDERED;
        ok = (database->bulk[i] = bulk_table_create(&database->connection, &database->pages,
                                                    table_describe(i)->name, order, err));
    }
    database->calls = (struct row_window){.table = database->bulk[TABLE_CALLS],
                                          .shape = table_describe(TABLE_CALLS),
                                          .connection = &database->connection};
    return ok;
}

// The schema takes some milliseconds. It waits for the first row, so that an export has started
// reading symbols by then.
static bool make_ready(struct database *database, struct error *err)
{
    if (LIKELY(database->is_loading))
        return true;
    pthread_mutex_lock(&database->start_lock);
    if (!database->is_loading && !database->start_error.kind)
        database->is_loading = create_schema(&database->connection, &database->start_error) &&
                               start_loading(database, &database->start_error);
    pthread_mutex_unlock(&database->start_lock);
    if (!database->is_loading)
        *err = database->start_error;
    return database->is_loading;
}

static bool write_row(struct row_sink *sink, enum table table, const struct cell *cells,
                      size_t column_count, struct error *err)
{
    struct database *database = (struct database *)sink;
    return make_ready(database, err) &&
           bulk_table_write_row(database->bulk[table], cells, column_count, err);
}

static bool write_integer_rows(struct row_sink *sink, enum table table, const int64_t *values,
                               size_t column_count, size_t row_count, struct error *err)
{
    struct database *database = (struct database *)sink;
    if (!make_ready(database, err))
        return false;
    if (table == TABLE_CALLS && column_count == database->calls.shape->column_count)
        return row_window_add(&database->calls, values, row_count, err);
    return bulk_table_write_integer_rows(database->bulk[table], values, column_count, row_count,
                                         err);
}

static bool end_table(struct row_sink *sink, enum table table, struct error *err)
{
    struct database *database = (struct database *)sink;
    if (!make_ready(database, err))
        return false;
    if (table == TABLE_CALLS && !row_window_finish(&database->calls, err))
        return false;
    return bulk_table_finish(database->bulk[table], err);
}

struct database *database_create(const struct database_options *options, struct error *err)
{
    struct database *database = calloc(1, sizeof *database);
    if (!database)
        return null_for_no_memory(err);
    pthread_mutex_init(&database->start_lock, NULL);
    database->sink = (struct row_sink){write_row, write_integer_rows, end_table};
    if (output_file_init(&database->output, options, err) &&
        connection_open(&database->connection, &database->output, DATABASE_PAGE_SIZE, err))
        return database;
    database_destroy(database);
    return NULL;
}

struct row_sink *database_sink(struct database *database)
{
    return &database->sink;
}

static bool finish_loading(struct database *database, struct error *err)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!end_table(&database->sink, table, err))
            return false;
    return connection_run(&database->connection, "COMMIT", err) &&
           page_file_finish(&database->pages, err);
}

// An edit of what the roll-ups are made from, or of one of them, would give the file two answers.
// Names stay open to edits, as do labels, and what no sum is kept by, such as times.
static bool refuse_edits(struct connection *connection, struct error *err)
{
    static const struct {
        enum table table;
        bool takes_rows;
        const char *columns; // that may not change; NULL for all
    } kept[] = {
        {TABLE_SAMPLES, false, "id, evsel_id, machine_id, dso_id, symbol_id, period, call_path_id"},
        {.table = TABLE_CALL_PATHS},
        {.table = TABLE_CALL_PATH_INFO},
        {.table = TABLE_CALL_PATH_TOTALS},
        {.table = TABLE_FUNCTION_TOTALS},
        {.table = TABLE_EDGE_TOTALS},
        {.table = TABLE_RECORDING_EVENTS},
        {TABLE_EVENT_INFO, true, "id, samples, period"},
        {TABLE_SELECTED_EVENTS, true, "id"},
        {TABLE_RECORDINGS, true, "id"},
        {TABLE_THREADS, true, "id"},
        {TABLE_DSOS, true, "id"},
        {TABLE_SYMBOLS, true, "id"},
    };
    static const char *const edits[] = {"update", "delete", "insert"};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *table = table_describe(kept[i].table)->name, *columns = kept[i].columns;
        for (size_t edit = 0; ok && edit < COUNT_OF(edits) - kept[i].takes_rows; edit++)
            ok = connection_run_format(
                connection, err,
                "CREATE TRIGGER no_%s_in_%s BEFORE %s%s%s ON %s BEGIN SELECT RAISE(ABORT, "
                "'The stored sums would no longer agree with %s. Select or weigh with cpquery "
                "--where or --weight, or edit a copy: CREATE TABLE mine AS SELECT * FROM %s'); END",
                edits[edit], table, edits[edit], !edit && columns ? " OF " : "",
                !edit && columns ? columns : "", table, table, table);
    }
    return ok;
}

static bool complete_contents(struct database *database, struct error *err)
{
    struct connection *connection = &database->connection;
    bool ok =
        connection_run(connection, "BEGIN", err) && row_window_insert_late(&database->calls, err);
    // The viewer offers its report of switches whenever the table exists.
    if (ok && !bulk_table_row_count(database->bulk[TABLE_CONTEXT_SWITCHES]))
        ok = connection_run(connection,
                            "DROP VIEW context_switches_view; DROP TABLE context_switches", err);
    return ok && connection_run(connection, schema_finish, err) && refuse_edits(connection, err) &&
           connection_run(connection, "COMMIT", err);
}

static void disconnect(struct database *database)
{
    row_window_deinit(&database->calls);
    connection_close(&database->connection);
}

struct sqlite3 *database_read_back(struct database *database, struct error *err)
{
    database->is_complete = database->is_complete ||
                            (finish_loading(database, err) && complete_contents(database, err));
    return database->is_complete ? database->connection.db : NULL;
}

bool database_commit(struct database *database, struct error *err)
{
    if (!database_read_back(database, err))
        return false;
    disconnect(database);
    return output_file_publish(&database->output, err);
}

void database_destroy(struct database *database)
{
    if (!database)
        return;
    disconnect(database);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        bulk_table_destroy(database->bulk[i]);
    output_file_deinit(&database->output);
    pthread_mutex_destroy(&database->start_lock);
    free(database);
}
