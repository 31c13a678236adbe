#include "fuzz.h"

#include "formats/import/callgrind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!is_callgrind((struct bytes){data, size}))
        return -1;
    convert_bytes(data, size);
    return 0;
}
