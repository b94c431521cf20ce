// The export's account of itself: what was recorded, where names came from, and what is missing.
#pragma once

#include "export/counts.h"
#include "export/fingerprint.h"

// Writes the recording's row, its labels and its events.
bool write_recording(struct catalog *catalog, const struct recording *recording,
                     const struct export_settings *settings, const struct recording_times *times,
                     struct fingerprint print, struct error *err);

// Writes dso_info, and adds to the outcome the frames, named or not, and each search's findings.
bool account_for_names(const struct symbol_catalog *symbols, const uint64_t *frame_counts,
                       const struct export_observer *observer, struct export_outcome *outcome,
                       struct error *err);

bool write_diagnostics(struct row_sink *sink, const struct diagnostics *diagnostics,
                       struct error *err);
