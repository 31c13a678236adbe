/* What a capture says of itself, in its header or in tools' records -> struct capture_info. */
#pragma once

#include "perfdata/capture_info.h"
#include "reader/framer.h"

/* Reads the header, events and features, and finds the records. `damage` stays empty if whole. */
bool read_header(struct capture_info *info, const struct input *input, struct region *data,
                 struct notes *notes, struct error *damage, struct error *error);

/* Adds the event at the cursor and moves past it. NOT_FOUND if it is malformed or one too many. */
uint32_t read_event(struct capture_info *info, struct cursor *cursor);
/* Ids that are listed at the same place for their events share a ring buffer. */
void read_event_ids(struct capture_info *info, uint32_t event, struct cursor ids);

/* `section` must live as long as `info`. */
void read_feature(struct capture_info *info, uint64_t feature, struct bytes section,
                  struct notes *notes);
/* The same, for bytes that must first be copied. */
void keep_feature(struct capture_info *info, uint64_t feature, struct cursor body,
                  struct notes *notes);
/* The lists that a file keeps in one section and a pipe in separate records. */
bool read_build_ids(struct capture_info *info, struct cursor entries);
void read_event_type(struct capture_info *info, struct cursor entry);
bool read_tracing_data(struct capture_info *info, struct cursor data);

/* A record of type RECORD_TYPE_FIRST_USER or above. False if it is malformed. */
bool read_tool_record(struct capture_info *info, struct bytes record, struct notes *notes);

/* A field of text that need not be terminated, copied into the arena. */
const char *copy_field(struct capture_info *info, struct bytes field);
