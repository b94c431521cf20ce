// The probes of one run, in a group of their own.
//
// The kernel keeps a probe when its maker dies. So a run locks one byte of uprobe_events, whose
// offset is in the name of its group, and a group whose byte is free was left behind. Unlike a pid,
// the lock means the same in every container, and ends with its holder.
#pragma once

#include "record/traced.h"

struct probes {
    int fd; // of uprobe_events; -1 if that cannot be written
    uint64_t token;
    char group[24];
};

// Names the group. `tracefs` may be NULL, and then there is nothing to close.
void probes_open(struct probes *probes, const char *tracefs);

// Removes the groups of runs that were killed, and no other probe.
void probes_remove_abandoned(const struct probes *probes);

// Adds the events NAME and NAME__return for each.
bool probes_install(struct probes *probes, const struct traced_list *traced, struct error *err);

// Removes its own. False if some stay, as while another perf records them.
bool probes_close(struct probes *probes);
