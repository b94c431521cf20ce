// The grammar is in section 4.3 of the Java Virtual Machine Specification.
#include "symbols/jit/java_signature.h"

#include <string.h>

static const char *const primitives[128] = {
    ['B'] = "byte", ['C'] = "char",  ['D'] = "double", ['F'] = "float",   ['I'] = "int",
    ['J'] = "long", ['S'] = "short", ['V'] = "void",   ['Z'] = "boolean",
};

// Appends the type that `at` starts with and returns what follows it, or NULL if there is none.
static const char *decode_type(const char *at, struct text *result)
{
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    unsigned char letter = (unsigned char)*at++;
    if (letter == 'L') {
        for (; *at && !strchr(";() ", *at); at++)
            text_append(result, *at == '/' ? "." : at, 1);
        if (*at++ != ';')
            return NULL;
    } else if (letter < COUNT_OF(primitives) && primitives[letter]) {
        text_append_string(result, primitives[letter]);
    } else {
        return NULL;
    }
    while (dimensions--)
        text_append_string(result, "[]");
    return at;
}

// Returns the return type's descriptor, or NULL.
static const char *decode_method(const char *name, struct text *result)
{
    const char *method = decode_type(name, result);
    const char *parameters = method ? strchr(method, '(') : NULL;
    if (!parameters)
        return NULL;
    const char *at = ++parameters;
    text_append_string(result, *method == '<' ? "" : "."); // as perf writes "Object<init>()"
    text_append(result, method, (size_t)(parameters - method));
    while (at && *at != ')') {
        text_append_string(result, at == parameters ? "" : ", ");
        at = decode_type(at, result);
    }
    text_append_string(result, ")");
    return at ? at + 1 : NULL;
}

bool decode_java_signature(const char *name, struct text *result)
{
    if (*name != 'L')
        return false;
    struct text decoded = {0};
    const char *return_type = decode_method(name, &decoded);
    size_t length = decoded.length;
    const char *end = return_type ? decode_type(return_type, &decoded) : NULL;
    bool is_signature = end && !*end;
    if (is_signature)
        text_append(result, decoded.bytes, length);
    result->failed |= decoded.failed;
    text_deinit(&decoded);
    return is_signature;
}
