#include "aggregate/trust.h"

#include <inttypes.h>
#include <stdio.h>

#include "aggregate/runtime_frames.h"
#include "aggregate/selection.h"
#include "aggregate/time_spent.h"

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
    [CUT_NOT_COPIED] = "at an untouched page or a signal handler's own stack; try frame pointers"};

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

static void remark_on_names(struct trust *trust, const struct profile *profile, event_id wall) {
    const struct locations *locations = &profile->locations;
    size_t count = locations->objects.count, named = 0;
    struct object_share *shares = allocate(count, sizeof *shares);
    uint64_t samples = 0, unresolved = 0;
    for (object_id id = 0; id < count; id++)
        shares[id].object = id;
    vector_each (entry, &profile->entries) {
        if (entry->event == wall)
            continue;
        const struct location *location = sampled_location(profile, entry);
        uint64_t nameless =
            locations->frames.items[location->frame].name ? 0 : entry->weight.samples;
        samples += entry->weight.samples;
        unresolved += nameless;
        shares[location->object].unresolved += nameless;
    }
    trust->unresolved_percent = percent_of(unresolved, samples);
    qsort_r(shares, count, sizeof *shares, compare_shares, (void *)locations);
    if (unresolved)
        note(&trust->remarks, "%s of the samples (%" PRIu64 ") have no function name",
             share_of(unresolved, samples).text, unresolved);
    for (size_t i = 0; i < count; i++) {
        const struct object *object = &locations->objects.items[shares[i].object];
        const char *name = profile_text(profile, object->name);
        if (shares[i].unresolved && i < MOST_OBJECTS_NAMED)
            note(&trust->remarks, "  %s in %s: %s", share_of(shares[i].unresolved, samples).text,
                 name, cure_for(object));
        else if (object->problems & PROBLEM_MISMATCH && named++ < MOST_OBJECTS_NAMED)
            note(&trust->remarks, "%s: %s", name, cure_for(object));
    }
    for (size_t i = 0; i < count; i++) {
        const struct object *object = &locations->objects.items[shares[i].object];
        if (object->problems & PROBLEM_UNVERIFIED) {
            note(&trust->remarks,
                 "no build id was recorded for %s, so files under --symfs are taken on trust",
                 profile_text(profile, object->name));
            break;
        }
    }
    free(shares);
}

static void remark_on_interpreter(struct trust *trust, const struct profile *profile,
                                  event_id wall) {
    uint8_t *roles = find_code_roles(&profile->locations);
    if (!roles)
        return;
    uint64_t samples = 0, interpreted = 0;
    vector_each (entry, &profile->entries) {
        uint64_t count = entry->event == wall ? 0 : entry->weight.samples;
        samples += count;
        if (roles[profile->stacks.nodes.items[entry->stack].item] == CODE_INTERPRETED)
            interpreted += count;
    }
    free(roles);
    if (percent_of(interpreted, samples) < 1)
        return;
    trust->has_gaps = true;
    note(&trust->remarks,
         "%s of the samples (%" PRIu64 ") are in the JVM's interpreter; "
         "a longer run has more of its code compiled",
         share_of(interpreted, samples).text, interpreted);
}

static void remark_on_losses(struct trust *trust, const struct profile *profile, uint64_t records) {
    uint64_t lost = 0, throttled = 0;
    uint32_t flags = 0;
    vector_each (event, &profile->events) {
        lost += event->lost;
        throttled += event->throttled;
    }
    vector_each (run, &profile->runs)
        flags |= run->flags;
    trust->lost_percent = percent_of(lost, records + lost);
    trust->has_gaps = throttled || flags & (RUN_LOST_MAPS | RUN_MULTIPLEXED);
    if (lost)
        note(&trust->remarks,
             "%s of the samples (%" PRIu64
             ") were lost; record with larger buffers (-m) or a lower rate (-F)",
             share_of(lost, records + lost).text, lost);
    if (flags & RUN_LOST_MAPS)
        note(&trust->remarks, "records of maps and threads were lost, so names may be missing or "
                              "wrong; record with larger buffers (-m)");
    if (throttled)
        note(&trust->remarks,
             "the kernel throttled the sampling %" PRIu64
             " times, so the weights are too low; record at a lower rate (-F)",
             throttled);
    if (flags & RUN_MULTIPLEXED)
        note(&trust->remarks,
             "counters were multiplexed, so the weights are too low; record fewer events at once");
}

/* Frees the sentence, which may be NULL. */
static void remark_on_gap(struct trust *trust, char *sentence) {
    if (sentence)
        note(&trust->remarks, "%s", sentence);
    trust->has_gaps |= sentence != NULL;
    free(sentence);
}

void trust_init(struct trust *trust, const struct profile *profile) {
    *trust = (struct trust){0};
    struct weight *totals = profile_event_totals(profile);
    uint64_t samples = 0, records = 0, cut[CUT_CAUSES] = {0};
    event_id wall = find_wall(profile); /* its samples repeat those of other events */
    vector_each (event, &profile->events) {
        if (event - profile->events.items == wall)
            continue;
        uint64_t own = totals[event - profile->events.items].samples + event->excluded.samples;
        samples += own;
        records += event->flags & EVENT_IS_READ ? 0 : own;
        for (size_t cause = 1; cause < CUT_CAUSES; cause++)
            cut[cause] += event->cut[cause];
    }
    free(totals);
    remark_on_losses(trust, profile, records);
    remark_on_gap(trust, describe_hidden_kernel_time(profile));
    remark_on_gap(trust, describe_missed_time(profile));
    remark_on_names(trust, profile, wall);
    remark_on_interpreter(trust, profile, wall);
    for (size_t cause = 1; cause < CUT_CAUSES; cause++) {
        trust->cut_percent += percent_of(cut[cause], samples);
        if (cut[cause] && samples)
            note(&trust->remarks, "%s of the stacks (%" PRIu64 ") are cut short %s",
                 share_of(cut[cause], samples).text, cut[cause], cut_explanations[cause]);
    }
}

void trust_deinit(struct trust *trust) {
    notes_deinit(&trust->remarks);
}
