#include "listing/listing.h"

#include "base/text.h"
#include "binary/binary.h"

void listing_deinit(struct listing *listing) {
    vector_each (opened, &listing->binaries)
        binary_close(opened->binary);
    vector_each (file, &listing->files) {
        free(file->content);
        vector_deinit(&file->lines);
    }
    table_deinit(&listing->binaries);
    table_deinit(&listing->files);
    interner_deinit(&listing->names);
    arena_deinit(&listing->arena);
}

static struct build_id build_id_in(const char *hex) {
    struct build_id id = {0};
    for (uint64_t byte; id.size < sizeof id.bytes && hex[0] && read_hex(hex, hex + 2, &byte) == 2;
         hex += 2)
        id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

struct binary *listing_binary(struct listing *listing, object_id id) {
    const struct object *object = &listing->profile->locations.objects.items[id];
    size_t known = listing->binaries.count;
    struct opened_binary *opened =
        table_get(&listing->binaries, &(struct opened_binary){id}, sizeof id);
    struct map_record map = {.start = UINT64_MAX,
                             .path = profile_text(listing->profile, object->path),
                             .build_id =
                                 build_id_in(profile_text(listing->profile, object->build_id))};
    uint32_t problems;
    if (!listing->search) {
        listing->search = arena_allocate(&listing->arena, sizeof *listing->search);
        listing->search->options = *listing->options->search;
    }
    if (known < listing->binaries.count && object->kind == OBJECT_USER && map.build_id.size)
        opened->binary = binary_open(&(struct binary_request){&map}, listing->search, &problems);
    return opened->binary;
}
