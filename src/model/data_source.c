#include "model/data_source.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ABSENT "N/A"

static void add(struct source_words *words, const char *between, const char *word) {
    size_t used = strlen(words->text);
    if (word)
        snprintf(words->text + used, sizeof words->text - used, "%s%s", used ? between : "", word);
}

/* One of `names` for each bit. The list ends with NULL; an empty name is passed over. */
static void add_each(struct source_words *words, uint64_t bits, const char *const *names) {
    for (; *names; names++, bits >>= 1)
        if (bits & 1 && **names)
            add(words, " or ", *names);
}

static void add_outcome(struct source_words *words, bool is_hit, bool is_miss) {
    if (*words->text)
        add(words, " ", is_hit ? "hit" : is_miss ? "miss" : NULL);
}

/* Newer kernels give a level's number, and older ones a bit for each level. */
static void add_level(struct source_words *words, union perf_mem_data_src source) {
    static const char *const numbered[16] = {
        [1] = "L1",          "L2",      "L3",       "L4",  "L2 MHB",
        "Memory-side Cache", "L0",      "Uncached", "CXL", "I/O",
        "Any cache",         "LFB/MAB", "RAM",      "PMEM"};
    static const char *const distances[8] = {
        [1] = "core, same node", "node, same socket", "socket, same board", "board"};
    static const char *const by_bit[] = {"",
                                         "",
                                         "",
                                         "L1",
                                         "LFB/MAB",
                                         "L2",
                                         "L3",
                                         "Local RAM",
                                         "Remote RAM (1 hop)",
                                         "Remote RAM (2 hops)",
                                         "Remote Cache (1 hop)",
                                         "Remote Cache (2 hops)",
                                         "I/O",
                                         "Uncached",
                                         NULL};
    if (numbered[source.mem_lvl_num]) {
        add(words, " ", source.mem_remote ? "Remote" : NULL);
        add(words, " ", distances[source.mem_hops]);
        add(words, " ", numbered[source.mem_lvl_num]);
    } else {
        add_each(words, source.mem_lvl, by_bit);
    }
    add_outcome(words, source.mem_lvl & PERF_MEM_LVL_HIT, source.mem_lvl & PERF_MEM_LVL_MISS);
}

struct source_words describe_source(uint64_t bits, enum source_aspect aspect) {
    static const char *const operations[] = {"", "LOAD", "STORE", "PFETCH", "EXEC", NULL};
    static const char *const snoops[] = {"", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL};
    static const char *const translations[] = {"", "", "", "L1", "L2", "Walker", "Fault", NULL};
    union perf_mem_data_src source = {bits};
    struct source_words words = {""};
    switch (aspect) {
    case SOURCE_OPERATION:
        add_each(&words, source.mem_op, operations);
        break;
    case SOURCE_LEVEL:
        add_level(&words, source);
        break;
    case SOURCE_SNOOP:
        add_each(&words, source.mem_snoop | (uint64_t)source.mem_snoopx << 5, snoops);
        break;
    case SOURCE_TLB:
        add_each(&words, source.mem_dtlb, translations);
        add_outcome(&words, source.mem_dtlb & PERF_MEM_TLB_HIT,
                    source.mem_dtlb & PERF_MEM_TLB_MISS);
        break;
    case SOURCE_LOCK:
        add(&words, "", source.mem_lock & PERF_MEM_LOCK_NA ? NULL : source.mem_lock ? "Yes" : "No");
    }
    add(&words, "", *words.text ? NULL : ABSENT);
    return words;
}
