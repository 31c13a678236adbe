/* Preloaded: once main has started, only ALLOWED_ALLOCATIONS succeed. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

typedef int main_function(int, char **, char **);

static long allowed = -1;
static main_function *real_main;

static int may_allocate(void) {
    if (!allowed)
        errno = ENOMEM;
    return allowed < 0 || (allowed && allowed--);
}

void *malloc(size_t size) {
    return may_allocate() ? __libc_malloc(size) : NULL;
}

void *calloc(size_t count, size_t size) {
    return may_allocate() ? __libc_calloc(count, size) : NULL;
}

void *realloc(void *old, size_t size) {
    return may_allocate() ? __libc_realloc(old, size) : NULL;
}

static int counted_main(int count, char **arguments, char **environment) {
    allowed = atol(getenv("ALLOWED_ALLOCATIONS"));
    return real_main(count, arguments, environment);
}

int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
    __typeof__(__libc_start_main) *start = dlsym(RTLD_NEXT, "__libc_start_main");
    real_main = main;
    return start(counted_main, count, arguments, init, fini, loader_fini, stack_end);
}
