#include "fuzz.h"
#include "jit_lookups.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct jit jit = {0};
    struct notes notes = {0};
    jit_read_dump(&jit, (struct bytes){data, size}, size % 2, &notes);
    look_up_all(&jit);
    notes_deinit(&notes);
    return 0;
}
