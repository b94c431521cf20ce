#include "record/program.h"

#include "base/file.h"
#include "base/line_cursor.h"
#include "unwind/frame_shape.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum {
    FIRST_LINE_SIZE = 256, // as much as the kernel reads of a script
    MOST_INTERPRETERS = 5,
    JUDGED_FUNCTIONS = 400, // spread over the code
    LOOKS_IN_A_FUNCTION = 8,
    KEEPERS_FOR_EACH_OTHER = 19, // assembly keeps none in any build
};

static bool is_file(const char *path, int access_mode)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           access(path, access_mode) == 0;
}

static const char *find_in_path(const char *name, struct arena *strings)
{
    if (strchr(name, '/'))
        return is_file(name, F_OK) ? name : NULL;
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        const char *path = arena_format(strings, "%.*s%s/%s", length, at, length ? "" : ".", name);
        if (is_file(path, X_OK))
            return path;
        if (!*(at += length))
            return NULL;
    }
}

static const char *next_word(struct cursor *line, struct arena *strings)
{
    struct cursor word = cursor_word(line);
    size_t length = cursor_left(&word);
    return length ? arena_copy_text(strings, (const char *)word.at, length) : NULL;
}

// What its #! line names, itself or through env. NULL if it is no script.
static const char *interpreter_of(const char *path, struct arena *strings)
{
    char start[FIRST_LINE_SIZE];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    if (size < 2 || memcmp(start, "#!", 2) != 0)
        return NULL;
    struct cursor text = cursor_over_text(start + 2, size - 2), line;
    const char *word = cursor_next_line(&text, &line) ? next_word(&line, strings) : NULL;
    if (word && strcmp(path_base_name(word), "env") == 0)
        while ((word = next_word(&line, strings)) && (*word == '-' || strchr(word, '=')))
            continue;
    return word;
}

const char *program_find(const char *name, struct arena *strings)
{
    const char *path = find_in_path(name, strings);
    for (int i = 0; path && i < MOST_INTERPRETERS && (name = interpreter_of(path, strings)); i++)
        path = find_in_path(name, strings);
    return path;
}

static const char *find_library(const char *name, struct arena *strings)
{
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo sizes, *folders;
    const char *path = NULL;
    if (self && dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) == 0 &&
        (folders = arena_allocate(strings, sizes.dls_size))) {
        *folders = sizes;
        dlinfo(self, RTLD_DI_SERINFO, folders);
        const Dl_serpath *folder = folders->dls_serpath;
        for (unsigned i = 0; i < sizes.dls_cnt && !is_file(path, F_OK); i++)
            path = arena_format(strings, "%s/%s", folder[i].dls_name, name);
    }
    if (self)
        dlclose(self);
    return is_file(path, F_OK) ? path : NULL;
}

const char *program_find_any_file(const char *name, struct arena *strings)
{
    const char *path = is_file(name, F_OK) ? name : program_find(name, strings);
    return path ? path : find_library(name, strings);
}

bool program_load(struct binary *binary, const char *path, const struct symbol_search *search,
                  struct error *err)
{
    // A debug file is sought by the real path. That of a process's file may now be another's.
    char real[PATH_MAX];
    struct stat given, found;
    bool has_real = realpath(path, real) && stat(path, &given) == 0 && stat(real, &found) == 0 &&
                    is_same_inode(&given, &found);
    struct binary_request request = {.path = has_real ? real : path};
    struct symbol_search trusting = *search;
    trusting.symfs = "/"; // it needs no evidence: this is the file that will run
    struct search_report report = {0};
    bool ok = binary_load(binary, &request, &trusting, &report, err);
    search_report_deinit(&report);
    return ok;
}

bool program_is_go(const struct binary *binary)
{
    return binary->code && elf_file_is_go(binary->code);
}

struct verdicts {
    size_t keepers, others;
};

// A function that makes no frame at all shows nothing.
static void judge_function(struct file_cfi *cfi, uint64_t address, struct verdicts *verdicts)
{
    struct entry_bounds entry;
    if (!file_cfi_entry(cfi, address, &entry) || address >= entry.end)
        return;
    bool keeps = false, has_frame = false;
    for (uint64_t i = 0; i < LOOKS_IN_A_FUNCTION && !keeps; i++) {
        struct frame_shape shape = {0};
        frame_shape_at(cfi, entry.start + (entry.end - entry.start) * i / LOOKS_IN_A_FUNCTION,
                       &shape);
        keeps = shape.frame_pointer;
        has_frame |= shape.has_frame;
    }
    verdicts->keepers += keeps;
    verdicts->others += !keeps && has_frame;
}

bool program_keeps_frame_pointers(struct binary *binary)
{
    GElf_Shdr text;
    struct file_cfi *cfi;
    if (!binary->code || !elf_file_section(binary->code, ".text", &text) ||
        !(cfi = file_cfi_of(binary)))
        return false;
    // Go's unwind information does not tell.
    if (program_is_go(binary))
        return binary->code->header.e_machine == EM_X86_64 ||
               binary->code->header.e_machine == EM_AARCH64;

    // The libraries that are linked in may outweigh the program's own code, as Rust's do.
    struct verdicts own = {0}, all = {0};
    uint64_t address;
    vector_each (symbol, &binary->table.symbols)
        if (strcmp(symbol->name, "main") == 0 && binary_address_of(binary, symbol->start, &address))
            judge_function(cfi, address, &own);
    for (uint64_t i = 0; i < JUDGED_FUNCTIONS; i++)
        judge_function(cfi, text.sh_addr + text.sh_size * i / JUDGED_FUNCTIONS, &all);
    return !own.others && all.keepers > KEEPERS_FOR_EACH_OTHER * all.others;
}
