// Inserts, indexes, joins and sorts, for linking with SQLite's amalgamation. Usage: queries ROUNDS
#include <sqlite3.h>
#include <stdlib.h>

static const char work[] =
    "CREATE TABLE t (id INTEGER PRIMARY KEY, word TEXT, n);"
    "WITH RECURSIVE c (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM c WHERE i < 20000)"
    "  INSERT INTO t SELECT i, printf('w%d', i * 7919 % 5000), i * 31 % 97 FROM c;"
    "CREATE INDEX by_word ON t (word);"
    "SELECT upper(word), count(*), sum(n) FROM t GROUP BY 1 ORDER BY 3;"
    "SELECT count(*) FROM t a JOIN t b USING (word) WHERE a.word LIKE '%1%' AND a.n < b.n;"
    "UPDATE t SET word = word || n WHERE n % 3 = 0;"
    "DROP TABLE t;";

int main(int argc, char **argv)
{
    sqlite3 *db;
    if (argc != 2 || sqlite3_open(":memory:", &db) != SQLITE_OK)
        return 2;
    for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--)
        if (sqlite3_exec(db, work, NULL, NULL, NULL) != SQLITE_OK)
            return 1;
    return sqlite3_close(db);
}
