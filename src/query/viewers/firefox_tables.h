// The tables that the threads of a Firefox profile share.
#pragma once

#include "query/group/tracks.h"
#include "query/viewers/firefox_json.h"

// Writes the members `shared` and `libs`, after which no string can be added. The profile's node N
// is stack N - 1. Without `has_hosts`, an inlined frame's caller need not be what it is part of.
void firefox_write_shared(struct firefox_file *file, const struct tracks *tracks, bool has_hosts);
