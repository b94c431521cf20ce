// The search for one binary's files, as its parts share it: binary_places.c proposes paths,
// binary_hunt.c judges what is there, and binary_advice.c words the outcome.
#pragma once

#include "base/containers/hash_table.h"
#include "symbols/binary.h"
#include "symbols/find/search.h"

// What a place says for a file, when there is no build id to check.
enum place_kind {
    PLACE_GIVEN,   // the mapped path under a folder that the user gave
    PLACE_MAPPED,  // the mapped path on this machine
    PLACE_GUESSED, // by name, or by whichever process has the recorded pid now: it needs the inode
    PLACE_OTHER,   // nothing: it needs a build id or a debug link's checksum
};

// Why a file was passed over. A later one is more worth telling.
enum rejection {
    REJECTION_NONE,
    REJECTION_UNREADABLE,
    REJECTION_NOT_ELF,
    REJECTION_NO_EVIDENCE,
    REJECTION_REPLACED,
    REJECTION_OTHER_BUILD,
    REJECTION_DAMAGED,
};

struct binary_hunt {
    struct binary *binary;
    const struct binary_request *request;
    const struct symbol_search *search;
    struct search_report *report;

    struct build_id id;    // what a file must have: the recorded id, or else that of the code
    bool id_recorded;      // and to be trusted
    const char *link_name; // from the code's .gnu_debuglink, or NULL
    uint32_t link_checksum;

    enum rejection rejection;
    struct text rejected; // that file's path and fault, as a clause

    struct text path;        // the one being tried
    struct hash_table tried; // by hash of the path
    int failure;             // ENOMEM or ECANCELED, which end the search
};

// Fills the binary's `code` and `debug` as far as it can.
void binary_hunt_run(struct binary_hunt *hunt);

// Forgets the recorded build id if perf took it from the wrong file. It comes before any place.
void binary_hunt_check_listed_id(struct binary_hunt *hunt);

// Takes the file at this path if it is the right one and adds something. Does nothing once the
// hunt is over, so a list of places needs no checks between them.
PRINTF_LIKE(3, 4)
void binary_hunt_try(struct binary_hunt *hunt, enum place_kind kind, const char *format, ...);
void binary_hunt_try_own_vdso(struct binary_hunt *hunt);

// Whether a debug file is still needed, rather than merely welcome.
bool binary_hunt_needs_debug_file(const struct binary_hunt *hunt);

// Writes the report's advice, once the binary's table is made and the report has its source.
void binary_hunt_advise(const struct binary_hunt *hunt, bool has_symtab);
