#include "perfdata/container/mistakes.h"

#define PACKED(kind, command) "is " kind ", not a recording. Unpack it first, with `" command "`"

const char *describe_mistake(const unsigned char *start, size_t size)
{
    switch (file_kind_of(start, size)) {
    case FILE_EMPTY:
        return "is empty. If perf record made it, perf failed before it wrote anything";
    case FILE_TEXT:
        return "is text, such as `perf script` prints, not a recording. Give the perf.data file "
               "that `perf record` wrote";
    case FILE_RECORDING:
        return "the recording ends inside its header, so nothing can be read from it";
    case FILE_ANCIENT_RECORDING:
        return "is in the PERFFILE format of early perf, which is not read. Record it again";
    case FILE_DATABASE:
        return "is an SQLite database, not a recording. The recording comes first, and the output "
               "second";
    case FILE_ELF:
        return "is a program, not a recording. Record it first, with `perf record -g`";
    case FILE_GZIP:
        return PACKED("gzip data", "gunzip");
    case FILE_XZ:
        return PACKED("xz data", "unxz");
    case FILE_ZSTD:
        return PACKED("zstd data", "unzstd");
    case FILE_BZIP2:
        return PACKED("bzip2 data", "bunzip2");
    case FILE_ZIP:
        return PACKED("a zip archive", "unzip");
    case FILE_TAR:
        return PACKED("a tar archive", "tar xf");
    default:
        return "is not a perf recording: it does not start with PERFILE2";
    }
}
