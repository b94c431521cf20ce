#include "naming/event_names.h"
#include "support/test.h"

static void a_bare_name_has_no_pmu_terms_or_modifiers(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cycles", "cycles"},
        {"cycles:ppp", "cycles"},
        {"cpu-clock:uhH", "cpu-clock"},
        {"cpu-clock/freq=999/", "cpu-clock"},
        {"cpu-clock/no-inherit,period=5/u", "cpu-clock"},
        {"cpu_core/cycles/P", "cycles"},
        {"cpu_atom/cycles:u/", "cycles"},
        {"cpu/mem-loads,ldlat=30/P", "mem-loads"},
        {"cpu/event=0x3c,period=9,umask=1/k", "cpu/event=0x3c,umask=1/"},
        {"intel_pt//u", "intel_pt"},
        {"sched:sched_switch", "sched:sched_switch"},
        {"sched:sched_switch:k", "sched:sched_switch"},
        {"sched:sched_switch/call-graph=no/", "sched:sched_switch"},
        {"probe_app:keep", "probe_app:keep"},
        {"probe_app:keep:u", "probe_app:keep"},
        {"mem:0x1000/8:w", "mem:0x1000/8:w"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text bare = {0};
        event_bare_name(cases[i][0], &bare);
        assert_string_equal(text_string(&bare), cases[i][1]);
        text_deinit(&bare);
    }
}

static void a_typed_name_finds_its_events(void **state)
{
    (void)state;
    static const struct {
        const char *name, *typed;
        enum event_match match;
    } cases[] = {
        {"cycles:u", "cycles:u", EVENT_EXACTLY},
        {"cycles", "Cycles", EVENT_BUT_FOR_CASE},
        {"cycles:u", "cycles", EVENT_BY_PART},
        {"cpu_core/cycles/", "cycles", EVENT_BY_PART},
        {"cpu_atom/cycles:u/", "cycles:u", EVENT_BY_PART},
        {"cpu_core/cycles/P", "cpu_core/cycles", EVENT_BY_PART},
        {"cpu-clock/freq=999/", "cpu-clock", EVENT_BY_PART},
        {"cpu_core/cycles/", "cyc*s", EVENT_BY_GLOB},
        {"ref-cycles", "cycles", EVENT_DIFFERS},
        {"cycles:u", "cycles:k", EVENT_DIFFERS},
        {"sched:sched_switch", "sched", EVENT_DIFFERS},
        {"intel_pt//u", "", EVENT_DIFFERS},
    };
    struct text scratch = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(event_match(cases[i].name, cases[i].typed, &scratch), cases[i].match);
    text_deinit(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_has_no_pmu_terms_or_modifiers),
        cmocka_unit_test(a_typed_name_finds_its_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
