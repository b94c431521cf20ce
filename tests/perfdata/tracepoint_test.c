// A tracepoint's payload, decoded by its recorded format.
#include "support/transcript.h"

#define FIELD(declaration, offset, size, is_signed) \
    "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"
#define PAYLOAD(bytes) ((struct byte_list){bytes, sizeof(bytes) - 1})

// `payload` is what follows the four bytes of common fields.
static struct transcript decode(struct scratch *scratch, const char *fields,
                                struct byte_list payload, bool big_endian)
{
    struct builder *b = builder_create(&(struct recording_spec){.big_endian = big_endian});
    add_event(b, .type = PERF_TYPE_TRACEPOINT, .config = 9, .sample_type = PERF_SAMPLE_RAW);
    builder_add_tracepoint_format(b, "other", "name: other\nID: 8\nformat:\n");
    if (fields)
        builder_add_tracepoint_format(
            b, "demo",
            arena_format(&scratch->strings,
                         "name: probe\nID: 9\nformat:\n%s\n%s\nprint fmt: \"%%d\", 1 / 0 ((\n",
                         FIELD("int common_pid", 0, 4, 1), fields));
    char raw[256] = "";
    memcpy(raw + 4, payload.items, payload.count);
    add_sample(b, .raw = {raw, 4 + payload.count});
    return transcribe_built(scratch, b, big_endian ? SAVE_PIPE : SAVE_FILE);
}

static void numbers(void **state)
{
    const char *fields =
        FIELD("s8 tiny", 4, 1, 1) FIELD("bool flag", 5, 1, 0) FIELD("short small", 6, 2, 1)
            FIELD("unsigned int large", 8, 4, 0) FIELD("const char * pointer", 12, 8, 0);
    struct byte_list payload = PAYLOAD("\xff\x01\xfe\xff\0\0\0\x80\x01\0\0\0\0\0\0\0");
    struct transcript t = decode(*state, fields, payload, false);
    assert_string_equal(t.fields, "tiny=-1 flag=1 small=-2 large=2147483648 pointer=1\n");
    assert_string_equal(t.events, "demo:probe events\n");
    assert_string_equal(t.diagnostics, "");
    assert_string_equal(decode(*state, fields, payload, true).fields,
                        "tiny=-1 flag=1 small=-257 large=128 pointer=72057594037927936\n");
}

static void fixed_arrays(void **state)
{
    const char *fields = FIELD("char comm[TASK_COMM_LEN]", 4, 4, 0) FIELD("char full[2]", 8, 2, 1)
        FIELD("__u8 address[4]", 10, 4, 0) FIELD("short pair[2]", 14, 4, 1)
            FIELD("struct odd blob", 18, 3, 0) FIELD("char rest[]", 21, 0, 1);
    struct byte_list payload = PAYLOAD("sh\0xok\x7f\0\0\xff\xff\xff\x02\0abctail");
    assert_string_equal(decode(*state, fields, payload, false).fields,
                        "comm='sh' full='ok' address='[127,0,0,255]' pair='[-1,2]' blob=x616263 "
                        "rest='tail'\n");
}

static void dynamic_fields(void **state)
{
    const char *fields = FIELD("__data_loc char[] path", 4, 4, 0)
        FIELD("__rel_loc char[] name", 8, 4, 0) FIELD("__data_loc u16[] list", 12, 4, 0);
    const char *expected = "path='/a' name='b' list='[257,514]'\n";
    struct byte_list little = PAYLOAD("\x10\0\3\0\7\0\1\0\x14\0\4\0/a\0b\1\1\2\2");
    struct byte_list big = PAYLOAD("\0\3\0\x10\0\1\0\7\0\4\0\x14/a\0b\1\1\2\2");
    assert_string_equal(decode(*state, fields, little, false).fields, expected);
    assert_string_equal(decode(*state, fields, big, true).fields, expected);
}

static void unusual_declarations(void **state)
{
    const char *fields = FIELD("const char __attribute__((user)) * name", 4, 4, 0)
        FIELD("__u8 address[sizeof(struct in_addr)]", 8, 4, 0)
            FIELD("__data_loc unsigned int[] lengths", 12, 4, 0) FIELD("u32 stack[]", 16, 0, 0);
    struct byte_list payload = PAYLOAD("\7\0\0\0\1\2\3\4\x10\0\4\0\5\0\0\0");
    assert_string_equal(decode(*state, fields, payload, false).fields,
                        "name=7 address='[1,2,3,4]' lengths='[5]' stack='[5]'\n");
}

static void elements_are_sized_by_their_type_where_the_length_is_no_number(void **state)
{
    const char *fields = FIELD("unsigned long words[2 * HALF]", 4, 8, 0)
        FIELD("s16 pairs[COUNT]", 4, 4, 1) FIELD("char *names[1]", 4, 8, 0)
            FIELD("struct odd things[COUNT]", 4, 2, 0) FIELD("__data_loc cpumask_t cpus", 12, 4, 0);
    struct byte_list payload = PAYLOAD("\1\1\0\0\0\0\0\0\4\0\2\0");
    assert_string_equal(decode(*state, fields, payload, false).fields,
                        "words='[257]' pairs='[257,0]' names='[257]' things=x0101 cpus=x0101\n");
}

static void bad_fields_are_counted_and_the_rest_kept(void **state)
{
    const char *fields = FIELD("int beyond", 400, 4, 1) FIELD("__data_loc char[] wild", 4, 4, 0)
        FIELD("int \"quoted", 4, 4, 1) FIELD("[", 4, 4, 1) FIELD("u8 good", 4, 1, 0);
    struct transcript t = decode(*state, fields, PAYLOAD("\5\0\xff\xff"), false);
    assert_string_equal(t.fields, "good=5\n");
    assert_string_equal(t.diagnostics, "skipped|demo:probe|4\n");
}

static void payload_is_kept_without_a_format(void **state)
{
    struct transcript t = decode(*state, NULL, PAYLOAD("12345678"), false);
    assert_string_equal(t.fields, "raw=x000000003132333435363738\n");
    assert_string_equal(t.diagnostics, "skipped|unknown tracepoint|1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(numbers),
        scratch_test(fixed_arrays),
        scratch_test(dynamic_fields),
        scratch_test(unusual_declarations),
        scratch_test(elements_are_sized_by_their_type_where_the_length_is_no_number),
        scratch_test(bad_fields_are_counted_and_the_rest_kept),
        scratch_test(payload_is_kept_without_a_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
