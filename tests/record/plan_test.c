// The choices for machines that the tests cannot run on.
#include "record/plan.h"
#include "support/scratch.h"

static const struct host roomy = {
    .paranoid = 1,
    .has_cycles = true,
    .has_build_ids = true,
    .samples_kernel = true,
    .names_kernel = true,
    .tracefs = "/sys/kernel/tracing",
    .has_tracepoints = true,
    .most_frequency = 100000,
    .most_buffer = 1 << 30,
};

// perf's command and then the remarks, or the error.
static const char *plan_for(struct scratch *s, struct host host, struct wishes wishes)
{
    wishes.command = (char *[]){"/bin/true", NULL};
    wishes.call_graph = wishes.call_graph ? wishes.call_graph : "fp";
    struct plan plan = {0};
    struct error err;
    struct text result = {0};
    if (plan_make(&plan, &wishes, &host, &(struct symbol_search){.system_root = ""}, "g", &err))
        plan_append_command(&plan, "x", &result);
    else
        text_append_string(&result, err.message);
    vector_each (remark, &plan.remarks.list)
        text_format(&result, "\n%s", *remark);
    const char *kept = arena_copy_string(&s->strings, text_string(&result));
    text_deinit(&result);
    plan_deinit(&plan);
    return kept;
}

static void takes_the_best_that_the_machine_has(void **state)
{
    assert_string_equal(plan_for(*state, roomy, (struct wishes){.waits = true, .frequency = 99}),
                        "perf record -e cycles/freq=99/ --switch-events -e sched:sched_switch -e "
                        "sched:sched_waking --call-graph fp -m 16384K -k mono --sample-cpu "
                        "--buildid-mmap -o x -- /bin/true");
}

static void goes_on_with_less_and_says_what_to_do(void **state)
{
    struct host host = roomy;
    host.has_cycles = host.has_build_ids = host.has_tracepoints = host.names_kernel = false;
    host.tracefs = NULL;
    host.most_frequency = 500;
    const char *plan = plan_for(*state, host, (struct wishes){.waits = true, .frequency = 4000});
    assert_contains(plan, "-e cpu-clock/freq=500/ --switch-events -e context-switches/period=1/ ");
    assert_lacks(plan, "--buildid-mmap");
    assert_contains(plan, "sysctl kernel.perf_event_max_sample_rate=4000");
    assert_contains(plan, "sysctl kernel.kptr_restrict=0");
    assert_contains(plan, "mount -t tracefs");

    host.samples_kernel = false;
    plan = plan_for(*state, host, (struct wishes){.waits = true});
    assert_contains(plan,
                    "-e cpu-clock/freq=500/u --switch-events --call-graph fp --user-callchains");
    assert_contains(plan, "sysctl kernel.perf_event_paranoid=1");
    assert_contains(plan_for(*state, host, (struct wishes){.syscalls = true}),
                    "--syscalls needs tracepoints: tracefs is not mounted");
}

static void the_buffer_follows_the_samples_and_fits_the_limit(void **state)
{
    struct host host = roomy;
    struct wishes wishes = {.call_graph = "dwarf"};
    assert_contains(plan_for(*state, host, wishes), "dwarf,32768 -m 16384K");
    wishes.call_graph = "dwarf,4096";
    assert_contains(plan_for(*state, host, wishes), "dwarf,4096 -m 2048K");
    host.most_buffer = 600 << 10;
    assert_contains(plan_for(*state, host, wishes), "-m 512K");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(takes_the_best_that_the_machine_has),
        scratch_test(goes_on_with_less_and_says_what_to_do),
        scratch_test(the_buffer_follows_the_samples_and_fits_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
