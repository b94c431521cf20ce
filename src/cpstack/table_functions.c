#include "cpstack/table_functions.h"

#include "base/containers/hash.h"
#include "cpstack/listing.h"
#include "naming/made_names.h"

#include <math.h>

enum column {
    COLUMN_ARGUMENT, // is each table's first
    COLUMN_FUNCTION,
    COLUMN_DSO,
    COLUMN_SHARED_DSO, // of all copies of the function
    COLUMN_SYMBOL,
    COLUMN_PATH,
    COLUMN_PARENT,
    COLUMN_DEPTH,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_SELF,
    COLUMN_TOTAL,
    COLUMN_KINDS,
};

struct table_function {
    const char *name, *declaration, *usage;
    enum column columns[COLUMN_KINDS];
    bool needs_places;
    // NULL if the argument is a path.
    bool (*list_profile)(struct listing *listing, const void *profile, size_t size,
                         struct error *err);
};

// The name of the argument must not hide a column of the query's other tables.
#define DECLARE(columns) "CREATE TABLE x (stack_argument HIDDEN, " columns ")"
#define PROFILE_USAGE(name)                                                                 \
    "is a table, and takes a profile, as in: SELECT * FROM " name "((SELECT stack_profile(" \
    "call_path_id, period) FROM sampled WHERE event = 'cpu-clock'))"

static const struct table_function functions[] = {
    {"stack_frames",
     DECLARE("depth INTEGER, call_path_id INTEGER, symbol_id INTEGER, function TEXT, dso TEXT, "
             "file TEXT, line INTEGER"),
     "is a table, and takes a path, as in: SELECT f.* FROM sampled AS s, "
     "stack_frames(s.call_path_id) AS f",
     {COLUMN_ARGUMENT, COLUMN_DEPTH, COLUMN_PATH, COLUMN_SYMBOL, COLUMN_FUNCTION, COLUMN_DSO,
      COLUMN_FILE, COLUMN_LINE},
     true,
     NULL},
    {"stack_top",
     DECLARE("function TEXT, dso TEXT, self NUMERIC, total NUMERIC, symbol_id INTEGER HIDDEN"),
     PROFILE_USAGE("stack_top"),
     {COLUMN_ARGUMENT, COLUMN_FUNCTION, COLUMN_SHARED_DSO, COLUMN_SELF, COLUMN_TOTAL,
      COLUMN_SYMBOL},
     false,
     list_functions},
    {"stack_tree",
     DECLARE("function TEXT, dso TEXT, self NUMERIC, total NUMERIC, call_path_id INTEGER, "
             "parent_id INTEGER, depth INTEGER, symbol_id INTEGER HIDDEN"),
     PROFILE_USAGE("stack_tree"),
     {COLUMN_ARGUMENT, COLUMN_FUNCTION, COLUMN_SHARED_DSO, COLUMN_SELF, COLUMN_TOTAL, COLUMN_PATH,
      COLUMN_PARENT, COLUMN_DEPTH, COLUMN_SYMBOL},
     true,
     list_tree},
};

struct table {
    sqlite3_vtab base;
    struct host *host;
    const struct table_function *function;
};

// Chains the rows that have one hash in a column. SQLite makes no index of its own on such a table.
struct row_index {
    enum column column;       // COLUMN_ARGUMENT if there is no index
    struct hash_table firsts; // rows plus one
    uint32_t *next;           // by row; the last has the number of rows
};

// The inner table of a join is started once for each outer row, and keeps its rows meanwhile.
struct scan {
    sqlite3_vtab_cursor base;
    struct listing listing;
    sqlite3_value *argument; // of the rows; NULL if there are none
    struct row_index index;
    bool follows_index;
    size_t row;
};

// The first argument is the name under which the module was registered.
static int connect_table(sqlite3 *db, void *host, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message)
{
    (void)count, (void)message;
    const struct table_function *function = functions;
    while (function + 1 < functions + COUNT_OF(functions) &&
           sqlite3_stricmp(function->name, arguments[0]))
        function++;
    int code = sqlite3_declare_vtab(db, function->declaration);
    if (code != SQLITE_OK)
        return code;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    struct table *table = malloc(sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    *table = (struct table){.host = host, .function = function};
    *result = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

// A look-up by a column that names a row. An IN is left to SQLite, so that the rows keep their
// order.
static void plan_look_up(const struct table_function *function, sqlite3_index_info *plan)
{
    for (int i = 0; !plan->idxNum && i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (!constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ ||
            constraint->iColumn < 0 || sqlite3_vtab_in(plan, i, -1) ||
            sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY"))
            continue;
        enum column column = function->columns[constraint->iColumn];
        if (column != COLUMN_FUNCTION && column != COLUMN_SYMBOL && column != COLUMN_PATH &&
            column != COLUMN_PARENT)
            continue;
        plan->idxNum = (int)column;
        plan->aConstraintUsage[i].argvIndex = 2;
        plan->estimatedCost /= 2;
        plan->estimatedRows = 1;
    }
}

// SQLite also asks about each side of an OR, without the argument. So a plan that lacks it is only
// costly, and fails when it runs.
static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    const struct table_function *function = ((struct table *)table)->function;
    int code = SQLITE_OK;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (constraint->iColumn != COLUMN_ARGUMENT || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        code = SQLITE_CONSTRAINT;
        if (!constraint->usable)
            continue;
        plan->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){1, true};
        // Each look-up copies the profile, so its table is better kept out of inner loops.
        plan->estimatedCost = function->list_profile ? 1e9 : 30;
        plan->estimatedRows = function->list_profile ? 1000 : 30;
        if (function->list_profile)
            plan_look_up(function, plan);
        return SQLITE_OK;
    }
    return code;
}

static int open_scan(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    struct scan *scan = calloc(1, sizeof *scan);
    *result = scan ? &scan->base : NULL;
    return scan ? SQLITE_OK : SQLITE_NOMEM;
}

static void clear_index(struct row_index *index)
{
    hash_table_deinit(&index->firsts);
    free(index->next);
    *index = (struct row_index){0};
}

static void clear_scan(struct scan *scan)
{
    clear_index(&scan->index);
    snapshot_release(scan->listing.snapshot);
    sqlite3_value_free(scan->argument);
    scan->listing.snapshot = NULL;
    scan->argument = NULL;
    scan->listing.rows.count = 0;
}

static int close_scan(sqlite3_vtab_cursor *cursor)
{
    struct scan *scan = (struct scan *)cursor;
    clear_scan(scan);
    vector_free(&scan->listing.rows);
    free(scan);
    return SQLITE_OK;
}

static bool fill_scan(struct scan *scan, const struct table *table, sqlite3_value *argument)
{
    struct host *host = table->host;
    const struct table_function *function = table->function;
    if (!argument)
        return FAIL(&host->err, ERROR_USAGE, "%s", function->usage);
    if (sqlite3_value_type(argument) == SQLITE_NULL)
        return true;
    struct snapshot *snapshot =
        function->needs_places ? host_snapshot_with_places(host) : host_snapshot(host);
    if (!snapshot)
        return false;
    scan->listing.snapshot = snapshot_keep(snapshot);
    if (!(scan->argument = sqlite3_value_dup(argument)))
        return fail_no_memory(&host->err);
    uint32_t path;
    if (!function->list_profile)
        return host_read_path(host, snapshot, argument, &path) &&
               list_frames(&scan->listing, path, &host->err);
    bool is_blob = sqlite3_value_type(argument) == SQLITE_BLOB;
    const void *blob = is_blob ? sqlite3_value_blob(argument) : NULL;
    size_t size = blob ? (size_t)sqlite3_value_bytes(argument) : 0;
    if (!is_packed_weights(blob, size))
        return FAIL(&host->err, ERROR_USAGE, "%s", function->usage);
    return function->list_profile(&scan->listing, blob, size, &host->err);
}

static const char *name_in(const struct snapshot *snapshot, uint32_t id, enum column column)
{
    if (id >= snapshot->symbols.count)
        return column != COLUMN_FUNCTION                       ? ""
               : id - snapshot->symbols.count == LISTED_HIDDEN ? HIDDEN_NAME
                                                               : NO_STACK_NAME;
    const struct named_symbol *symbol = &snapshot->symbols.items[id];
    if (column == COLUMN_FUNCTION)
        return symbol->function.name;
    return column == COLUMN_SHARED_DSO && snapshot->copies && snapshot->copies[id].is_in_several
               ? symbol->stable_dso
               : symbol->dso;
}

static uint64_t hash_of_cell(const struct listing *listing, size_t position, enum column column)
{
    const struct listed_row *row = &listing->rows.items[position];
    if (column == COLUMN_FUNCTION) {
        const char *name = name_in(listing->snapshot, row->symbol, column);
        return hash_string(name ? name : "", 0);
    }
    return column == COLUMN_SYMBOL ? row->symbol : column == COLUMN_PATH ? row->path : row->parent;
}

static bool build_index(struct row_index *index, const struct listing *listing, enum column column)
{
    size_t count = listing->rows.count;
    clear_index(index);
    if (!(index->next = calloc(count + 1, sizeof *index->next)))
        return false;
    for (size_t row = count; row--;) {
        uint64_t hash = hash_of_cell(listing, row, column);
        struct hash_slot *first = hash_table_find(&index->firsts, hash);
        index->next[row] = (uint32_t)(first ? first->number - 1 : count);
        if (first)
            first->number = row + 1;
        else if (!hash_table_add_number(&index->firsts, hash, row + 1))
            return false;
    }
    index->column = column;
    return true;
}

// SQLite checks each row again. So where it would convert the value, all rows serve. False if
// memory ran out.
static bool look_up(struct scan *scan, enum column column, sqlite3_value *value)
{
    bool is_name = column == COLUMN_FUNCTION;
    if (sqlite3_value_type(value) != (is_name ? SQLITE_TEXT : SQLITE_INTEGER))
        return true;
    const char *name = is_name ? (const char *)sqlite3_value_text(value) : "";
    if (!name ||
        (scan->index.column != column && !build_index(&scan->index, &scan->listing, column)))
        return false;
    uint64_t first = hash_table_number(
        &scan->index.firsts, is_name ? hash_string(name, 0) : (uint64_t)sqlite3_value_int64(value));
    scan->row = first ? first - 1 : scan->listing.rows.count;
    scan->follows_index = true;
    return true;
}

static bool is_same_blob(sqlite3_value *a, sqlite3_value *b)
{
    if (!a || !b || sqlite3_value_type(a) != SQLITE_BLOB || sqlite3_value_type(b) != SQLITE_BLOB)
        return false;
    const void *left = sqlite3_value_blob(a), *right = sqlite3_value_blob(b);
    int size = sqlite3_value_bytes(a);
    return left && right && size == sqlite3_value_bytes(b) && !memcmp(left, right, (size_t)size);
}

static int start_scan(sqlite3_vtab_cursor *cursor, int column, const char *plan_text, int count,
                      sqlite3_value **values)
{
    (void)plan_text;
    struct table *table = (struct table *)cursor->pVtab;
    struct scan *scan = (struct scan *)cursor;
    sqlite3_value *argument = count ? values[0] : NULL;
    bool ok = is_same_blob(argument, scan->argument);
    if (!ok) {
        clear_scan(scan);
        ok = fill_scan(scan, table, argument);
    }
    scan->row = 0;
    scan->follows_index = false;
    if (ok && (count < 2 || look_up(scan, (enum column)column, values[1]) ||
               fail_no_memory(&table->host->err)))
        return SQLITE_OK;
    clear_scan(scan);
    sqlite3_free(table->base.zErrMsg);
    return host_failure(table->host, table->function->name, &table->base.zErrMsg);
}

static int advance_scan(sqlite3_vtab_cursor *cursor)
{
    struct scan *scan = (struct scan *)cursor;
    scan->row = scan->follows_index ? scan->index.next[scan->row] : scan->row + 1;
    return SQLITE_OK;
}

static int scan_has_ended(sqlite3_vtab_cursor *scan)
{
    return ((struct scan *)scan)->row >= ((struct scan *)scan)->listing.rows.count;
}

static void give_weight(sqlite3_context *result, uint64_t weight, struct weight_scale scale)
{
    if (scale.is_real)
        sqlite3_result_double(result, ldexp((double)weight, -scale.exponent));
    else
        sqlite3_result_int64(result, (int64_t)weight);
}

static int give_cell(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int position)
{
    const struct scan *scan = (struct scan *)cursor;
    const struct snapshot *snapshot = scan->listing.snapshot;
    const struct listed_row *row = &scan->listing.rows.items[scan->row];
    const struct source_place *place = snapshot->places ? &snapshot->places[row->path] : NULL;
    enum column column = ((struct table *)cursor->pVtab)->function->columns[position];
    switch (column) {
    case COLUMN_ARGUMENT:
        sqlite3_result_value(result, scan->argument);
        break;
    case COLUMN_SYMBOL:
        if (row->symbol < snapshot->symbols.count)
            sqlite3_result_int64(result, row->symbol);
        break;
    case COLUMN_PATH:
    case COLUMN_PARENT:
        sqlite3_result_int64(result, column == COLUMN_PATH ? row->path : row->parent);
        break;
    case COLUMN_DEPTH:
        sqlite3_result_int64(result, row->depth);
        break;
    case COLUMN_FILE:
        if (place && place->file)
            sqlite3_result_text(result, place->file, -1, SQLITE_TRANSIENT);
        break;
    case COLUMN_LINE:
        if (place && place->has_line)
            sqlite3_result_int64(result, place->line);
        break;
    case COLUMN_SELF:
    case COLUMN_TOTAL:
        give_weight(result, column == COLUMN_SELF ? row->self : row->total, scan->listing.scale);
        break;
    default:
        sqlite3_result_text(result, name_in(snapshot, row->symbol, column), -1, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *scan, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct scan *)scan)->row + 1;
    return SQLITE_OK;
}

// Where a value is expected, SQLite would only say that there is no such function.
static void explain_usage(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const struct table_function *function = sqlite3_user_data(call);
    char *message = sqlite3_mprintf("%s: %s", function->name, function->usage);
    sqlite3_result_error(call, message ? message : function->usage, -1);
    sqlite3_free(message);
}

int register_table_functions(struct host *host)
{
    // Without xCreate, no file's schema can name it.
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xBestIndex = plan_scan,
        .xOpen = open_scan,
        .xClose = close_scan,
        .xFilter = start_scan,
        .xNext = advance_scan,
        .xEof = scan_has_ended,
        .xColumn = give_cell,
        .xRowid = give_rowid,
    };
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(functions); i++) {
        host->references++;
        code = sqlite3_create_module_v2(host->db, functions[i].name, &module, host, host_release);
        if (code == SQLITE_OK)
            code = sqlite3_create_function(host->db, functions[i].name, -1,
                                           SQLITE_UTF8 | SQLITE_INNOCUOUS, (void *)&functions[i],
                                           explain_usage, NULL, NULL);
    }
    return code;
}
