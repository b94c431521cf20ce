#include "fuzz/fuzzed_import.h"
#include "import/pprof.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return import_with(pprof_read, false, bytes, size);
}
