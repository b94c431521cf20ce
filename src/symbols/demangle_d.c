// libiberty has no callback form for D, so nothing can stop it once it has started. A name that
// might keep it busy, or fill the memory, is therefore not given to it.
// It exits if one of its own small allocations fails.
#include "symbols/demangle_d.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

enum {
    MAX_LENGTH = 2048,
    MAX_EXPANSION = 4 * 1024 * 1024,
    MAX_FUNCTION_TYPES = 20,
};

// A back reference is Q and a distance in base 26, whose last digit is in lower case. Gives the
// position that it leads to, or `at` if there is none.
static size_t follow_reference(const char *name, size_t at)
{
    if (name[at] != 'Q')
        return at;
    size_t distance = 0;
    const char *digit = name + at + 1;
    for (; *digit >= 'A' && *digit <= 'Z' && distance <= at; digit++)
        distance = 26 * (distance + (size_t)(*digit - 'A'));
    distance += (size_t)(*digit - 'a');
    return *digit >= 'a' && *digit <= 'z' && distance <= at ? at - distance : at;
}

// Both counts err on the high side. A reference to a type stands for at most all that lies between
// the two, and each letter that may start a function's type can make the parser try twice.
static bool is_affordable(const char *name, size_t length)
{
    uint32_t expansion[MAX_LENGTH + 1] = {0}; // of the name up to each position
    size_t function_types = 0;
    for (size_t at = 0; at < length; at++) {
        size_t target = follow_reference(name, at);
        uint32_t copied = isdigit((unsigned char)name[target]) ? (uint32_t)(at - target)
                                                               : expansion[at] - expansion[target];
        expansion[at + 1] = expansion[at] + 1 + copied;
        function_types += strchr("FUVWRY", name[at]) != NULL;
        if (expansion[at + 1] > MAX_EXPANSION || function_types > MAX_FUNCTION_TYPES)
            return false;
    }
    return true;
}

// Only words such as " const" follow a function's parameters. A template's come after "!".
static size_t length_without_parameters(const char *name)
{
    const char *close = strrchr(name, ')');
    if (!close || strchr(close, '.'))
        return strlen(name);
    size_t at = (size_t)(close - name);
    for (int depth = 1; depth && at;) {
        at--;
        depth += (name[at] == ')') - (name[at] == '(');
    }
    return at && name[at - 1] != '!' ? at : strlen(name);
}

bool demangle_d(const char *name, struct text *result)
{
    size_t length = strcspn(name, ".@"); // before a suffix such as .cold, or a version
    if (length > MAX_LENGTH || !is_affordable(name, length))
        return false;
    char stem[MAX_LENGTH + 1];
    memcpy(stem, name, length);
    stem[length] = '\0';
    char *decoded = dlang_demangle(stem, DMGL_DLANG);
    size_t kept = decoded ? length_without_parameters(decoded) : 0;
    // All but main lie in a module. C's _D3Draw would pass for a variable Dra.
    bool is_d = decoded && (memchr(decoded, '.', kept) || strcmp(stem, "_Dmain") == 0);
    if (is_d)
        text_append(result, decoded, kept);
    free(decoded);
    return is_d;
}
