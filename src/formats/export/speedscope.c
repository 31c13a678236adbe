/* speedscope's JSON: a sampled profile for each thread, in the order of time. */
#include "formats/import/speedscope.h"
#include "formats/timeline.h"
#include "writer/json.h"

struct speedscope {
    const struct format_options *options;
    struct timeline timeline;
    struct json json;
    uint32_t *frame_of_name; /* one more than its place */
};

static void write_frames(struct speedscope *file) {
    const struct naming *naming = &file->timeline.naming;
    struct json *json = &file->json;
    uint32_t count = 0;
    json_open_object(json, "shared");
    json_open_array(json, "frames");
    vector_each (thread, &file->timeline.threads) {
        vector_each (stack, &thread->stacks) {
            if (file->frame_of_name[stack->name])
                continue;
            file->frame_of_name[stack->name] = ++count;
            const struct frame_name *name = &naming->all.items[stack->name];
            json_open_object(json, NULL);
            json_text(json, "name", naming_text(naming, function_of(naming, stack->name)->name));
            if (name->file)
                json_text(json, "file", naming_text(naming, name->file));
            if (name->line)
                json_number(json, "line", name->line);
            json_close_object(json);
        }
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_samples(struct speedscope *file, const struct timeline_thread *thread) {
    struct json *json = &file->json;
    stack_path path = {0};
    json_open_array(json, "samples");
    vector_each (sample, &thread->samples) {
        if (output_failed(json->output))
            break;
        trace_callers(thread, sample->stack, &path);
        json_open_array(json, NULL);
        for (size_t i = path.count; i--;)
            json_number(json, NULL,
                        file->frame_of_name[thread->stacks.items[path.items[i]].name] - 1);
        json_close_array(json);
    }
    json_close_array(json);
    vector_deinit(&path);
}

static uint64_t weight_of(const struct speedscope *file, const struct timeline_thread *thread) {
    uint64_t total = 0;
    vector_each (sample, &thread->samples)
        total += format_weight(file->options, sample->weight);
    return total;
}

static void write_profile(struct speedscope *file, const struct timeline_thread *thread) {
    struct json *json = &file->json;
    enum unit unit = file->timeline.unit;
    json_open_object(json, NULL);
    json_text(json, "type", "sampled");
    json_text(json, "name", naming_text(&file->timeline.naming, thread->name));
    json_text(json, "unit",
              unit == UNIT_NANOSECONDS || unit == UNIT_BYTES ? unit_words[unit] : "none");
    json_number(json, "startValue", 0);
    json_number(json, "endValue", weight_of(file, thread));
    write_samples(file, thread);
    json_open_array(json, "weights");
    vector_each (sample, &thread->samples)
        json_number(json, NULL, format_weight(file->options, sample->weight));
    json_close_array(json);
    json_close_object(json);
}

static size_t heaviest_thread(const struct speedscope *file) {
    size_t heaviest = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < file->timeline.threads.count; i++) {
        uint64_t weight = weight_of(file, &file->timeline.threads.items[i]);
        heaviest = weight > most ? i : heaviest;
        most = weight > most ? weight : most;
    }
    return heaviest;
}

static bool write_speedscope(const struct profile *profile, const struct format_job *job) {
    struct speedscope file = {job->options};
    struct json *json = &file.json;
    if (!timeline_init(&file.timeline, profile, job, GROUP_BY_NAME, false))
        return false;
    file.frame_of_name = allocate(file.timeline.naming.all.count, sizeof *file.frame_of_name);
    json_begin(json, job->output, JSON_COMPACT);
    json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_text(json, "exporter", "profconv");
    json_text(json, "name", file.timeline.title);
    json_number(json, "activeProfileIndex", heaviest_thread(&file));
    write_frames(&file);
    json_open_array(json, "profiles");
    vector_each (thread, &file.timeline.threads)
        write_profile(&file, thread);
    json_close_array(json);
    json_end(json);
    output_char(job->output, '\n');
    free(file.frame_of_name);
    timeline_deinit(&file.timeline);
    return true;
}

const struct format speedscope_format = {"speedscope",
                                         ".speedscope.json",
                                         "each thread's stacks in time order, for speedscope",
                                         is_speedscope,
                                         read_speedscope,
                                         write_speedscope,
                                         .needs = NEEDS_TIMES,
                                         .traits = FORMAT_HAS_ONE_EVENT};
