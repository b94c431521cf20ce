#include "symbols/kernel/running_kernel.h"

#include "base/file.h"
#include "base/line_cursor.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>

enum {
    SYSTEM_FILE_MAX_SIZE = 1 << 20,
};

PRINTF_LIKE(3, 4)
static bool read_system_file(const struct symbol_search *search, struct text *contents,
                             const char *format, ...)
{
    struct text path = {0};
    text_append_string(&path, search->system_root);
    PASS_FORMAT(format, text_format_list, &path);
    int code = path.failed
                   ? ENOMEM
                   : file_load(path.bytes, PATH_FROM_RECORDING, SYSTEM_FILE_MAX_SIZE, contents);
    search_note_failure(search, text_string(&path), code);
    text_deinit(&path);
    if (code)
        text_clear(contents);
    return code != ENOMEM;
}

// The files in /sys are bare ELF notes in the host's byte order, which libelf cannot open.
static struct build_id take_build_id(struct text *notes)
{
    struct build_id id = {0};
    for (struct cursor c = cursor_over(text_string(notes), notes->length, false); !id.size;) {
        uint32_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
        const unsigned char *name = cursor_take(&c, (uint64_t)name_size + -name_size % 4);
        const unsigned char *bytes = cursor_take(&c, size);
        if (c.overrun)
            break;
        if (type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, name_size) == 0)
            id = build_id_from(bytes, size);
        cursor_take(&c, -size % 4);
    }
    text_deinit(notes);
    return id;
}

bool running_kernel_build_id(const struct symbol_search *search, struct build_id *id)
{
    struct text notes = {0};
    bool ok = read_system_file(search, &notes, "/sys/kernel/notes");
    *id = take_build_id(&notes);
    return ok;
}

bool running_module_build_id(const struct symbol_search *search, const char *module,
                             struct build_id *id)
{
    struct text notes = {0};
    bool ok = read_system_file(search, &notes, "/sys/module/%.*s/notes/.note.gnu.build-id",
                               (int)strcspn(module + 1, "/]"), module + 1);
    *id = take_build_id(&notes);
    return ok;
}

bool running_kernel_release(const struct symbol_search *search, struct text *release)
{
    struct text file = {0};
    bool ok = read_system_file(search, &file, "/proc/sys/kernel/osrelease");
    struct cursor line, text = cursor_over_text(text_string(&file), file.length);
    if (cursor_next_line(&text, &line))
        text_append(release, line.at, cursor_left(&line));
    text_deinit(&file);
    return ok && !release->failed;
}

bool running_kernel_max_stack(const struct symbol_search *search, uint32_t *max_stack)
{
    struct text file = {0};
    bool ok = read_system_file(search, &file, "/proc/sys/kernel/perf_event_max_stack");
    *max_stack = (uint32_t)strtoul(text_string(&file), NULL, 10);
    text_deinit(&file);
    return ok;
}
