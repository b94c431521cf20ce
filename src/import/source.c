#include "import/source.h"

#include "base/file_kind.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    READ_STEP = 256 << 10, // stays in the cache
    LONGEST_LINE_MB = 16,
    ENOUGH_TO_JUDGE = 100000, // unread lines
};

bool source_fail(const struct source *source, struct error *err, const char *format, ...)
{
    char cause[512], line[32] = "";
    PASS_FORMAT(format, vsnprintf, cause, sizeof cause);
    if (source->line_number)
        snprintf(line, sizeof line, "line %" PRIu64 ": ", source->line_number);
    return FAIL(err, ERROR_INPUT, "%s: %s%s", source->file.input.name, line, cause);
}

static bool inflate_step(struct source *source, char *room, size_t *size, struct error *err)
{
    int got = gzread(source->gzip, room, READ_STEP), code;
    gzerror(source->gzip, &code);
    if (code == Z_MEM_ERROR)
        return fail_no_memory(err);
    if (code == Z_ERRNO)
        return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", source->file.input.name);
    if (got < 0)
        return FAIL(err, ERROR_INPUT, "%s: its gzip data is damaged", source->file.input.name);
    source->is_cut = code == Z_BUF_ERROR;
    source->offset = gzoffset(source->gzip) - source->file.input.origin;
    *size = (size_t)got;
    return true;
}

static bool read_step(struct source *source, char *room, size_t *size, struct error *err)
{
    const struct input *input = &source->file.input;
    *size = min_u64(READ_STEP, input->size - source->offset);
    bool ok = input->is_pipe
                  ? input_wait_for(input, room, READ_STEP, size, &source->interruption, err)
                  : input_read_at(input, room, *size, source->offset, err);
    source->offset += *size;
    return ok;
}

static bool fill(struct source *source, struct error *err)
{
    struct text *window = &source->window;
    if (source->taken)
        memmove(window->bytes, window->bytes + source->taken, window->length -= source->taken);
    source->taken = 0;
    if (!text_reserve(window, READ_STEP))
        return fail_no_memory(err);
    size_t size = 0;
    if (!interruption_check(&source->interruption, err) ||
        !(source->gzip ? inflate_step : read_step)(source, window->bytes + window->length, &size,
                                                   err))
        return false;
    window->length += size;
    source->ended = size < READ_STEP;
    return !source->progress.tell || source->progress.tell(source->progress.context, source->offset,
                                                           source->file.input.size, err);
}

bool source_open(struct source *source, struct error *err)
{
    struct other_file *file = &source->file;
    if (file_kind_of(file->start, file->start_size) != FILE_GZIP) {
        text_append(&source->window, file->start, file->start_size);
        source->offset = file->start_size;
        return fill(source, err);
    }
    // zlib cannot be handed the bytes that have left a pipe.
    if (file->input.is_pipe &&
        !input_spool(&file->input, file->start, file->start_size, &source->interruption, err))
        return false;
    if (lseek(file->input.fd, (off_t)file->input.origin, SEEK_SET) < 0)
        return FAIL_ERRNO(err, ERROR_INPUT, errno, "%s", file->input.name);
    if (!(source->gzip = gzdopen(file->input.fd, "rb")))
        return fail_no_memory(err);
    file->input.fd = -1;
    return fill(source, err);
}

void source_close(struct source *source)
{
    if (source->gzip)
        gzclose(source->gzip);
    input_close(&source->file.input);
    text_deinit(&source->window);
}

bool source_read_all(struct source *source, int most_megabytes, struct error *err)
{
    size_t most = (size_t)most_megabytes << 20;
    bool is_too_long = !source->gzip && source->file.input.size > most;
    while (!source->ended && !is_too_long) {
        if (!fill(source, err))
            return false;
        is_too_long = source->window.length > most;
    }
    if (is_too_long)
        return source_fail(source, err, "is larger than the limit of %d MiB", most_megabytes);
    return !source->is_cut || source_fail(source, err, "its gzip data is cut short");
}

bool source_read_more(struct source *source, struct error *err)
{
    if (source->ended)
        return false;
    if (source->window.length - source->taken > LONGEST_LINE_MB << 20) {
        source->line_number++;
        source->failed =
            !source_fail(source, err, "is longer than the limit of %d MiB", LONGEST_LINE_MB);
    } else {
        source->failed = !fill(source, err);
    }
    return !source->failed;
}

bool source_begin_text(struct source *source, struct error *err)
{
    source->taken = cursor_over_text(source->window.bytes, source->window.length).at -
                    (const unsigned char *)source->window.bytes;
    // Until a line has ended past the first step, so that a long one after a comment is seen too.
    for (size_t from = READ_STEP / 2; !source->ended;) {
        struct cursor text = source_ahead(source);
        cursor_take(&text, from);
        if (find_text(text, "\n") || find_text(text, "\r"))
            break;
        from += cursor_left(&text);
        if (!source_read_more(source, err))
            return false;
    }
    source->line_end = find_text(source_ahead(source), "\n") ? '\n' : '\r';
    return true;
}

static bool check_most_are_read(const struct source *source, struct error *err)
{
    uint64_t unread = source->unread.count;
    return unread <= source->read_lines ||
           FAIL(err, ERROR_INPUT,
                "%s: %" PRIu64 " of %" PRIu64 " lines are not %s. The first is line %" PRIu64
                ": \"%s\"",
                source->file.input.name, unread, unread + source->read_lines, source->unread.form,
                source->unread.first_number, source->unread.first);
}

bool source_skip_line(struct source *source, struct cursor line, const char *form,
                      struct error *err)
{
    if (!source->unread.count++) {
        source->unread.first_number = source->line_number;
        source->unread.form = form;
        line = trimmed(line);
        cursor_copy(&line, source->unread.first,
                    min_u64(cursor_left(&line), sizeof source->unread.first - 1));
    }
    return source->unread.count < ENOUGH_TO_JUDGE || check_most_are_read(source, err);
}

bool source_report(const struct source *source, struct diagnostics *diagnostics, struct error *err)
{
    const char *name = source->file.input.name;
    uint64_t unread = source->unread.count;
    if (source->is_cut)
        diagnostics_add(diagnostics, DIAGNOSTIC_INCOMPLETE, name, 1,
                        "Its gzip data is cut short, after line %" PRIu64 ".", source->line_number);
    if (unread)
        diagnostics_add(diagnostics, DIAGNOSTIC_UNUSABLE_FILE, name, unread,
                        "Skipped %" PRIu64 " line%s not %s. The first is line %" PRIu64 ": \"%s\".",
                        unread, unread == 1 ? " that is" : "s that are", source->unread.form,
                        source->unread.first_number, source->unread.first);
    return check_most_are_read(source, err);
}
