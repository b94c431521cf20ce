#include "base/build_id.h"
#include "base/cursor.h"
#include "base/diagnostics.h"
#include "base/utf8.h"
#include "support/test.h"

#define BAD "\xef\xbf\xbd"

static void each_maximal_invalid_sequence_becomes_one_replacement(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"plain é€😀", "plain é€😀"},
        {"cut \xe2\x82", "cut " BAD},
        {"\xf0\x9f\x98x", BAD "x"},
        {"\xc0\xaf", BAD BAD},                 // overlong
        {"\xe0\x80\x80", BAD BAD BAD},         // overlong
        {"\xed\xa0\x80", BAD BAD BAD},         // a surrogate
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD}, // past U+10FFFF
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text text = {0};
        text_append_utf8(&text, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(text_string(&text), cases[i][1]);
        assert_int_equal(utf8_is_valid(cases[i][0], strlen(cases[i][0])), i == 0);
        text_deinit(&text);
    }
}

static void a_bad_byte_is_found_anywhere_in_a_long_text(void **state)
{
    (void)state;
    char bytes[27];
    for (size_t at = 0; at + 1 < sizeof bytes; at++) {
        memset(bytes, 'a', sizeof bytes);
        bytes[at] = '\xc3';
        assert_false(utf8_is_valid(bytes, sizeof bytes));
        bytes[at + 1] = '\xa9';
        assert_true(utf8_is_valid(bytes, sizeof bytes));
        assert_false(utf8_is_valid(bytes, at + 1));
    }
}

static void printable_text_has_no_control_characters(void **state)
{
    (void)state;
    struct text text = {0};
    text_append_printable(&text, "a\033[2J\n\xc2\x9b\x9b é");
    assert_string_equal(text_string(&text), "a\\x1b[2J\\x0a\\x9b" BAD " é");
    text_clear(&text);
    text_append_printable(&text, "\xe2\x80\xae\xe2\x80\xac\xe2\x81\xa6\xe2\x81\xa9\xe2\x80\xa6");
    assert_string_equal(text_string(&text), "\\u202e\\u202c\\u2066\\u2069\xe2\x80\xa6");
    text_deinit(&text);
}

static void a_cursor_gives_zeros_past_its_end(void **state)
{
    (void)state;
    struct cursor c = cursor_over("\1\2\3", 3, !HOST_IS_BIG_ENDIAN);
    assert_int_equal(cursor_u16(&c), 0x0102);
    assert_false(c.overrun);
    assert_null(cursor_take_array(&c, 1ULL << 61, 8));
    assert_true(c.overrun);
    assert_int_equal(cursor_u8(&c), 0);
    c = cursor_over("ab", 2, false);
    assert_string_equal(cursor_string(&c), "");
    assert_true(c.overrun);
}

static void a_padded_build_id_matches_and_a_missing_one_does_not(void **state)
{
    (void)state;
    struct build_id short_id = build_id_from("\xab\x01", 2),
                    padded = build_id_from("\xab\x01\0", 4);
    struct build_id none = build_id_from("\0\0", 3);
    char text[BUILD_ID_TEXT_SIZE];
    assert_string_equal(build_id_format(&short_id, text), "ab01");
    assert_true(build_id_matches(&short_id, &padded));
    assert_false(build_id_matches(&none, &none));
}

static void diagnostics_add_up_by_cause(void **state)
{
    (void)state;
    struct diagnostics all = {0}, more = {0};
    diagnostics_add(&all, DIAGNOSTIC_LOST, "x", 2, "first");
    diagnostics_add(&more, DIAGNOSTIC_SKIPPED, "x", 1, "other");
    diagnostics_add(&more, DIAGNOSTIC_LOST, "x", 3, "second");
    diagnostics_add(&more, DIAGNOSTIC_LOST, "x", 4, "first");
    diagnostics_merge(&all, &more);
    assert_int_equal(all.list.count, 3);
    assert_int_equal(all.list.items[0].count, 6);
    assert_string_equal(all.list.items[0].message, "first");
    assert_int_equal(all.list.items[2].count, 3);
    assert_string_equal(all.list.items[2].message, "second");

    for (int i = 0; i < 100; i++)
        diagnostics_add(&all, DIAGNOSTIC_LOST, "y", 1, "cause %d", i);
    assert_int_equal(all.list.count, 3 + 17);
    assert_int_equal(all.list.items[19].count, 84);
    assert_non_null(strstr(all.list.items[19].message, "further causes"));
    diagnostics_deinit(&all);
    diagnostics_deinit(&more);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_maximal_invalid_sequence_becomes_one_replacement),
        cmocka_unit_test(a_bad_byte_is_found_anywhere_in_a_long_text),
        cmocka_unit_test(printable_text_has_no_control_characters),
        cmocka_unit_test(a_cursor_gives_zeros_past_its_end),
        cmocka_unit_test(a_padded_build_id_matches_and_a_missing_one_does_not),
        cmocka_unit_test(diagnostics_add_up_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
