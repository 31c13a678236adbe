#include "formats/import/importer.h"

#include "model/inference.h"
#include "model/runs.h"

void import_finish(struct importer *importer) {
    struct profile *profile = importer->profile;
    if (!importer->has_times)
        profile->time_quantum = 0;
    if (!importer->has_lines && profile->detail == DETAIL_LINES)
        profile->detail = DETAIL_INLINES;
    infer_facts(profile);
    profile_add_run(profile, (struct run){.count = 1});
    identify_run(profile);
}

string_id import_text(struct importer *importer, struct bytes text) {
    const char *bytes = text.size ? (const char *)text.data : "";
    return intern_bytes(&importer->profile->locations.strings, bytes, strnlen(bytes, text.size));
}

event_id import_event(struct importer *importer, string_id name, enum unit unit, uint32_t flags) {
    struct profile *profile = importer->profile;
    struct event event = {name, .unit = unit, .position = (uint32_t)profile->events.count,
                          .flags = flags};
    return profile->events.count < MAX_EVENTS
               ? profile_add_event(profile, event)
               : table_find(&profile->events, &event, offsetof(struct event, group));
}

object_id import_object(struct importer *importer, string_id path, enum object_kind kind) {
    struct locations *locations = &importer->profile->locations;
    string_id name = intern(&locations->strings, base_name(text_of(&locations->strings, path)));
    return locations_add_object(locations, (struct object){name, path, .kind = kind});
}

frame_id import_frame(struct importer *importer, struct imported_frame frame) {
    enum detail detail = importer->profile->detail;
    importer->has_lines |= frame.file != 0;
    if (frame.inlined_into && detail == DETAIL_SYMBOLS)
        return frame.inlined_into;
    bool keeps_line = detail == DETAIL_LINES && frame.file;
    return locations_add_frame(&importer->profile->locations,
                               (struct frame){0, frame.name, frame.inlined_into,
                                              keeps_line ? frame.file : 0,
                                              keeps_line ? frame.line : 0});
}

location_id import_location(struct importer *importer, object_id object, frame_id frame,
                            uint64_t address) {
    return locations_add(&importer->profile->locations,
                         (struct location){frame ? 0 : address, object, frame});
}

context_id import_thread(struct importer *importer, struct imported_thread thread) {
    return profile_add_context(
        importer->profile,
        (struct context){{[ATTRIBUTE_COMM] = thread.name,
                          [ATTRIBUTE_THREAD] = thread.name,
                          [ATTRIBUTE_PROCESS] = thread.pid == thread.tid ? thread.name : 0,
                          [ATTRIBUTE_PID] = value_of_number(thread.pid),
                          [ATTRIBUTE_TID] = value_of_number(thread.tid),
                          [ATTRIBUTE_CPU] = value_of_number(thread.cpu),
                          [ATTRIBUTE_CUT] = thread.is_cut ? MARKED : 0,
                          [ATTRIBUTE_LABELS] = thread.labels}});
}

void import_sample(struct importer *importer, struct entry sample) {
    struct profile *profile = importer->profile;
    if (profile->events.items[sample.event].flags & EVENT_NO_COUNTS)
        sample.weight.samples = sample.weight.period;
    if (!sample.weight.samples)
        return;
    if (!sample.stack) {
        struct imported_frame none = {import_text(importer, bytes_of_text("[no stack]"))};
        sample.stack =
            import_call(importer, 0,
                        import_location(importer, import_object(importer, 0, OBJECT_NONE),
                                        import_frame(importer, none), 0));
    }
    sample.time = profile->time_quantum ? sample.time - sample.time % profile->time_quantum : 0;
    profile_add_entry(profile, sample);
}
