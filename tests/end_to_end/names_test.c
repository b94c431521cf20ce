// Names in real recordings of programs that were stripped, deleted, rebuilt or oddly made.
#include "support/recording_builder.h"
#include "support/scratch.h"

#include <sys/stat.h>

#define SPIN "\"$PROJECT/fixtures/programs/spin.c\""

// Another build, in which a name from the wrong file stands out.
#define BUILD_IMPOSTOR "gcc -Dleaf=impostor -o impostor " SPIN

static void export(struct scratch *scratch, const char *options)
{
    scratch_run(scratch, "cpexport -q -f %s perf.data out.db", options);
}

static const char *hottest(struct scratch *scratch, const char *dso)
{
    return scratch_query(scratch, "out.db",
                         "SELECT function FROM functions WHERE dso = '%s' "
                         "ORDER BY self_samples DESC LIMIT 1",
                         dso);
}

// As "verified|source", with the folder left out.
static const char *origin(struct scratch *scratch, const char *dso)
{
    return scratch_query(scratch, "out.db",
                         "SELECT verified, replace(symbol_source, '%s/', '') FROM dso_info "
                         "JOIN dsos USING (id) WHERE short_name = '%s'",
                         scratch->folder, dso);
}

static void assert_spin_unnamed(struct scratch *scratch, const char *cause)
{
    assert_string_equal(hottest(scratch, "spin"), "unknown");
    assert_contains(scratch_query(scratch, "out.db",
                                  "SELECT message FROM diagnostics WHERE subject = '%s/spin' "
                                  "AND count > 0",
                                  scratch->folder),
                    cause);
}

static void assembly_without_a_size_is_named(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch,
                "gcc -S -o - " SPIN " | grep -v '[.]size.leaf' | gcc -x assembler -o spin -"
                " && readelf -s spin | grep ' 0 FUNC .* leaf$'");
    scratch_record(scratch, "./spin 60");
    export(scratch, "");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
    assert_string_equal(origin(scratch, "spin"), "1|spin");
}

static void a_hot_stub_is_named(void **state)
{
    static const char *const flags[] = {"", "-fcf-protection -Wl,-z,ibtplt"};
    struct scratch *scratch = *state;
    scratch_write_text(scratch, "empty.cpp", "namespace ns { void empty() {} }");
    scratch_write_text(scratch, "caller.cpp",
                       "namespace ns { void empty(); }\n"
                       "int main() { for (int i = 0; i < 50000000; i++) ns::empty(); }");
    scratch_run(scratch, "g++ -O2 -shared -fPIC -o empty.so empty.cpp");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        scratch_run(scratch, "g++ -O2 %s -o caller caller.cpp \"$HOME/empty.so\"", flags[i]);
        scratch_record(scratch, "-F 20000 ./caller");
        export(scratch, "");
        assert_string_equal(scratch_query(scratch, "out.db",
                                          "SELECT DISTINCT function FROM functions WHERE "
                                          "dso = 'caller' AND function LIKE 'ns%%'"),
                            "ns::empty@plt");
    }
}

static void a_debug_link_of_the_same_name_is_followed_past_the_cache(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "mkdir -p bin/.debug && cd bin && gcc -g -o spin " SPIN
                         " && objcopy --only-keep-debug spin .debug/spin && strip spin"
                         " && objcopy --add-gnu-debuglink=.debug/spin spin");
    scratch_record(scratch, "bin/spin 60");
    export(scratch, "");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
    assert_string_equal(origin(scratch, "spin"), "1|bin/.debug/spin");

    const char *told = scratch_run(scratch, "cpexport -f -v perf.data out.db 2>&1");
    assert_contains(told, "/bin/spin: the binary, stripped");
    assert_contains(told, "/elf: the right build, but it adds nothing");
    assert_contains(told, "/bin/.debug/spin: the debug file");
}

static void a_rebuilt_binary_is_named_by_build_id_only(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "gcc -g -o spin " SPIN " && " BUILD_IMPOSTOR);
    scratch_record(scratch, "./spin 60");
    scratch_run(scratch, "mkdir kept && objcopy --only-keep-debug spin kept/spin.debug && "
                         "mv impostor spin");
    export(scratch, "");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
    assert_contains(origin(scratch, "spin"), "1|.debug/.build-id/");

    scratch_run(scratch, "mv .debug cache");
    export(scratch, "");
    assert_spin_unnamed(scratch, "its build id differs");
    export(scratch, "--buildid-dir cache");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
    export(scratch, "--debug-dir kept");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
    assert_string_equal(origin(scratch, "spin"), "1|kept/spin.debug");
}

static void a_binary_deleted_before_it_ran_keeps_its_path(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "gcc -o spin " SPIN " && install -D spin \"root$HOME/spin\"");
    scratch_record(scratch, "--buildid-mmap sh -c 'exec 3<spin; rm spin; exec /proc/self/fd/3 60'");
    export(scratch, "");
    assert_spin_unnamed(scratch, "was deleted");
    export(scratch, "--symfs root");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
}

// perf then lists the second build's id for the first one's mapping.
static void a_binary_replaced_during_the_recording_is_not_misnamed(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "gcc -o spin " SPIN " && " BUILD_IMPOSTOR);
    scratch_run(scratch, "install -D spin \"root$HOME/spin\"");
    scratch_record(scratch, "sh -c './spin 60; mv impostor spin'");
    export(scratch, "");
    assert_spin_unnamed(scratch, "during the recording");
    export(scratch, "--symfs root");
    assert_string_equal(hottest(scratch, "spin"), "leaf");
}

static void without_build_ids_only_the_same_file_gives_names(void **state)
{
    static const char *const changes[] = {
        "mv impostor spin", "rm spin && " BUILD_IMPOSTOR " -o spin", "cp impostor spin"};
    struct scratch *scratch = *state;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        scratch_run(scratch, "gcc -o spin " SPIN " && " BUILD_IMPOSTOR);
        scratch_record(scratch, "-z ./spin 60");
        export(scratch, "");
        assert_string_equal(hottest(scratch, "spin"), "leaf");
        assert_string_equal(origin(scratch, "spin"), "0|spin");
        scratch_run(scratch, "sleep 0.02 && %s", changes[i]);
        export(scratch, "");
        assert_spin_unnamed(scratch, "it has changed");
    }
}

static void mangled_names_are_decoded_unless_asked_otherwise(void **state)
{
    static const char query[] =
        "SELECT substr(name, 1, 21), length(name) > 2000, substr(linkage_name, 1, 21) "
        "FROM symbols LEFT JOIN symbol_info USING (id) "
        "WHERE name GLOB '*shapes*' OR name GLOB '*app[:6]*' ORDER BY 1, 3";
    struct scratch *scratch = *state;
    scratch_run(scratch, "g++ -o mangled \"$PROJECT/fixtures/programs/mangled.cpp\"");
    scratch_record(scratch, "./mangled");
    export(scratch, "");
    assert_string_equal(scratch_query(scratch, "out.db", query),
                        "app::legacy|0|_ZN3app6legacy17h0123\n"
                        "app::modern|0|_RNvCs1234_3app6moder\n"
                        "shapes::area|0|_ZN6shapes4areaEd\n"
                        "shapes::area|0|_ZN6shapes4areaEi\n"
                        "shapes::wide<0, 1, 2,|1|_ZN6shapes4wideIJLi0E");
    export(scratch, "--no-demangle");
    assert_contains(scratch_query(scratch, "out.db", query), "_ZN6shapes4areaEd|0|\n");
}

static void the_vdso_is_found_with_no_cache(void **state)
{
    struct scratch *scratch = *state;
    scratch_write_text(scratch, "clock.c",
                       "#include <time.h>\n"
                       "int main(void) { for (int i = 0; i < 30000000; i++) time(0); }");
    scratch_run(scratch, "gcc -o clock clock.c");
    scratch_record(scratch, "-N ./clock");
    export(scratch, "");
    assert_string_equal(origin(scratch, "[vdso]"), "1|[vdso]");
}

static void a_guest_without_a_folder_is_not_named_from_the_hosts_files(void **state)
{
    static const uint16_t modes[] = {PERF_RECORD_MISC_USER, PERF_RECORD_MISC_GUEST_USER};
    struct scratch *scratch = *state;
    const char *spin = scratch_path(scratch, "spin");
    uint64_t leaf =
        strtoull(scratch_run(scratch, "gcc -o spin " SPIN " && nm spin | grep ' leaf$'"), NULL, 16);
    struct stat status;
    assert_int_equal(stat(spin, &status), 0);
    struct builder *b = builder_create(&(struct recording_spec){0});
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        add_mmap(b, .mode = modes[i], .pid = 7, .start = 0x10000, .size = 0x4000, .path = spin,
                 .inode = status.st_ino);
        add_mmap(b, .mode = modes[i], .pid = 7, .start = 0x20000, .size = 0x1000, .path = "//anon");
        add_sample(b, .mode = modes[i], .pid = 7, .time = 10 * i + 1, .ip = 0x10000 + leaf);
        add_sample(b, .mode = modes[i], .pid = 7, .time = 10 * i + 2, .ip = 0x20000);
    }
    builder_save(b, scratch_path(scratch, "perf.data"), SAVE_FILE);
    builder_destroy(b);
    scratch_write_text(scratch, "root/tmp/perf-7.map", "20000 10 jitted\n");
    export(scratch, "--symfs root");
    assert_string_equal(scratch_query(scratch, "out.db",
                                      "SELECT symbol FROM samples_view WHERE id > 0 ORDER BY id"),
                        "leaf\njitted\nunknown\nunknown");
}

static void a_binary_written_over_is_noticed_however_the_recording_is_read(void **state)
{
    static const char *const cases[][2] = {{"-z ./spin 60", "- <perf.data"},
                                           {"-z --threads ./spin 60", "perf.data"}};
    struct scratch *scratch = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_run(scratch, "rm -f perf.data && gcc -o spin " SPIN " && " BUILD_IMPOSTOR);
        scratch_record(scratch, cases[i][0]);
        scratch_run(scratch, "sleep 0.02 && cp impostor spin && cpexport -q -f %s out.db",
                    cases[i][1]);
        assert_spin_unnamed(scratch, "it has changed");
    }
}

static void a_build_that_is_installed_again_keeps_its_names(void **state)
{
    struct scratch *scratch = *state;
    scratch_run(scratch, "gcc -o spin " SPIN);
    scratch_record(scratch, "-N ./spin 60");
    scratch_run(scratch, "sleep 0.02 && cp spin new && mv new spin");
    export(scratch, "");
    assert_string_equal(origin(scratch, "spin"), "1|spin");
    scratch_run(scratch, "sleep 0.02 && cp perf.data new && mv new perf.data");
    export(scratch, "");
    assert_string_equal(origin(scratch, "spin"), "1|spin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(assembly_without_a_size_is_named),
        scratch_test(a_hot_stub_is_named),
        scratch_test(a_debug_link_of_the_same_name_is_followed_past_the_cache),
        scratch_test(a_rebuilt_binary_is_named_by_build_id_only),
        scratch_test(a_binary_deleted_before_it_ran_keeps_its_path),
        scratch_test(a_binary_replaced_during_the_recording_is_not_misnamed),
        scratch_test(without_build_ids_only_the_same_file_gives_names),
        scratch_test(mangled_names_are_decoded_unless_asked_otherwise),
        scratch_test(the_vdso_is_found_with_no_cache),
        scratch_test(a_guest_without_a_folder_is_not_named_from_the_hosts_files),
        scratch_test(a_binary_written_over_is_noticed_however_the_recording_is_read),
        scratch_test(a_build_that_is_installed_again_keeps_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
