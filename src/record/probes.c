#include "record/probes.h"

#include "base/file.h"
#include "base/line_cursor.h"
#include "naming/probe_lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#define GROUP_PREFIX "cprecord_"

enum {
    TOKEN_DIGITS = 12,
    MOST_LIST_SIZE = 64 << 20,
};

void probes_open(struct probes *probes, const char *tracefs)
{
    *probes = (struct probes){.fd = -1, .token = getpid()};
    if (getentropy(&probes->token, sizeof probes->token) == 0)
        probes->token >>= 64 - 4 * TOKEN_DIGITS;
    snprintf(probes->group, sizeof probes->group, GROUP_PREFIX "%0*" PRIx64, TOKEN_DIGITS,
             probes->token);
    if (!tracefs)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/uprobe_events", tracefs);
    probes->fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC); // truncating it would delete all probes
}

static struct flock lock_of(uint64_t token)
{
    return (struct flock){
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)token, .l_len = 1};
}

// A line starts with p:GROUP/EVENT or r:GROUP/EVENT.
static bool read_token(const char *name, uint64_t *token)
{
    if (!has_prefix(name, GROUP_PREFIX))
        return false;
    const char *digits = name + strlen(GROUP_PREFIX);
    *token = strtoull(digits, NULL, 16);
    return strspn(digits, "0123456789abcdef") == TOKEN_DIGITS && digits[TOKEN_DIGITS] == '/';
}

static bool is_abandoned(const struct probes *probes, uint64_t token)
{
    struct flock lock = lock_of(token);
    return fcntl(probes->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

// Its own, or else the abandoned ones. False if any stays.
static bool remove_groups(const struct probes *probes, bool own)
{
    struct text list = {0};
    bool ok =
        lseek(probes->fd, 0, SEEK_SET) == 0 && !file_read_all(probes->fd, MOST_LIST_SIZE, &list);
    struct cursor text = cursor_over_text(text_string(&list), list.length), line;
    while (cursor_next_line(&text, &line)) {
        struct cursor word = cursor_word(&line);
        cursor_split(&word, strlen("p:"));
        const char *name = (const char *)word.at;
        uint64_t token;
        if (cursor_left(&word) && read_token(name, &token) &&
            (own ? token == probes->token : is_abandoned(probes, token)))
            ok &= dprintf(probes->fd, "-:%.*s\n", (int)cursor_left(&word), name) > 0 ||
                  errno == ENOENT; // an event has a line for each of its places
    }
    text_deinit(&list);
    return ok;
}

void probes_remove_abandoned(const struct probes *probes)
{
    if (probes->fd >= 0)
        remove_groups(probes, false);
}

// The stack pointer pairs an entry with its return, whatever longjmp did between them. Lines that
// repeat an event's name add places to it.
static int add_pair(const struct probes *probes, const struct traced_function *function,
                    const char *path)
{
    const struct exits *exits = &function->exits;
    const char *result = !*function->result_type ? ""
                         : exits->count          ? " ret=%ax:"
                                                 : " ret=$retval:";
    bool ok = dprintf(probes->fd, "p:%s/%s %s:0x%" PRIx64 " sp=$stack\n", probes->group,
                      function->event, path, function->offset) > 0;
    for (size_t i = 0; ok && i < max_u64(exits->count, 1); i++)
        ok = dprintf(probes->fd, "%c:%s/%s__return %s:0x%" PRIx64 " sp=$stack%s%s\n",
                     exits->count ? 'p' : 'r', probes->group, function->event, path,
                     exits->count ? exits->offsets[i] : function->offset, result,
                     function->result_type) > 0;
    return ok ? 0 : errno;
}

// The kernel looks the path up at once, so a descriptor serves for one that no line can hold.
static int install(const struct probes *probes, const struct traced_function *function)
{
    if (probe_line_can_hold(function->path))
        return add_pair(probes, function, function->path);
    int fd = open(function->path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int code = add_pair(probes, function, path);
    close(fd);
    return code;
}

bool probes_install(struct probes *probes, const struct traced_list *traced, struct error *err)
{
    struct flock lock = lock_of(probes->token);
    if (traced->functions.count && fcntl(probes->fd, F_OFD_SETLK, &lock) < 0)
        return FAIL_ERRNO(err, ERROR_OUTPUT, errno, "uprobe_events");
    vector_each (function, &traced->functions) {
        int code = install(probes, function);
        if (code)
            return FAIL_ERRNO(err, ERROR_INPUT, code, "%s: the kernel refuses a probe on %s",
                              function->path, function->label);
    }
    return true;
}

bool probes_close(struct probes *probes)
{
    if (probes->fd < 0)
        return true;
    bool removed = remove_groups(probes, true);
    close(probes->fd);
    probes->fd = -1;
    return removed;
}
