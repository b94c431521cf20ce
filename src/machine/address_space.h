// A process's maps, and what tells whose code lies at an address where the maps alone do not.
#pragma once

#include "machine/mapped_dsos.h"

// A parent, as it was when it forked.
struct ancestor {
    int32_t pid;
    struct range_map maps;
    struct jit_timeline dumped;
    const struct ancestor *parent;
};

// All zeros is an empty one.
struct address_space {
    // Each range's owner is a `struct dso`, and its offset is in the terms of that DSO's symbols.
    struct range_map maps;
    // Spaces with the same version have the same maps, as after a fork, and a change gives a number
    // never used before. So a cache keyed by version and address needs no flushing.
    uint32_t version;
    // A hash of the records that made it, the same in any machine that is given them.
    uint64_t history;
    bool has_jit;       // so its names are its own, and it shares no version
    uint32_t jit_epoch; // the state of all JITs' code that `version` stands for

    // Known once anything is mapped.
    struct mapped_dsos *dsos;
    int32_t pid;

    const struct ancestor *parent; // `at_fork`, or NULL if it has inherited no code
    struct ancestor at_fork;
    struct dso *uncertain_jit; // the last that gave it an uncertain name

    struct range_map text; // see moved_text.h
    const struct dso *program;
    bool awaits_program;
    enum runtime runtime; // by the files that the program has mapped
};

// Fills an empty `child`, which must then stay where it is.
void address_space_fork(struct address_space *child, int32_t pid,
                        const struct address_space *parent);
void address_space_exec(struct address_space *space);
void address_space_deinit(struct address_space *space);

// For a space that has maps. Of a process that ran before the recording, it is the lowest DSO.
struct dso *address_space_program(const struct address_space *space);

// Takes frames of one sample whose locations were uncertain.
void address_space_count_uncertain(const struct address_space *space, uint32_t frames);

// The DSO whose code is at `address`, loaded. Only a JIT's comes with its symbol.
bool address_space_locate(const struct address_space *space, uint64_t address,
                          struct location *location, struct error *err);
