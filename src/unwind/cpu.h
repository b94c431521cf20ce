// All that unwinding knows of a CPU, as one table each. To add one, fill a `struct cpu` in cpu.c
// and list it there. Registers go by their DWARF numbers.
#pragma once

#include "base/architecture.h"
#include "base/compiler.h"

enum {
    REGISTER_COUNT = 47, // the highest is arm64's vector length
    NO_REGISTER = UINT8_MAX,
    MAX_SIGNAL_FRAME_SIZE = 1 << 16,
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

// `count` bits of perf's register mask, from `bit` on, that hold the registers from `number` on.
struct register_run {
    uint8_t bit, number, count;
};

// Where the kernel leaves the interrupted registers, for a signal trampoline that has no CFI.
struct signal_layout {
    uint16_t places[3]; // where they may start, from the trampoline's sp
    uint8_t place_count, slot_count;
    const uint8_t *order; // the register in each slot; NULL for DWARF's order
    uint16_t least_size;  // from the trampoline's sp to the interrupted one
};

struct cpu {
    enum architecture architecture;
    enum architecture twin; // the one of the other word size that its kernel may run
    uint16_t elf_machine;
    uint8_t word_size;
    uint64_t word_mask;

    struct register_run sampled[10]; // ascending; the unused ones are zeros
    uint64_t telling_mask;           // a register mask that perf asks for on no other CPU, or 0

    uint8_t sp, fp, pc;
    uint8_t link; // NO_REGISTER where a call pushes the return address
    // The registers that are followed from frame to frame besides sp and pc: those on which a
    // caller's CFA may depend. Others are known only in a frame that was interrupted.
    uint64_t tracked;

    uint64_t mode_bits;          // bits of a code address that select the instruction set
    bool signs_return_addresses; // with pointer authentication
    bool has_frame_records;      // compilers agree that fp points at the caller's fp, then its pc
    bool record_ends_frame;      // the caller's sp is right above that record
    uint8_t plt_header_size;     // of the code that starts .plt and moves sp, if there is a link
    struct signal_layout signal;
};

// The table for a task with PERF_SAMPLE_REGS_ABI_* `abi` under this kernel, or NULL.
const struct cpu *cpu_for_task(enum architecture kernel, uint64_t abi);

// The table for an ELF header's e_machine, or NULL.
const struct cpu *cpu_for_elf(uint16_t machine);

// Each table in turn, then NULL.
const struct cpu *cpu_at(size_t index);
