// The names of frames that stand for no code, and are in no database.
#pragma once

#define NO_STACK_NAME "[no stack]"
#define HIDDEN_NAME "[hidden]" // all that is left of a stack whose frames were taken away
