// Profiles in other formats, to the rows that an export gives. docs/importing.md has the rules.
//
//     source                       bytes or lines, inflated
//     perf_script, folded, pprof   the parsers
//     importer, names, threads     what they found, to the profile writer
#pragma once

#include "export/exporter.h"
#include "import/source.h"

struct importer;

struct import_format {
    const char *name; // for `recordings.input_format`
    bool (*read)(struct importer *importer);
};

struct import_job {
    struct source *source;
    const struct import_format *format;
    struct row_sink *sink;
    const struct export_settings *settings;
    bool asks_for_spans;
    struct workers *workers; // may be NULL
};

// Told by content. If it is none, the error says what the input is instead.
const struct import_format *import_format_of(struct source *source, struct error *err);

// `outcome` is as for export_recording.
bool import_profile(const struct import_job *job, struct export_outcome *outcome,
                    struct error *err);
