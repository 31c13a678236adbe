#include "perfdata/container.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

enum {
    FLUSH_SIZE = 256 << 10,
    /* perf unpacks each compressed record into a buffer of the size that the capture names. */
    UNPACKING_ROOM = 2 * FLUSH_SIZE,
    LARGEST_PAYLOAD = 0xfff8 - 16
};

size_t begin_record(byte_list *list, uint32_t type, uint16_t misc) {
    struct perf_event_header header = {type, misc, 0};
    put_bytes(list, &header, sizeof header);
    return list->count - sizeof header;
}

void end_record(byte_list *list, size_t start) {
    uint16_t size = (uint16_t)(list->count - start);
    memcpy(list->items + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

void put_feature_text(byte_list *list, const char *text) {
    enum { ALIGNMENT = 8 };
    put_u32(list, (uint32_t)(strlen(text) / ALIGNMENT + 1) * ALIGNMENT);
    put_padded_text(list, text, ALIGNMENT);
}

void put_compression_feature(byte_list *list, int level) {
    enum { VERSION = 0, ZSTD = 1, RATIO = 1 };
    const uint32_t fields[] = {VERSION, ZSTD, (uint32_t)level, RATIO, UNPACKING_ROOM};
    put_bytes(list, fields, sizeof fields);
}

/* Empties the list. */
static void emit(struct container *container, byte_list *list) {
    if (!container->failure && !write_fully(container->descriptor, list->items, list->count))
        container->failure = errno;
    container->size += list->count;
    list->count = 0;
}

static void put_attr(byte_list *list, struct perf_event_attr attr) {
    attr.size = STORED_ATTR_SIZE;
    put_bytes(list, &attr, STORED_ATTR_SIZE);
}

static void put_aligned(byte_list *list, struct bytes bytes) {
    size_t end = list->count + (bytes.size + 7) / 8 * 8;
    put_bytes(list, bytes.data, bytes.size);
    vector_extend(list, end);
}

static void put_pipe_start(byte_list *list, const struct stored_event *events, size_t count,
                           const struct bytes *features) {
    put_u64(list, PERF_DATA_MAGIC);
    put_u64(list, PIPE_HEADER_SIZE);
    for (const struct stored_event *event = events; event < events + count; event++) {
        size_t start = begin_record(list, RECORD_TYPE_ATTR, 0),
               most = (LARGEST_PAYLOAD - STORED_ATTR_SIZE) / 8;
        put_attr(list, event->attr);
        put_bytes(list, event->ids.items, 8 * (event->ids.count < most ? event->ids.count : most));
        end_record(list, start);
    }
    for (uint64_t feature = FEATURE_HOSTNAME; feature < FEATURE_SIMPLEPERF_FILE; feature++) {
        if (!features[feature].size || features[feature].size > LARGEST_PAYLOAD)
            continue;
        size_t start = begin_record(list, RECORD_TYPE_FEATURE, 0);
        put_u64(list, feature);
        put_aligned(list, features[feature]);
        end_record(list, start);
    }
    if (features[FEATURE_TRACING_DATA].size) {
        size_t start = begin_record(list, RECORD_TYPE_TRACING_DATA, 0);
        put_u32(list, (uint32_t)(features[FEATURE_TRACING_DATA].size + 7) / 8 * 8);
        put_u32(list, 0);
        end_record(list, start);
        put_aligned(list, features[FEATURE_TRACING_DATA]);
    }
}

static void put_file_start(byte_list *list, struct file_header *header,
                           const struct stored_event *events, size_t count) {
    *header = (struct file_header){PERF_DATA_MAGIC, sizeof *header,
                                   STORED_ATTR_SIZE + sizeof(struct file_section)};
    header->attrs = (struct file_section){sizeof *header, count * header->attr_size};
    header->data.offset = header->attrs.offset + header->attrs.size;
    vector_extend(list, sizeof *header);
    for (const struct stored_event *event = events; event < events + count; event++) {
        put_attr(list, event->attr);
        put_u64(list, header->data.offset);
        put_u64(list, 8 * event->ids.count);
        header->data.offset += 8 * event->ids.count;
    }
    for (const struct stored_event *event = events; event < events + count; event++)
        put_bytes(list, event->ids.items, 8 * event->ids.count);
    memcpy(list->items, header, sizeof *header);
}

static void put_update(byte_list *list, uint64_t kind, uint64_t id, struct bytes body) {
    if (!body.size || body.size > LARGEST_PAYLOAD - 32)
        return;
    size_t start = begin_record(list, RECORD_TYPE_EVENT_UPDATE, 0);
    put_u64(list, kind);
    put_u64(list, id);
    put_aligned(list, body);
    end_record(list, start);
}

/* Names come early as records too, for a file that never gets its features. */
static void put_event_name(byte_list *list, const struct stored_event *event) {
    if (event->ids.count)
        put_update(list, UPDATE_NAME, event->ids.items[0],
                   (struct bytes){(const uint8_t *)event->name, strlen(event->name) + 1});
}

void container_begin(struct container *container, const struct stored_event *events, size_t count,
                     const struct bytes *features) {
    if (container->pipe_mode)
        put_pipe_start(&container->packed, events, count, features);
    else
        put_file_start(&container->packed, &container->header, events, count);
    container->first_id = count && events->ids.count ? events->ids.items[0] : 0;
    for (size_t i = 0; i < count; i++)
        put_event_name(&container->packed, &events[i]);
    end_record(&container->packed, begin_record(&container->packed, RECORD_TYPE_FINISHED_ROUND, 0));
    emit(container, &container->packed);
    if (container->level) {
        container->stream = require_memory(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(container->stream, ZSTD_c_compressionLevel, container->level);
    }
}

void container_added(struct container *container) {
    if (container->records.count >= FLUSH_SIZE)
        container_flush(container);
}

/* One zstd stream runs through all records of type 81, the kind that every perf reads. */
static void compress_records(struct container *container) {
    byte_list *packed = &container->packed;
    ZSTD_inBuffer in = {container->records.items, container->records.count, 0};
    for (size_t left = 1; left;) {
        size_t start = begin_record(packed, RECORD_TYPE_COMPRESSED, 0);
        vector_reserve(packed, packed->count + LARGEST_PAYLOAD);
        ZSTD_outBuffer out = {packed->items + packed->count, LARGEST_PAYLOAD, 0};
        left = ZSTD_compressStream2(container->stream, &out, &in, ZSTD_e_flush);
        if (ZSTD_isError(left))
            out_of_memory();
        packed->count += out.pos;
        end_record(packed, start);
    }
    container->records.count = 0;
}

void container_flush(struct container *container) {
    if (!container->records.count)
        return;
    byte_list *ready = container->stream ? &container->packed : &container->records;
    if (container->stream)
        compress_records(container);
    end_record(ready, begin_record(ready, RECORD_TYPE_FINISHED_ROUND, 0));
    emit(container, ready);
}

static void write_features(struct container *container, const struct bytes *features) {
    struct file_header *header = &container->header;
    uint64_t data_end = container->size, offset = data_end;
    header->data.size = data_end - header->data.offset;
    for (size_t feature = 0; feature < FEATURE_BITS; feature++)
        offset += features[feature].size ? sizeof(struct file_section) : 0;
    for (size_t feature = 0; feature < FEATURE_BITS; feature++) {
        if (!features[feature].size)
            continue;
        header->features[feature / 64] |= 1ULL << feature % 64;
        put_u64(&container->packed, offset);
        put_u64(&container->packed, features[feature].size);
        offset += features[feature].size;
    }
    for (size_t feature = 0; feature < FEATURE_BITS; feature++)
        put_bytes(&container->packed, features[feature].data, features[feature].size);
    emit(container, &container->packed);
    if (container->failure) /* half-written features would be taken for records */
        (void)!ftruncate(container->descriptor, (off_t)data_end);
    else if (pwrite(container->descriptor, header, sizeof *header, 0) != sizeof *header)
        container->failure = errno;
}

bool container_finish(struct container *container, const struct bytes *features) {
    container_flush(container);
    if (container->pipe_mode) {
        put_update(&container->packed, UPDATE_RUN, container->first_id, features[FEATURE_RUN]);
        emit(container, &container->packed);
    } else if (!container->failure) {
        write_features(container, features);
    }
    ZSTD_freeCCtx(container->stream);
    vector_deinit(&container->records);
    vector_deinit(&container->packed);
    errno = container->failure;
    return !container->failure;
}
