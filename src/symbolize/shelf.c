#include "symbolize/shelf.h"

#include "base/file.h"
#include "symbolize/mapped_object.h"

void shelf_deinit(struct shelf *shelf) {
    struct notes unheeded = {0};
    shelf_clear(shelf);
    kernel_close(shelf->kernel, &unheeded);
    notes_deinit(&unheeded);
    interner_deinit(&shelf->texts);
}

/* Without a build id the identity is an inode, which a new program may have too. */
static bool is_current(const struct binary *binary, const struct map_record *map) {
    struct stat status;
    return !binary_has_changed(binary) &&
           (map->build_id.size ||
            (!stat(map->path, &status) && nanoseconds_of(status.st_mtim) == binary_date(binary)));
}

bool shelf_take(struct shelf *shelf, struct mapped_object *mapped) {
    vector_each (shelved, &shelf->binaries) {
        if (strcmp(shelved->path, mapped->map.path) != 0 ||
            strcmp(shelved->identity, mapped->identity) != 0 || !shelved->binary ||
            !is_current(shelved->binary, &mapped->map))
            continue;
        mapped->binary = shelved->binary;
        mapped->rules = shelved->rules;
        shelved->binary = NULL;
        shelved->rules = NULL;
        return true;
    }
    return false;
}

void shelf_clear(struct shelf *shelf) {
    vector_each (shelved, &shelf->binaries) {
        rule_book_close(shelved->rules);
        binary_close(shelved->binary);
        free(shelved->path);
        free(shelved->identity);
    }
    vector_deinit(&shelf->binaries);
}

void shelf_put(struct shelf *shelf, struct mapped_object *mapped) {
    if (!mapped->binary || mapped->search_problems)
        return;
    vector_push(&shelf->binaries,
                (struct shelved_binary){copy_text(mapped->map.path), copy_text(mapped->identity),
                                        mapped->binary, mapped->rules});
    mapped->binary = NULL;
    mapped->rules = NULL;
}

struct kernel *shelf_kernel(struct shelf *shelf, struct kernel_request request) {
    request.anchor = text_of(&shelf->texts, intern(&shelf->texts, request.anchor));
    if (!shelf->kernel)
        shelf->kernel = kernel_open(&request, &shelf->search, false);
    return shelf->kernel;
}
