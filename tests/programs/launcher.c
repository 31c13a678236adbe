/*
 * launcher file|memfd exec|dlopen BINARY: deletes the binary, and runs it or a copy in a memfd.
 * The recorder is stopped meanwhile, so that it never finds the file by its name.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int count, char **arguments) {
    kill(getppid(), SIGSTOP);
    int file = open(arguments[3], O_RDONLY | O_CLOEXEC);
    unlink(arguments[3]);
    if (*arguments[1] == 'm') {
        int copy = memfd_create("copy", MFD_CLOEXEC);
        sendfile(copy, file, 0, 1 << 30);
        close(file);
        file = copy;
    }
    if (*arguments[2] == 'e')
        return fexecve(file, arguments + 3, environ);
    char path[32];
    sprintf(path, "/proc/self/fd/%d", file);
    int (*entry)(int, char **) = dlsym(dlopen(path, RTLD_NOW), "main");
    if (*arguments[1] != 'm')
        close(file);
    int status = entry(1, arguments + 3);
    __asm__ volatile("");
    return status;
}
