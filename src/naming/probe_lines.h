// The parts of a line of uprobe_events, `p:GROUP/EVENT PATH:0xOFFSET`, with the names that
// `perf probe` would choose. Root feeds it to the kernel, which splits at blanks and has no
// quoting.
#pragma once

#include "base/text.h"

void probe_append_group(struct text *line, const char *path);
// `twin` is 0 for the first function of a name, and tells the others apart.
void probe_append_event(struct text *line, const char *function, size_t twin);

// False for a path that could add an argument or a line.
bool probe_line_can_hold(const char *path);
