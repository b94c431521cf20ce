// What cpfleet makes of replies and of its arguments, with no server.
#include "fleet/failures.h"
#include "fleet/statement.h"
#include "support/scratch.h"

#include <curl/curl.h>

#define LAYOUT "k2sn[s8]K"

static void put_row(struct text *rows, const char *string, bool is_present)
{
    put_key(rows, (struct content_key){{1, 2}});
    put_unsigned(rows, 0x1234, 2);
    put_string(rows, string);
    put_nullable(rows, is_present, -5);
    put_length(rows, 2);
    for (uint64_t i = 7; i <= 8; i++) {
        put_string(rows, "in");
        put_unsigned(rows, i, 8);
    }
    put_length(rows, 1);
    put_key(rows, (struct content_key){{3, 4}});
}

static bool describe_row(void *context, struct reply_row *row, struct error *err)
{
    (void)err;
    assert_int_equal(take_key(row).words[1], 2);
    assert_int_equal(cursor_u16(&row->bytes), 0x1234);
    const char *string = take_string(row);
    struct cell number = take_nullable(row);
    uint64_t count;
    struct reply_row tuples = take_tuples(row, "s8", &count);
    assert_int_equal(count, 2);
    assert_string_equal(take_string(&tuples), "in");
    assert_int_equal(cursor_u64(&tuples.bytes), 7);
    assert_int_equal(cursor_uleb128(&row->bytes), 1);
    assert_int_equal(take_key(row).words[0], 3);
    assert_int_equal(cursor_left(&row->bytes), 0);
    text_format(context, "%zu:%d ", strlen(string), (int)number.integer);
    return true;
}

static void rows_are_the_same_in_pieces_of_any_size(void **state)
{
    (void)state;
    char long_string[301] = "";
    memset(long_string, 'x', 300);
    struct text rows = {0};
    put_row(&rows, long_string, true);
    put_row(&rows, NULL, false);
    assert_memory_equal(rows.bytes + 16, "\x34\x12\xac\x02x", 5);
    for (size_t piece = 1; piece <= rows.length; piece++) {
        struct text seen = {0};
        struct error err;
        struct row_reader reader = ROW_READER(LAYOUT, describe_row, &seen);
        size_t most = rows.length - 1;
        for (size_t at = 0; at < most; at += piece)
            assert_ok(row_reader_feed(&reader, rows.bytes + at, min_u64(piece, most - at), &err),
                      err);
        assert_string_equal(seen.bytes, "300:-5 ");
        assert_true(reader.pending.length);
        assert_ok(row_reader_feed(&reader, rows.bytes + most, 1, &err), err);
        assert_string_equal(seen.bytes, "300:-5 0:0 ");
        assert_int_equal(reader.pending.length, 0);
        row_reader_deinit(&reader);
        text_deinit(&seen);
    }
    text_deinit(&rows);
}

static void a_huge_length_is_only_a_row_that_has_not_ended(void **state)
{
    (void)state;
    static const char *const layouts[] = {"s", "K", "[s8]"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct error err;
        struct row_reader reader = ROW_READER(layouts[i], describe_row, NULL);
        assert_ok(
            row_reader_feed(&reader, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01rest", 14, &err),
            err);
        assert_int_equal(reader.pending.length, 14);
        row_reader_deinit(&reader);
    }
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    static const struct {
        long status;
        const char *body, *cause;
        int curl_code;
        bool may_recover;
    } cases[] = {
        {403, "Code: 516. DB::Exception: secret: Authentication failed", "password is wrong", 0,
         false},
        {404, "Code: 81, e.displayText() = DB::Exception: Database", "run cpfleet init", 0, false},
        {500, "Code: 252. DB::Exception: Too many parts", "too busy: Code: 252", 0, true},
        {400, "Code: 62. DB::Exception: Syntax\nerror", "Syntax error", 0, false},
        {200, "rows Code: 279. DB::NetException: All", "broke off: a shard", 0, true},
        {200, "a row", "broke off", CURLE_PARTIAL_FILE, true},
        {502, "<p>secret</p>", "not available", 0, true},
        {404, "", "not ClickHouse", 0, false},
        {301, "", "redirects", 0, false},
        {407, "", "the proxy wants a user", 0, false},
        {413, "", "too large", 0, false},
        {500, "Code: 439. DB::Exception: Cannot schedule a task", "too busy", 0, true},
        {500, "Code: 745. DB::Exception: CPU is overloaded", "too busy", 0, true},
        {0, "", "cannot reach", CURLE_COULDNT_CONNECT, true},
        {0, "", "certificate", CURLE_PEER_FAILED_VERIFICATION, false},
        {0, "", "does not speak HTTP", CURLE_UNSUPPORTED_PROTOCOL, false},
        {200, "Code: 5 is some function", NULL, 0, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text body = {0};
        text_append(&body, "", 1);
        text_append_string(&body, cases[i].body);
        struct failure failure = {"URL", cases[i].curl_code, "", cases[i].status, &body, false};
        struct error err;
        bool may_recover = false;
        assert_int_equal(failure_explain(&failure, &may_recover, &err), cases[i].cause != NULL);
        assert_int_equal(may_recover, cases[i].may_recover);
        if (cases[i].cause) {
            assert_contains(err.message, cases[i].cause);
            assert_lacks(err.message, "secret");
        }
        text_deinit(&body);
    }
}

static void values_become_literals(void **state)
{
    (void)state;
    struct statements sql = {0};
    assert_string_equal(part_bytes(&sql, "a'\\\0\xff{", 6), "'a\\x27\\x5c\\x00\\xff\\x7b'");
    assert_string_equal(part_day(&sql, 19783), "toDate('2024-03-01')");
    assert_string_equal(part_in_list(&sql, "h", "a,b"), "(h IN ('a\\x2cb', 'a', 'b'))");
    assert_contains(part_glob(&sql, "h", "a.*[^0-9]?["),
                    part_string(&sql, "^(?:a\\x2e.*[^0-9].\\x5b)$"));
    statements_deinit(&sql);
}

// None of these gets as far as a connection.
static void wrong_usage_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"", "needs a command"},
        {"fetch", "unknown command"},
        {"list", "needs a server"},
        {"push", "needs a database"},
        {"pull", "-o OUT.db"},
        {"forget", "forget needs a filter"},
        {"forget --fingerprint ''", "--fingerprint needs"},
        {"list x", "unexpected argument"},
        {"push x.db --since 1d", "does not take --since"},
        {"list --since 5", "needs an age"},
        {"list --since 1d --until 2d", "must be earlier"},
        {"list --label x", "KEY=VALUE"},
        {"list --host a --host b", "given twice"},
        {"list --format xml", "text, csv"},
        {"init --keep-days -1", "needs a number"},
        {"list --server secret:8123", "does not start with http"},
        {"list --server 'http://secret host'", "the server's URL"},
        {"list --server http://me:secret@127.0.0.1:0", "has credentials"},
        {"list --server http://127.0.0.1:0/secret@127.0.0.1:0", "has credentials"},
        {"list --server 'http://127.0.0.1:0/?password=secret'", "has credentials"},
        {"trend main --by pid --server http://127.0.0.1:0", "--by needs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = scratch_expect(*state, 2, "CPFLEET_SERVER= cpfleet %s", cases[i][0]).err;
        assert_contains(said, cases[i][1]);
        assert_lacks(said, "secret");
    }
}

// libcurl refuses each of these before it connects to anything.
static void a_proxys_password_is_not_printed(void **state)
{
    static const char *const proxies[] = {"odd://me:secret@127.0.0.1:0",
                                          "http://me:secret@127.0.0.1:port",
                                          "http://me:secret/x@127.0.0.1:0"};
    for (size_t i = 0; i < COUNT_OF(proxies); i++) {
        const char *said = scratch_expect(*state, 1,
                                          "no_proxy= NO_PROXY= https_proxy=%s cpfleet list "
                                          "--retries 0 --server https://127.0.0.1:0",
                                          proxies[i])
                               .err;
        assert_contains(said, "check https_proxy");
        assert_lacks(said, "secret");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_the_same_in_pieces_of_any_size),
        cmocka_unit_test(a_huge_length_is_only_a_row_that_has_not_ended),
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(values_become_literals),
        scratch_test(wrong_usage_is_refused),
        scratch_test(a_proxys_password_is_not_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
