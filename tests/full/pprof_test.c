// Has Go's pprof read the files that we write.
#include "query/viewers/pprof.h"
#include "support/profile_builder.h"
#include "support/scratch.h"

static const char *run_pprof(struct scratch *scratch, const char *arguments)
{
    return scratch_run(scratch, "TZ=UTC go tool pprof %s out.pb.gz | tr -s ' '", arguments);
}

static void pprof_reads_every_part(void **state)
{
    struct profile profile = profile_new();
    profile.filters = "--pid 7";
    profile.sample_period = 1000000;
    profile.start_time = 86400000000000;
    profile.duration = 2000000000;
    profile_add(&profile, 5, "start|libc.so;main||a.c|5;inlined_sum<int>||a.h|6");
    profile_add(&profile, 3, "start|libc.so;unknown|zlib.so");
    profile_add(&profile, 2, "JS:<anonymous>|[JIT]");
    profile.functions.items[2].linkage_name = "_Z11inlined_sumIiEvv";

    struct text file = {0};
    struct error err;
    assert_ok(pprof_render(&profile, &file, &err), err);
    scratch_write(*state, "out.pb.gz", file.bytes, file.length);
    text_deinit(&file);
    profile_deinit(&profile);

    const char *raw = run_pprof(*state, "-raw");
    assert_contains(raw, "PeriodType: cpu-clock nanoseconds\nPeriod: 1000000\n");
    assert_contains(raw, "Time: 1970-01-02 00:00:00 +0000 UTC\nDuration: 2s\n");
    assert_contains(raw, "samples/count cpu-clock/nanoseconds[dflt]\n");
    assert_contains(raw, "inlined_sum<int> a.h:6 s=0(_Z11inlined_sumIiEvv)\n main a.c:5 ");

    const char *top = run_pprof(*state, "-top");
    assert_contains(top, "File: app\nBuild ID: 61\n/usr/bin/perf record -g ./app\n--pid 7\n");
    assert_contains(top, " 5ms 50.00% 50.00% 5ms 50.00% inlined_sum<int> (inline)\n");
    assert_contains(top, " 3ms 30.00% 80.00% 3ms 30.00% [zlib.so]\n");
    assert_contains(top, " 2ms 20.00% 100% 2ms 20.00% JS:<anonymous>\n");
    assert_contains(top, " 0 0% 100% 8ms 80.00% start\n");
}

static void totals_equal_those_of_the_database(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "cc -O1 -g -fno-omit-frame-pointer -o spin "
                         "\"$PROJECT\"/fixtures/programs/spin.c");
    static const char *const recordings[] = {"-g ./spin", "./spin"}; // with chains and without
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        scratch_record(scratch, recordings[i]);
        scratch_run(scratch, "cpexport -f --lines perf.data out.db && "
                             "cpquery out.db pprof -o - >out.pb.gz");
        const char *top = run_pprof(scratch, "-top -unit=ns");
        assert_contains(top, "File: spin\n");
        assert_contains(top,
                        scratch_query(scratch, "out.db",
                                      "SELECT 'of ' || sum(period) || 'ns total' FROM samples"));
        assert_contains(
            run_pprof(scratch, "-top -sample_index=samples -nodefraction=0 -focus '^leaf$'"),
            scratch_query(scratch, "out.db",
                          "SELECT 'accounting for ' || total_samples || ',' "
                          "FROM functions WHERE function = 'leaf'"));
        assert_contains(run_pprof(scratch, "-list '^leaf$'"), "sum += i;");
    }
}

static const char *hottest_instruction(struct scratch *scratch)
{
    return scratch_query(scratch, "out.db",
                         "SELECT printf(' %%d %%d %%x: ', count(*), count(*), address) "
                         "FROM samples JOIN instructions USING (symbol_id, sym_offset) "
                         "GROUP BY instructions.id ORDER BY count(*) DESC LIMIT 1");
}

static void disasm_puts_samples_at_their_instructions(void **state)
{
    static const char *const links[] = {"-pie", "-no-pie", "-pie -fuse-ld=lld"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        scratch_run(*state, "cc -O2 -g %s -o app \"$PROJECT\"/fixtures/programs/hot_loop.c",
                    links[i]);
        scratch_record(*state, "-g ./app 30");
        scratch_run(*state, "cpexport -qf --annotate --inline perf.data out.db && cpquery out.db "
                            "pprof -o - >out.pb.gz");
        assert_contains(run_pprof(*state, "-sample_index=samples -disasm work"),
                        hottest_instruction(*state));
    }
}

// As linked, its code has the same addresses as the program's.
static void disasm_finds_a_function_of_a_library(void **state)
{
    scratch_run(*state, "cc -O2 -g -shared -fPIC -fno-omit-frame-pointer -Dmain=run -o libhot.so "
                        "\"$PROJECT\"/fixtures/programs/hot_loop.c && "
                        "echo 'int run(int, char **); int main(int n, char **words) { "
                        "for (volatile int i = 0; i < 3000000;) i++; return run(n, words); }' | "
                        "cc -xc -o app - -L. -lhot -Wl,-rpath,\"$PWD\"");
    scratch_record(*state, "-g ./app 30");
    scratch_run(*state, "cpexport -q --annotate perf.data out.db && cpquery out.db pprof "
                        "--dso libhot.so -o - >out.pb.gz");
    assert_contains(run_pprof(*state, "-sample_index=samples -disasm work"),
                    hottest_instruction(*state));
}

static void filters_equal_those_of_pprof(void **state)
{
    static const char *const filters[][2] = {
        {"--focus slow", "-focus '^slow$'"},
        {"--focus touch --ignore fast", "-focus '^touch$' -ignore '^fast$'"},
        {"--hide touch", "-hide '^touch$'"},
        {"--comm other", "-tagfocus process=other"},
        {"--comm app", "-tagfocus thread=app"},
        {"--pid $(cat pid)", "-tagfocus pid=$(cat pid)"},
    };
    scratch_run(*state, "gcc \"$PROJECT\"/fixtures/programs/two_phases.c -o app && cp app other");
    scratch_record(*state, "-g sh -c './app; ./other'");
    scratch_run(*state, "cpexport -q perf.data out.db && cpquery out.db pprof -o out.pb.gz && "
                        "sqlite3 out.db \"SELECT pid FROM processes WHERE name = 'other'\" >pid");
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const char *ours =
            scratch_run(*state,
                        "cpquery out.db top --by function %s --format csv | tr -d '\\r' | "
                        "awk -F, '$7 ~ /^(main|fast|slow|touch)$/ {print $7, $3, $5}' | sort",
                        filters[i][0]);
        assert_contains(ours, "slow ");
        assert_string_equal(
            ours,
            scratch_run(*state,
                        "go tool pprof -top -sample_index=samples -nodefraction=0 %s out.pb.gz | "
                        "awk '$6 ~ /^(main|fast|slow|touch)$/ {print $6, $1, $4}' | sort",
                        filters[i][1]));
    }
}

static void gos_profiles_have_its_totals(void **state)
{
    static const char *const types[][3] = {{"cpu", "cpu", "ns"},
                                           {"cpu", "samples", "count"},
                                           {"heap", "alloc_space", "B"},
                                           {"heap", "inuse_objects", "count"},
                                           {"mutex", "delay", "ns"}};
    scratch_run(*state, "go build -o app \"$PROJECT\"/fixtures/programs/profiled.go && ./app && "
                        "gunzip heap.pb.gz && "
                        "for it in cpu heap mutex; do cpexport -q $it.pb* $it.db || exit; done");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *ours = scratch_run(*state,
                                       "sqlite3 -separator ' ' %s.db \"SELECT function, "
                                       "sum(self_period), sum(total_period) FROM functions "
                                       "WHERE event = '%s' AND function GLOB 'main.*' GROUP BY 1 "
                                       "HAVING sum(total_period)\" | LC_ALL=C sort",
                                       types[i][0], types[i][1]);
        assert_contains(ours, "main.work ");
        assert_string_equal(
            ours,
            scratch_run(*state,
                        "go tool pprof -top -nodefraction=0 -sample_index=%s -unit=%s %s.pb* | "
                        "awk '$6 ~ /^main[.]/ && $4 + 0 { printf \"%%s %%.0f %%.0f\\n\", $6, $1, "
                        "$4 }' | LC_ALL=C sort",
                        types[i][1], types[i][2], types[i][0]));
    }
    assert_contains(scratch_run(*state, "cpquery cpu.db top"), "main.step (inlined)");
    assert_contains(scratch_run(*state, "cpquery cpu.db top --by field:tenant --format csv"), ",b");
    assert_contains(scratch_run(*state, "cpquery cpu.db lines main.work"), "profiled.go:");
    assert_contains(
        scratch_expect(*state, 1, "head -c 300 heap.pb > cut && cpexport cut cut.db").err,
        "cut: is a damaged pprof profile");
}

// Go's profile-guided optimisation counts a call's line from it.
static void functions_have_their_start_lines(void **state)
{
    scratch_run(*state, "cc -O2 -g -o app \"$PROJECT\"/fixtures/programs/hot_loop.c");
    scratch_record(*state, "-g ./app 30");
    scratch_run(*state,
                "cpexport -q --lines --inline perf.data one.db && cpexport -q -o out.db one.db && "
                "cpquery out.db pprof -o first.pb.gz && cpexport -q first.pb.gz back.db && cpquery "
                "back.db pprof -o out.pb.gz");
    scratch_run(*state, "go tool pprof -raw out.pb.gz > raw && grep ' work .* s=10' raw && "
                        "grep ' mix .* s=5' raw");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(gos_profiles_have_its_totals),
        scratch_test(functions_have_their_start_lines),
        scratch_test(pprof_reads_every_part),
        scratch_test(filters_equal_those_of_pprof),
        scratch_test(disasm_puts_samples_at_their_instructions),
        scratch_test(disasm_finds_a_function_of_a_library),
        scratch_test(totals_equal_those_of_the_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
