/* Text is decoded before its format is known, so the formats' own targets reject these bytes. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2 || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
        return -1;
    convert_bytes((struct bytes){data, size});
    return 0;
}
