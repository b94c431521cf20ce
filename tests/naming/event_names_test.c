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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_bare_name_has_no_pmu_terms_or_modifiers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
