// Finds a binary's files, checks the evidence for each, and reads its symbols. Loading shares
// nothing but the search's cache, so it can run as a task.
#pragma once

#include "symbols/binary.h"
#include "symbols/find/search.h"

// Finding nothing is no failure: `report` then says why. Deinit the binary either way.
bool binary_load(struct binary *binary, const struct binary_request *request,
                 const struct symbol_search *search, struct search_report *report,
                 struct error *err);
