/* The source text and the instructions that a profile's locations stand for. Each is read when it
 * is first wanted. */
#pragma once

#include "model/profile.h"

struct listing_options {
    const struct search_options *search;
    text_list folders;    /* to seek sources in */
    text_list prefixes;   /* "OLD=NEW" */
    uint64_t recorded_by; /* the date of the input, or 0 */
};

struct numbered_text {
    uint64_t line;
    const char *text; /* without its end */
};

struct source_file {
    string_id id;      /* in listing.names */
    const char *name;  /* as it was compiled; NULL for none */
    const char *path;  /* where it was found; NULL if it was not, or is in the profile */
    const char *doubt; /* why it may not be the text that was compiled; or NULL */
    char *content;
    VECTOR(struct numbered_text) lines; /* rising; empty if there is no text */
};

struct opened_binary {
    object_id object;
    struct binary *binary; /* or NULL */
};

/* Set the first three fields, and zero the rest. */
struct listing {
    const struct profile *profile;
    const struct listing_options *options;
    bool has_stored_text; /* the profile's own is sought first */
    struct search *search;
    TABLE(struct opened_binary) binaries;
    TABLE(struct source_file) files;
    struct interner names;
    struct arena arena;
};

void listing_deinit(struct listing *listing);

/* The file with the recorded build id, or NULL. */
struct binary *listing_binary(struct listing *listing, object_id id);

/* Valid until the next call. `witness` is a location in the same unit of compilation. */
const struct source_file *listing_source(struct listing *listing, const char *name,
                                         location_id witness);
/* NULL if it is not known. */
const char *source_line(const struct source_file *file, uint32_t line);
/* Adds to the profile the text around each line of its frames, where that is beyond doubt. */
void store_sources(struct profile *profile, const struct listing_options *options,
                   struct notes *notes);

struct instruction {
    uint64_t offset, address;
    uint64_t target; /* of a direct jump or call */
    const char *text;
    const char *callee; /* the raw name of the function that it calls or jumps to; or NULL */
    bool is_call, falls_through;
    struct source_frame source; /* the innermost */
    bool is_inlined;
};

typedef VECTOR(struct instruction) instruction_list;

/* Those of the symbol that a location is in. They last as long as the listing. */
bool list_instructions(struct listing *listing, location_id location, bool as_intel,
                       instruction_list *instructions, struct error *error);
