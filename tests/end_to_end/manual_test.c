// Holds --help, the man pages and the docs to the options, commands and columns that exist.
#include "support/scratch.h"

#define OPTIONS "grep -oE -- '--[a-z][a-z-]+' | sort -u"

static const char *const commands[] = {"cpexport", "cpquery"};

// The help is printed from the table that the parser uses.
static const char *options_of(struct scratch *s, const char *command)
{
    const char *options =
        scratch_run(s, "%s --help | grep -E '^ +-' | cut -c -28 | " OPTIONS, command);
    assert_contains(options, "--version");
    return options;
}

static void each_man_page_explains_exactly_its_commands_options(void **state)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(
            scratch_run(*state,
                        "grep -A 1 '^.TP' \"$PROJECT/docs/man/%s.1\" | tr -d '\\\\' | " OPTIONS,
                        commands[i]),
            options_of(*state, commands[i]));
}

static void each_commands_page_has_all_its_options(void **state)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(
            scratch_run(*state,
                        "for option in $(echo '%s'); do grep -qE -- \"$option([^a-z-]|$)\" "
                        "\"$PROJECT/docs/%s.md\" || echo $option; done",
                        options_of(*state, commands[i]), commands[i]),
            "");
}

static void the_docs_command_lines_use_only_options_that_exist(void **state)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        scratch_write_text(*state, "known", options_of(*state, commands[i]));
        const char *unknown = scratch_run(
            *state,
            "cat \"$PROJECT\"/README.md \"$PROJECT\"/docs/*.md | grep -oE '(^|[ `])%s [^`|#&)]*' | "
            "grep -v -e ' perf record' | " OPTIONS " >used; test -s used && comm -23 used known",
            commands[i]);
        assert_string_equal(unknown, "");
    }
}

static void each_report_is_in_the_man_page_and_the_docs(void **state)
{
    const char *missing = scratch_run(
        *state, "cpquery --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]*\\) .*/\\1/p' >names\n"
                "grep -q flamegraph names && for name in $(cat names); do\n"
                "  grep -A 1 '^.TP' \"$PROJECT/docs/man/cpquery.1\" | grep -qw $name &&\n"
                "  grep -q \"\\`$name\" \"$PROJECT/docs/cpquery.md\" || echo $name; done");
    assert_string_equal(missing, "");
}

static void the_schema_page_names_every_table_and_every_column_of_ours(void **state)
{
    const char *missing = scratch_run(
        *state,
        "cpexport -q \"$PROJECT/fixtures/demo/perf.data\" out.db && sqlite3 out.db \"\n"
        "  SELECT name FROM sqlite_schema WHERE type = 'table' UNION\n"
        "  SELECT c.name FROM sqlite_schema t, pragma_table_info(t.name) c\n"
        "  WHERE t.name GLOB '*_info' OR t.name IN ('recordings', 'functions', 'call_edges',\n"
        "    'stacks', 'sample_frames', 'sample_fields', 'branch_entries', 'diagnostics',\n"
        "    'call_path_totals', 'call_path_lines')\" >names && grep -q preorder names &&\n"
        "for name in $(cat names); do grep -qw $name \"$PROJECT/docs/schema.md\" || echo $name; "
        "done");
    assert_string_equal(missing, "");
}

static void the_docs_links_lead_to_files(void **state)
{
    const char *broken = scratch_run(
        *state, "for page in \"$PROJECT\"/README.md \"$PROJECT\"/docs/*.md; do\n"
                "  for link in $(grep -oE '\\]\\([^)#:]+[)#]' \"$page\" | tr -d '](#)'); do\n"
                "    test -e \"$(dirname \"$page\")/$link\" || echo $link; done; done");
    assert_string_equal(broken, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_man_page_explains_exactly_its_commands_options),
        scratch_test(each_commands_page_has_all_its_options),
        scratch_test(the_docs_command_lines_use_only_options_that_exist),
        scratch_test(each_report_is_in_the_man_page_and_the_docs),
        scratch_test(the_schema_page_names_every_table_and_every_column_of_ours),
        scratch_test(the_docs_links_lead_to_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
