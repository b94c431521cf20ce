#include "export/spans/span_names.h"

#include "base/utf8.h"

#include <fnmatch.h>
#include <seccomp.h>
#include <stdio.h>

enum {
    X32_SYSCALL_BIT = 0x40000000,
};

const char *span_names_keep(struct span_names *names, const char *name)
{
    text_clear(&names->scratch);
    text_append_utf8(&names->scratch, name, strlen(name));
    const char *kept = string_pool_intern(&names->pool, text_string(&names->scratch));
    names->failed |= !kept || names->scratch.failed;
    return names->failed ? NULL : kept;
}

static const char *remember(struct span_names *names, struct hash_table *known, uint64_t key,
                            const char *name)
{
    name = span_names_keep(names, name);
    names->failed |= !name || !hash_table_add_pointer(known, key, (void *)name);
    return names->failed ? NULL : name;
}

static void find_abis(struct span_names *names)
{
    static const struct {
        const char *machine; // as uname gives it
        uint32_t abis[2];
    } machines[] = {
        {"x86_64", {SCMP_ARCH_X86_64, SCMP_ARCH_X86}},
        {"i?86", {SCMP_ARCH_X86, SCMP_ARCH_X86}},
        {"aarch64*", {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM}},
        {"arm64", {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM}},
        {"arm*", {SCMP_ARCH_ARM, SCMP_ARCH_ARM}},
        {"ppc64*", {SCMP_ARCH_PPC64, SCMP_ARCH_PPC}},
        {"ppc*", {SCMP_ARCH_PPC, SCMP_ARCH_PPC}},
        {"s390*", {SCMP_ARCH_S390X, SCMP_ARCH_S390}},
        {"mips64*", {SCMP_ARCH_MIPS64, SCMP_ARCH_MIPS}},
    };
    const char *arch = reader_recording(names->core->job->reader)->arch;
    names->knows_abis = true;
    for (size_t i = 0; arch && i < COUNT_OF(machines); i++)
        if (fnmatch(machines[i].machine, arch, 0) == 0) {
            memcpy(names->abis, machines[i].abis, sizeof names->abis);
            return;
        }
    names->abis[0] = names->abis[1] = arch ? seccomp_arch_resolve_name(arch) : 0;
}

// A 64-bit task has at least its vdso above 4 GiB. A 32-bit one has its own near the top.
static bool is_32_bit(const struct resolved_sample *sample)
{
    const struct sample_extras *extras = sample->record->sample.extras;
    if (extras && extras->user_registers.abi)
        return extras->user_registers.abi == PERF_SAMPLE_REGS_ABI_32;
    const struct range_map *maps = &sample->actor.thread->space->maps;
    return !range_map_next(maps, UINT64_C(1) << 32) && range_map_next(maps, UINT64_C(1) << 30);
}

const char *span_names_of_syscall(struct span_names *names, const struct resolved_sample *sample,
                                  int64_t number, const char *otherwise)
{
    if (UNLIKELY(!names->knows_abis))
        find_abis(names);
    uint32_t abi = names->abis[is_32_bit(sample)];
    if (names->abis[0] == SCMP_ARCH_X86_64 && number & X32_SYSCALL_BIT)
        abi = SCMP_ARCH_X32;
    uint64_t key = pack_u32(abi, (uint32_t)number);
    const char *name = hash_table_pointer(&names->by_syscall, key);
    if (LIKELY(name))
        return name;
    // To libseccomp 0 is the host's, and negative numbers are its own inventions.
    char *resolved =
        abi && (int)number >= 0 ? seccomp_syscall_resolve_num_arch(abi, (int)number) : NULL;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "syscall_%d", (int)number);
    name = resolved ? resolved : otherwise ? otherwise : numbered;
    name = remember(names, &names->by_syscall, key, name);
    free(resolved);
    return name;
}

static bool is_locking_code(const char *function)
{
    static const char *const patterns[] = {
        "*trace_contention_*",
        "__traceiter_*",
        "*_lock_slowpath*",
        "*raw_spin_*lock*",
        "*raw_read_*lock*",
        "*raw_write_*lock*",
        "mutex_lock*",
        "__mutex_lock*",
        "*ww_mutex_lock*",
        "*rt_mutex_*",
        "rtlock_*",
        "rt_*_lock*",
        "*rwbase_*",
        "*rwsem_*",
        "down",
        "down_*",
        "*__down*",
        "*percpu_down_*",
        "ldsem_down_*",
        "osq_lock",
    };
    // This one is the scheduler's, and tells which lock it was.
    if (fnmatch("raw_spin_rq_*", function, 0) == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], function, 0) == 0)
            return true;
    return false;
}

const char *span_names_of_locker(struct span_names *names, uint32_t path)
{
    const char *name = hash_table_pointer(&names->by_path, path);
    if (name)
        return name;
    const struct export_core *core = names->core;
    for (uint32_t at = path; at > ROOT_PATH && !name;) {
        const struct call_node *node = &core->counted.tree.nodes.items[at];
        const struct frame *frame = &core->frames.all.items[node->frame];
        const struct symbol *symbol = core->symbols.symbols.items[frame->symbol_id].named;
        at = node->parent;
        if (frame->inlined_into)
            continue;
        if (!symbol || !frame->in_kernel)
            break;
        name = is_locking_code(symbol->name) ? NULL : symbol->name;
    }
    return remember(names, &names->by_path, path, name ? name : "[unknown]");
}

void span_names_deinit(struct span_names *names)
{
    string_pool_deinit(&names->pool);
    hash_table_deinit(&names->by_syscall);
    hash_table_deinit(&names->by_path);
    text_deinit(&names->scratch);
}
