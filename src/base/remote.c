#include "base/remote.h"

#include <errno.h>

#include "base/file.h"

bool is_denial(int cause) {
    return cause == EPERM || cause == EACCES || cause == ENOSYS;
}

int32_t innermost_id(int32_t tid) {
    char *path = format_text("/proc/%d/status", tid), *status = read_text_file(path, 1 << 16);
    char *next = status ? strstr(status, "\nNSpid:") : NULL;
    for (next = next ? next + strlen("\nNSpid:") : NULL; next && *next == '\t';)
        tid = (int32_t)strtol(next + 1, &next, 10);
    free(status);
    free(path);
    return tid;
}
