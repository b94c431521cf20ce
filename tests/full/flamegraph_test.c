// Opens flame graphs in headless Chromium. What each must do is in flamegraph_scenarios.js.
#include "support/profile_builder.h"
#include "support/scratch.h"
#include "web/flamegraph.h"

#include <unistd.h>

static void run_scenario(struct scratch *scratch, const char *scenario)
{
    scratch_run(scratch,
                "{ echo '<script type=\"module\">';"
                "  cat \"$PROJECT\"/tests/full/flamegraph_driver.js"
                "      \"$PROJECT\"/tests/full/flamegraph_scenarios.js;"
                "  echo 'run(scenarios.%s)</script>'; } >>page.html",
                scenario);
    assert_contains(
        scratch_run(scratch,
                    "chromium %s --headless --disable-gpu --disable-quic --no-first-run"
                    " --disable-background-networking --disable-component-update --disable-sync"
                    " --user-data-dir=browser --window-size=1032,700 --force-device-scale-factor=2"
                    " --dump-dom \"file://$PWD/page.html\"",
                    geteuid() ? "" : "--no-sandbox"),
        ">verdict: passed<");
}

// Takes the profiles. `before` is NULL unless they are compared.
static void check_page(struct scratch *scratch, const char *scenario, struct profile *before,
                       struct profile *profile)
{
    struct text page = {0};
    struct error err;
    assert_ok(before ? flamegraph_render_diff(before, profile, &page, &err)
                     : flamegraph_render(profile, &page, &err),
              err);
    scratch_write(scratch, "page.html", page.bytes, page.length);
    text_deinit(&page);
    if (before)
        profile_deinit(before);
    profile_deinit(profile);
    run_scenario(scratch, scenario);
}

static void mouse_and_keys_work(void **state)
{
    struct profile profile = profile_new();
    profile.filters = "--pid 7";
    profile_add(&profile, 5, "main;walk||walk.c|10");
    profile_add(&profile, 25, "main;walk||walk.c|12;walk;walk");
    profile_add(&profile, 10, "main;walk||walk.c|11;inlined_step");
    profile_add(&profile, 10, "main;run;script|[JIT]|||100");
    profile_add(&profile, 5, "main;run;script|[JIT]|||200");
    profile_add(&profile, 4, "main;run;twin||||100");
    profile_add(&profile, 6, "main;run;twin||||200");
    profile_add(&profile, 2, "main;run;unknown||||100");
    profile_add(&profile, 3, "main;run;unknown||||200");
    profile_add(&profile, 20, "main;io;read|[kernel]");
    profile_add(&profile, 10, "[truncated];walk");
    check_page(*state, "controls", NULL, &profile);
}

static void hostile_names_stay_text(void **state)
{
    struct profile profile = profile_new();
    profile.command_line = "perf </title><i>";
    profile.event = "<u>";
    profile.unit = "<s>";
    profile.filters = "--comm <em>";
    profile_add(&profile, 1, "</script><img src=x onerror=alert(1)>|<b>.so|</SCRIPT>.c|1");
    profile_add(&profile, 1, "<!--<script>");
    profile_add(&profile, 1, "<!-- style, data and script -->");
    profile_add(&profile, 1, "%s ${x} $& {{x}}");
    profile_add(&profile, 1, "\"'\\ \t\n\u2028\U0001f525");
    check_page(*state, "hostileNames", NULL, &profile);
}

static void empty_profile_says_so(void **state)
{
    struct profile profile = profile_new();
    check_page(*state, "empty", NULL, &profile);
}

static void deep_and_narrow_frames_can_be_reached(void **state)
{
    struct text stack = {0};
    for (int i = 0; i < 100000; i++)
        text_append_string(&stack, "recurse;");
    text_append_string(&stack, "innermost");
    struct profile profile = profile_new();
    profile_add(&profile, 1000000, text_string(&stack));
    profile_add(&profile, 1, "haystack;needle");
    text_deinit(&stack);
    check_page(*state, "deepAndNarrow", NULL, &profile);
}

static void diff_matches_by_name(void **state)
{
    struct profile before = profile_new(), after = profile_new();
    profile_add(&before, 40, "main;shrank");
    profile_add(&before, 30, "main;removed");
    profile_add(&before, 20, "main;grew||a.c|1|100");
    profile_add(&before, 10, "main;script|[JIT]|||100");
    profile_add(&after, 20, "main;script|[JIT]|||900");
    profile_add(&after, 100, "main;grew||a.c|7|300");
    profile_add(&after, 40, "main;added");
    profile_add(&after, 40, "main;shrank");
    check_page(*state, "diff", &before, &after);
}

static void diff_matches_two_builds_of_a_real_program(void **state)
{
    static const char *const flags[] = {"-O0 -no-pie", "-O1 -fPIE -pie"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        scratch_run(*state,
                    "cc %s -fno-omit-frame-pointer -o spin \"$PROJECT\"/fixtures/programs/spin.c",
                    flags[i]);
        scratch_record(*state, "-g ./spin");
        scratch_run(*state, "cpexport perf.data %zu.db", i);
    }
    scratch_run(*state, "cpquery 0.db diff 1.db -o page.html");
    run_scenario(*state, "twoBuilds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(mouse_and_keys_work),
        scratch_test(hostile_names_stay_text),
        scratch_test(empty_profile_says_so),
        scratch_test(deep_and_narrow_frames_can_be_reached),
        scratch_test(diff_matches_by_name),
        scratch_test(diff_matches_two_builds_of_a_real_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
