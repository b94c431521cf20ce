#include "symbols/kernel/module_list.h"

#include "base/line_cursor.h"

#include <errno.h>

enum {
    MODULE_LIST_MAX_SIZE = 16 << 20, // a line has about 60 bytes
    MODULE_NAME_MAX = 255,
};

// Where ".ko" starts in a module's file name, or NULL.
static const char *find_extension(const char *base_name)
{
    static const char *const extensions[] = {".ko", ".ko.gz", ".ko.xz", ".ko.zst"};
    size_t length = strlen(base_name);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        size_t size = strlen(extensions[i]);
        if (length > size && strcmp(base_name + length - size, extensions[i]) == 0)
            return base_name + length - size;
    }
    return NULL;
}

bool is_module_path(const char *path)
{
    return path[0] == '[' || find_extension(path_base_name(path));
}

static const char *bracket(const char *name, size_t length, struct arena *arena)
{
    char *result = arena_format(arena, "[%.*s]", (int)min_u64(length, MODULE_NAME_MAX), name);
    for (char *dash = result; dash && (dash = strchr(dash, '-'));)
        *dash = '_';
    return result;
}

const char *module_name_of(const char *path, struct arena *arena)
{
    if (path[0] == '[')
        return bracket(path + 1, strcspn(path + 1, "]"), arena);
    const char *name = path_base_name(path), *extension = find_extension(name);
    return bracket(name, extension ? (size_t)(extension - name) : strlen(name), arena);
}

static bool read_decimal(struct cursor word, uint64_t *value)
{
    *value = 0;
    while (cursor_left(&word)) {
        unsigned digit = cursor_u8(&word) - (unsigned)'0';
        if (digit > 9 || *value > UINT32_MAX)
            return false;
        *value = *value * 10 + digit;
    }
    return true;
}

static bool split_line(struct cursor line, struct cursor *name, struct listed_module *module)
{
    *name = cursor_word(&line);
    if (!read_decimal(cursor_word(&line), &module->size))
        return false;
    for (int i = 0; i < 3; i++)
        cursor_word(&line); // users, dependents and state
    if (!cursor_hex_word(&line, &module->start))
        return false;
    cursor_word(&line); // taint flags, if any
    return !cursor_left(&line);
}

static int highest_first(const void *left, const void *right)
{
    const struct listed_module *a = left, *b = right;
    return a->start != b->start ? (a->start < b->start ? 1 : -1) : strcmp(a->name, b->name);
}

bool module_list_parse(struct module_list *list, const char *text, size_t size)
{
    struct cursor rest = cursor_over_text(text, size);
    for (struct cursor line, name; cursor_next_line(&rest, &line);) {
        struct listed_module module;
        if (!split_line(line, &name, &module)) {
            unread_lines_add(&list->unread, line);
        } else if (!module.start) {
            list->hidden_count++;
        } else {
            module.name = bracket((const char *)name.at, cursor_left(&name), &list->names);
            if (!module.name || !vector_push(&list->modules, module))
                return false;
        }
    }
    if (list->modules.count)
        qsort(list->modules.items, list->modules.count, sizeof *list->modules.items, highest_first);
    return true;
}

int module_list_load(struct module_list *list, const char *path, enum path_origin origin)
{
    struct text text = {0};
    int code = file_load(path, origin, MODULE_LIST_MAX_SIZE, &text);
    if (!code && !module_list_parse(list, text_string(&text), text.length))
        code = ENOMEM;
    text_deinit(&text);
    return code;
}

void module_list_deinit(struct module_list *list)
{
    vector_free(&list->modules);
    arena_deinit(&list->names);
    *list = (struct module_list){0};
}
