#include "perfdata/container/mistakes.h"

#include <string.h>

#define PACKED(kind, command) "is " kind ", not a recording. Unpack it first, with `" command "`"
#define CUT_HEADER "the recording ends inside its header, so nothing can be read from it"
#define ANCIENT "is in the PERFFILE format of early perf, which is not read. Record it again"

static const struct signature {
    size_t offset;
    const char *magic;
    const char *description;
} signatures[] = {
    {0, "\x1f\x8b", PACKED("gzip data", "gunzip")},
    {0, "\3757zXZ", PACKED("xz data", "unxz")},
    {0, "\x28\xb5\x2f\xfd", PACKED("zstd data", "unzstd")},
    {0, "BZh", PACKED("bzip2 data", "bunzip2")},
    {0, "PK\3\4", PACKED("a zip archive", "unzip")},
    {257, "ustar", PACKED("a tar archive", "tar xf")},
    {0, "SQLite format 3",
     "is an SQLite database, not a recording. The recording comes first, and the output second"},
    {0, "\177ELF", "is a program, not a recording. Record it first, with `perf record -g`"},
    {0, "PERFILE2", CUT_HEADER},
    {0, "2ELIFREP", CUT_HEADER},
    {0, "PERFFILE", ANCIENT},
    {0, "ELIFFREP", ANCIENT},
};

static bool is_text(const unsigned char *start, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (start[i] < '\t')
            return false;
    return true;
}

const char *describe_mistake(const unsigned char *start, size_t size)
{
    if (!size)
        return "is empty. If perf record made it, perf failed before it wrote anything";
    for (const struct signature *s = signatures; s < signatures + COUNT_OF(signatures); s++) {
        size_t length = strlen(s->magic);
        if (size >= s->offset + length && memcmp(start + s->offset, s->magic, length) == 0)
            return s->description;
    }
    if (is_text(start, size))
        return "is text, such as `perf script` prints, not a recording. Give the perf.data file "
               "that `perf record` wrote";
    return "is not a perf recording: it does not start with PERFILE2";
}
