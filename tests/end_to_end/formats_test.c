// A database of each format version, kept in fixtures/formats, still opens and reports, and a fresh
// export still has all its tables and columns. Each is an export of the demo's recording.
#include "sqlite/format.h"
#include "support/scratch.h"

static void check_reports(struct scratch *scratch)
{
    static const char *const cases[][2] = {
        {"info", "  host                demo\n"},
        {"top", "  compare_words\n"},
        {"top --comm words", "  compare_words\n"},
        {"top --comm words --sql | sqlite3 -bail old.db", "|compare_words|"},
        {"tree", "  compare_words\n"},
        {"callers compare_words", "Callers of compare_words in words\n"},
        {"callees sift_down", "  compare_words\n"},
        {"lines compare_words", "words.c:"},
        {"timeline", "  compare_words\n"},
        {"timeline --sql | sqlite3 -bail old.db", "|compare_words|"},
        {"folded", "sift_down;compare_words "},
        {"diff new.db", "+0.00  words  compare_words\n"},
        {"diff new.db -o -", "\"compare_words\""},
        {"flamegraph -o -", "\"compare_words\""},
        {"pprof -o - | zcat | grep -ao compare_words", "compare_words"},
        {"probe compare_words --return",
         " sp=$stack\nr:probe_words/compare_words__return /opt/demo/words:0x"},
        {"probe compare_words", "p:probe_words/compare_words /opt/demo/words:0x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scratch_run(scratch, "cpquery old.db %s", cases[i][0]), cases[i][1]);
}

static void check_views(struct scratch *scratch)
{
    assert_contains(scratch_run(scratch,
                                "sqlite3 old.db \"SELECT 'SELECT * FROM ' || name || ';' FROM "
                                "sqlite_schema WHERE type = 'view'\" | sqlite3 -bail old.db"),
                    "sift_down;compare_words\n");
}

static void check_cookbook(struct scratch *scratch)
{
    assert_contains(
        scratch_run(scratch, "sqlite3 -bail old.db <\"$PROJECT\"/sql/cookbook/over_time.sql"),
        "|compare_words|");
    // All but those on newer tables, and the one that needs a second database.
    scratch_run(scratch, "grep -LE 'waits|instructions|processes|ATTACH' "
                         "\"$PROJECT\"/sql/cookbook/*.sql | while read "
                         "-r file; do sqlite3 -bail old.db <\"$file\" || exit 1; done");
}

#define COLUMNS_OF(schema)                                           \
    "SELECT t.name, c.cid, c.name FROM " schema ".sqlite_schema t, " \
    "pragma_table_info(t.name, '" schema "') c WHERE t.type <> 'index'"

// A column must also keep its place, for those who read SELECT *.
static void check_columns(struct scratch *scratch)
{
    assert_contains(scratch_query(scratch, "old.db", COLUMNS_OF("main")), "\nstacks|1|stack\n");
    assert_string_equal(scratch_run(scratch, "sqlite3 old.db \"ATTACH 'new.db' AS new; %s\"",
                                    COLUMNS_OF("main") " EXCEPT " COLUMNS_OF("new")),
                        "");
}

static void every_version_is_still_read(void **state)
{
    scratch_run(*state, "demo=\"$PROJECT\"/fixtures/demo; "
                        "cpexport --symfs \"$demo\"/symfs \"$demo\"/perf.data new.db");
    for (int version = 1; version <= DATABASE_FORMAT_VERSION; version++) {
        scratch_run(*state, "xzcat \"$PROJECT\"/fixtures/formats/version-%d.db.xz > old.db",
                    version);
        assert_int_equal(scratch_query_number(*state, "old.db", "PRAGMA user_version"), version);
        check_reports(*state);
        check_views(*state);
        check_cookbook(*state);
        check_columns(*state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(every_version_is_still_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
