#include "fuzz/fuzzed_import.h"
#include "import/folded.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return import_with(folded_read, true, bytes, size);
}
