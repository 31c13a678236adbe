#include "fuzz.h"

extern const struct format jfr_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&jfr_format, data, size);
}
