#include "perfdata/sample_layout.h"

#include <string.h>

#include "base/memory.h"

static struct field_places place_fields(uint64_t sample_type, const enum fixed_field *order,
                                        size_t count) {
    static const uint64_t bits[FIXED_FIELDS] = {[FIXED_IDENTIFIER] = PERF_SAMPLE_IDENTIFIER,
                                                [FIXED_IP] = PERF_SAMPLE_IP,
                                                [FIXED_THREAD] = PERF_SAMPLE_TID,
                                                [FIXED_TIME] = PERF_SAMPLE_TIME,
                                                [FIXED_ADDRESS] = PERF_SAMPLE_ADDR,
                                                [FIXED_ID] = PERF_SAMPLE_ID,
                                                [FIXED_STREAM] = PERF_SAMPLE_STREAM_ID,
                                                [FIXED_CPU] = PERF_SAMPLE_CPU,
                                                [FIXED_PERIOD] = PERF_SAMPLE_PERIOD};
    struct field_places places = {0};
    memset(places.offset, ABSENT_FIELD, sizeof places.offset);
    for (size_t i = 0; i < count; i++) {
        if (sample_type & bits[order[i]]) {
            places.offset[order[i]] = places.size;
            places.size += sizeof(uint64_t);
        }
    }
    return places;
}

struct sample_layout sample_layout_of(const struct perf_event_attr *attr) {
    static const enum fixed_field head[] = {FIXED_IDENTIFIER, FIXED_IP,      FIXED_THREAD,
                                            FIXED_TIME,       FIXED_ADDRESS, FIXED_ID,
                                            FIXED_STREAM,     FIXED_CPU,     FIXED_PERIOD};
    static const enum fixed_field trailer[] = {FIXED_THREAD, FIXED_TIME, FIXED_ID,
                                               FIXED_STREAM, FIXED_CPU,  FIXED_IDENTIFIER};
    return (struct sample_layout){
        place_fields(attr->sample_type, head, COUNT_OF(head)),
        place_fields(attr->sample_id_all ? attr->sample_type : 0, trailer, COUNT_OF(trailer))};
}
