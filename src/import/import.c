#include "import/import.h"

#include "import/folded.h"
#include "import/perf_script.h"
#include "import/pprof.h"
#include "import/script_lines.h"
#include "perfdata/container/mistakes.h"

static const struct import_format perf_script = {"perf script", perf_script_read},
                                  folded = {"folded", folded_read}, pprof = {"pprof", pprof_read};

// Some lines fit both, as `sh 4711` does, so the lines at the start vote.
static const struct import_format *format_of_text(const struct source *source, struct error *err)
{
    size_t for_script = 0, for_folded = 0, others = 0;
    bool has_perfs_header = false;
    for (struct cursor text = source_ahead(source), line;
         source_split_line(source, &text, &line);) {
        struct cursor bare = trimmed(line), stack;
        if (!cursor_left(&bare) || starts_with(bare, "#")) {
            has_perfs_header |= starts_with(bare, "# captured on");
            continue;
        }
        bool is_folded = folded_split(bare, &stack, &(struct cursor){0}) && cursor_left(&stack);
        enum script_mark mark = script_mark_of(line);
        if (is_folded && (!mark || (mark != MARK_TIME && find_text(stack, ";"))))
            for_folded++;
        else if (mark)
            for_script++;
        else
            others++;
    }
    if (for_folded > for_script)
        return &folded;
    if (for_script || (has_perfs_header && !others))
        return &perf_script;
    error_set(err, ERROR_INPUT,
              "%s: is text, but has no sample as `perf script` prints it, and no folded stack such "
              "as `main;work 12`",
              source->file.input.name);
    return NULL;
}

const struct import_format *import_format_of(struct source *source, struct error *err)
{
    struct cursor start = source_ahead(source);
    const struct other_file *file = &source->file;
    if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff")) {
        error_set(err, ERROR_INPUT,
                  "%s: is text in UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`",
                  file->input.name);
        return NULL;
    }
    enum file_kind kind = file_kind_of(start.at, cursor_left(&start));
    if (kind == FILE_TEXT)
        return source_begin_text(source, err) ? format_of_text(source, err) : NULL;
    if (kind == FILE_OTHER && pprof_starts(start))
        return &pprof;
    error_set(err, ERROR_INPUT, "%s: %s", file->input.name,
              describe_mistake(file->start, file->start_size));
    return NULL;
}

bool import_profile(const struct import_job *job, struct export_outcome *outcome, struct error *err)
{
    struct importer importer = {.source = job->source,
                                .settings = job->settings,
                                .workers = job->workers,
                                .outcome = outcome,
                                .err = err,
                                .row.input_format = string_cell(job->format->name)};
    if (job->settings->calls || job->settings->annotate || job->asks_for_spans)
        diagnostics_add(&outcome->diagnostics, DIAGNOSTIC_UNUSABLE_FILE,
                        job->source->file.input.name, 1,
                        "--calls, --annotate and --span need a perf.data file, and have no effect "
                        "on this one.");
    bool ok = importer_init(&importer, job->sink) && job->format->read(&importer) &&
              source_report(job->source, &outcome->diagnostics, err) && importer_finish(&importer);
    importer_deinit(&importer);
    return ok;
}
