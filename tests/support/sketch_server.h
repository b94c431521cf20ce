// A seeded profile with all that a page can show: waits, spans, several processes, and stacks that
// are deep and narrow.
#pragma once

#include "support/scratch.h"

// Four threads serve 40 requests each, the spans "handle". Some have a span "query" within, and the
// last of one thread is still open. `retired` names a function, which another sketch may lack.
void sketch_server(struct scratch *scratch, uint64_t seed, const char *retired,
                   const char *database);
