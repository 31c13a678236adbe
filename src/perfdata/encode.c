#include "perfdata/encode.h"

#include <sys/mman.h>

#include "perfdata/sample_layout.h"

void end_with_trailer(byte_list *records, size_t start, const struct perf_event_attr *attr,
                      struct stamp stamp) {
    struct field_places trailer = sample_layout_of(attr).trailer;
    size_t first = records->count;
    vector_extend(records, first + trailer.size);
    memcpy(records->items + first + trailer.offset[FIXED_IDENTIFIER], &stamp.id, 8);
    memcpy(records->items + first + trailer.offset[FIXED_TIME], &stamp.time, 8);
    memcpy(records->items + first + trailer.offset[FIXED_THREAD], stamp.thread, 8);
    end_record(records, start);
}

void put_map(byte_list *records, const struct perf_event_attr *attr, int pid, uint64_t time,
             const struct map_record *map) {
    uint16_t misc = (pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
                    (map->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
                    (map->protection & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);
    size_t start = begin_record(records, PERF_RECORD_MMAP2, misc);
    put_bytes(records, (int32_t[]){pid, pid < 0 ? 0 : pid}, 8);
    put_bytes(records, (uint64_t[]){map->start, map->size, map->file_offset}, 24);
    if (map->build_id.size) {
        put_bytes(records, (uint8_t[4]){map->build_id.size}, 4);
        put_bytes(records, map->build_id.bytes, sizeof map->build_id.bytes);
    } else {
        put_bytes(records, (uint32_t[]){map->major, map->minor}, 8);
        put_bytes(records, (uint64_t[]){map->inode, 0}, 16);
    }
    put_bytes(records, (uint32_t[]){map->protection, map->flags}, 8);
    put_padded_text(records, map->path, 8);
    end_with_trailer(records, start, attr, (struct stamp){0, time});
}
