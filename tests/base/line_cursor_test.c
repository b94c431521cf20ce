// The cursor reads eight bytes at a time where it can, so try words of every length and content.
#include "base/line_cursor.h"
#include "support/random.h"
#include "support/test.h"

#include <errno.h>
#include <stdio.h>

enum {
    LONGEST = 40,
    ROUNDS = 20000,
};

// Mostly of `usual` characters.
static void make_line(struct random *random, const char *usual, char line[LONGEST + 1])
{
    static const char rare[] = " \t\r!g\x01\x80\xa0\xff";
    size_t length = random_below(random, LONGEST + 1);
    for (size_t i = 0; i < length; i++) {
        const char *set = random_below(random, 12) ? usual : rare;
        line[i] = set[random_below(random, strlen(set))];
    }
    line[length] = '\0';
}

static void a_word_ends_at_the_first_blank(void **state)
{
    (void)state;
    struct random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        char text[LONGEST + 1];
        make_line(&random, "az_.", text);
        size_t length = strcspn(text, " \t\r");
        struct cursor line = cursor_over_text(text, strlen(text)), word = cursor_word(&line);
        assert_int_equal(cursor_left(&word), length);
        assert_ptr_equal(line.at, text + length + strspn(text + length, " \t\r"));
    }
}

static void a_hex_word_is_read_as_strtoull_reads_it(void **state)
{
    (void)state;
    struct random random = {2};
    for (int round = 0; round < ROUNDS; round++) {
        char text[LONGEST + 1];
        make_line(&random, "0000000019afAF", text);
        size_t digits = strspn(text, "019afAF");
        errno = 0;
        uint64_t expected = strtoull(text, NULL, 16), value = 0;
        bool valid = digits && digits == strcspn(text, " \t\r") && !errno;
        struct cursor line = cursor_over_text(text, strlen(text));
        assert_int_equal(cursor_hex_word(&line, &value), valid);
        assert_int_equal(value, valid ? expected : 0);
    }
}

static void a_line_of_any_length_ends_at_lf_cr_or_both(void **state)
{
    (void)state;
    static const char *const endings[] = {"\n", "\r", "\r\n", "\r\r\n"};
    for (int length = 1; length < 600; length++) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            char bytes[700];
            int size =
                snprintf(bytes, sizeof bytes, "%0*d%sab%sc\n", length, 0, endings[i], endings[i]);
            struct cursor text = cursor_over_text(bytes, size), line;
            const int lengths[] = {length, 2, 1};
            for (size_t number = 0; number < COUNT_OF(lengths); number++) {
                assert_true(cursor_next_line(&text, &line));
                assert_int_equal(cursor_left(&line), lengths[number]);
            }
            assert_false(cursor_next_line(&text, &line));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_ends_at_the_first_blank),
        cmocka_unit_test(a_hex_word_is_read_as_strtoull_reads_it),
        cmocka_unit_test(a_line_of_any_length_ends_at_lf_cr_or_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
