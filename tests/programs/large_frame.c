/* Its time is spent below stack pages that it never touches, on a thread's fresh stack. */
#include <pthread.h>
#include <time.h>

__attribute__((noinline)) static void spin(volatile char *scratch) {
    while (clock() < CLOCKS_PER_SEC)
        for (int turn = 0; turn < 1000000; turn++)
            scratch[0]++;
}

static void *large_frame(void *result) {
    volatile char scratch[48 << 10];
    scratch[0] = 0;
    spin(scratch);
    return result;
}

int main(void) {
    pthread_t thread;
    return pthread_create(&thread, 0, large_frame, 0) || pthread_join(thread, 0);
}
