#include "stacks/landmarks.h"

#include <fnmatch.h>

// Of x86 from Linux 5.8, and before; of RISC-V, arm64, ARM and s390. PowerPC marks its chains.
static const char *const entry_stubs[] = {"asm_exc_*",
                                          "asm_sysvec_*",
                                          "asm_*_interrupt",
                                          "asm_fred_*",
                                          "xen_asm_*",
                                          "apic_timer_interrupt",
                                          "common_interrupt",
                                          "reschedule_interrupt",
                                          "irq_work_interrupt",
                                          "call_function*_interrupt",
                                          "page_fault",
                                          "async_page_fault",
                                          "general_protection",
                                          "int3",
                                          "nmi",
                                          "end_repeat_nmi",
                                          "ret_from_intr",
                                          "ret_from_exception",
                                          "handle_exception",
                                          "el1?_64_sync",
                                          "el1?_64_irq",
                                          "el1?_64_fiq",
                                          "el1_sync",
                                          "el1_irq",
                                          "__irq_svc",
                                          "__fiq_svc",
                                          "__?abt_svc",
                                          "__und_svc",
                                          "ext_int_handler",
                                          "io_int_handler",
                                          "pgm_check_handler",
                                          NULL};

static const char *const planted_in_kernel[] = {"ret_fast_syscall",
                                                "__ret_fast_syscall",
                                                "ret_from_*",
                                                "ret_to_user",
                                                "__sys_trace_return*",
                                                "return_to_handler",
                                                "kretprobe_trampoline",
                                                "__kretprobe_trampoline",
                                                "arch_rethook_trampoline",
                                                NULL};

static const char *const paddings[] = {"__pfx_*", "__cfi_*", NULL};

static const char *const planted_in_user_code[] = {
    "__restore",          "__restore_rt",    "__kernel_*sigreturn", "__kernel_sigtramp*",
    "runtime.sigreturn*", "__start_context", "__startcontext",      NULL};

static const char *const starts[] = {"_start",
                                     "_dl_start_user",
                                     "__libc_start_*",
                                     "libc_start_main_stage2",
                                     "generic_start_main*",
                                     "thread_start",
                                     "start_thread",
                                     "clone",
                                     "clone3",
                                     "__clone*",
                                     "execute_native_thread_routine",
                                     "gomp_thread_start",
                                     "_rt0_*",
                                     "runtime.clone*",
                                     "runtime.goexit*",
                                     "runtime.rt0_go*",
                                     "runtime.mstart*",
                                     "runtime.mcall*",
                                     "runtime.morestack*",
                                     "runtime.systemstack*",
                                     NULL};

// Up to the first wildcard. It spares nearly all calls of fnmatch, which is slow.
static bool starts_alike(const char *pattern, const char *name)
{
    for (; *pattern && *pattern == *name; pattern++)
        name++;
    return !*pattern || *pattern == '*' || *pattern == '?';
}

static bool is_among(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (starts_alike(*patterns, name) && fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

enum landmark landmark_at(const struct location *location)
{
    if (!location->symbol)
        return LANDMARK_NONE;
    const char *name = location->symbol->name;
    if (location->dso->code == CODE_KERNEL)
        return is_among(name, entry_stubs)         ? LANDMARK_ENTRY_STUB
               : is_among(name, planted_in_kernel) ? LANDMARK_PLANTED
               : is_among(name, paddings)          ? LANDMARK_PADDING
                                                   : LANDMARK_NONE;
    return is_among(name, planted_in_user_code)  ? LANDMARK_PLANTED
           : is_among(name, starts)              ? LANDMARK_START
           : strcmp(name, "main") == 0           ? LANDMARK_MAIN
           : strstr(name, "3std2rt10lang_start") ? LANDMARK_RUST_START
                                                 : LANDMARK_NONE;
}
