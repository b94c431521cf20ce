// What shapes an export's rows, apart from where names are sought.
#pragma once

#include "base/compiler.h"

struct label {
    const char *key, *value;
};

struct export_settings {
    uint32_t max_stack; // 0 keeps every frame
    bool as_recorded;   // chains are not repaired
    bool demangle;
    bool inline_frames;
    bool lines;
    bool calls;
    bool annotate;
    const char *options_text;   // for `recordings.export_options`
    const char *command_line;   // NULL for the recording's own
    const struct label *labels; // each key once
    size_t label_count;
};

static inline bool settings_want_source(const struct export_settings *settings)
{
    return settings->lines || settings->inline_frames;
}
