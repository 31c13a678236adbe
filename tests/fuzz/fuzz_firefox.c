#include "fuzz.h"

extern const struct format firefox_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_parser(&firefox_format, data, size);
}
