/* Names of the recorded kernel and its modules. */
#pragma once

#include "base/error.h"
#include "reader/record.h"
#include "symbolize/files/search.h"
#include "symbolize/source_frame.h"

/* The pointers must outlive the kernel. */
struct kernel_request {
    struct build_id build_id;
    const char *anchor;            /* a symbol such as "_text"; NULL if the capture names none */
    uint64_t anchor_address;       /* where it was; 0 if the kernel hid that from the recorder */
    struct bytes carried_kallsyms; /* a copy inside the capture */
};

struct module_request {
    const char *name; /* such as "[ext4]" */
    const char *path;
    struct build_id build_id;
    uint64_t start, size;
};

/* Never NULL. With `use_thread`, the symbols load beside the caller until first needed. */
struct kernel *kernel_open(const struct kernel_request *request,
                           const struct search_options *search, const struct recording *recording,
                           bool use_thread, struct notes *notes);
void kernel_close(struct kernel *kernel);

/* Each replaces `frames` and returns enum object_problem bits. `start` is on the same scale. */
uint32_t kernel_frames(struct kernel *kernel, uint64_t address, enum detail detail,
                       source_frames *frames);
uint32_t kernel_module_frames(struct kernel *kernel, const struct module_request *module,
                              uint64_t offset, source_frames *frames);
