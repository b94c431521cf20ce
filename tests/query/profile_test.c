#include "query/group/profile.h"
#include "support/sched_recording.h"
#include "support/sketch.h"

#include <inttypes.h>

// A line for each node: its index and its parent's, its function, and its own and total period.
static const char *describe(struct scratch *scratch, const struct selection_options *options)
{
    struct selection selection;
    struct profile profile = {0};
    struct error err;
    assert_ok(selection_open(&selection, scratch_path(scratch, "out.db"), options, &err), err);
    assert_ok(profile_load(&profile, &selection, &err), err);
    selection_close(&selection);

    const struct profile_node *nodes = profile.nodes.items;
    const char *lines = arena_format(&scratch->strings, "%s [%s] %" PRIu64 "\n", profile.event,
                                     profile.filters, nodes[0].total.period);
    for (uint32_t i = 1; i < profile.nodes.count; i++) {
        const struct profile_function *function = &profile.functions.items[nodes[i].function];
        assert_true(nodes[i].parent < i);
        lines = arena_format(&scratch->strings, "%s%u<%u %s %s %s %" PRIu64 "/%" PRIu64 "\n", lines,
                             i, nodes[i].parent, function->name, function_kind_name(function->kind),
                             function->dso, nodes[i].self.period, nodes[i].total.period);
    }
    profile_deinit(&profile);
    return lines;
}

static void holds_only_the_selected_paths(void **state)
{
    sketch_example(*state, "--max-stack 3", "out.db");
    assert_string_equal(
        describe(*state, &(struct selection_options){.filters = {{FILTER_TIME, "5,"}}}),
        "cpu-clock:pH [--time 5,] 20\n"
        "1<0 [truncated] truncated unknown 0/10\n"
        "2<1 parse jit [JIT] 0/10\n"
        "3<2 entry kernel [kernel.kallsyms] 0/10\n"
        "4<3 copy kernel [kernel.kallsyms] 10/10\n"
        "5<0 main jit [JIT] 0/6\n"
        "6<5 unknown unknown [JIT] 6/6\n"
        "7<0 leaf jit [JIT] 4/4\n");
    assert_string_equal(describe(*state, &(struct selection_options){.event = "alignment-faults"}),
                        "alignment-faults [] 0\n");
}

static void a_node_tells_waiting_from_running(void **state)
{
    sketch_waits(*state, "cpu-clock", "out.db");
    struct selection_options options = {
        .filters = {{FILTER_FOCUS, "take_lock"}}, .weighing = WEIGH_WALL, .hides_kernel = true};
    struct selection selection;
    struct profile profile = {0};
    struct error err;
    assert_ok(selection_open(&selection, scratch_path(*state, "out.db"), &options, &err), err);
    assert_ok(profile_load(&profile, &selection, &err), err);
    selection_close(&selection);
    assert_string_equal(profile.event, "wall");
    assert_string_equal(profile.unit, "nanoseconds");
    assert_int_equal(profile.nodes.count, 3);
    assert_int_equal(profile.nodes.items[1].waiting.period, 0);
    assert_int_equal(profile.nodes.items[2].self.period, 70000000);
    assert_int_equal(profile.nodes.items[2].waiting.period, 60000000);
    profile_deinit(&profile);
}

static void rollups_give_what_a_recount_gives(void **state)
{
    sketch_example(*state, "", "out.db");
    const char *rolled_up = describe(*state, &(struct selection_options){0});
    const char *counted =
        describe(*state, &(struct selection_options){.filters = {{FILTER_CPU, "0-9"}}});
    assert_string_equal(strchr(rolled_up, ']'), strchr(counted, ']'));
    assert_contains(rolled_up, "] 100\n1<0 main jit [JIT] 0/96\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(holds_only_the_selected_paths),
        scratch_test(a_node_tells_waiting_from_running),
        scratch_test(rollups_give_what_a_recount_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
