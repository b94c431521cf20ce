#include "unwind/causes.h"

#include "unwind/stack_copy.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *subject, *message;
} wording[CAUSE_COUNT] = {
    [CAUSE_FAILED_COPY] = {"unreadable stack",
                           "The kernel could not copy the stack, or only a part of it, as happens "
                           "during exec and exit and while a stack page is being faulted in. No "
                           "option changes that."},
    [CAUSE_OTHER_STACK] = {"alternate signal stack",
                           "A signal handler ran on a stack of its own, and only that one was "
                           "copied. Build with -fno-omit-frame-pointer and record with "
                           "--call-graph fp to see the interrupted code's callers."},
    [CAUSE_RETURN_PROBE] = {"return probe",
                            "A return probe has replaced a return address, and no sample of the "
                            "function's entry has the real one. Record a probe on its entry too, "
                            "from the start, with --call-graph dwarf and without -F or -c."},
    [CAUSE_INVALID_RULE] = {"wrong unwind information",
                            "The unwind information led to no caller. Check the CFI directives of "
                            "hand-written assembly, and that the files are the ones that ran."},
    [CAUSE_UNMAPPED] = {"unmapped code",
                        "The code lies in no mapping that the recording has. If records were lost, "
                        "record with a larger --mmap-pages."},
    [CAUSE_REGISTERS] = {"user registers",
                         "The samples lack registers that unwinding needs. Record with "
                         "--call-graph dwarf and without --user-regs."},
    [CAUSE_ARCHITECTURE] = {"architecture",
                            "Copied stacks are unwound only for x86-64, i386, arm64 and ARM, and "
                            "this recording is not known to be from one of them. Record with "
                            "--call-graph fp."},
};

void causes_add_small_copy(struct causes *causes, uint64_t copy_size, uint64_t needed)
{
    causes->counts[CAUSE_SMALL_COPY]++;
    causes->copy_size = max_u64(causes->copy_size, copy_size);
    causes->size_needed = max_u64(causes->size_needed, needed > copy_size ? needed : 4 * copy_size);
}

bool causes_add_lacking(struct causes *causes, const struct dso *dso, enum runtime runtime)
{
    uint64_t position = hash_table_number(&causes->lacking_by_index, dso->index);
    if (position) {
        causes->lacking.items[position - 1].count++;
        return true;
    }
    return vector_push(&causes->lacking, (struct lacking_dso){dso, 1, runtime}) &&
           hash_table_add_number(&causes->lacking_by_index, dso->index, causes->lacking.count);
}

static void report_small_copy(const struct causes *causes, struct diagnostics *diagnostics)
{
    const uint64_t granule = 4096;
    uint64_t size = min_u64(causes->size_needed, MAX_STACK_COPY);
    size = min_u64((size + granule - 1) / granule * granule, MAX_STACK_COPY);
    char remedy[128] = "That is the most that perf can copy: build with -fno-omit-frame-pointer "
                       "and record with --call-graph fp.";
    if (size > causes->copy_size)
        snprintf(remedy, sizeof remedy, "Record with --call-graph dwarf,%" PRIu64 ".", size);
    diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, "stack copy",
                    causes->counts[CAUSE_SMALL_COPY],
                    "The stack is larger than the %" PRIu64 " bytes that were copied. %s",
                    causes->copy_size, remedy);
}

static const char *describe_jit_lack(enum runtime runtime)
{
    switch (runtime) {
    case RUNTIME_JAVA:
        return "Java's compiled code has no unwind information, and by default no frame pointer. "
               "Run java with -XX:+PreserveFramePointer.";
    case RUNTIME_PYTHON:
        return "The trampolines of -X perf have no unwind information. Run Python 3.13 or later "
               "with -X perf_jit under `perf record -k mono`, or use a Python that was built with "
               "-fno-omit-frame-pointer.";
    case RUNTIME_NODE:
        return "V8's code has no unwind information, and its frame pointer led to no caller. Run "
               "node with --perf-prof --perf-prof-unwinding-info under `perf record -k mono`.";
    default:
        return "Generated code has no unwind information, and its frame pointer led to no caller. "
               "Have the runtime keep frame pointers, or write a jitdump with unwind information.";
    }
}

static const char *describe_lack(const struct dso *dso, enum runtime runtime)
{
    GElf_Shdr header;
    if (dso->kind == DSO_JIT || (dso->code == CODE_JIT && dso->binary.code))
        return describe_jit_lack(runtime);
    if (!dso->binary.code)
        return "The file that ran was not found, and stacks cannot be unwound through it without "
               "its unwind information. Supply it with --symfs or --buildid-dir.";
    if (elf_file_section(dso->binary.code, ".ARM.exidx", &header))
        return "The code has only .ARM.exidx unwind tables, which are not read. Build it with -g, "
               "or install its debug file, to get a .debug_frame.";
    return "The code has no unwind information, and its frame pointer led to no caller. Build it "
           "with -fasynchronous-unwind-tables, give assembly CFI directives, or install its debug "
           "file.";
}

void causes_report(const struct causes *causes, struct diagnostics *diagnostics)
{
    if (causes->counts[CAUSE_SMALL_COPY])
        report_small_copy(causes, diagnostics);
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes->counts[cause] && wording[cause].subject)
            diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, wording[cause].subject,
                            causes->counts[cause], "%s", wording[cause].message);
    vector_each (lacking, &causes->lacking)
        diagnostics_add(diagnostics, DIAGNOSTIC_TRUNCATED_STACK, lacking->dso->long_name,
                        lacking->count, "%s", describe_lack(lacking->dso, lacking->runtime));
}

void causes_deinit(struct causes *causes)
{
    vector_free(&causes->lacking);
    hash_table_deinit(&causes->lacking_by_index);
}
