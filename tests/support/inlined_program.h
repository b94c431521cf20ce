// What the tests of source lines know about fixtures/programs/inlined.c.
#pragma once

#include "support/scratch.h"
#include "symbols/find/search.h"

// Copies the sources into the folder and builds ./inlined there, by a compiler with its flags.
void inlined_build(struct scratch *scratch, const char *compiler);

// Replaces each @mark by the file and line that have it, such as "inlined.h:17".
const char *inlined_places(struct scratch *scratch, const char *text);

struct source_answer {
    const char *frames;  // "NAME DEFINITION at PLACE" for each, outermost first, joined by " > "
    const char *message; // the diagnostic, or ""
};

// Looks up a label of a program built with -DLABELS. Paths in the folder are made relative to it.
// `search` may be NULL.
struct source_answer inlined_look_up(struct scratch *scratch, const char *program,
                                     const char *label, const struct symbol_search *search);

// Asserts that all labels have their right frames, with no diagnostic.
void assert_inlined_frames(struct scratch *scratch, const char *program,
                           const struct symbol_search *search);

// Builds with labels, and asserts the same.
void assert_inlined_form(struct scratch *scratch, const char *compiler);
