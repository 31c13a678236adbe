/* The input is the section's contents before compression, which mutations would not get past. */
#include "fuzz.h"

#include <zstd.h>

#include "symbolize/embedded.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_list section = {0};
    put_varint(&section, EMBEDDED_VERSION);
    put_varint(&section, size);
    vector_reserve(&section, section.count + ZSTD_compressBound(size));
    section.count +=
        ZSTD_compress(section.items + section.count, ZSTD_compressBound(size), data, size, 1);
    struct embedded embedded;
    struct notes notes = {0};
    source_frames frames = {0};
    embedded_read(&embedded, bytes_of(&section), &notes);
    vector_each (object, &embedded.objects) {
        embedded_find(&embedded, object->path, object->identity);
        vector_each (site, &object->sites)
            embedded_frames(&embedded, object, site->offset, site->since, DETAIL_LINES, &frames);
    }
    embedded_deinit(&embedded);
    notes_deinit(&notes);
    vector_deinit(&frames);
    vector_deinit(&section);
    return 0;
}
