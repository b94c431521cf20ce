#include "support/extension_rig.h"

#include "base/text.h"

sqlite3 *extension_open(struct scratch *scratch, const char *database, int flags)
{
    sqlite3 *db;
    char *message;
    assert_int_equal(sqlite3_open_v2(scratch_path(scratch, database), &db, flags, NULL), SQLITE_OK);
    sqlite3_enable_load_extension(db, true);
    if (sqlite3_load_extension(db, EXTENSION, NULL, &message) != SQLITE_OK)
        fail_msg("%s", message);
    return db;
}

static int add_row(void *context, int count, char **cells, char **names)
{
    (void)names;
    struct text *rows = context;
    text_append_string(rows, rows->length ? "\n" : "");
    for (int i = 0; i < count; i++)
        text_format(rows, "%s%s", i ? "|" : "", cells[i] ? cells[i] : "NULL");
    return 0;
}

const char *extension_ask(struct scratch *scratch, sqlite3 *db, const char *format, ...)
{
    struct text sql = {0}, rows = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    const char *answer = sqlite3_exec(db, text_string(&sql), add_row, &rows, NULL) == SQLITE_OK
                             ? arena_copy_string(&scratch->strings, text_string(&rows))
                             : arena_format(&scratch->strings, "error: %s", sqlite3_errmsg(db));
    text_deinit(&sql);
    text_deinit(&rows);
    return answer;
}

void extension_close(sqlite3 *db)
{
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
}
