#include "fuzz.h"

extern const struct format callgrind_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&callgrind_format, data, size);
}
