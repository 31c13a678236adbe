#include "fuzz.h"

extern const struct format speedscope_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&speedscope_format, data, size);
}
