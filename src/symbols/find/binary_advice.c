// What to tell a user about a binary's unnamed frames: the nearest miss, then what would cure it.
#include "symbols/find/binary_hunt.h"

#include "elf/vdso.h"

static const char *or_download(const struct binary_hunt *hunt)
{
    return hunt->id.size && !hunt->search->debuginfod ? ", or try --debuginfod" : "";
}

static void advise_on_vdso(const struct binary_hunt *hunt, struct text *advice)
{
    if (hunt->binary->code)
        text_format(advice,
                    "The vdso names only its entry points. Install the kernel's debug package%s.",
                    or_download(hunt));
    else if (hunt->id.size)
        text_append_string(advice, "The recorded vdso is not this process's, and is not in the "
                                   "build-id cache. Unpack what `perf archive` makes on the "
                                   "recorded machine, and give it with --buildid-dir.");
    else
        text_append_string(advice, "The recording has no build id for the vdso, and nothing shows "
                                   "that it is this process's. Record to a file, without -z or "
                                   "--buildid-mmap, and let perf finish.");
}

static void advise_on_stripped(const struct binary_hunt *hunt, struct text *advice)
{
    const char *found = binary_path_of(hunt->binary, hunt->binary->code);
    text_format(advice, "%s is stripped, so only %s have names. ",
                strcmp(found, hunt->request->path) == 0 ? "The file" : found,
                hunt->binary->has_go_table ? "its Go functions and those that it exports"
                : hunt->binary->mini_debug ? "the functions in its MiniDebugInfo"
                                           : "the functions that it exports");
    if (hunt->rejection)
        text_format(advice, "%s. ", text_string(&hunt->rejected));
    if (hunt->id.size || hunt->link_name)
        text_format(advice,
                    "Install its debug package, or give the folder of its debug file or of an "
                    "unstripped copy with --debug-dir%s.",
                    or_download(hunt));
    else
        text_append_string(advice, "It has neither a build id nor a debug link: put an unstripped "
                                   "copy at its path under a folder given with --symfs.");
}

static void advise_on_missing(const struct binary_hunt *hunt, struct text *advice)
{
    if (hunt->binary->debug)
        text_format(advice,
                    "Only the debug file %s was found, which does not tell where the code "
                    "lay in the binary. ",
                    binary_path_of(hunt->binary, hunt->binary->debug));
    else if (hunt->rejection)
        text_format(advice, "%s. ", text_string(&hunt->rejected));
    else
        text_format(advice, "The file was %s. ",
                    hunt->request->deleted ? "deleted, and no copy was found" : "not found");

    if (hunt->rejection == REJECTION_UNREADABLE)
        text_append_string(advice, "Export as a user who can read the file that ran, or put");
    else
        text_append_string(advice, "Put");
    text_append_string(advice,
                       " a copy of the file that ran at its path under a folder given with ");
    text_append_string(advice, hunt->request->root ? "--guestmount" : "--symfs");
    if (hunt->id.size)
        text_format(advice, ", or give the recorded machine's build-id cache with --buildid-dir%s.",
                    or_download(hunt));
    else if (hunt->rejection == REJECTION_NO_EVIDENCE || hunt->rejection == REJECTION_REPLACED)
        text_append_string(advice, "; if this machine's files are the same, --symfs / says so.");
    else
        text_append_string(advice, ". With `perf record --buildid-mmap`, each mapping has a build "
                                   "id to find its file by.");
}

void binary_hunt_advise(const struct binary_hunt *hunt, bool has_symtab)
{
    const struct binary *binary = hunt->binary;
    struct text *advice = &hunt->report->advice;
    hunt->report->is_not_elf = hunt->rejection == REJECTION_NOT_ELF && !hunt->id.size;
    if (has_symtab && binary->table.symbols.count)
        text_format(advice,
                    "No symbol of %s covers these addresses. They may be in code that the linker "
                    "made, or in assembly that needs .type and .size directives.",
                    text_string(&hunt->report->source));
    else if (is_vdso_path(hunt->request->path))
        advise_on_vdso(hunt, advice);
    else if (binary->code)
        advise_on_stripped(hunt, advice);
    else if (hunt->report->is_not_elf)
        text_format(advice,
                    "%s. A runtime's perf map or jitdump can name such code: run .NET with "
                    "DOTNET_PerfMapEnabled=1, or give the map with --perf-map.",
                    text_string(&hunt->rejected));
    else if (hunt->request->path[0] == '/')
        advise_on_missing(hunt, advice);
    else
        text_format(advice, "%s is no file, so there are no symbols to be had for it.",
                    hunt->request->path);
}
