// The bytes of a file or a pipe, inflated if need be: whole, or line by line through a window.
#pragma once

#include "base/diagnostics.h"
#include "import/words.h"
#include "perfdata/container/other_file.h"

#include <zlib.h>

// Set the first three fields, and leave the rest zero.
struct source {
    struct other_file file; // owned
    struct interruption interruption;
    struct {
        bool (*tell)(void *context, uint64_t bytes_read, uint64_t bytes_total, struct error *err);
        void *context;
    } progress; // optional

    gzFile gzip;
    struct text window;
    size_t taken;    // of the window
    uint64_t offset; // in the input
    bool ended, failed;
    bool is_cut; // its gzip data ends early

    char line_end;
    uint64_t line_number;
    uint64_t read_lines; // counted by the parser: those that it understood, but for comments
    struct {
        uint64_t count, first_number;
        const char *form;
        char first[64];
    } unread;
};

// Reads the first window. Needs a close even after a failure.
bool source_open(struct source *source, struct error *err);
void source_close(struct source *source);

// What the window holds of the rest of the input.
static inline struct cursor source_ahead(const struct source *source)
{
    return cursor_over(text_string(&source->window) + source->taken,
                       source->window.length - source->taken, false);
}

// Brings all of the input into the window.
bool source_read_all(struct source *source, int most_megabytes, struct error *err);

// Steps over a byte order mark, and brings at least one whole line into the window.
bool source_begin_text(struct source *source, struct error *err);

// Takes a whole line off a cursor from source_ahead, with its blanks.
static inline bool source_split_line(const struct source *source, struct cursor *text,
                                     struct cursor *line)
{
    const unsigned char *end = memchr(text->at, source->line_end, cursor_left(text));
    if (UNLIKELY(!end) && (!source->ended || source->is_cut || !cursor_left(text)))
        return false;
    *line = between(text->at, end ? end : text->end);
    text->at = end ? end + 1 : text->end;
    return true;
}

// Takes all before `rest`, a cursor from source_ahead. The last line taken has this number.
static inline void source_move_to(struct source *source, struct cursor rest, uint64_t line_number)
{
    source->taken = source->window.length - cursor_left(&rest);
    source->line_number = line_number;
}

// False at the end, and after a failure, which sets `failed`.
bool source_read_more(struct source *source, struct error *err);

// The same. The line is valid until the next call.
static inline bool source_next_line(struct source *source, struct cursor *line, struct error *err)
{
    do {
        struct cursor text = source_ahead(source);
        if (LIKELY(source_split_line(source, &text, line))) {
            source_move_to(source, text, source->line_number + 1);
            return true;
        }
    } while (source_read_more(source, err));
    return false;
}

// Counts the line at hand, which is not `form`. Fails once it is plain that most are so.
bool source_skip_line(struct source *source, struct cursor line, const char *form,
                      struct error *err);

// At the end: tells of skipped lines and of a cut, and fails if most lines were skipped.
bool source_report(const struct source *source, struct diagnostics *diagnostics, struct error *err);

// An input error that names the file and, in text, the line at hand. Always false.
PRINTF_LIKE(3, 4)
bool source_fail(const struct source *source, struct error *err, const char *format, ...);
