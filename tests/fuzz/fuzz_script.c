#include "fuzz.h"

extern const struct format script_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&script_format, data, size);
}
