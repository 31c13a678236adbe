/* What fuzz_elf starts from: inlining, a variable, a stub, and frames of several shapes. */
struct slot {
    int count, marks[3];
} slots[2] = {{1}};

void elsewhere(void *bytes), realigned(int size);
int plain(int number);

static inline int inner(int number) {
    elsewhere(&number);
    return slots[number & 1].marks[1];
}

int plain(int number) {
    return number > 2 ? inner(number) + inner(3) : number;
}

void realigned(int size) {
    _Alignas(64) char aligned[64];
    elsewhere(aligned);
    elsewhere(__builtin_alloca(size));
}
