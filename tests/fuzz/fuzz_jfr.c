#include "fuzz.h"

extern const struct format jfr_format;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!jfr_format.recognise((struct bytes){data, size}))
        return -1;
    convert_bytes(data, size);
    return 0;
}
