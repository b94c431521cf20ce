#include "record/event_rates.h"
#include "support/test.h"

static void the_rate_reaches_only_events_that_are_sampled(void **state)
{
    (void)state;
    static const struct {
        const char *typed, *rated;
        bool has_sampled, has_traced;
    } cases[] = {
        {"cpu-clock", "cpu-clock/freq=99/", true, false},
        {"cycles:upp", "cycles/freq=99/upp", true, false},
        {"cpu_core/cycles/u", "cpu_core/freq=99,cycles/u", true, false},
        {"cpu/event=1,umask=2/,r3c", "cpu/freq=99,event=1,umask=2/,r3c/freq=99/", true, false},
        {"intel_pt//", "intel_pt/freq=99/", true, false},
        {"page-faults/period=1/", "page-faults/period=1/", true, false},
        {"sched:sched_switch", "sched:sched_switch", false, true},
        {"sched:*, cycles", "sched:*, cycles/freq=99/", true, true},
        {"kmem:kmalloc/call-graph=no,max-stack=3/", "kmem:kmalloc/call-graph=no,max-stack=3/",
         false, true},
        {"mem:0x10/8:w,cs", "mem:0x10/8:w,cs/period=1/", false, true},
        {"{a,b}:S,c", "{a/freq=99/,b}:S,c/freq=99/", true, false},
        {"a,{b,c}:u,{d,e}:S", "a/freq=99/,{b/freq=99/,c/freq=99/}:u,{d/freq=99/,e}:S", true, false},
        {"", "", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text rated = {0};
        struct event_kinds kinds = {0};
        append_with_rates(&rated, cases[i].typed, 99, &kinds);
        assert_string_equal(text_string(&rated), cases[i].rated);
        assert_int_equal(kinds.has_sampled, cases[i].has_sampled);
        assert_int_equal(kinds.has_traced, cases[i].has_traced);
        text_deinit(&rated);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_reaches_only_events_that_are_sampled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
