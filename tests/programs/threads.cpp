// Two threads with known counts, in functions whose names other tools cut.
#include <functional>
#include <pthread.h>
#include <thread>

#include "pages.h"

namespace {
FUNCTION void hidden(int count) {
    FAULT(count);
}
} // namespace

namespace shapes {
template <typename T> struct Solver {
    FUNCTION void operator()(T count) {
        hidden(count);
        FAULT(4);
    }
};

FUNCTION void run(int count) {
    Solver<int>()(count);
    NO_TAIL_CALL();
}
} // namespace shapes

static void work(const char *name, int count) {
    pthread_setname_np(pthread_self(), name);
    reserve_pages();
    shapes::run(count);
}

int main() {
    std::thread first(work, "first", 40), second(work, "second", 25);
    first.join();
    second.join();
}
