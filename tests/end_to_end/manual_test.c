// Holds --help, the man pages and the docs to the options, commands and columns that exist.
#include "support/scratch.h"

#define OPTIONS "grep -oE -- '--[a-z][a-z-]+' | sort -u"

// Runs the script for each command, with $command, its $page, and its options in the file `known`.
// The help is printed from the table that the parser uses.
static const char *for_each_command(struct scratch *s, const char *script)
{
    return scratch_run(s,
                       "for main in \"$PROJECT\"/src/cli/*_main.c; do\n"
                       "  command=$(basename \"$main\" _main.c); page=$PROJECT/docs/$command.md\n"
                       "  $command --help | sed -nE '/^  --/{p;d}; s/^(  [ -].{25}).*/\\1/p' |\n"
                       "  " OPTIONS " >known\n"
                       "  grep -q -e --version known || exit 1\n"
                       "  %s\n"
                       "done",
                       script);
}

static void each_commands_tables_explain_exactly_its_options(void **state)
{
    const char *script =
        "grep -h '^| `-' \"${page%.md}\"*.md | cut -d '|' -f 2 | " OPTIONS " | comm -3 - known";
    assert_string_equal(for_each_command(*state, script), "");
}

static void each_man_page_has_its_sections_and_a_term_for_each_option(void **state)
{
    const char *script = "\"$PROJECT\"/scripts/packaging/make-man \"$page\" 1.0 >man || exit 1\n"
                         "for section in NAME SYNOPSIS DESCRIPTION 'SEE ALSO'; do\n"
                         "  grep -qx \"$section\" man || echo $command lacks $section; done\n"
                         "sed 's/\\\\-/-/g' man | grep '^\\\\fB-' | " OPTIONS " | comm -13 - known";
    assert_string_equal(for_each_command(*state, script), "");
}

static void the_docs_command_lines_use_only_options_that_exist(void **state)
{
    const char *script =
        "cat \"$PROJECT\"/README.md \"$PROJECT\"/docs/*.md |\n"
        "grep -oE \"(^|[ \\`])$command [^\\`|#&)]*\" | grep -v -e ' perf record' |\n"
        "sed -E 's/--before-rest//; s/--(before|after)-/--/g' |\n" OPTIONS // a filter for one side
        " | tee -a used | comm -23 - known";
    assert_string_equal(for_each_command(*state, script), "");
    assert_contains(scratch_run(*state, "cat used"), "--kallsyms");
}

static void each_subcommand_is_on_its_commands_page(void **state)
{
    const char *script =
        "$command --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z][a-z-]*\\) .*/\\1/p' |\n"
        "tee -a names | while read -r name; do\n"
        "  grep -qE \"\\`($command )?$name\" \"$page\" || echo $command $name; done";
    assert_string_equal(for_each_command(*state, script), "");
    assert_contains(scratch_run(*state, "cat names"), "flamegraph");
}

static void the_schema_page_names_every_table_and_every_column_of_ours(void **state)
{
    const char *missing = scratch_run(
        *state,
        "cpexport -q \"$PROJECT/fixtures/demo/perf.data\" out.db && sqlite3 out.db \"\n"
        "  SELECT name FROM sqlite_schema WHERE type = 'table' UNION\n"
        "  SELECT c.name FROM sqlite_schema t, pragma_table_info(t.name) c\n"
        "  WHERE t.type IN ('table', 'view')\n"
        "    AND t.name NOT IN ('$(sed -nE 's/^CREATE \\w+ (\\w+).*/\\1/p' "
        "\"$PROJECT\"/sql/schema/perf_* |\n"
        "                          sed -z \"s/\\n/','/g\")')\" >names && grep -q ready_time names "
        "&&\n"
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
        scratch_test(each_commands_tables_explain_exactly_its_options),
        scratch_test(each_man_page_has_its_sections_and_a_term_for_each_option),
        scratch_test(the_docs_command_lines_use_only_options_that_exist),
        scratch_test(each_subcommand_is_on_its_commands_page),
        scratch_test(the_schema_page_names_every_table_and_every_column_of_ours),
        scratch_test(the_docs_links_lead_to_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
