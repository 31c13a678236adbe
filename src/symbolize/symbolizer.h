/* Records in time order -> resolved samples. */
#pragma once

#include "symbolize/stack_builder.h"

/* All arguments must outlive the symbolizer. Samples name places that it adds to `locations`. */
struct symbolizer *symbolizer_create(const struct capture_info *info,
                                     const struct symbolizer_options *options,
                                     struct locations *locations, struct sample_sink sink,
                                     struct notes *notes);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* A sample record gives the sink one sample, or one for each group counter that rose. */
void symbolizer_feed(struct symbolizer *symbolizer, const struct record *record);
/* Hands on the samples that still wait for a deferred call chain. */
void symbolizer_flush(struct symbolizer *symbolizer);

struct modules *symbolizer_modules(struct symbolizer *symbolizer);
/* The stack of the last sample record. */
const struct stack_builder *symbolizer_stack(const struct symbolizer *symbolizer);
/* The latest names of sample.thread and of its process. */
string_id symbolizer_thread_name(const struct symbolizer *symbolizer, uint32_t thread);
string_id symbolizer_process_name(const struct symbolizer *symbolizer, uint32_t thread);
/* What a process has mapped now; valid until the next record. */
const struct address_space *symbolizer_space(struct symbolizer *symbolizer, int32_t pid);
/* The static variable at an address of a process, such as "slots[3].lock"; or NULL. */
const char *symbolizer_variable(struct symbolizer *symbolizer, int32_t pid, uint64_t address);
/* The innermost frame of a sample that has just been handed on, with its file and line. */
struct source_frame symbolizer_source_line(struct symbolizer *symbolizer,
                                           const struct sample *sample);
