// Reports go by the facts that the export stored, and not by what a name or an option looks like.
#include "support/sketch.h"

static void export_guest(struct scratch *scratch, int32_t pid, const char *database)
{
    struct builder *b = builder_create(&(struct recording_spec){.arch = "x86_64"});
    add_event(b, .name = "cpu-clock");
    add_sample(b, .mode = PERF_RECORD_MISC_GUEST_KERNEL, .pid = pid, .time = 1,
               .ip = 0xffffffff86000104);
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_write_text(scratch, arena_format(&scratch->strings, "guests/%d/proc/kallsyms", pid),
                       "ffffffff86000100 T halt\n");
    scratch_run(scratch, "cpexport -q --guestmount guests perf.data %s", database);
}

// Format 1 has the same rows, without the facts.
static void make_format_1(struct scratch *scratch, const char *database)
{
    scratch_run(
        scratch,
        "sqlite3 %s 'DROP TABLE symbol_kinds; PRAGMA user_version = 1; "
        "ALTER TABLE dso_info DROP stable_name; ALTER TABLE dso_info RENAME code TO unused; "
        "ALTER TABLE recordings RENAME has_lines TO unused'",
        database);
}

static void a_guests_function_is_the_same_under_another_pid(void **state)
{
    export_guest(*state, 77, "before.db");
    export_guest(*state, 78, "after.db");
    for (int format = 2; format > 0; format--) {
        const char *rows = scratch_run(*state, "cpquery before.db diff after.db --format csv");
        assert_string_equal(strchr(rows, '\n'),
                            "\n0.0,100.0,100.0,0.0,100.0,100.0,halt,[guest.kernel.kallsyms]\n");
        if (format == 2)
            make_format_1(*state, "after.db");
    }
}

static void export_unknowns(struct scratch *scratch, const char *options)
{
    struct sketch sketch = {scratch, builder_create(&(struct recording_spec){0}), 10, 0x1000, {0}};
    add_event(sketch.builder, .name = "cpu-clock");
    sketch_start(&sketch);
    sketch_sample(&sketch, "?1|unknown", .time = 1);
    sketch_export(&sketch, options, "out.db");
}

static void a_function_called_unknown_keeps_its_name(void **state)
{
    export_unknowns(*state, "");
    for (int format = 2; format > 0; format--) {
        const char *tree = scratch_run(*state, "cpquery out.db tree");
        assert_contains(tree, "1  unknown@0x1210\n");
        assert_contains(tree, "2    unknown\n");
        if (format == 2)
            make_format_1(*state, "out.db");
    }
}

static void a_folders_name_is_no_option(void **state)
{
    scratch_run(*state, "mkdir a--lines");
    export_unknowns(*state, "--symfs a--lines");
    for (int format = 2; format > 0; format--) {
        assert_contains(scratch_expect(*state, 1, "cpquery out.db lines unknown").err,
                        "has no source lines");
        if (format == 2)
            make_format_1(*state, "out.db");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_guests_function_is_the_same_under_another_pid),
        scratch_test(a_function_called_unknown_keeps_its_name),
        scratch_test(a_folders_name_is_no_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
