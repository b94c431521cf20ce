// From what --trace names to the places for probes. Names match as in cpquery.
#pragma once

#include "base/containers/arena.h"
#include "base/containers/vector.h"
#include "record/exits.h"
#include "symbols/find/search.h"

struct traced_function {
    const char *path;   // of its file
    const char *label;  // as a report prints a twin: helper@0x1139
    const char *event;  // which no other has; its spans get this name
    uint64_t offset;    // in the file, of the instruction that every call passes first
    struct exits exits; // without any, it needs a return probe
    bool may_throw;
    char result_type[8]; // as a probe states it, such as s32; empty if it returns no integer
};

// All zeros is an empty list.
struct traced_list {
    VECTOR(struct traced_function) functions;
    struct arena strings;
};

// Adds all that FUNCTION or FILE:FUNCTION stands for. `program` is the file if it names none.
bool traced_add(struct traced_list *list, const char *typed, const char *program,
                const struct symbol_search *search, struct error *err);
void traced_deinit(struct traced_list *list);
