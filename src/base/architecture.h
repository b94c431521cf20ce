// The CPU that a recording was made on, which need not be the host's.
#pragma once

enum architecture {
    ARCHITECTURE_UNKNOWN, // the recording does not say
    ARCHITECTURE_X86_64,
    ARCHITECTURE_I386,
    ARCHITECTURE_ARM64,
    ARCHITECTURE_ARM,
    ARCHITECTURE_POWERPC,
    ARCHITECTURE_OTHER,
};

// From the name that uname(2) gives, such as "armv7l". NULL and "" give unknown.
enum architecture architecture_from_name(const char *name);
