#include "naming/name_parts.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define WORD DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    HASH_DIGITS = 16,
};

// In a pattern, # is a number, % a hexadecimal one, = a hash of 16 such digits, and ? a word.
// Gives the end of the match, or NULL. No match ends within a word.
static const char *match(const char *pattern, const char *at)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '#'   ? strspn(at, DIGITS)
                        : *pattern == '%' ? strspn(at, HEX_DIGITS)
                        : *pattern == '=' ? HASH_DIGITS * (strspn(at, HEX_DIGITS) >= HASH_DIGITS)
                        : *pattern == '?' ? strspn(at, WORD)
                                          : *at == *pattern;
        if (!length)
            return NULL;
        at += length;
    }
    return *at && strchr(WORD, *at) && strchr(WORD, at[-1]) ? NULL : at;
}

// Wherever `varying` follows `after`, it goes.
static const struct {
    const char *after, *varying;
} generated[] = {
    // The JVM's lambdas, hidden classes, proxies and accessors, and those of common libraries
    {"$$Lambda", "$#"},
    {"$$Lambda", "/#"},
    {"$$Lambda", ".0x%"},
    {"MH", "/#"},
    {"MH", ".0x%"},
    {"$Proxy", "#"},
    {"jdk.proxy", "#"},
    {"jdk/proxy", "#"},
    {"GeneratedMethodAccessor", "#"},
    {"ConstructorAccessor", "#"},
    {"CGLIB$$", "%"},
    {"ByGuice$$", "%"},
    {"$ByteBuddy$", "?"},
    {"$HibernateProxy$", "?"},
    {"$MockitoMock$", "?"},
    // .NET's stubs and compiled expressions
    {"stub", "<#>"},
    {"lambda_method", "#"},
    // The traces of LuaJIT and PHP
    {"TRACE", "_#"},
    {"TRACE", "-#"},
    {"bpf_prog", "_="},
    {"bpf_trampoline", "_#"},
    {"/lib/python", "#.#"},
    {"/lib64/python", "#.#"},
};

// They may follow each other, in any order.
static const char *const suffixes[] = {
    ".isra.#",
    ".constprop.#",
    ".part.#",
    ".cold.#",
    ".lto_priv.#",
    ".localalias",
    ".localalias.#",
    ".llvm.%",
    ".__uniq.#",
    ".__part.#",
    ".specialized.#",
    ".argprom",
    ".argelim",
    "::h=",
    // The tiers of .NET, of V8's WebAssembly, and in async-profiler's folded stacks
    "[QuickJitted]",
    "[QuickJittedInstrumented]",
    "[MinOptJitted]",
    "[Optimized]",
    "[OptimizedTier1]",
    "[OptimizedTier1OSR]",
    "[OptimizedTier1Instrumented]",
    "[InstrumentedTier]",
    "[InstrumentedTierOptimized]",
    "[PreJIT]",
    "[ReadyToRun]",
    "-liftoff",
    "-turbofan",
    "_[j]",
    "_[i]",
    "_[0]",
    "_[1]",
    // As demanglers write them
    " [clone .cold]",
    " [clone .?.#]",
    " [clone .lto_priv.#]",
    " [clone .__uniq.#]",
    " (.cold)",
    " (.?.#)",
};

static void cut(struct text *text, const char *from, const char *to)
{
    memmove(text->bytes + (from - text->bytes), to, strlen(to) + 1);
    text->length -= (size_t)(to - from);
}

static void drop_after(struct text *name, const char *after, const char *varying)
{
    for (const char *at = name->bytes, *end; (at = strstr(at, after));) {
        at += strlen(after);
        if ((end = match(varying, at)))
            cut(name, at, end);
    }
}

static void drop_generated(struct text *name)
{
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        drop_after(name, generated[i].after, generated[i].varying);
    // Julia numbers its functions as it compiles them.
    const char *number = strrchr(name->bytes, '_'), *last = name->bytes + name->length;
    if ((has_prefix(name->bytes, "julia_") || has_prefix(name->bytes, "japi1_") ||
         has_prefix(name->bytes, "jfptr_")) &&
        match("_#", number) == last)
        cut(name, number, last);
    // The address of any hidden class. A folder may look alike, but a slash follows that.
    for (const char *at = name->bytes, *end; (at = strstr(at, "/0x"));)
        if ((end = match("/0x=", at)) && *end != '/')
            cut(name, at, end);
        else
            at++;
}

// The start of the suffix that ends the name, or NULL.
static const char *find_suffix(const char *name, size_t length)
{
    enum {
        LONGEST = 80
    };
    const char *end = name + length;
    for (const char *at = end - min_u64(length - 1, LONGEST); at < end; at++) {
        if (!strchr(".:[-_ ", *at))
            continue;
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (*suffixes[i] == *at && match(suffixes[i], at) == end)
                return at;
    }
    return NULL;
}

size_t length_without_part(const char *name, size_t length)
{
    const char *dot = memrchr(name, '.', length), *end = name + length;
    if (!dot || dot == name)
        return length;
    const char *suffix =
        match(".cold", dot) == end || match(".warm", dot) == end ? dot : find_suffix(name, length);
    return suffix && *suffix == '.' ? (size_t)(suffix - name) : length;
}

// Gives the `.cold` or `.warm` that ends what is left, if that may be a package's function.
static const char *drop_suffixes(struct text *name)
{
    const char *split = NULL;
    bool is_compiled = false;
    while (name->length) {
        const char *end = name->bytes + name->length,
                   *suffix = find_suffix(name->bytes, name->length);
        const char *dot = strrchr(name->bytes, '.');
        if (suffix) {
            is_compiled = true;
            cut(name, suffix, end);
        } else if (dot && dot != name->bytes && (!strcmp(dot, ".cold") || !strcmp(dot, ".warm"))) {
            split = dot[1] == 'c' ? ".cold" : ".warm";
            cut(name, dot, end);
        } else {
            break;
        }
    }
    // Rust's hash, in a name that was not demangled
    const char *hash =
        name->bytes + name->length - min_u64(name->length, strlen("17hE") + HASH_DIGITS);
    if (has_prefix(name->bytes, "_ZN") && match("17h=E", hash))
        cut(name, hash, name->bytes + name->length - 1);
    return is_compiled ? NULL : split;
}

// V8 writes `TAG:`, the tier, the function's name if it has one, a blank and the script. Gives the
// place after the tier, or NULL.
static const char *after_v8_tier(const char *name)
{
    static const char *const tags[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        size_t length = strlen(tags[i]);
        if (has_prefix(name, tags[i]) && name[length] != ':')
            return name + length + strspn(name + length, "*^~+'");
    }
    return NULL;
}

// Moves `end` back over `:NUMBER`.
static uint32_t take_last_number(const char *name, const char **end)
{
    const char *colon = memrchr(name, ':', (size_t)(*end - name));
    if (!colon || match(":#", colon) != *end)
        return 0;
    *end = colon;
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

static bool ends_script(const char *name, const char *end)
{
    static const char *const endings[] = {".js", ".mjs", ".cjs", ".ts", ".py",
                                          ".rb", ".lua", ".php", ".jl"};
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    for (size_t i = 0; dot && i < COUNT_OF(endings); i++)
        if (match(endings[i], dot) == end)
            return true;
    return false;
}

// Where the path starts that ends at `end`, or NULL if there is none. A path may hold blanks, and
// so may the function's name before it.
static const char *find_path(const char *name, const char *end, bool is_v8, bool has_line)
{
    if (has_prefix(name, "py::")) {
        const char *colon = strchr(name + strlen("py::"), ':');
        return colon && colon < end ? colon + 1 : NULL;
    }
    const char *slash = memchr(name, '/', (size_t)(end - name));
    if (is_v8 ? !has_line && !slash
              : !ends_script(name, end) || (!has_line && !slash) || has_prefix(name, "RegExp"))
        return NULL;
    const char *absolute = is_v8 ? strstr(name, " /") : NULL, *url = strstr(name, "file://");
    const char *start = url && url < end ? url : absolute ? absolute + 1 : slash ? slash : end;
    while (start > name && !strchr(is_v8 ? " " : " @($:", start[-1]))
        start--;
    return start > name ? start : NULL;
}

// A library is installed under the same name everywhere, so its folders tell it from others.
static const char *tail_of(const char *path)
{
    static const char *const libraries[] = {"node_modules/", "site-packages/", "dist-packages/",
                                            "lib/python/",   "lib64/python/",  "gems/"};
    const char *last = path, *library = NULL;
    for (const char *at = path; at; at = strchr(at, '/'), at += at != NULL) {
        last = at;
        for (size_t i = 0; i < COUNT_OF(libraries); i++)
            if (has_prefix(at, libraries[i]))
                library = at;
    }
    return has_prefix(path, "node:") ? path : library ? library : last;
}

static const char *intern_part(struct string_pool *pool, struct text *name, const char *from,
                               const char *to)
{
    char *end = name->bytes + (to - name->bytes), kept = *end;
    *end = '\0';
    const char *part = string_pool_intern(pool, from);
    *end = kept;
    return part;
}

bool name_parts_of(const char *name, struct string_pool *pool, struct text *scratch,
                   struct name_parts *parts)
{
    const char *function = after_v8_tier(name);
    text_clear(scratch);
    text_format(scratch, "%s%s", function ? "JS:" : "", function ? function : name);
    if (scratch->failed)
        return false;
    drop_generated(scratch);
    const char *split = drop_suffixes(scratch);
    text_append_string(scratch, split ? split : "");
    if (scratch->failed)
        return false;

    const char *start = scratch->bytes, *last = start + scratch->length;
    const char *rest = last - (last > start && last[-1] == ')'), *end = rest;
    uint32_t column = take_last_number(start, &end), line = take_last_number(start, &end);
    const char *path = find_path(start, end, function, column);
    *parts = (struct name_parts){.may_be_split = split};
    if (path) {
        parts->line = line ? line : column;
        parts->column = line ? column : 0;
        parts->is_anonymous = has_prefix(start, "JS: ");
    } else {
        path = end = rest = last;
    }
    parts->head = intern_part(pool, scratch, start, path);
    parts->path = intern_part(pool, scratch, path, end);
    parts->rest = string_pool_intern(pool, rest);
    return parts->head && parts->path && parts->rest &&
           (parts->tail = string_pool_intern(pool, tail_of(parts->path)));
}
