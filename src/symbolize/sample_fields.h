/* What a sample has besides its stack, as lines "NAME=VALUE": payloads, branches, data addresses.
 */
#pragma once

#include "perfdata/decode.h"
#include "symbolize/registry.h"

typedef VECTOR(char) char_list;

/* Set the first two fields, and zero the rest. It must not move. */
struct sample_fields {
    struct registry *registry;
    const struct mapping *kernel_image;
    struct tracepoints *tracepoints;
    bool has_payload;
    uint64_t found; /* a bit for each of the kept fields that some sample had */
    char_list kept, printed, part;
};

/* Returns the lines for sample.fields, and sets those for the context's labels. Either may be NULL.
 */
const char *fields_of_sample(struct sample_fields *fields, const struct record *record,
                             const char **labels);
/* Likewise the labels of one branch. */
const char *labels_of_branch(struct sample_fields *fields, const struct taken_branch *branch);
void sample_fields_deinit(struct sample_fields *fields, struct notes *notes);
