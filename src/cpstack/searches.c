// The functions that take patterns.
#include "cpstack/host.h"
#include "cpstack/scalars.h"

struct search {
    const char *name, *usage;
    enum question_kind kind;
    int least, most; // patterns
};

// SQLite keeps what is tied to an argument for as long as that is constant in the statement.
static struct question *question_of_last_row(sqlite3_context *call, int count)
{
    struct question *question = sqlite3_get_auxdata(call, 1);
    for (int i = 2; question && i < count; i++)
        if (sqlite3_get_auxdata(call, i) != question)
            return NULL;
    return question;
}

static bool join_patterns(struct host *host, int count, sqlite3_value **arguments)
{
    int longest = sqlite3_limit(host->db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, -1);
    text_clear(&host->scratch);
    host->scratch.failed = false;
    for (int i = 1; i < count; i++) {
        const char *pattern = (const char *)sqlite3_value_text(arguments[i]);
        if (!pattern)
            return fail_no_memory(&host->err);
        if (sqlite3_value_bytes(arguments[i]) > longest)
            return FAIL(&host->err, ERROR_USAGE, "a pattern has at most %d bytes", longest);
        text_append(&host->scratch, pattern, strlen(pattern) + 1);
    }
    return !host->scratch.failed || fail_no_memory(&host->err);
}

static bool answer(struct host *host, struct question *question, sqlite3_value *argument,
                   sqlite3_context *call)
{
    uint32_t path, found;
    if (!host_read_path(host, question->snapshot, argument, &path) ||
        !question_answer(question, path, &found, &host->err))
        return false;
    if (found || question->kind != QUESTION_FIND)
        sqlite3_result_int64(call, found);
    return true;
}

static bool answer_anew(struct host *host, const struct search *search, sqlite3_context *call,
                        int count, sqlite3_value **arguments)
{
    if (count <= search->least || count > search->most + 1)
        return FAIL(&host->err, ERROR_USAGE, "takes %s", search->usage);
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            return true;
    struct snapshot *snapshot = host_snapshot(host);
    if (!snapshot || !join_patterns(host, count, arguments))
        return false;
    struct question *question =
        question_find(&host->questions, snapshot, search->kind, &host->scratch, &host->err);
    if (!question || !answer(host, question, arguments[0], call))
        return false;
    for (int i = 1; i < count; i++)
        sqlite3_set_auxdata(call, i, question_keep(question), question_release);
    return true;
}

static void run(const struct search *search, sqlite3_context *call, int count,
                sqlite3_value **arguments)
{
    struct host *host = sqlite3_user_data(call);
    struct question *question = question_of_last_row(call, count);
    bool ok = question ? sqlite3_value_type(arguments[0]) == SQLITE_NULL ||
                             answer(host, question, arguments[0], call)
                       : answer_anew(host, search, call, count, arguments);
    if (!ok)
        host_fail(host, search->name, call);
}

void stack_has(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    static const struct search search = {"stack_has", "a path and one or more patterns",
                                         QUESTION_HAS, 1, INT16_MAX};
    run(&search, call, count, arguments);
}

void stack_calls(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    static const struct search search = {"stack_calls", "a path, a caller and a callee",
                                         QUESTION_CALLS, 2, 2};
    run(&search, call, count, arguments);
}

#define WITH_A_DSO "a path, a pattern and perhaps a DSO"

void stack_find(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    static const struct search search = {"stack_find", WITH_A_DSO, QUESTION_FIND, 1, 2};
    run(&search, call, count, arguments);
}

void stack_trim(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    static const struct search search = {"stack_trim", WITH_A_DSO, QUESTION_TRIM, 1, 2};
    run(&search, call, count, arguments);
}
