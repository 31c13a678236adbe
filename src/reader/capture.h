/* A perf.data capture as kernel records in time order. */
#pragma once

#include "base/input.h"
#include "perfdata/capture_info.h"

/* True if the bytes start as a perf.data capture does. */
bool is_capture(struct bytes bytes);

/* `input` and `notes` must outlive the capture. NULL if no record can be read at all. */
struct capture *capture_open(const struct input *input, unsigned threads, struct notes *notes,
                             struct error *error);
void capture_close(struct capture *capture);

/* Lives as long as the capture. A pipe-mode capture may add events between records. */
const struct capture_info *capture_info(const struct capture *capture);

/* The next record, valid until the next call; NULL at the end. */
const struct record *capture_next(struct capture *capture);
/* Roughly how much has been read, from 0 to 1. */
double capture_progress(const struct capture *capture);

/* After the last record: what was cut or broken and where, or NULL if all was intact. */
const char *capture_damage(const struct capture *capture);
/* After the last record: true, with the cause, if this machine kept the rest from being read. */
bool capture_failed(const struct capture *capture, struct error *error);

struct record_count {
    uint64_t type, count;
};

/* After the last record: how many there were of each type, tools' types included, by type. */
const struct record_count *capture_record_counts(const struct capture *capture, size_t *types);
/* Such as "MMAP2"; NULL for an unknown type. */
const char *record_type_name(uint32_t type);
