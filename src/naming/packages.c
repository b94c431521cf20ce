#include "naming/packages.h"

#include <ctype.h>

// A part of a name.
struct span {
    const char *start, *end;
};

static const char *last_of(struct span span, char c)
{
    return memrchr(span.start, c, (size_t)(span.end - span.start));
}

static const char *first_of(struct span span, char c)
{
    return memchr(span.start, c, (size_t)(span.end - span.start));
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

// Past what the bracket at `at` holds.
static const char *skip_brackets(const char *at)
{
    for (int depth = 0; *at;) {
        depth += !!strchr("<[(", *at) - (strchr(">])", *at) && !(*at == '>' && at[-1] == '-'));
        at++;
        if (!depth)
            break;
    }
    return at;
}

// The name's path, after any return type, and up to the first "::" or bracket.
static struct span find_path(const char *name)
{
    const char *start = name, *at = name;
    while (*at && *at != '(' &&
           !(has_prefix(at, "operator") && !is_letter(at[8]) && (at == start || at[-1] == ':'))) {
        if (*at == ' ' && at[1] != '[')
            start = at + 1;
        at = *at == '<' || *at == '[' ? skip_brackets(at) : at + 1;
    }
    return (struct span){start, start + strcspn(start, ":<[( ")};
}

// Rust's `<Type as Trait>::method` is of the type's crate or, if the type is built in or a
// parameter, of the trait's.
static struct span first_crate(const char *name)
{
    for (const char *at = name; *at;) {
        const char *start = at;
        while (is_letter(*at))
            at++;
        if (at > start && has_prefix(at, "::"))
            return (struct span){start, at};
        at += at == start;
    }
    return (struct span){name, name};
}

// What a compiler adds to the name of a function's part or clone.
static bool is_suffix(const char *at)
{
    static const char *const suffixes[] = {
        "cold",   "warm",  "part",       "isra",     "constprop", "llvm",        "lto_priv",
        "__uniq", "clone", "localalias", "resolver", "_omp_fn",   "specialized", "omp_outlined"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (has_prefix(at, suffixes[i]) && !is_letter(at[strlen(suffixes[i])]))
            return true;
    return isdigit((unsigned char)*at);
}

// Without its last part.
static struct span parent_of(struct span path)
{
    while (path.end > path.start && *--path.end != '.' && *path.end != '/')
        continue;
    return path;
}

// Go has `folder/package.Function` and `package.Type.Method`, and Java without a signature
// `package/Class.method` or `package.Class.method`.
static struct span dotted_package(struct span path)
{
    const char *slash = last_of(path, '/');
    const char *dot = first_of((struct span){slash ? slash : path.start, path.end}, '.');
    if (!dot || (!slash && is_suffix(dot + 1)))
        return (struct span){path.start, path.start};
    if (isupper((unsigned char)(slash ? slash[1] : *path.start)))
        return slash ? (struct span){path.start, slash} : parent_of(parent_of(path));
    for (const char *at = dot, *next;
         !slash && (next = first_of((struct span){at + 1, path.end}, '.')); at = next)
        if (isupper((unsigned char)at[1]) && !has_prefix(next, ".func") && next + 1 < path.end)
            return (struct span){path.start, at};
    return (struct span){path.start, dot};
}

void append_package(struct text *package, const char *name)
{
    size_t tag = strcspn(name, ": <([");
    const char *file = has_prefix(name, "py::") ? strchr(name + strlen("py::"), ':') : NULL;
    if (file && file[1] != ':')
        return; // CPython's
    if (*name == '[' || (name[tag] == ':' && name[tag + 1] != ':'))
        return; // made up, or a script's
    struct span path = find_path(name);
    bool is_scoped = has_prefix(*path.end == '<' ? skip_brackets(path.end) : path.end, "::");
    bool is_dotted = first_of(path, '.') || first_of(path, '/');
    // The JVM's, which ends in its class or its method.
    bool is_method =
        is_dotted && (is_scoped || (*path.end == '(' && path.end[-1] != '.') ||
                      has_prefix(path.end, "<init>") || has_prefix(path.end, "<clinit>"));
    if (is_method && is_scoped && path.end[-1] == ';' && *path.start == 'L')
        path.start++;

    if (*name == '<')
        path = first_crate(name);
    else if (is_method)
        path = is_scoped ? parent_of(path) : parent_of(parent_of(path));
    else if (!is_scoped)
        path = dotted_package(path);
    bool is_java = is_method || (*path.end == '/' && isupper((unsigned char)path.end[1]));
    for (const char *at = path.start; at < path.end; at++)
        text_append(package, is_java && *at == '/' ? "." : at, 1);
}
