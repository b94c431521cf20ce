// The text of source lines, which no database holds. Each file is read at first need, with a
// warning if it has changed since the build.
#pragma once

#include "base/containers/hash_table.h"
#include "query/formats/output.h"
#include "query/select/selection.h"

// Set the first three fields, and leave the rest zero.
struct sources {
    const struct selection *selection;
    const struct output *output;
    const char *folder; // --source-dir, or NULL

    struct hash_table files;
    struct rows evidence;
    const char *first_absent;
    size_t absent_count;
    bool failed;
    struct error error;
};

// Fails unless the folder, if there is one, exists.
bool sources_check(const struct sources *sources, struct error *err);

// Empty if the file is absent or has no such line. A failure is kept for the finish.
const char *sources_line(struct sources *sources, int64_t dso_id, const char *path, int64_t line);

// Makes that the SQL function source_line(dso_id, path, line), until the finish.
void sources_offer_to_sql(struct sources *sources);

// Tells of the files that were absent, and frees all.
bool sources_finish(struct sources *sources, struct error *err);
