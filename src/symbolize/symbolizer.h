/* Records in time order -> resolved samples. */
#pragma once

#include "reader/capture_info.h"
#include "symbolize/files/search.h"
#include "symbolize/mapping.h"
#include "symbolize/sample.h"
#include "symbolize/source_frame.h"

struct symbolizer_options {
    struct search_options search;
    enum detail detail;
    unsigned threads;
    bool live; /* the processes are running now: open their files as soon as they are mapped */
};

/* All arguments must outlive the symbolizer. Samples name places that it adds to `locations`. */
struct symbolizer *symbolizer_create(const struct capture_info *info,
                                     const struct symbolizer_options *options,
                                     struct locations *locations, struct sample_sink sink,
                                     struct notes *notes);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* A sample record gives the sink one sample, or one for each group counter that rose. */
void symbolizer_feed(struct symbolizer *symbolizer, const struct record *record);
/* Hands on the samples that still wait for a deferred call chain. */
void symbolizer_finish(struct symbolizer *symbolizer);

/* The latest name of sample.thread. */
string_id symbolizer_thread_name(const struct symbolizer *symbolizer, uint32_t thread);

/* A process's mappings in force now, in rising order; valid until the next record. */
const struct mapping *symbolizer_mappings(const struct symbolizer *symbolizer, int32_t pid,
                                          size_t *count);
object_id symbolizer_mapped_object(struct symbolizer *symbolizer, const struct mapping *mapping);
/* The verified file behind a mapping, or NULL. Lives as long as the symbolizer. */
struct binary *symbolizer_mapped_binary(struct symbolizer *symbolizer,
                                        const struct mapping *mapping);
/* The location of a user address of a process, as it is mapped now. */
location_id symbolizer_locate(struct symbolizer *symbolizer, int32_t pid, uint64_t address);
