// From the caller's options and the recording's description to what the stages take.
#pragma once

#include "base/error.h"
#include "cpexport.h"
#include "export/exporter.h"

// All zeros before inputs_init; deinit it after a failure too.
struct inputs {
    struct cpexport_options options; // in full; `recording` is the first of any `inputs`
    struct export_settings settings;
    struct span_request *spans;
    struct symbol_search search;
    unsigned thread_count;
    struct arena strings;
    struct text options_text;
};

// Checks the options, and that the files and folders that they name are there.
bool inputs_init(struct inputs *inputs, const struct cpexport_options *options, struct error *err);
void inputs_deinit(struct inputs *inputs);

// The search, completed by what a recording says of the machine that made it.
struct symbol_search inputs_search_for(const struct inputs *inputs,
                                       const struct recording *recording);
