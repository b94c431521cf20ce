// perf's register numbers are those of the kernel's asm/perf_regs.h; DWARF's are from each ABI.
#include "unwind/cpu.h"

#include <elf.h>
#include <linux/perf_event.h>

// The kernel's struct sigcontext, as far as the pc.
static const uint8_t x86_64_context[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
static const uint8_t x86_32_context[] = {7, 6, 5, 4, 3, 2, 1, 0, NO_REGISTER, NO_REGISTER, 8};

static const struct cpu x86_64 = {
    .architecture = ARCHITECTURE_X86_64,
    .twin = ARCHITECTURE_I386,
    .elf_machine = EM_X86_64,
    .word_size = 8,
    .word_mask = UINT64_MAX,
    // ax, bx, cx, dx, si to sp, ip, r8 to r15
    .sampled = {{0, 0, 1}, {1, 3, 1}, {2, 2, 1}, {3, 1, 1}, {4, 4, 4}, {8, 16, 1}, {16, 8, 8}},
    .telling_mask = 0xff0fff,
    .sp = 7,
    .fp = 6,
    .pc = 16,
    .link = NO_REGISTER,
    .tracked = REGISTER_BIT(6) | REGISTER_BIT(3), // ld.so's trampolines base the CFA on rbx
    .has_frame_records = true,
    .record_ends_frame = true,
    .signal = {{40}, 1, COUNT_OF(x86_64_context), x86_64_context, .least_size = 512},
};

static const struct cpu x86_32 = {
    .architecture = ARCHITECTURE_I386,
    .twin = ARCHITECTURE_X86_64,
    .elf_machine = EM_386,
    .word_size = 4,
    .word_mask = UINT32_MAX,
    // ax, bx, cx, dx, si and di, bp, sp, ip
    .sampled =
        {{0, 0, 1}, {1, 3, 1}, {2, 1, 1}, {3, 2, 1}, {4, 6, 2}, {6, 5, 1}, {7, 4, 1}, {8, 8, 1}},
    .sp = 4,
    .fp = 5,
    .pc = 8,
    .link = NO_REGISTER,
    // ebp; ebx as above; and ecx or edi, which hold the CFA while gcc realigns the stack and may
    // do so across the call that finds the GOT.
    .tracked = REGISTER_BIT(5) | REGISTER_BIT(3) | REGISTER_BIT(1) | REGISTER_BIT(7),
    .has_frame_records = true,
    .record_ends_frame = true,
    // A plain frame, the same once the trampoline has popped the signal's number, and an RT one.
    .signal = {{20, 16, 176}, 3, COUNT_OF(x86_32_context), x86_32_context, .least_size = 256},
};

static const struct cpu arm_64 = {
    .architecture = ARCHITECTURE_ARM64,
    .twin = ARCHITECTURE_ARM,
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .word_mask = UINT64_MAX,
    // x0 to pc, and the vector length, by which a frame with SVE registers is sized
    .sampled = {{0, 0, 33}, {46, 46, 1}},
    .telling_mask = 0x1ffffffff,
    .sp = 31,
    .fp = 29,
    .pc = 32,
    .link = 30,
    .tracked = REGISTER_BIT(29) | REGISTER_BIT(46),
    .signs_return_addresses = true,
    .has_frame_records = true,
    .plt_header_size = 32,
    .signal = {{312}, 1, 33, NULL, .least_size = 4688},
};

static const struct cpu arm_32 = {
    .architecture = ARCHITECTURE_ARM,
    .twin = ARCHITECTURE_ARM64,
    .elf_machine = EM_ARM,
    .word_size = 4,
    .word_mask = UINT32_MAX,
    // r0 to pc. An arm64 kernel has the pc in a place of its own, and only newer ones in r15 too.
    .sampled = {{0, 0, 16}, {32, 15, 1}},
    .sp = 13,
    .fp = 11,
    .pc = 15,
    .link = 14,
    .tracked = REGISTER_BIT(11) | REGISTER_BIT(7), // r7 is Thumb code's frame pointer
    .mode_bits = 1,
    .plt_header_size = 20,
};

const struct cpu *cpu_at(size_t index)
{
    static const struct cpu *const cpus[] = {&x86_64, &x86_32, &arm_64, &arm_32};
    return index < COUNT_OF(cpus) ? cpus[index] : NULL;
}

const struct cpu *cpu_for_task(enum architecture kernel, uint64_t abi)
{
    unsigned word_size = abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;
    const struct cpu *cpu;
    for (size_t i = 0; (cpu = cpu_at(i)); i++)
        if ((cpu->architecture == kernel || cpu->twin == kernel) && cpu->word_size == word_size)
            break;
    return cpu;
}

const struct cpu *cpu_for_elf(uint16_t machine)
{
    const struct cpu *cpu;
    for (size_t i = 0; (cpu = cpu_at(i)); i++)
        if (cpu->elf_machine == machine)
            break;
    return cpu;
}
