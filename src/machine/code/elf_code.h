// Code from the ELF file that the evidence confirmed: a program, a library, the vdso, a vmlinux or
// a module. A separate debug file has none.
#pragma once

#include "elf/elf_references.h"
#include "machine/code/arm_marks.h"

// What is known of the latest file, so ask for each DSO's functions together. All zeros is none.
struct elf_code {
    const struct binary *binary;
    struct arm_marks marks;
    struct elf_references references;
    struct text scratch;
};

// Leaves `code` as it is if the DSO has no file with these bytes.
bool elf_code_find(struct elf_code *source, const struct code_request *request,
                   struct function_code *code, struct error *err);
void elf_code_deinit(struct elf_code *source);
