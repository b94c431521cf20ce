// Any bytes as a symbol's name: C++, Rust, D or Java. A name that is refused must add nothing.
#include "symbols/demangle.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text name = {0}, result = {0};
    text_append(&name, bytes, size);
    if (!demangle(text_string(&name), &result) && result.length)
        abort();
    text_deinit(&result);
    text_deinit(&name);
    return 0;
}
