#include "support/kernel_rig.h"

#include "base/file.h"

#include <inttypes.h>

int rig_setup(void **state)
{
    struct rig *rig = calloc(1, sizeof *rig);
    assert_non_null(rig);
    scratch_setup(state);
    rig->scratch = *state;
    rig->search.system_root = scratch_path(rig->scratch, "root");
    rig->search.buildid_dir = scratch_path(rig->scratch, "cache");
    rig->setup = (struct kernel_setup){.machine_pid = HOST_PID,
                                       .search = &rig->search,
                                       .workers = workers_create(2, &rig->error),
                                       .diagnostics = &rig->diagnostics};
    *state = rig;
    return 0;
}

static void stop(struct rig *rig)
{
    kernel_destroy(rig->kernel);
    dso_set_destroy(rig->setup.dsos);
    diagnostics_deinit(&rig->diagnostics);
}

int rig_teardown(void **state)
{
    struct rig *rig = *state;
    stop(rig);
    workers_destroy(rig->setup.workers);
    *state = rig->scratch;
    free(rig);
    return scratch_teardown(state);
}

bool rig_try_start(struct rig *rig)
{
    stop(rig);
    rig->setup.dsos = dso_set_create(&rig->search, NULL, &rig->error);
    assert_non_null(rig->setup.dsos);
    rig->kernel = kernel_create(&rig->setup, &rig->error);
    return rig->kernel;
}

void rig_start(struct rig *rig)
{
    assert_ok(rig_try_start(rig), rig->error);
}

void rig_start_with_kallsyms(struct rig *rig, const char *text)
{
    const char *path = scratch_write_text(rig->scratch, "kallsyms", text);
    *(rig->setup.machine_pid == HOST_PID ? &rig->search.kallsyms : &rig->search.guest_kallsyms) =
        path;
    rig_start(rig);
}

void rig_map(struct rig *rig, const char *path, uint64_t start, uint64_t size, uint64_t offset)
{
    struct mapping mapping = {.start = start, .size = size, .offset = offset, .path = path};
    assert_ok(kernel_add_mapping(rig->kernel, &mapping, &rig->error), rig->error);
}

void rig_map_kernel(struct rig *rig, uint64_t text, uint64_t size)
{
    rig_map(rig, "[kernel.kallsyms]_text", text, size, text);
}

static struct build_id parse_id(const char *hex)
{
    struct build_id id = {.size = (uint8_t)(strlen(hex) / 2)};
    for (size_t i = 0; i < id.size; i++)
        id.bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return id;
}

void rig_build_id(struct rig *rig, const char *path, const char *hex)
{
    struct named_build_id entry = {rig->setup.machine_pid, parse_id(hex), path};
    assert_ok(kernel_note_build_id(rig->kernel, &entry, &rig->error), rig->error);
}

void rig_load_program(struct rig *rig, const char *name, uint64_t address, uint32_t size)
{
    struct kernel_symbol_change change = {address, size, .is_bpf = true, .name = name};
    assert_ok(kernel_change_symbol(rig->kernel, &change, &rig->error), rig->error);
}

void rig_unload_program(struct rig *rig, uint64_t address)
{
    struct kernel_symbol_change change = {address, .unregister = true, .name = ""};
    assert_ok(kernel_change_symbol(rig->kernel, &change, &rig->error), rig->error);
}

struct location rig_locate(struct rig *rig, uint64_t address)
{
    struct location location;
    assert_ok(kernel_locate(rig->kernel, address, &location, &rig->error), rig->error);
    return location;
}

const char *rig_where(struct rig *rig, uint64_t address)
{
    struct location at = rig_locate(rig, address);
    if (!at.dso)
        return "nowhere";
    if (!at.symbol)
        return arena_format(&rig->scratch->strings, "%s ?", at.dso->short_name);
    return arena_format(&rig->scratch->strings, "%s %s+0x%" PRIx64, at.dso->short_name,
                        at.symbol->name, at.address - at.symbol->start);
}

const char *rig_advice(struct rig *rig, uint64_t address)
{
    const struct dso *dso = rig_locate(rig, address).dso;
    assert_non_null(dso);
    return text_string(&dso->report.advice);
}

const char *rig_warnings(struct rig *rig)
{
    assert_ok(kernel_finish(rig->kernel, &rig->error), rig->error);
    const char *lines = "";
    vector_each (entry, &rig->diagnostics.list)
        lines = arena_format(&rig->scratch->strings, "%s%s: %s\n", lines,
                             path_base_name(entry->subject), entry->message);
    return lines;
}

void write_build_id_note(struct scratch *scratch, const char *name, const char *hex)
{
    struct {
        Elf32_Nhdr other;
        char other_name[8], other_bytes[4];
        Elf32_Nhdr header;
        char name[4], id[BUILD_ID_MAX_SIZE];
    } notes = {{6, 3, NT_GNU_BUILD_ID}, "Linux", "abc", {4, 20, NT_GNU_BUILD_ID}, "GNU", ""};
    struct build_id id = parse_id(hex);
    memcpy(notes.id, id.bytes, sizeof notes.id);
    scratch_write(scratch, name, &notes, sizeof notes);
}

void write_kcore(struct scratch *scratch, const char *name, const struct elf_segment *segments,
                 size_t count)
{
    struct {
        Elf64_Ehdr header;
        Elf64_Phdr segments[8];
    } file = {.header = {
                  .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                              HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_CORE,
                  .e_machine = EM_X86_64,
                  .e_version = EV_CURRENT,
                  .e_phoff = sizeof(Elf64_Ehdr),
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_phentsize = sizeof(Elf64_Phdr),
                  .e_phnum = (uint16_t)count,
              }};
    assert_true(count <= COUNT_OF(file.segments));
    for (size_t i = 0; i < count; i++)
        file.segments[i] = (Elf64_Phdr){.p_type = PT_LOAD,
                                        .p_offset = segments[i].offset,
                                        .p_vaddr = segments[i].address,
                                        .p_filesz = segments[i].file_size,
                                        .p_memsz = segments[i].file_size};
    scratch_write(scratch, name, &file, sizeof file);
}

// The sources use only directives that every architecture's assembler has.
#define FUNCTION(name, size)                                                                     \
    ".type " #name ",STT_FUNC\n" #name ": nop\n.org " #name "+" #size "\n.size " #name "," #size \
    "\n"

const char *build_vmlinux(struct scratch *scratch, const char *name, const char *hex)
{
    scratch_write_text(
        scratch, "kernel.s",
        ".file 1 \"kernel.c\"\n.text\n.globl _text\n_text:\n_stext:\n.org 0x100\n"
        ".loc 1 2\n" FUNCTION(first, 0x100) ".loc 1 9\n" FUNCTION(second, 0x100) "_etext:\n");
    scratch_run(scratch,
                "as -g kernel.s -o kernel.o && mkdir -p \"$(dirname %s)\" && "
                "ld -e _text -Ttext=0xffffffff81000000 --build-id=0x%s kernel.o -o %s",
                name, hex, name);
    return scratch_path(scratch, name);
}

const char *build_module(struct scratch *scratch, const char *name, const char *hex)
{
    const char *const parts[] = {
        ".text\n",
        FUNCTION(opener, 0x40),
        FUNCTION(worker, 0x24),
        ".section .init.text,\"ax\"\n",
        FUNCTION(starter, 0x100),
        ".section .text.unlikely,\"ax\"\n.balign 0x20\n",
        FUNCTION(rarely, 0x20),
        ".data\n.type table,STT_OBJECT\ntable: .zero 0x4000\n.size table,0x4000\n",
    };
    const char *source = "";
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        source = arena_format(&scratch->strings, "%s%s", source, parts[i]);
    scratch_write_text(scratch, "module.s", source);
    scratch_run(scratch,
                "as module.s -o module.o && mkdir -p \"$(dirname %s)\" && "
                "ld -r --build-id=0x%s module.o -o %s",
                name, hex, name);
    return scratch_path(scratch, name);
}
