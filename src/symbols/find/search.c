#include "symbols/find/search.h"

#include "symbols/binary_cache.h"

int search_note_failure(const struct symbol_search *search, const char *path, int code)
{
    if (search->binaries)
        file_watch_note_failure(binary_cache_watch(search->binaries), path, code);
    return code;
}

void search_watch_file(const struct symbol_search *search, const char *path,
                       const struct stat *status)
{
    if (search->binaries)
        file_watch_add(binary_cache_watch(search->binaries), path, status, NULL);
}

bool search_check_files(const struct symbol_search *search, struct error *err)
{
    return !search->binaries || file_watch_check(binary_cache_watch(search->binaries), err);
}

void search_report_tried(struct search_report *report, const char *path, const char *format, ...)
{
    text_format(&report->trail, "%s: ", path);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&report->trail, format, arguments);
    va_end(arguments);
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
