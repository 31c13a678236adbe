/* A small word counter, for `make demo`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 400000, LENGTH = 6, BUCKETS = 1 << 15 };

struct word {
    char text[LENGTH + 1];
    unsigned count;
    struct word *next;
};

static struct word words[WORDS], *buckets[BUCKETS];

static inline unsigned hash(const char *text) {
    unsigned value = 0;
    while (*text)
        value = value * 31 + (unsigned char)*text++;
    return value % BUCKETS;
}

__attribute__((noinline)) void invent_words(void) {
    for (int i = 0; i < WORDS; i++)
        for (int k = 0; k < LENGTH; k++)
            words[i].text[k] = (char)('a' + rand() % 9);
}

__attribute__((noinline)) struct word *look_up(const char *text) {
    struct word *word = buckets[hash(text)];
    while (word && strcmp(word->text, text))
        word = word->next;
    return word;
}

__attribute__((noinline)) void count_words(void) {
    for (int i = 0; i < WORDS; i++) {
        struct word *known = look_up(words[i].text);
        if (!known) {
            known = &words[i];
            known->next = buckets[hash(known->text)];
            buckets[hash(known->text)] = known;
        }
        known->count++;
    }
}

static int by_count(const void *left, const void *right) {
    const struct word *a = left, *b = right;
    return a->count != b->count ? (int)(b->count - a->count) : strcmp(a->text, b->text);
}

int main(void) {
    invent_words();
    count_words();
    qsort(words, WORDS, sizeof *words, by_count);
    printf("The commonest word is %s.\n", words[0].text);
    return 0;
}
