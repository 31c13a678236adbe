/* Runs each library in turn at the same address, the last one also in a forked child. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        if (i + 1 == count && fork())
            wait(0);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
    return 0;
}
