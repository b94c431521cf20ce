#include "naming/probe_lines.h"

#include "base/file.h"
#include "base/utf8.h"

#include <ctype.h>

enum {
    LONGEST_NAME =
        50, // the kernel takes 63 bytes, which leaves room for a twin's number and __return
    LONGEST_PATH = 3900, // and lines of under 4094
};

static bool is_in_identifier(char c)
{
    return isascii(c) && (isalnum(c) || c == '_');
}

void probe_append_group(struct text *line, const char *path)
{
    const char *name = path_base_name(path);
    size_t end = line->length + LONGEST_NAME;
    text_append_string(line, "probe_");
    for (; is_in_identifier(*name) && !line->failed && line->length < end; name++)
        text_append(line, name, 1);
}

// In a name from C, what follows . or @ is a compiler's or a linker's suffix. In any other name,
// each run of punctuation becomes one underscore.
void probe_append_event(struct text *line, const char *function, size_t twin)
{
    size_t plain = 0, length = 0;
    while (is_in_identifier(function[plain]))
        plain++;
    const char *end =
        function + (plain && strchr(".@", function[plain]) ? plain : strlen(function));
    char name[LONGEST_NAME];
    if (!plain || isdigit((unsigned char)*function))
        name[length++] = '_';
    for (const char *at = function; at < end && length < sizeof name; at++) {
        if (is_in_identifier(*at))
            name[length++] = *at;
        else if (at > function && is_in_identifier(at[1]))
            name[length++] = '_';
    }
    text_append(line, name, length);
    if (twin)
        text_format(line, "_%zu", twin);
}

// The kernel also takes the byte 0xa0 for a blank, and # for the start of a comment. U+FFFD stands
// for bytes of the real path that the database could not hold.
bool probe_line_can_hold(const char *path)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at <= ' ' || *at == '#' || *at == 0x7f || *at == 0xa0 || (*at == 0xc2 && at[1] < 0xa0))
            return false;
    return strlen(path) <= LONGEST_PATH && utf8_is_valid(path, strlen(path)) &&
           !strstr(path, "\xef\xbf\xbd");
}
