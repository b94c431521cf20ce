// cpquery annotate, and the source text that it shares with cpquery lines.
#include "base/text.h"
#include "support/coded_recording.h"

#define NOPS "nop; nop; nop; nop; nop; nop; nop; nop; nop; nop"
#define SKID "cost lands after the instruction that caused it"

// Two loops, one in the other, and cold code at the end that jumps back.
static const char assembly[] = ".file 1 \"app.c\"; .type f,@function; f:\n"
                               ".loc 1 1; " NOPS "; je 4f\n"
                               ".loc 1 2; 1: inc %eax\n"
                               ".loc 1 3; 2: imul %eax, %eax; dec %ecx; jne 2b\n"
                               ".loc 1 2; dec %edx; jne 1b\n"
                               ".loc 1 4; 3: ret; " NOPS "; 4: nop; jmp 3b\n"
                               ".size f,.-f\n";

static void export_loops(struct scratch *scratch, const struct event_spec *event)
{
    scratch_write_text(scratch, "app.c", "\xef\xbb\xbfone\r\n\ttwo  \r\nthree \033[1m\r\nfour");
    scratch_write_text(scratch, "app.s", assembly);
    scratch_run(scratch, "gcc -shared -nostdlib -Wl,--build-id app.s -o app");
    uint64_t f = coded_address(scratch, "app", "f");
    struct builder *b = coded_start(scratch, "app", "x86_64", event);
    add_sample(b, .pid = CODED_PID, .ip = f + 0x11, .period = 70,
               .branches = WORDS(f + 0x13, f + 0xe, 1, f + 0x13, f + 0xe, 0));
    add_sample(b, .pid = CODED_PID, .ip = f + 0x17, .period = 20, .cpu = 1,
               .branches = WORDS(f + 0x17, f + 0xc, 0, f + 0x13, f + 0xe, 0));
    add_sample(b, .pid = CODED_PID, .ip = f + 0x25, .period = 10);
    coded_export(scratch, b, "");
}

static void loops_are_marked_and_cold_code_is_folded(void **state)
{
    export_loops(*state, NULL);
    struct outcome got = scratch_expect(*state, 0, "cpquery out.db annotate f");
    assert_string_equal(got.out, "Instructions of f in app: 3 samples\n"
                                 "  Share  Offset\n"
                                 "                     ... 10 instructions\n"
                                 "                     app.c:1  one\n"
                                 "              a        jz +0x24\n"
                                 "                     app.c:2  two\n"
                                 "              c  ,->   inc eax\n"
                                 "                 |   app.c:3  three \\x1b[1m\n"
                                 "              e  |,>   imul eax, eax\n"
                                 " 70.00%      11  ||    dec ecx\n"
                                 "             13  |`-   jnz +0xe\n"
                                 "                 |   app.c:2  two\n"
                                 "             15  |     dec edx\n"
                                 " 20.00%      17  `--   jnz +0xc\n"
                                 "                     app.c:4  four\n"
                                 "             19        ret\n"
                                 "             1a        nop\n"
                                 "             1b        nop\n"
                                 "                     ... 6 instructions\n"
                                 "                     app.c:4  four\n"
                                 "             22        nop\n"
                                 "             23        nop\n"
                                 "             24        nop\n"
                                 " 10.00%      25        jmp +0x19\n");
    assert_contains(got.err, SKID);
    const char *whole = scratch_run(*state, "cpquery out.db annotate f --min-percent 0");
    assert_lacks(whole, "...");
    assert_contains(whole, "app.c:1  one\n              0        nop\n");
    assert_contains(scratch_run(*state, "cpquery out.db annotate f --min-percent 15"),
                    "... 10 instructions, 10.00%\n");
}

static void it_takes_filters_weights_and_formats(void **state)
{
    export_loops(*state, &(struct event_spec){.name = "cycles:pp", .precise_ip = 2});
    assert_string_equal(scratch_expect(*state, 0, "cpquery out.db annotate f").err, "");
    assert_contains(scratch_run(*state, "cpquery out.db annotate f --cpu 1"), "100.00%      17");
    assert_contains(scratch_run(*state, "cpquery out.db annotate f --samples"), " 33.33%      11");
    const char *csv = scratch_run(*state, "cpquery out.db annotate f --format csv");
    assert_contains(csv, "percent,sym_offset,samples,period,instruction,file,line,");
    assert_contains(csv, "\n0.0,0,0,0,nop,");
    assert_contains(
        scratch_run(*state, "cpquery out.db annotate f --sql | sqlite3 -readonly out.db"),
        "\n70.0|17|1|70|dec ecx|");
    assert_contains(scratch_expect(*state, 0, "cpquery out.db annotate f --cpu 5").err,
                    "no samples");
}

static void only_a_terminal_gets_colour(void **state)
{
    export_loops(*state, NULL);
    const char *command = "script -qec 'cpquery out.db annotate f' /dev/null </dev/null";
    assert_contains(scratch_run(*state, "NO_COLOR= TERM=xterm %s", command), "\033[31m 70.00%");
    assert_lacks(scratch_run(*state, "NO_COLOR=1 TERM=xterm %s", command), "\033");
}

static const char *ask(struct scratch *scratch, const char *question)
{
    return scratch_run(scratch, "sqlite3 -readonly out.db <\"$PROJECT\"/sql/cookbook/%s.sql",
                       question);
}

static void jumps_have_their_counts(void **state)
{
    export_loops(*state,
                 &(struct event_spec){.name = "cycles",
                                      .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_BRANCH_STACK,
                                      .branch_sample_type = PERF_SAMPLE_BRANCH_ANY});
    const char *text = scratch_run(*state, "cpquery out.db annotate f");
    assert_contains(text, "jnz +0xe  (taken 3, mispredicted 1)\n");
    assert_contains(text, "jnz +0xc  (taken 1, mispredicted 0)\n");
    assert_contains(scratch_run(*state, "cpquery out.db annotate f --cpu 1"),
                    "jnz +0xe  (taken 1, mispredicted 0)\n");
    assert_true(has_prefix(ask(*state, "mispredicted_jumps"), "f|+0x13|3|1|jnz +0xe|"));
    assert_true(has_prefix(ask(*state, "hottest_instructions"), "cycles|70.0|f|+0x11|dec ecx|"));
}

static void a_moved_tree_is_found_and_only_regular_files_are_read(void **state)
{
    export_loops(*state, NULL);
    scratch_run(*state, "mkdir moved && mv app.c moved && mkfifo app.c");
    struct outcome got = scratch_expect(*state, 0, "cpquery out.db annotate f");
    assert_contains(got.out, "app.c:2\n");
    assert_contains(got.err, "/app.c is not shown: Not a regular file");
    got =
        scratch_expect(*state, 0, "rm app.c && truncate -s 65M app.c && cpquery out.db annotate f");
    assert_contains(got.err, "/app.c is not shown: File too large");
    got = scratch_expect(*state, 0, "rm app.c && cpquery out.db annotate f");
    assert_contains(got.err, "/app.c was not found; give its folder with --source-dir");
    got = scratch_expect(*state, 0, "cpquery out.db annotate f --source-dir moved");
    assert_contains(got.out, "app.c:2  two\n");
    assert_lacks(got.err, "app.c");
    assert_contains(scratch_expect(*state, 1, "cpquery out.db annotate f --source-dir none").err,
                    "none: ");
    scratch_run(*state, "touch -d '+1 hour' moved/app.c");
    assert_contains(scratch_expect(*state, 0, "cpquery out.db annotate f --source-dir moved").err,
                    "warning: moved/app.c is newer than the build");
}

static void shares_equal_those_of_perf(void **state)
{
    scratch_run(*state, "gcc -O2 -g \"$PROJECT\"/fixtures/programs/hot_loop.c -o app");
    scratch_record(*state, "./app 40");
    scratch_run(*state, "cpexport -q --annotate --inline perf.data out.db");
    const char *ours = scratch_run(
        *state, "cpquery out.db annotate work --sql >query && sqlite3 out.db \"SELECT printf("
                "'%%.2f %%x', percent, address) FROM ($(tr -d ';' <query)) WHERE samples\"");
    assert_true(strlen(ours) > 20);
    assert_string_equal(ours,
                        scratch_run(*state, "perf annotate -f --stdio -s work | awk "
                                            "'$2 == \":\" && $1 > 0 { print $1, $3 }' | tr -d :"));
    const char *text = scratch_run(*state, "cpquery out.db annotate work");
    assert_contains(text, "hot_loop.c:14  sum = mix(sum + i); // in the loop\n");
    assert_contains(text, "% 1000003; // in mix  (inlined mix)\n");
    assert_lacks(scratch_run(*state, "strings out.db"), "in the loop");

    assert_contains(scratch_expect(*state, 1, "cpquery out.db annotate mix").err,
                    "mix is inlined, so annotate a function that holds it: work");
    scratch_run(*state, "cpexport -q perf.data plain.db");
    assert_contains(scratch_expect(*state, 1, "cpquery plain.db annotate work").err,
                    "export the recording again with --annotate");
}

static void one_build_is_annotated_once_in_a_merge(void **state)
{
    export_loops(*state, NULL);
    struct builder *b = coded_start(*state, "app", "x86_64", NULL);
    add_sample(b, .pid = CODED_PID, .ip = coded_address(*state, "app", "f") + 0x17, .period = 100);
    scratch_run(*state, "mv out.db first.db");
    coded_export(*state, b, "");
    const char *text =
        scratch_run(*state, "cpexport -q -o both.db first.db out.db && cpquery both.db annotate f");
    assert_contains(text, "f in app: 4 samples\n");
    assert_contains(text,
                    "|     dec edx\n 60.00%      17  `--   jnz +0xc\n                     app.c:4");
}

static void a_function_comes_with_its_parts_and_clones(void **state)
{
    static const char *const names[] = {
        "f",     "f.cold",     "f.isra.0",  "f.isra.0.cold", "ff.cold",
        "_Z1gv", "_Z1gv.cold", "main.main", "main.cold",     "main.main.func1"};
    static const char *const asked[][2] = {{"f", "f f.cold f.isra.0 f.isra.0.cold"},
                                           {"f.isra.0", "f.isra.0 f.isra.0.cold"},
                                           {"f.cold", "f.cold"},
                                           {"ff", "ff.cold"},
                                           {"_Z1gv", "g g"},
                                           {"main.main", "main.main"}};
    struct text code = {0};
    text_append_string(&code, ".file 1 \"app.c\"\n");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text_format(&code, ".type %s,@function; %s: .loc 1 %zu; ret\n", names[i], names[i], i + 1);
    scratch_write_text(*state, "app.s", text_string(&code));
    text_deinit(&code);
    scratch_run(*state, "gcc -shared -nostdlib -Wl,--build-id app.s -o app");
    uint64_t f = coded_address(*state, "app", "f");
    struct builder *b = coded_start(*state, "app", "x86_64", NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_sample(b, .pid = CODED_PID, .ip = f + i, .period = 1);
    coded_export(*state, b, "--lines");
    for (size_t i = 0; i < 2 * COUNT_OF(asked); i++)
        assert_string_equal(scratch_run(*state,
                                        "cpquery out.db %s %s --format csv >rows && printf %%s "
                                        "\"$(sqlite3 '' '.import --csv rows r' "
                                        "'SELECT function FROM r ORDER BY 1' | xargs)\"",
                                        i % 2 ? "lines" : "annotate", asked[i / 2][0]),
                            asked[i / 2][1]);
    assert_contains(scratch_expect(*state, 1, "cpquery out.db lines main").err,
                    "no sampled function");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(loops_are_marked_and_cold_code_is_folded),
        scratch_test(it_takes_filters_weights_and_formats),
        scratch_test(a_function_comes_with_its_parts_and_clones),
        scratch_test(only_a_terminal_gets_colour),
        scratch_test(jumps_have_their_counts),
        scratch_test(a_moved_tree_is_found_and_only_regular_files_are_read),
        scratch_test(shares_equal_those_of_perf),
        scratch_test(one_build_is_annotated_once_in_a_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
