// Reads pprof files back with a decoder of its own. tests/full has them read by pprof itself.
#include "query/viewers/pprof.h"

#include "base/cursor.h"
#include "support/profile_builder.h"
#include "support/random.h"
#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

// The field numbers of profile.proto.
enum {
    SAMPLE = 2,
    MAPPING = 3,
    LOCATION = 4,
    FUNCTION = 5,
    STRING = 6
};
enum {
    ID = 1,
    STACK = 1,
    VALUES = 2,
    MAPPING_ID = 2,
    LINE = 4,
    PATH = 5,
    NAME = 2,
    NUMBER = 2
};

struct field {
    bool found;
    uint64_t number;
    struct cursor bytes;
};

static struct cursor decompress(struct profile *profile, struct text *plain)
{
    struct text file = {0};
    struct error err;
    assert_ok(pprof_render(profile, &file, &err), err);
    profile_deinit(profile);

    assert_true(text_reserve(plain, 4 << 20));
    z_stream stream = {.next_in = (Bytef *)file.bytes,
                       .avail_in = (uInt)file.length,
                       .next_out = (Bytef *)plain->bytes,
                       .avail_out = (uInt)plain->capacity};
    assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    inflateEnd(&stream);
    text_deinit(&file);
    return cursor_over(plain->bytes, stream.total_out, false);
}

// Steps to the next field with this number.
static struct field next_field(struct cursor *message, unsigned number)
{
    while (cursor_left(message)) {
        uint64_t tag = cursor_uleb128(message);
        struct field field = {.found = true, .number = cursor_uleb128(message)};
        if (tag & 7)
            field.bytes = cursor_split(message, field.number);
        assert_false(message->overrun);
        if (tag >> 3 == number)
            return field;
    }
    return (struct field){0};
}

static struct field first_field(struct cursor message, unsigned number)
{
    return next_field(&message, number);
}

static struct cursor find_by_id(struct cursor file, unsigned number, uint64_t id)
{
    for (;;) {
        struct field field = next_field(&file, number);
        assert_true(field.found);
        if (first_field(field.bytes, ID).number == id)
            return field.bytes;
    }
}

// Appends the string that a field of `message` refers to.
static void append_string(struct text *out, struct cursor file, struct cursor message,
                          unsigned number)
{
    struct field string = next_field(&file, STRING);
    assert_true(string.found && !string.number);
    for (uint64_t index = first_field(message, number).number; index; index--)
        string = next_field(&file, STRING);
    assert_true(string.found);
    text_append(out, string.bytes.at, string.number);
}

static void append_location(struct text *out, struct cursor file, struct cursor location)
{
    text_append_string(out, " (");
    uint64_t mapping = first_field(location, MAPPING_ID).number;
    if (mapping)
        append_string(out, file, find_by_id(file, MAPPING, mapping), PATH);
    for (struct field line; (line = next_field(&location, LINE)).found;) {
        text_append_string(out, " ");
        append_string(out, file, find_by_id(file, FUNCTION, first_field(line.bytes, ID).number),
                      NAME);
        if (first_field(line.bytes, NUMBER).found)
            text_format(out, ":%" PRIu64, first_field(line.bytes, NUMBER).number);
    }
    text_append_string(out, ")");
}

// Takes the profile. Each sample is a line: its values, then (MAPPING FUNCTION...) from the leaf.
static void assert_samples(struct profile *profile, const char *expected)
{
    struct text plain = {0}, out = {0};
    struct cursor file = decompress(profile, &plain), rest = file;
    for (struct field sample; (sample = next_field(&rest, SAMPLE)).found;) {
        struct cursor values = first_field(sample.bytes, VALUES).bytes;
        text_format(&out, "%" PRIu64, cursor_uleb128(&values));
        text_format(&out, " %" PRIu64, cursor_uleb128(&values));
        for (struct cursor ids = first_field(sample.bytes, STACK).bytes; cursor_left(&ids);)
            append_location(&out, file, find_by_id(file, LOCATION, cursor_uleb128(&ids)));
        text_append_string(&out, "\n");
    }
    assert_string_equal(text_string(&out), expected);
    text_deinit(&out);
    text_deinit(&plain);
}

static void inlined_frames_share_the_location_of_their_host(void **state)
{
    (void)state;
    struct profile profile = profile_new();
    profile_add(&profile, 1, "main||a.c|5");
    profile_add(&profile, 2, "main||a.c|5;inlined_a||a.h|6;inlined_b||b.h|7");
    profile_add(&profile, 3, "main||a.c|5;inlined_a||a.h|6;read|libc.so");
    profile_add(&profile, 4, "[truncated];inlined_b||b.h|7;unknown|libc.so");
    assert_samples(&profile, "1 1000000 (/opt/app main:5)\n"
                             "2 2000000 (/opt/app inlined_b:7 inlined_a:6 main:5)\n"
                             "3 3000000 (/opt/libc.so read) (/opt/app inlined_a:6 main:5)\n"
                             "4 4000000 (/opt/libc.so) (/opt/app inlined_b:7) ( [truncated])\n");
}

static void empty_profile_has_no_samples(void **state)
{
    (void)state;
    struct profile profile = profile_new();
    assert_samples(&profile, "");
}

static void large_profile_keeps_its_totals_and_shares_locations(void **state)
{
    (void)state;
    enum {
        NAMES = 40,
        STACKS = 8000
    };
    struct random random = {1};
    struct profile profile = profile_new();
    for (int i = 0; i < STACKS; i++) {
        char stack[64];
        uint64_t bits = random_next(&random);
        snprintf(stack, sizeof stack, "f%d;f%d;f%d", (int)(bits % NAMES),
                 (int)((bits >> 16) % NAMES), (int)((bits >> 32) % NAMES));
        profile_add(&profile, 1 + (random_next(&random) >> 36), stack);
    }
    struct cost left = profile.nodes.items[0].total;

    struct text plain = {0};
    struct cursor file = decompress(&profile, &plain), rest = file;
    assert_true(cursor_left(&file) > 128 << 10); // several chunks
    for (struct field sample; (sample = next_field(&rest, SAMPLE)).found;) {
        struct cursor values = first_field(sample.bytes, VALUES).bytes;
        left.samples -= cursor_uleb128(&values);
        left.period -= cursor_uleb128(&values);
    }
    assert_int_equal(left.samples, 0);
    assert_int_equal(left.period, 0);
    int locations = 0;
    while (next_field(&file, LOCATION).found)
        locations++;
    assert_int_equal(locations, NAMES);
    text_deinit(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_frames_share_the_location_of_their_host),
        cmocka_unit_test(empty_profile_has_no_samples),
        cmocka_unit_test(large_profile_keeps_its_totals_and_shares_locations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
