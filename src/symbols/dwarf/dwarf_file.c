// libdw inflates every debug section as it opens a file, passes over one that is damaged, and opens
// the path in .gnu_debugaltlink whatever is there, a FIFO too. So we first change libelf's copy of
// the section headers: we hide what libdw should not read, and hand it the rest unpacked.
#include "symbols/dwarf/dwarf_file.h"

#include "base/file.h"
#include "elf/dwarf_guard.h"
#include "elf/elf_mapping.h"
#include "elf/module_relocate.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

// Variables' locations, macros and name indexes: often a third of the bytes.
static const char *const unneeded_sections[] = {
    "loc",      "loclists", "macro", "macinfo",      "frame",        "aranges",
    "pubnames", "pubtypes", "names", "gnu_pubnames", "gnu_pubtypes",
};

// "info" for .debug_info and its older compressed form; NULL for other sections.
static const char *debug_section_kind(const char *name)
{
    if (strncmp(name, ".debug_", 7) == 0)
        return name + 7;
    return strncmp(name, ".zdebug_", 8) == 0 ? name + 8 : NULL;
}

static bool is_needed(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(unneeded_sections); i++)
        if (has_prefix(kind, unneeded_sections[i]) &&
            strcspn(kind, ".") == strlen(unneeded_sections[i]))
            return false;
    return true;
}

// "" for one that has no bytes.
static const char *section_name(const struct dwarf_file *file, size_t names, Elf_Scn *section,
                                GElf_Shdr *header)
{
    bool has_bytes = gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS;
    const char *name = has_bytes ? elf_strptr(file->elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

static void hide(Elf_Scn *section, GElf_Shdr header)
{
    header.sh_type = SHT_NOBITS;
    gelf_update_shdr(section, &header);
}

static struct cursor section_bytes(const struct dwarf_file *file, Elf_Scn *section)
{
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    bool big_endian = elf_getident(file->elf, NULL)[EI_DATA] == ELFDATA2MSB;
    if (!data || !data->d_buf)
        return cursor_over("", 0, false);
    return cursor_over(data->d_buf, data->d_size, big_endian != HOST_IS_BIG_ENDIAN);
}

// gcc's .dwo file has a section of one name for each unit, with the compilation's last.
struct cursor dwarf_file_section(const struct dwarf_file *file, const char *kind)
{
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    Elf_Scn *last = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *found = debug_section_kind(section_name(file, names, section, &header));
        last = found && strcmp(found, kind) == 0 ? section : last;
    }
    return section_bytes(file, last);
}

static void read_shared_link(struct dwarf_file *file, Elf_Scn *section)
{
    struct cursor link = section_bytes(file, section);
    file->shared_path = cursor_string(&link);
    file->shared_id = build_id_from(link.at, cursor_left(&link));
}

// Returns 0, EBADMSG or ENOMEM.
static int prepare_sections(struct dwarf_file *file, const struct elf_file *runtime)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return EBADMSG;
    int code = 0;
    for (Elf_Scn *section = NULL; !code && (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = section_name(file, names, section, &header);
        const char *kind = debug_section_kind(name);
        if (strcmp(name, ".gnu_debugaltlink") == 0) {
            read_shared_link(file, section);
            hide(section, header);
        } else if (kind && !is_needed(kind)) {
            hide(section, header);
        } else if (kind && header.sh_flags & SHF_COMPRESSED) {
            code = packed_sections_add(&file->packed, file->elf, section);
        } else if (kind && !runtime && has_prefix(name, ".zdebug_")) {
            elf_compress_gnu(section, 0, 0); // for any other file, libdw does it
        }
    }
    return code;
}

static int begin_dwarf(struct dwarf_file *file, const struct elf_file *runtime,
                       struct workers *workers)
{
    int code = prepare_sections(file, runtime);
    if (!code)
        code = packed_sections_unpack(&file->packed, workers);
    if (!runtime)
        return errno == ENOMEM ? ENOMEM : code;
    GElf_Ehdr header;
    if (!code && gelf_getehdr(file->elf, &header) && header.e_type == ET_REL)
        code = module_relocate_debug_info(file->elf, runtime);
    if (!code && !(file->dwarf = dwarf_guard_adopt(dwarf_begin_elf(file->elf, DWARF_C_READ, NULL))))
        code = EBADMSG;
    if (!code)
        file->lines = (struct line_sections){dwarf_file_section(file, "line"),
                                             dwarf_file_section(file, "line_str"),
                                             dwarf_file_section(file, "str")};
    return errno == ENOMEM ? ENOMEM : code;
}

static int find_folder(struct dwarf_file *file, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return errno;
    file->folder = arena_copy_text(&file->memory, real, (size_t)(path_base_name(real) - real));
    file->path = arena_copy_string(&file->memory, real);
    return file->folder && file->path ? 0 : ENOMEM;
}

// Gives ESTALE if the path no longer leads to the file as it was.
static int open_again(struct dwarf_file *file, const struct elf_file *source, const char *path,
                      const struct elf_file *runtime, const struct symbol_search *search)
{
    int fd;
    struct stat status;
    int code = search_note_failure(search, path, file_open_regular(path, &fd, &status));
    if (code)
        return is_shortage(code) ? code : ESTALE;
    // The device is left out, as in the cache of binaries.
    bool same =
        status.st_ino == source->status.st_ino && !was_written_between(&source->status, &status);
    code = same ? find_folder(file, path) : ESTALE;
    if (!code) {
        search_watch_file(search, path, &status);
        bool writable = source->header.e_type == ET_REL;
        file->elf = elf_begin(fd, writable ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ_MMAP, NULL);
        code = begin_dwarf(file, runtime, search->workers);
        elf_cntl(file->elf, ELF_C_FDDONE);
        if (!code && !elf_mapping_pin_end(file->elf))
            code = ENOMEM;
    }
    close(fd);
    return code;
}

// For a file that was packed, came through a pipe, or has been deleted or replaced since.
static int open_copy(struct dwarf_file *file, struct cursor bytes, const struct elf_file *runtime,
                     struct workers *workers)
{
    size_t size = cursor_left(&bytes);
    char *copy = arena_allocate(&file->memory, size);
    if (!copy)
        return ENOMEM;
    file->folder = "./";
    file->elf = elf_memory(memcpy(copy, bytes.at, size), size);
    return begin_dwarf(file, runtime, workers);
}

bool dwarf_file_open(struct dwarf_file *file, const struct elf_file *source, const char *path,
                     const struct elf_file *runtime, const struct symbol_search *search)
{
    struct cursor bytes = elf_file_bytes(source);
    bool is_as_on_disk = (uint64_t)source->status.st_size == cursor_left(&bytes);
    int code = is_as_on_disk ? open_again(file, source, path, runtime, search) : ESTALE;
    if (code == ESTALE)
        code = open_copy(file, bytes, runtime, search->workers);
    if (code == ENOTSUP)
        file->fault = "It has relocations of an unknown kind";
    else if (code)
        file->fault = code == EBADMSG ? "Its debug sections are damaged" : file_failure(code);
    return code != ENOMEM;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    packed_sections_deinit(&file->packed);
    arena_deinit(&file->memory);
    *file = (struct dwarf_file){0};
}
