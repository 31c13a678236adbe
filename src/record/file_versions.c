#include "record/file_versions.h"

#include <sys/mman.h>

#include "base/file.h"

void mark_file_version(file_versions *versions, struct record *mapping) {
    enum { GENERATION_OFFSET = 56 };
    struct map_record *map = &mapping->map;
    if (map->build_id.size || !map->inode || !(map->protection & PROT_EXEC) ||
        map->flags & MAP_SHARED)
        return;
    struct file_version *version = table_get(
        versions, (&(struct file_version){(uint64_t)map->major << 32 | map->minor, map->inode}),
        offsetof(struct file_version, modified));
    struct stat status;
    char *path = format_text("/proc/%d/root%s", mapping->pid, map->path);
    if ((!stat(path, &status) || !stat(map->path, &status)) && status.st_ino == map->inode) {
        version->number += version->modified && version->modified != nanoseconds_of(status.st_mtim);
        version->modified = nanoseconds_of(status.st_mtim);
    }
    free(path);
    map->generation += version->number << 32;
    memcpy((uint8_t *)mapping->raw.data + GENERATION_OFFSET, &map->generation,
           sizeof map->generation);
}
