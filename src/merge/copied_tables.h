// The tables whose rows a merge copies, with new ids. One entry in copied_tables.c describes each.
#pragma once

#include "merge/input.h"

enum {
    MOST_REFERENCES = 10,
};

struct reference {
    const char *column;
    enum table table;
};

struct copied_table {
    enum table table;
    bool only_integers;  // and no NULL: the fast way for many rows
    bool names_machines; // it is copied before the DSOs, and the others after the call tree
    // Inputs share the row of the first reference, so only the first to give rows for it counts;
    // with `shared_by`, the first for each text in that column.
    bool is_shared;
    const char *shared_by;
    // A row is left out if one that it refers to is. A table comes after those that it refers to.
    struct reference references[MOST_REFERENCES];
};

extern const struct copied_table copied_tables[];
extern const size_t copied_table_count;

// Whether some part of the merge writes the table. A test asks it of every table.
bool merge_knows_table(enum table table);
