// Writes views as the JSON that page/model/unpack.js reads. Names are plain strings. The many
// numbers are strings of letters, which are a third of the size and many times quicker to read.
#pragma once

#include "web/views.h"

// The members of an object, without its braces: all but the views, and then the views, which may
// have to be packed again when they are coarser. Their cells must be grouped.
bool pack_tree(const struct views *views, struct text *json, struct error *err);
void pack_views(const struct views *views, struct text *json);
