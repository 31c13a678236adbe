#include "symbolize/embedded.h"

#include <zstd.h>

#include "base/sort.h"

enum { MOST_UNPACKED_PER_BYTE = 1000, MOST_FRAMES = 1024, COMPRESSION_LEVEL = 9 };

static const char *take_string(const struct embedded *embedded, struct cursor *cursor) {
    uint64_t number = cursor_varint(cursor);
    if (number > embedded->strings.count)
        cursor_fail(cursor);
    return number && !cursor->failed ? embedded->strings.items[number - 1] : "";
}

/* `frames` may be NULL, to pass over them. Returns whether any has a file. */
static bool take_frames(const struct embedded *embedded, struct cursor *cursor, uint64_t offset,
                        enum detail detail, source_frames *frames) {
    uint64_t count = cursor_varint(cursor);
    bool has_file = false;
    if (count > MOST_FRAMES)
        cursor_fail(cursor);
    for (uint64_t i = 0; i < count && !cursor->failed; i++) {
        uint64_t start = !i || embedded->version > 1 ? cursor_varint(cursor) : 0;
        const char *name = take_string(embedded, cursor), *file = take_string(embedded, cursor);
        struct source_frame frame = {*name ? name : NULL, i ? start : offset - start};
        uint32_t line = (uint32_t)cursor_varint(cursor);
        if (detail == DETAIL_LINES && *file) {
            frame.file = file;
            frame.line = line;
        }
        has_file |= *file != 0;
        if (frames && (!i || (*name && detail != DETAIL_SYMBOLS)))
            vector_push(frames, frame);
    }
    return has_file;
}

static void take_object(struct embedded *embedded, struct cursor *cursor) {
    struct embedded_object object = {.path = take_string(embedded, cursor)};
    object.identity = take_string(embedded, cursor);
    object.build_id = take_string(embedded, cursor);
    object.problems = (uint32_t)cursor_varint(cursor);
    for (uint64_t offset = 0; cursor_u8(cursor);) {
        offset += cursor_varint(cursor);
        uint64_t since = cursor_varint(cursor);
        vector_push(&object.sites, (struct embedded_site){offset, since, *cursor});
        object.has_lines |= take_frames(embedded, cursor, offset, DETAIL_SYMBOLS, NULL);
    }
    vector_push(&embedded->objects, object);
}

static int compare_objects_by_path(const void *a, const void *b) {
    const struct embedded_object *x = a, *y = b;
    int order = strcmp(x->path, y->path);
    return order ? order : strcmp(x->identity, y->identity);
}

static bool take_contents(struct embedded *embedded, struct cursor cursor) {
    for (uint64_t count = cursor_varint(&cursor); count && !cursor.failed; count--)
        vector_push(&embedded->strings, cursor_text(&cursor));
    for (uint64_t count = cursor_varint(&cursor); count && !cursor.failed; count--) {
        struct cut_count cut = {.event = (uint32_t)cursor_varint(&cursor)};
        cut.cause = (uint32_t)cursor_varint(&cursor);
        cut.samples = cursor_varint(&cursor);
        if (cut.cause < CUT_CAUSES)
            vector_push(&embedded->cuts, cut);
    }
    for (uint64_t count = cursor_varint(&cursor); count && !cursor.failed; count--)
        take_object(embedded, &cursor);
    if (embedded->objects.count)
        qsort(embedded->objects.items, embedded->objects.count, sizeof *embedded->objects.items,
              compare_objects_by_path);
    return !cursor.failed;
}

void embedded_read(struct embedded *embedded, struct bytes section, struct notes *notes) {
    *embedded = (struct embedded){0};
    struct cursor cursor = cursor_over(section, false);
    uint64_t version = cursor_varint(&cursor), size = cursor_varint(&cursor);
    if (!section.size)
        return;
    embedded->version = version;
    if (version > EMBEDDED_VERSION) {
        note(notes, "its names are stored in format %llu, which needs a newer profconv",
             (unsigned long long)version);
        return;
    }
    if (size / MOST_UNPACKED_PER_BYTE <= cursor.left) {
        embedded->unpacked = allocate(size, 1);
        if (ZSTD_decompress(embedded->unpacked, size, cursor.next, cursor.left) == size &&
            take_contents(embedded, cursor_over((struct bytes){embedded->unpacked, size}, false)))
            return;
    }
    embedded_deinit(embedded);
    note(notes, "its stored names are damaged, so names come from the binaries");
}

void embedded_deinit(struct embedded *embedded) {
    vector_each (object, &embedded->objects)
        vector_deinit(&object->sites);
    vector_deinit(&embedded->objects);
    vector_deinit(&embedded->strings);
    vector_deinit(&embedded->cuts);
    free(embedded->unpacked);
    embedded->unpacked = NULL;
}

const struct embedded_object *embedded_find(const struct embedded *embedded, const char *path,
                                            const char *identity) {
    struct embedded_object key = {.path = path, .identity = identity};
    return embedded->objects.count ? bsearch(&key, embedded->objects.items, embedded->objects.count,
                                             sizeof key, compare_objects_by_path)
                                   : NULL;
}

uint64_t embedded_frames(const struct embedded *embedded, const struct embedded_object *object,
                         uint64_t offset, uint64_t time, enum detail detail,
                         source_frames *frames) {
    uint64_t until = UINT64_MAX;
    frames->count = 0;
    for (size_t after = vector_count_up_to(&object->sites, offset); after; after--) {
        struct embedded_site site = object->sites.items[after - 1];
        if (site.offset != offset)
            break;
        if (site.since <= time) {
            take_frames(embedded, &site.frames, offset, detail, frames);
            break;
        }
        until = site.since;
    }
    return until;
}

static void put_string(struct embedded_builder *builder, const char *text) {
    put_varint(&builder->body, intern(&builder->strings, text));
}

static void end_object(struct embedded_builder *builder) {
    if (builder->objects)
        put_varint(&builder->body, 0);
}

void embedded_add_object(struct embedded_builder *builder, const struct embedded_object *object) {
    end_object(builder);
    builder->objects++;
    builder->last_offset = 0;
    put_string(builder, object->path);
    put_string(builder, object->identity);
    put_string(builder, object->build_id);
    put_varint(&builder->body, object->problems);
}

void embedded_add_site(struct embedded_builder *builder, uint64_t offset, uint64_t since,
                       const source_frames *frames) {
    put_varint(&builder->body, 1);
    put_varint(&builder->body, offset - builder->last_offset);
    put_varint(&builder->body, since);
    put_varint(&builder->body, frames->count);
    builder->last_offset = offset;
    vector_each (frame, frames) {
        put_varint(&builder->body, frame == frames->items ? offset - frame->start : frame->start);
        put_string(builder, frame->name);
        put_string(builder, frame->file);
        put_varint(&builder->body, frame->line);
    }
}

byte_list embedded_build(struct embedded_builder *builder, const cut_counts *cuts) {
    byte_list contents = {0}, section = {0};
    end_object(builder);
    put_varint(&contents, builder->strings.strings.count);
    vector_each (string, &builder->strings.strings)
        vector_append(&contents, string->text, string->length + 1);
    put_varint(&contents, cuts->count);
    vector_each (cut, cuts) {
        put_varint(&contents, cut->event);
        put_varint(&contents, cut->cause);
        put_varint(&contents, cut->samples);
    }
    put_varint(&contents, builder->objects);
    vector_append(&contents, builder->body.items, builder->body.count);

    put_varint(&section, EMBEDDED_VERSION);
    put_varint(&section, contents.count);
    size_t room = ZSTD_compressBound(contents.count);
    vector_reserve(&section, section.count + room);
    size_t size = ZSTD_compress(section.items + section.count, room, contents.items, contents.count,
                                COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        out_of_memory();
    section.count += size;
    vector_deinit(&contents);
    vector_deinit(&builder->body);
    interner_deinit(&builder->strings);
    return section;
}
