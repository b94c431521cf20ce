// Prints an instant so that --time takes it back to the nanosecond, as in --time 'START,+473ms'.
#pragma once

#include "base/text.h"

// Appends an SQL expression for the text of `time`, an expression on the samples' clock.
// `recording` is the name under which the query has the item's row of `recordings`.
//
// It is 2026-03-01T14:02:03.250000000Z, or without a wall clock the samples' seconds. For people,
// it is the local time of day where that can mean only one instant.
void append_pasted_time(struct text *sql, const char *time, const char *recording, bool for_people);
