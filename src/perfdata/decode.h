/* Bytes of one kernel record -> struct record. No I/O, so the recorder uses it too. */
#pragma once

#include "perfdata/capture_info.h"

/*
 * `raw` is one whole record of a type below RECORD_TYPE_FIRST_USER. False if it is malformed or
 * is a sample of no known event. `time` is 0 if the record has none.
 */
bool decode_record(const struct capture_info *info, struct bytes raw, struct record *record);

/* Just what ordering needs. `*id` is 0 if the record has none. False if it has no time. */
bool peek_time(const struct capture_info *info, struct bytes raw, uint64_t *time, uint64_t *id);

/* Takes one counter from a copy of sample_record.counters. False at the end. */
bool next_counter(struct cursor *counters, uint64_t read_format, uint64_t *id, uint64_t *value);

/* Notes what the event's samples hold that this program does not know how to read. */
void note_unknown_fields(const struct capture_event *event, struct notes *notes);

struct taken_branch {
    uint64_t from, to;
    bool was_missed, was_predicted, is_in_transaction, aborts;
    uint16_t cycles; /* since the branch before it; 0 if unknown */
};

/* Takes one from a sample's branches, and passes over empty slots. False at their end. */
bool next_branch(struct cursor *branches, struct taken_branch *branch);
