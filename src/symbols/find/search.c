#include "symbols/find/search.h"

#include "base/file_watch.h"

int search_note_failure(const struct symbol_search *search, const char *path, int code)
{
    if (search->watch)
        file_watch_note_failure(search->watch, path, code);
    return code;
}

void search_watch_file(const struct symbol_search *search, const char *path,
                       const struct stat *status)
{
    if (search->watch)
        file_watch_add(search->watch, path, status, NULL);
}

bool search_check_files(const struct symbol_search *search, struct error *err)
{
    return !search->watch || file_watch_check(search->watch, err);
}

void search_report_tried(struct search_report *report, const char *path, const char *format, ...)
{
    text_format(&report->trail, "%s: ", path);
    PASS_FORMAT(format, text_format_list, &report->trail);
    text_append_string(&report->trail, "\n");
}

bool search_report_ran_out_of_memory(const struct search_report *report)
{
    return report->source.failed || report->advice.failed || report->trail.failed ||
           report->diagnostics.failed;
}

void search_report_deinit(struct search_report *report)
{
    text_deinit(&report->source);
    text_deinit(&report->advice);
    text_deinit(&report->trail);
    diagnostics_deinit(&report->diagnostics);
}
