// One machine's kernel with all that it needs around it, on a made-up system in a scratch folder.
// Set the options in `search`, call rig_start, feed in records, and ask where addresses lie.
#pragma once

#include "machine/kernel/kernel.h"
#include "support/scratch.h"

#define KERNEL_ID "1111111111111111111111111111111111111111"
#define OTHER_ID "2222222222222222222222222222222222222222"

struct rig {
    struct scratch *scratch;
    struct symbol_search search; // the system's root is "root", and the build-id cache "cache"
    struct kernel_setup setup;
    struct diagnostics diagnostics;
    struct kernel *kernel;
    struct error error;
};

// The test's *state is a `struct rig *`.
#define rig_test(function) cmocka_unit_test_setup_teardown(function, rig_setup, rig_teardown)
int rig_setup(void **state);
int rig_teardown(void **state);

// These replace the kernel by a new one that has seen no records.
bool rig_try_start(struct rig *rig);
void rig_start(struct rig *rig);
void rig_start_with_kallsyms(struct rig *rig, const char *text);

void rig_map(struct rig *rig, const char *path, uint64_t start, uint64_t size, uint64_t offset);
// The kernel's own record, as perf 6.1 writes it.
void rig_map_kernel(struct rig *rig, uint64_t text, uint64_t size);
void rig_build_id(struct rig *rig, const char *path, const char *hex);
void rig_load_program(struct rig *rig, const char *name, uint64_t address, uint32_t size);
void rig_unload_program(struct rig *rig, uint64_t address);

struct location rig_locate(struct rig *rig, uint64_t address);
// "DSO function+0x10", "DSO ?" for no function, or "nowhere".
const char *rig_where(struct rig *rig, uint64_t address);
#define assert_where(rig, address, expected) assert_string_equal(rig_where(rig, address), expected)
const char *rig_advice(struct rig *rig, uint64_t address);
// Finishes the kernel, and gives a line "FILE: message" for each diagnostic.
const char *rig_warnings(struct rig *rig);

// Notes as /sys has them, with a build id among others.
void write_build_id_note(struct scratch *scratch, const char *name, const char *hex);

// The headers of an x86-64 kcore.
void write_kcore(struct scratch *scratch, const char *name, const struct elf_segment *segments,
                 size_t count);

// Links a kernel of 0x300 bytes of text at 0xffffffff81000000, with `first` at +0x100, on line 2 of
// kernel.c, and `second` at +0x200.
const char *build_vmlinux(struct scratch *scratch, const char *name, const char *hex);

// A module with `opener` at +0 and `worker` at +0x40 in .text, and `rarely` in another section,
// which is loaded at +0x80.
const char *build_module(struct scratch *scratch, const char *name, const char *hex);
