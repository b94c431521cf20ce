// The functions that give a value. Their user data is a `struct host`.
#pragma once

#include <sqlite3.h>

typedef void sql_function(sqlite3_context *call, int count, sqlite3_value **arguments);

sql_function stack_has, stack_calls, stack_find, stack_trim;
sql_function stack_at, stack_function, stack_dso, stack_package, stack_text;

// The aggregate.
sql_function stack_profile_step;
void stack_profile_final(sqlite3_context *call);
