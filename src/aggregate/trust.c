#include "aggregate/trust.h"

#include <inttypes.h>

enum { MOST_OBJECTS_NAMED = 3 };

static const char *const cut_explanations[CUT_CAUSES] = {
    [CUT_DEPTH_LIMIT] =
        "at the limit on frames; raise kernel.perf_event_max_stack, or use `profconv record`",
    [CUT_COPY_TOO_SMALL] =
        "where the stack copy ends; try frame pointers, or profconv's --call-graph unwind,65528",
    [CUT_NO_BINARY] = "in a binary that is not here; give it with --symfs",
    [CUT_NO_RULE] = "in code with neither unwind tables nor frame pointers",
    [CUT_BAD_FRAME] = "where the unwind tables lead to no caller",
    [CUT_OTHER_ARCH] =
        "because only x86-64 stack copies can be unwound; record with --call-graph fp"};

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

struct object_share {
    object_id object;
    uint64_t unresolved;
};

static int compare_shares(const void *a, const void *b, void *locations) {
    const struct object_share *x = a, *y = b;
    return x->unresolved != y->unresolved ? COMPARE(y->unresolved, x->unresolved)
                                          : compare_objects(locations, x->object, y->object);
}

static void remark_on_names(struct trust *trust, const struct profile *profile) {
    const struct locations *locations = &profile->locations;
    size_t count = locations->objects.count, named = 0;
    struct object_share *shares = allocate(count, sizeof *shares);
    uint64_t samples = 0, unresolved = 0;
    for (object_id id = 0; id < count; id++)
        shares[id].object = id;
    vector_each (entry, &profile->entries) {
        const struct location *location = sampled_location(profile, entry);
        uint64_t nameless = location->frame ? 0 : entry->weight.samples;
        samples += entry->weight.samples;
        unresolved += nameless;
        shares[location->object].unresolved += nameless;
    }
    trust->unresolved_percent = percent_of(unresolved, samples);
    qsort_r(shares, count, sizeof *shares, compare_shares, (void *)locations);
    if (unresolved)
        note(&trust->remarks, "%.2f%% of the samples (%" PRIu64 ") have no function name",
             trust->unresolved_percent, unresolved);
    for (size_t i = 0; i < count; i++) {
        const struct object *object = &locations->objects.items[shares[i].object];
        const char *name = profile_text(profile, object->name);
        if (shares[i].unresolved && i < MOST_OBJECTS_NAMED)
            note(&trust->remarks, "  %.2f%% in %s: %s", percent_of(shares[i].unresolved, samples),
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

void trust_init(struct trust *trust, const struct profile *profile) {
    *trust = (struct trust){0};
    uint64_t samples = 0, lost = 0, cut[CUT_CAUSES] = {0};
    vector_each (entry, &profile->entries)
        samples += entry->weight.samples;
    vector_each (event, &profile->events) {
        samples += event->excluded.samples;
        lost += event->lost;
        for (size_t cause = 1; cause < CUT_CAUSES; cause++)
            cut[cause] += event->cut[cause];
    }
    trust->lost_percent = percent_of(lost, samples + lost);
    if (lost)
        note(&trust->remarks,
             "%.2f%% of the samples (%" PRIu64
             ") were lost; record with larger buffers (-m) or a lower rate (-F)",
             trust->lost_percent, lost);
    remark_on_names(trust, profile);
    for (size_t cause = 1; cause < CUT_CAUSES; cause++)
        trust->cut_percent += percent_of(cut[cause], samples);
    for (size_t cause = 1; cause < CUT_CAUSES; cause++)
        if (cut[cause] && samples)
            note(&trust->remarks, "%.2f%% of the stacks (%" PRIu64 ") are cut short %s",
                 percent_of(cut[cause], samples > cut[cause] ? samples : cut[cause]), cut[cause],
                 cut_explanations[cause]);
}

void trust_deinit(struct trust *trust) {
    notes_deinit(&trust->remarks);
}
