#include "query/source/source_file.h"

#include "base/file.h"

#include <errno.h>
#include <md5.h>
#include <unistd.h>

enum {
    MOST_SOURCE_SIZE = 64 << 20
};

#define OTHER_BLANKS "\t\r\f\v"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static enum source_state judge(const struct text *text, const struct stat *status,
                               const struct source_evidence *evidence)
{
    char md5[MD5_DIGEST_STRING_LENGTH];
    if (*evidence->md5) {
        MD5Data((const uint8_t *)text_string(text), text->length, md5);
        return strcmp(md5, evidence->md5) ? SOURCE_CHANGED : SOURCE_FITS;
    }
    if (evidence->size && evidence->size != status->st_size)
        return SOURCE_CHANGED;
    bool is_newer = evidence->built_by && status->st_mtime > evidence->built_by;
    return is_newer && status->st_mtime != evidence->modified ? SOURCE_NEWER : SOURCE_FITS;
}

// Takes over the candidate, which has only its path.
static bool consider(struct source_file *best, struct source_file candidate,
                     const struct source_evidence *evidence)
{
    int fd;
    struct stat status;
    int code = candidate.path.failed
                   ? ENOMEM
                   : file_open_regular(text_string(&candidate.path), &fd, &status);
    if (!code) {
        // The files of /proc claim to be regular and empty, and reading some blocks.
        code = !status.st_size ? ENODATA
               : status.st_size > MOST_SOURCE_SIZE
                   ? EFBIG
                   : file_read_all(fd, MOST_SOURCE_SIZE, &candidate.text);
        close(fd);
    }
    if (!code && (candidate.state = judge(&candidate.text, &status, evidence)) > best->state) {
        struct source_file worse = *best;
        *best = candidate;
        candidate = worse;
    }
    source_file_deinit(&candidate);
    best->failure = code;
    return code != ENOMEM;
}

static bool split_lines(struct source_file *file)
{
    char *at = file->text.bytes, *end = at + file->text.length;
    at += has_prefix(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (char *stop; at < end; at = stop + 1) {
        stop = memchr(at, '\n', (size_t)(end - at));
        stop = stop ? stop : end;
        *stop = '\0';
        if (!vector_push(&file->lines, at))
            return false;
    }
    return true;
}

bool source_file_find(struct source_file *file, const char *path, const char *folder,
                      const struct source_evidence *evidence)
{
    for (const char *tail = folder ? path : NULL; tail && file->state != SOURCE_FITS;
         tail = strchr(tail, '/')) {
        struct source_file moved = {0};
        tail += strspn(tail, "/");
        text_format(&moved.path, "%s/%s", folder, tail);
        if (!consider(file, moved, evidence))
            return false;
    }
    struct source_file original = {0};
    text_append_string(&original.path, path);
    return consider(file, original, evidence) && (!file->text.length || split_lines(file));
}

const char *source_file_line(const struct source_file *file, uint64_t number)
{
    if (number - 1 >= file->lines.count)
        return "";
    char *line = file->lines.items[number - 1];
    for (char *blank = line; (blank = strpbrk(blank, OTHER_BLANKS));)
        *blank = ' ';
    for (char *last = line + strlen(line); last > line && last[-1] == ' ';)
        *--last = '\0';
    return line + strspn(line, " ");
}

void source_file_deinit(struct source_file *file)
{
    text_deinit(&file->path);
    text_deinit(&file->text);
    vector_free(&file->lines);
}
