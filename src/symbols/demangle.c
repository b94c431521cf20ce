// libiberty's callback forms are used because the others exit when memory runs out. They work on
// the stack, and back-references let a short name stand for gigabytes, so a name past any of the
// limits here keeps its linker form.
#include "symbols/demangle.h"

#include "symbols/demangle_d.h"
#include "symbols/jit/java_signature.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

enum {
    MAX_MANGLED_LENGTH = 16 * 1024,
    MAX_DEMANGLED_LENGTH = 256 * 1024,
    MAX_TEMPLATE_COPIES = 32 * 1024, // at up to 64 bytes of stack each
};

struct output {
    struct text *text;
    size_t room;
    jmp_buf full; // a callback has no other way to stop the demangler
};

static void collect(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    if (length > output->room)
        longjmp(output->full, 1);
    output->room -= length;
    text_append(output->text, piece, length);
}

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *context);

static bool run_within_limit(demangler *run, const char *name, int options, struct output *output)
{
    if (setjmp(output->full))
        return false;
    return run(name, options, collect, output);
}

// A demangler may write part of a name before it gives up.
static bool attempt(demangler *run, const char *name, int options, struct text *result)
{
    size_t start = result->length;
    struct output output = {.text = result, .room = MAX_DEMANGLED_LENGTH};
    if (run_within_limit(run, name, options, &output))
        return true;
    if (result->length > start) {
        result->length = start;
        result->bytes[start] = '\0';
    }
    return false;
}

// The C++ printer reserves a copy of each template for each reference to a template's parameter.
// This counts the letters that can stand for either, which errs on the high side.
static bool fits_the_stack(const char *name)
{
    size_t templates = 0, references = 0;
    for (const char *at = name; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return templates * references <= MAX_TEMPLATE_COPIES;
}

// Rust goes first, as its legacy names are valid C++ too.
static bool demangle_plain(const char *name, struct text *result)
{
    if (name[1] == 'D')
        return demangle_d(name, result);
    return attempt(rust_demangle_callback, name, DMGL_NO_OPTS, result) ||
           (fits_the_stack(name) &&
            attempt(cplus_demangle_v3_callback, name, DMGL_NO_RECURSE_LIMIT, result));
}

bool demangle(const char *name, struct text *result)
{
    static const char stub[] = "@plt";
    if (name[0] != '_' || !name[1] || !strchr("ZRGD", name[1]))
        return decode_java_signature(name, result);
    size_t length = strnlen(name, MAX_MANGLED_LENGTH + 1), stem = strcspn(name, "@");
    if (length > MAX_MANGLED_LENGTH)
        return false;
    if (strcmp(name + stem, stub) != 0)
        return demangle_plain(name, result);

    char target[MAX_MANGLED_LENGTH];
    memcpy(target, name, stem);
    target[stem] = '\0';
    if (!demangle_plain(target, result))
        return false;
    text_append_string(result, stub);
    return true;
}

bool demangle_with_parameters(const char *name, struct text *result)
{
    return strnlen(name, MAX_MANGLED_LENGTH + 1) <= MAX_MANGLED_LENGTH && fits_the_stack(name) &&
           attempt(cplus_demangle_v3_callback, name,
                   DMGL_NO_RECURSE_LIMIT | DMGL_PARAMS | DMGL_RET_DROP, result);
}
