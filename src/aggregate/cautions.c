#include "aggregate/cautions.h"

#include <inttypes.h>
#include <stdio.h>

#include "aggregate/time_spent.h"
#include "model/roles.h"

enum { MOST_OBJECTS_NAMED = 3 };

static const char *const cut_explanations[CUT_CAUSES] = {
    [CUT_DEPTH_LIMIT] = ("at the limit on frames; if it is the kernel's, raise "
                         "kernel.perf_event_max_stack, or use `profconv record`"),
    [CUT_COPY_TOO_SMALL] =
        "where the stack copy ends; try frame pointers, or profconv's --call-graph unwind,65528",
    [CUT_NO_BINARY] = "in a binary that is not here; give it with --symfs",
    [CUT_NO_RULE] = "in code without unwind tables, where no caller could be proved",
    [CUT_BAD_FRAME] = "where the unwind tables lead to no caller",
    [CUT_OTHER_ARCH] =
        "because stack copies of their architecture cannot be unwound; record with --call-graph fp",
    [CUT_NOT_COPIED] = "at an untouched page or a signal handler's own stack; try frame pointers",
    [CUT_UNSTATED] = "in the input; give the tool that wrote it a higher limit on frames"};

static const char *cure_for(const struct object *object) {
    if (object->problems & PROBLEM_MISMATCH)
        return "the file here is not the one that was recorded; give that with --symfs or "
               "--debug-dir";
    if (object->problems & PROBLEM_RESTRICTED)
        return is_kernel_code(object->kind)
                   ? "kernel addresses are hidden from this user; give --kallsyms"
                   : "this user cannot read it";
    if (object->problems & PROBLEM_DAMAGED)
        return "it is not a readable ELF file";
    if (object->kind == OBJECT_JIT)
        return "have the runtime write a perf map or jitdump";
    if (object->kind == OBJECT_UNMAPPED || (object->kind == OBJECT_KERNEL && !object->path))
        return "the addresses lie in no recorded mapping";
    if (object->kind != OBJECT_USER)
        return is_kernel_code(object->kind) ? "give that kernel's --kallsyms or --vmlinux"
                                            : "names are not looked up there";
    if (object->problems & PROBLEM_MISSING)
        return "the file is not here; give it with --symfs";
    return object->problems & PROBLEM_STRIPPED
               ? "it is stripped; install its debug package, or give --debug-dir"
               : "no symbol covers them";
}

struct share_text {
    char text[16];
};

static struct share_text share_of(uint64_t part, uint64_t whole) {
    struct share_text share = {"under 0.01%"};
    double percent = percent_of(part, whole > part ? whole : part);
    if (percent >= 0.01)
        snprintf(share.text, sizeof share.text, "%.2f%%", percent);
    return share;
}

struct object_share {
    object_id object;
    uint64_t unresolved;
};

static int compare_shares(const void *a, const void *b, void *locations) {
    const struct object_share *x = a, *y = b;
    return x->unresolved != y->unresolved ? COMPARE(y->unresolved, x->unresolved)
                                          : compare_objects(locations, x->object, y->object);
}

/* Frees what was found, which may be NULL. */
static void tell(struct cautions *cautions, enum doubt doubt, char *finding) {
    const char *cure = doubt_descriptions[doubt].cure;
    if (finding)
        note(&cautions->sentences, "%s%s%s", finding, cure ? "; " : "", cure ? cure : "");
    cautions->doubts |= finding ? DOUBTED(doubt) : 0;
    free(finding);
}

static bool is_worth_telling(const struct cautions *cautions, uint64_t part, uint64_t whole) {
    return part &&
           percent_of(part, whole > part ? whole : part) >= cautions->reticence.least_percent;
}

static void tell_of_names(struct cautions *cautions, const struct profile *profile,
                          const bool *judged) {
    const struct locations *locations = &profile->locations;
    size_t count = locations->objects.count, named = 0;
    struct object_share *shares = allocate(count, sizeof *shares);
    uint64_t samples = 0, unresolved = 0;
    for (object_id id = 0; id < count; id++)
        shares[id].object = id;
    vector_each (entry, &profile->entries) {
        if (!judged[entry->event])
            continue;
        const struct location *location = sampled_location(profile, entry);
        uint64_t nameless =
            locations->frames.items[location->frame].name ? 0 : entry->weight.samples;
        samples += entry->weight.samples;
        unresolved += nameless;
        shares[location->object].unresolved += nameless;
    }
    cautions->unresolved_percent = percent_of(unresolved, samples);
    for (object_id id = 0; id < count && cautions->reticence.shell; id++) {
        if (!strcmp(profile_text(profile, locations->objects.items[id].path),
                    cautions->reticence.shell)) {
            unresolved -= shares[id].unresolved;
            shares[id].unresolved = 0;
        }
    }
    qsort_r(shares, count, sizeof *shares, compare_shares, (void *)locations);
    if (is_worth_telling(cautions, unresolved, samples))
        tell(cautions, DOUBT_NAMELESS,
             format_text("%s of the samples (%" PRIu64 ") have no function name",
                         share_of(unresolved, samples).text, unresolved));
    for (size_t i = 0; i < count; i++) {
        const struct object *object = &locations->objects.items[shares[i].object];
        const char *name = profile_text(profile, object->name);
        if (is_worth_telling(cautions, shares[i].unresolved, samples) && i < MOST_OBJECTS_NAMED)
            note(&cautions->sentences, "  %s in %s: %s",
                 share_of(shares[i].unresolved, samples).text, name, cure_for(object));
        else if (object->problems & PROBLEM_MISMATCH && named++ < MOST_OBJECTS_NAMED)
            note(&cautions->sentences, "%s: %s", name, cure_for(object));
    }
    for (size_t i = 0; i < count; i++) {
        const struct object *object = &locations->objects.items[shares[i].object];
        if (object->problems & PROBLEM_UNVERIFIED) {
            note(&cautions->sentences,
                 "no build id was recorded for %s, so files under --symfs are taken on trust",
                 profile_text(profile, object->name));
            break;
        }
    }
    free(shares);
}

static void tell_of_interpreter(struct cautions *cautions, const struct profile *profile,
                                const bool *judged) {
    const struct locations *locations = &profile->locations;
    struct roles roles = {locations, .only_runtimes = true};
    uint64_t samples = 0, interpreted = 0;
    vector_each (entry, &profile->entries) {
        const struct location *location = sampled_location(profile, entry);
        const struct object *object = &locations->objects.items[location->object];
        uint64_t count = judged[entry->event] ? entry->weight.samples : 0;
        samples += count;
        if (object->kind == OBJECT_JIT &&
            role_of_frame(&roles, location->object, location->frame) == ROLE_INTERPRETED)
            interpreted += count;
    }
    roles_deinit(&roles);
    if (percent_of(interpreted, samples) >= 1)
        tell(cautions, DOUBT_INTERPRETED,
             format_text("%s of the samples (%" PRIu64 ") are in the JVM's interpreter",
                         share_of(interpreted, samples).text, interpreted));
}

/* Sums over the events that are judged. */
struct counts {
    uint64_t samples, records, lost, throttled, cut[CUT_CAUSES];
    uint64_t lost_by_others;
    bool has_cpu_time, lacks_counts;
};

static struct counts count_events(const struct profile *profile, const bool *judged) {
    struct weight *totals = profile_event_totals(profile);
    struct counts counts = {0};
    for (event_id id = 0; id < profile->events.count; id++) {
        const struct event *event = &profile->events.items[id];
        counts.lost_by_others += judged[id] ? 0 : event->lost;
        if (!judged[id])
            continue;
        uint64_t samples = totals[id].samples + event->excluded.samples;
        counts.samples += samples;
        counts.records += event->flags & EVENT_IS_READ ? 0 : samples;
        counts.lost += event->lost;
        counts.throttled += event->throttled;
        counts.has_cpu_time |= follows_cpu_time(event->kind);
        counts.lacks_counts |= (event->flags & EVENT_NO_COUNTS) != 0;
        for (size_t cause = 1; cause < CUT_CAUSES; cause++)
            counts.cut[cause] += event->cut[cause];
    }
    free(totals);
    return counts;
}

static void tell_of_losses(struct cautions *cautions, const struct counts *counts,
                           doubt_set of_runs) {
    uint64_t taken = counts->records + counts->lost;
    cautions->lost_percent = percent_of(counts->lost, taken);
    if (of_runs & DOUBTED(DOUBT_DAMAGED)) {
        note(&cautions->sentences, "an input was damaged or unfinished; this is what was intact");
        cautions->doubts |= DOUBTED(DOUBT_DAMAGED);
    }
    if (is_worth_telling(cautions, counts->lost, taken))
        tell(cautions, DOUBT_LOST_SAMPLES,
             format_text("%s of the samples (%" PRIu64 ") were lost",
                         share_of(counts->lost, taken).text, counts->lost));
    /* The kernel may not have said whose they were. */
    else if (!counts->lost && is_worth_telling(cautions, counts->lost_by_others, taken))
        tell(cautions, DOUBT_LOST_SAMPLES,
             format_text("%" PRIu64 " samples were lost in a buffer that the events share",
                         counts->lost_by_others));
    if (of_runs & DOUBTED(DOUBT_LOST_MAPS))
        tell(cautions, DOUBT_LOST_MAPS,
             copy_text("records of maps and threads were lost, so names may be missing or wrong"));
    if (of_runs & DOUBTED(DOUBT_ESCAPED))
        tell(cautions, DOUBT_ESCAPED,
             format_text("a run %s", doubt_descriptions[DOUBT_ESCAPED].of_run));
    if (counts->throttled)
        tell(cautions, DOUBT_THROTTLED,
             format_text("the kernel throttled the sampling %" PRIu64
                         " times, so the weights are too low",
                         counts->throttled));
    if (of_runs & DOUBTED(DOUBT_MULTIPLEXED))
        tell(cautions, DOUBT_MULTIPLEXED,
             copy_text("counters were multiplexed, so the weights are too low"));
}

static void tell_of_cuts(struct cautions *cautions, const struct counts *counts) {
    for (size_t cause = 1; cause < CUT_CAUSES && counts->samples; cause++) {
        uint64_t cut = counts->cut[cause];
        char number[32] = "";
        if (!counts->lacks_counts)
            snprintf(number, sizeof number, " (%" PRIu64 ")", cut);
        cautions->cut_percent += percent_of(cut, counts->samples);
        if (is_worth_telling(cautions, cut, counts->samples))
            tell(cautions, DOUBT_CUT,
                 format_text("%s of the stacks%s are cut short %s",
                             share_of(cut, counts->samples).text, number, cut_explanations[cause]));
    }
}

/* The samples of `wall` repeat those of the other events, which are judged in its place. */
static bool *choose_judged(const struct profile *profile, const bool *shown) {
    size_t count = profile->events.count;
    bool *judged = allocate(count, sizeof *judged), shows_wall = !shown, has_others = false;
    for (event_id id = 0; id < count; id++) {
        bool is_wall = profile->events.items[id].kind == EVENT_WALL;
        shows_wall |= is_wall && shown && shown[id];
        has_others |= !is_wall;
    }
    for (event_id id = 0; id < count; id++)
        judged[id] =
            shows_wall ? profile->events.items[id].kind != EVENT_WALL || !has_others : shown[id];
    return judged;
}

void cautions_init(struct cautions *cautions, const struct profile *profile, const bool *shown,
                   struct reticence reticence) {
    *cautions = (struct cautions){reticence};
    bool *judged = choose_judged(profile, shown);
    struct counts counts = count_events(profile, judged);
    doubt_set of_runs = 0;
    vector_each (run, &profile->runs)
        of_runs |= doubts_of_run(profile, run, judged);
    tell_of_losses(cautions, &counts, of_runs & ~reticence.told);
    if (counts.has_cpu_time) {
        tell(cautions, DOUBT_HIDDEN_KERNEL, describe_hidden_kernel_time(profile));
        tell(cautions, DOUBT_UNSAMPLED, describe_missed_time(profile));
    }
    tell_of_names(cautions, profile, judged);
    tell_of_interpreter(cautions, profile, judged);
    tell_of_cuts(cautions, &counts);
    free(judged);
}

void cautions_deinit(struct cautions *cautions) {
    notes_deinit(&cautions->sentences);
}
