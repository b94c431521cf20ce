// Every file found is first proved to belong to the build that ran, and then taken for what it has:
// as the code, or as a debug file if it has symbols or DWARF that are still lacking. So a stripped
// copy never ends the search, wherever it lies.
#include "symbols/find/binary_hunt.h"

#include "base/containers/hash.h"
#include "base/file.h"
#include "elf/packed_elf.h"
#include "elf/vdso.h"
#include "symbols/elf_symbols.h"
#include "symbols/find/evidence.h"
#include "symbols/kernel/module_list.h"

#include <errno.h>
#include <stdio.h>
#include <zlib.h>

static bool has_symtab(const struct elf_file *file)
{
    return file && elf_has_symbols(file, SHT_SYMTAB);
}

// A debug file keeps the headers of the code's sections, without their bytes.
static bool has_code(const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            return header.sh_type != SHT_NOBITS;
    return true;
}

// libelf shows no sections at all if their headers lie past the end.
static bool is_cut_short(const struct elf_file *file)
{
    return file->header.e_shoff && !elf_nextscn(file->elf, NULL);
}

bool binary_hunt_needs_debug_file(const struct binary_hunt *hunt)
{
    const struct binary *binary = hunt->binary;
    bool wants_dwarf = hunt->search->want_debug_info || hunt->search->has_user_stacks;
    return (!has_symtab(binary->code) && !has_symtab(binary->debug)) ||
           (wants_dwarf && !elf_file_has_dwarf(binary->code) && !elf_file_has_dwarf(binary->debug));
}

// A binary with a debug link may have kept only some of its symbols, so the link is followed.
static bool wants_symtab(const struct binary_hunt *hunt)
{
    return !has_symtab(hunt->binary->debug) && (hunt->link_name || !has_symtab(hunt->binary->code));
}

// Whether the hunt has failed or has all that it wants.
static bool is_over(const struct binary_hunt *hunt)
{
    return hunt->failure ||
           (hunt->binary->code && !wants_symtab(hunt) && !binary_hunt_needs_debug_file(hunt));
}

static void reject(struct binary_hunt *hunt, enum place_kind kind, enum rejection rejection,
                   const char *fault)
{
    const char *path = text_string(&hunt->path);
    search_report_tried(hunt->report, path, "%s", fault);
    if (kind == PLACE_GUESSED) // as likely as not a stranger's, so it explains nothing
        return;
    if (kind == PLACE_GIVEN || rejection == REJECTION_DAMAGED)
        diagnostics_add(&hunt->report->diagnostics,
                        kind == PLACE_GIVEN ? DIAGNOSTIC_UNUSABLE_FILE : DIAGNOSTIC_SYMBOL_FILE,
                        path, 1, "The file was not used: %s. Replace it with the one that ran.",
                        fault);
    if (rejection > hunt->rejection) {
        hunt->rejection = rejection;
        text_clear(&hunt->rejected);
        text_format(&hunt->rejected, "%s was not used: %s", path, fault);
    }
}

static bool check_build_id(struct binary_hunt *hunt, enum place_kind kind,
                           const struct elf_file *file)
{
    if (build_id_matches(&file->build_id, &hunt->id))
        return true;
    char found[BUILD_ID_TEXT_SIZE], wanted[BUILD_ID_TEXT_SIZE], fault[3 * BUILD_ID_TEXT_SIZE + 32];
    build_id_format(&file->build_id, found);
    snprintf(fault, sizeof fault, "its build id differs (%s instead of %s)",
             *found ? found : "none", build_id_format(&hunt->id, wanted));
    reject(hunt, kind, REJECTION_OTHER_BUILD, fault);
    return false;
}

static bool check_link(struct binary_hunt *hunt, const struct elf_file *file)
{
    struct cursor bytes = elf_file_bytes(file);
    if (crc32_z(0, bytes.at, cursor_left(&bytes)) == hunt->link_checksum)
        return true;
    reject(hunt, PLACE_OTHER, REJECTION_OTHER_BUILD, "its checksum is not the debug link's");
    return false;
}

static bool check_evidence(struct binary_hunt *hunt, enum place_kind kind,
                           const struct elf_file *file)
{
    if (kind == PLACE_GIVEN)
        return true;
    enum evidence evidence = kind == PLACE_MAPPED && hunt->request->deleted
                                 ? EVIDENCE_REPLACED
                                 : weigh_evidence(file, hunt->request, hunt->search);
    if (evidence == EVIDENCE_SAME_INODE || (evidence == EVIDENCE_SAME_HOST && kind == PLACE_MAPPED))
        return true;
    if (evidence == EVIDENCE_REPLACED)
        reject(hunt, kind, REJECTION_REPLACED,
               "it has changed, or is not the file that was mapped");
    else
        reject(hunt, kind, REJECTION_NO_EVIDENCE, "nothing shows that it is the file that ran");
    return false;
}

static bool check_identity(struct binary_hunt *hunt, enum place_kind kind,
                           const struct elf_file *file)
{
    if (hunt->id.size)
        return check_build_id(hunt, kind, file);
    return hunt->binary->code ? check_link(hunt, file) : check_evidence(hunt, kind, file);
}

void binary_hunt_check_listed_id(struct binary_hunt *hunt)
{
    const struct binary_request *request = hunt->request;
    if (!hunt->id.size || !hunt->search->recorded_here || !request->inode || request->root)
        return;
    struct elf_file *file;
    if (search_note_failure(hunt->search, request->path, elf_file_open(request->path, &file)) ==
        ENOMEM)
        hunt->failure = ENOMEM;
    if (file && build_id_matches(&file->build_id, &hunt->id) &&
        was_listed_in_error(file, request, hunt->search)) {
        hunt->id = (struct build_id){0};
        hunt->id_recorded = false;
        text_append_string(&hunt->path, request->path);
        reject(hunt, PLACE_MAPPED, REJECTION_REPLACED,
               "perf listed its build id, but another file was mapped, which lay in a container or "
               "was replaced during the recording");
    }
    elf_file_close(file);
}

static void read_debug_link(struct binary_hunt *hunt, const struct elf_file *code)
{
    GElf_Shdr header;
    struct cursor link = elf_section_bytes(code, elf_file_section(code, ".gnu_debuglink", &header));
    const char *name = cursor_string(&link);
    cursor_take(&link, 3 - strlen(name) % 4);
    hunt->link_checksum = cursor_u32(&link);
    hunt->link_name = link.overrun || !*name ? NULL : name;
}

static bool adds_something(const struct binary_hunt *hunt, const struct elf_file *file)
{
    if (has_symtab(file) && wants_symtab(hunt))
        return true;
    return elf_file_has_dwarf(file) && binary_hunt_needs_debug_file(hunt) &&
           (has_symtab(file) || !has_symtab(hunt->binary->debug));
}

// Takes over a file of the right build.
static void take_file(struct binary_hunt *hunt, struct elf_file *file)
{
    struct binary *binary = hunt->binary;
    const char *use = "the debug file";
    if (!binary->code && has_code(file)) {
        binary->code = file;
        read_debug_link(hunt, file);
        use = "the binary";
    } else if (adds_something(hunt, file)) {
        elf_file_close(binary->debug);
        binary->debug = file;
    } else {
        search_report_tried(hunt->report, file->path, "the right build, but it adds nothing");
        elf_file_close(file);
        return;
    }
    hunt->id = file->build_id;
    search_report_tried(hunt->report, file->path, "%s, %s%s", use,
                        has_symtab(file) ? "with symbols" : "stripped",
                        elf_file_has_dwarf(file) ? ", with DWARF" : "");
}

static void try_path(struct binary_hunt *hunt, enum place_kind kind, const char *path)
{
    struct elf_file *file;
    int code = is_module_path(hunt->request->path)
                   ? packed_elf_open(path, PATH_FROM_RECORDING, &file)
                   : elf_file_open(path, &file);
    if (search_note_failure(hunt->search, path, code) == ENOMEM) {
        hunt->failure = code;
    } else if (code == ENOENT || code == ENOTDIR || (code == EISDIR && kind == PLACE_OTHER)) {
        search_report_tried(hunt->report, path, "not found");
    } else if (code == ENOEXEC) {
        reject(hunt, kind, REJECTION_NOT_ELF, "it is not an ELF file");
    } else if (code) {
        reject(hunt, kind, REJECTION_UNREADABLE, packed_elf_failure(code));
    } else if (is_cut_short(file)) {
        reject(hunt, kind, REJECTION_DAMAGED, "it is cut short or damaged");
    } else if (is_vdso_path(hunt->request->path) && !vdso_is_of_class(file, hunt->request->path)) {
        reject(hunt, kind, REJECTION_OTHER_BUILD, "it is for tasks of another word size");
    } else if (check_identity(hunt, kind, file)) {
        errno = 0; // libelf may take a section that it has no memory for to be absent
        take_file(hunt, file);
        search_note_failure(hunt->search, path, errno);
        return;
    }
    elf_file_close(file);
}

// Whether a file in such a place could be shown to be right.
static bool can_be_proved(const struct binary_hunt *hunt, enum place_kind kind)
{
    return hunt->id.size || (hunt->binary->code ? hunt->link_name != NULL : kind != PLACE_OTHER);
}

void binary_hunt_try(struct binary_hunt *hunt, enum place_kind kind, const char *format, ...)
{
    if (!can_be_proved(hunt, kind) || is_over(hunt))
        return;
    text_clear(&hunt->path);
    PASS_FORMAT(format, text_format_list, &hunt->path);
    uint64_t hash = hash_string(text_string(&hunt->path), 0);
    if (hash_table_number(&hunt->tried, hash))
        return;
    if (hunt->path.failed || !hash_table_add_number(&hunt->tried, hash, 1))
        hunt->failure = ENOMEM;
    else
        try_path(hunt, kind, text_string(&hunt->path));
}

void binary_hunt_try_own_vdso(struct binary_hunt *hunt)
{
    struct elf_file *vdso;
    if (vdso_open_own(&vdso) == ENOMEM)
        hunt->failure = ENOMEM;
    if (!vdso)
        return;
    const struct binary_request *request = hunt->request;
    if (vdso_is_of_class(vdso, request->path) &&
        (hunt->id.size ? build_id_matches(&vdso->build_id, &hunt->id)
                       : hunt->search->recorded_here && !request->root)) {
        take_file(hunt, vdso);
        return;
    }
    search_report_tried(hunt->report, vdso->path, "the running kernel's is not the recorded one");
    elf_file_close(vdso);
}
