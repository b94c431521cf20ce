// The forms in which a function's name is printed, and typed.
#pragma once

#include "base/text.h"

// The better is the greater.
enum name_match {
    MATCH_NONE,
    MATCH_BARE, // `Svc.parse` for `void com.x.Svc.parse(byte[])`, `handle` for `JS:*handle a.js:3`
    MATCH_GLOB,
    MATCH_SHORTENED, // without the arguments of its templates, or without its middle
    MATCH_EXACT,
};

struct function_name {
    const char *name, *linkage_name;
    uint64_t start;
    bool is_inlined;
    bool has_copies; // at any address, which are all the same function
};

// All zeros to begin with.
struct name_scratch {
    struct text label, form;
};

// May give MATCH_NONE for any that is worse than `at_least`.
enum name_match name_matches(const char *typed, const struct function_name *function,
                             enum name_match at_least, struct name_scratch *scratch);
// The same for a name that has no other forms.
enum name_match text_matches(const char *typed, const char *text);
// False if memory ran out at any time.
bool name_scratch_deinit(struct name_scratch *scratch);
