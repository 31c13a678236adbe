#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

/* Loaded on demand: with curl and TLS behind it, linking it would slow every start. */
#define LOAD(library, function) ((__typeof__(function) *)dlsym(library, #function))

bool fetch_from_debuginfod(enum fetch_kind kind, struct build_id id, struct elf_file *file,
                           struct notes *notes) {
    if (!id.size)
        return false;
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (!library) {
        if (notes)
            note(notes, "--debuginfod: %s", dlerror());
        return false;
    }
    debuginfod_client *client = require_memory(LOAD(library, debuginfod_begin)());
    char *path = NULL;
    int result = (kind == FETCH_EXECUTABLE
                      ? LOAD(library, debuginfod_find_executable)
                      : LOAD(library, debuginfod_find_debuginfo))(client, id.bytes, id.size, &path);
    LOAD(library, debuginfod_end)(client);
    if (result >= 0)
        close(result);
    else if (result != -ENOENT && notes)
        note(notes, "--debuginfod: %s",
             result == -ENOSYS ? "DEBUGINFOD_URLS is not set" : strerror(-result));
    bool opened = result >= 0 && open_with_build_id(file, id, "%s", path);
    free(path);
    return opened;
}
