// Loads binaries in a scratch folder as an export would, and checks them against objdump.
#pragma once

#include "support/scratch.h"
#include "symbols/find/binary_load.h"

struct binary_trial {
    struct scratch *scratch;
    const char *objdump; // the one for the binaries' architecture
    struct binary_request request;
    struct symbol_search search; // the system's folders lie under "system" in the scratch folder
    struct binary binary;
    struct search_report report;
};

// The test's *state is a `struct binary_trial *`.
#define binary_test(function) \
    cmocka_unit_test_setup_teardown(function, binary_trial_setup, binary_trial_teardown)
int binary_trial_setup(void **state);
int binary_trial_teardown(void **state);

// Compiles fixtures/programs/spin.c with debug information.
void trial_build_spin(struct binary_trial *trial, const char *output, const char *flags);

// Starts the request as a recording of this file would, with its build id or with its inode.
void trial_record_id(struct binary_trial *trial, const char *file);
void trial_record_inode(struct binary_trial *trial, const char *file);

// Replaces the last binary and report.
void trial_load(struct binary_trial *trial);

// The file offset of a function, and of what its last call or jump to another leads to.
uint64_t trial_offset_of(struct binary_trial *trial, const char *file, const char *function);
uint64_t trial_target_of(struct binary_trial *trial, const char *file, const char *function);

// "" if nothing is named there.
const char *trial_name_at(const struct binary_trial *trial, uint64_t offset);

// Builds fixtures/programs/stubs.c with a compiler and its flags, and checks each stub's name.
void trial_check_stubs(struct binary_trial *trial, const char *compiler);
