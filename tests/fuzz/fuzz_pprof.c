#include "fuzz.h"

extern const struct format pprof_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&pprof_format, data, size);
}
