#include "cli/load_each.h"

#include <libxml/parser.h>

#include "base/ordered_work.h"
#include "cli/load.h"

enum { MOST_AT_ONCE = 4 }; /* since each may be large */

struct loaded {
    size_t input;
    enum exit_status status;
    struct profile profile;
};

struct loading {
    const struct settings *settings;
    text_list paths;
    profile_taker *take;
    void *context;
    unsigned threads_for_one;
    bool goes_on;
    struct loaded slots[MOST_AT_ONCE + 1];
};

static void load_one(void *context, size_t slot, unsigned worker) {
    struct loading *loading = context;
    struct loaded *loaded = &loading->slots[slot];
    struct conversion conversion = {.settings = loading->settings,
                                    .threads = loading->threads_for_one,
                                    .needs = loading->settings->needs,
                                    .shows_progress = !worker && !loading->settings->quiet};
    loaded->status =
        load_inputs(&conversion, &loading->paths.items[loaded->input], 1, &loaded->profile);
}

static void take_one(void *context, size_t slot) {
    struct loading *loading = context;
    struct loaded *loaded = &loading->slots[slot];
    loading->goes_on = loading->goes_on && loading->take(loading->context, loaded->input,
                                                         loaded->status, &loaded->profile);
    profile_deinit(&loaded->profile);
}

void load_each(const struct settings *settings, text_list paths, profile_taker *take,
               void *context) {
    unsigned threads = settings->format.threads,
             at_once = threads < MOST_AT_ONCE ? threads : MOST_AT_ONCE;
    at_once = paths.count < at_once ? (unsigned)paths.count : at_once;
    struct loading loading = {settings, paths, take, context, threads / at_once, true};
    struct ordered_work jobs = {load_one, take_one, &loading, at_once, at_once + 1};
    xmlInitParser(); /* must come before its use on several threads */
    ordered_work_init(&jobs);
    for (size_t i = 0; i < paths.count && loading.goes_on; i++) {
        loading.slots[ordered_work_slot(&jobs)].input = i;
        ordered_work_give(&jobs);
    }
    ordered_work_deinit(&jobs);
}
