// Fills a chain from a sample, corrects it, and finds whether it is cut.
#pragma once

#include "stacks/chain.h"

bool chain_collect(struct chain *chain, const struct record *record, struct actor actor,
                   struct error *err);
