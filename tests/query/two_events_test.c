// top -e A,B.
#include "support/sketch.h"

#define PRINTS(words, expected) \
    assert_string_equal(scratch_run(*state, "cpquery out.db %s", words), expected)
#define SAYS(status, words, part) \
    assert_contains(scratch_expect(*state, status, "cpquery out.db %s", words).err, part)
#define COLUMNS(list) " --format csv | tr -d '\\r' | cut -d, -f" list " | xargs"

// As from perf record -e '{cycles,instructions}:S', in which a sample has both counters' totals.
static void sketch_group(struct scratch *scratch)
{
    struct builder *b = builder_create(&(struct recording_spec){0});
    struct event_spec event = {.name = "cpu/cycles,period=9/",
                               .sample_type = DEFAULT_SAMPLE_TYPE | PERF_SAMPLE_READ,
                               .read_format = PERF_FORMAT_ID | PERF_FORMAT_GROUP};
    builder_add_event(b, &event);
    event.name = "instructions";
    builder_add_event(b, &event);
    struct sketch sketch = {scratch, b, 10, 0x100000, {0}};
    sketch_start(&sketch);
    sketch_sample(&sketch, "main|chase", .time = 1, .counters = WORDS(600, 100));
    sketch_sample(&sketch, "main|add", .time = 2, .counters = WORDS(700, 500));
    sketch_sample(&sketch, "main|add#2", .time = 3, .counters = WORDS(900, 800));
    sketch_sample(&sketch, "main|stall", .time = 4, .counters = WORDS(1000, 800));
    sketch_export(&sketch, "", "out.db");
}

static void a_group_has_its_ratios(void **state)
{
    sketch_group(*state);
    PRINTS(
        "top -e cycles,instructions",
        "Self cycles  instructions  Ratio  Total cycles  instructions  Ratio  DSO           "
        "Function\n"
        "     30.00%        87.50%  0.429        30.00%        87.50%  0.429  [JIT] tid 10  add\n"
        "     60.00%        12.50%      6        60.00%        12.50%      6  [JIT] tid 10  chase\n"
        "     10.00%         0.00%      -        10.00%         0.00%      -  [JIT] tid 10  stall\n"
        "      0.00%         0.00%      -       100.00%       100.00%   1.25  [JIT] tid 10  "
        "main\n");
    PRINTS("top -e '{ instructions, cpu/cycles,period=9/ }:S' --by pid" COLUMNS("4,10,13-"),
           "self_period,other_self_period,self_ratio,total_ratio,pid 800,1000,0.8,0.8,10\n");
    PRINTS("top -e cpu/cycles,period=9/ -n 1" COLUMNS("4"), "self_period 600\n");
    PRINTS("top -e cycles,instructions --hide 'add' --weight 'period + 100' --where 'time > 1' "
           "-s total -n 1" COLUMNS("4,10,15"),
           "self_period,other_self_period,function 500,900,main\n");
}

static void the_printed_query_gives_the_same_rows(void **state)
{
    static const char *const options[] = {"", "--pid 10 --no-kernel", "--by thread,dso --samples"};
    sketch_example(*state, "", "out.db");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        scratch_run(
            *state,
            "top='cpquery out.db top -e page-faults,cpu-clock %s'; "
            "diff <($top --format csv | tr -d '\\r\"' | cut -d, -f1-12,15-) "
            "<($top --sql | sqlite3 -csv -header out.db | tr -d '\\r\"' | cut -d, -f1-12,15-)"
            " && $top | grep -q app\\\\\\|leaf",
            options[i]);
}

static void only_two_events_and_only_in_top(void **state)
{
    sketch_example(*state, "", "out.db");
    SAYS(2, "tree -e cpu-clock,page-faults", "tree takes one event; top takes two");
    SAYS(2, "top -e cpu-clock,page-faults,alignment-faults", "one event, or two");
    SAYS(2, "top -e cpu-clock,", "one event, or two");
    SAYS(2, "top -e cpu-clock,cpu-clock:pH", "names cpu-clock:pH twice");
    SAYS(2, "top -e cpu-clock,page-faults --off-cpu", "two events");
    SAYS(1, "top -e cpu-clock,faults", "nearest: page-faults");
    SAYS(0, "top -e cpu-clock,alignment-faults", "no samples of alignment-faults were selected");
    SAYS(0, "top -e cpu-clock,alignment-faults", "showing cpu-clock:pH and alignment-faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_group_has_its_ratios),
        scratch_test(the_printed_query_gives_the_same_rows),
        scratch_test(only_two_events_and_only_in_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
