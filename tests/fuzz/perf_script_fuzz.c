#include "fuzz/fuzzed_import.h"
#include "import/perf_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    return import_with(perf_script_read, true, bytes, size);
}
