/* Names of the recorded kernel and its modules. */
#pragma once

#include "binary/search.h"
#include "model/source_frame.h"

/* The pointers must outlive the kernel. */
struct kernel_request {
    struct build_id build_id;
    const char *anchor;             /* a symbol such as "_text"; empty if the capture names none */
    uint64_t anchor_address;        /* where it was; 0 if the kernel hid that from the recorder */
    uint64_t end;                   /* of its mapping */
    struct bytes embedded_kallsyms; /* a copy inside the capture */
};

struct module_request {
    const char *name; /* such as "[ext4]" */
    struct build_id build_id;
    uint64_t start;
};

/* Never NULL. With `use_thread`, the symbols load beside the caller until first needed. */
struct kernel *kernel_open(const struct kernel_request *request, const struct search *search,
                           bool use_thread);
void kernel_close(struct kernel *kernel, struct notes *notes);

/* Each replaces `frames` and returns enum object_problem bits. `start` is on the same scale. */
uint32_t kernel_frames(struct kernel *kernel, uint64_t address, enum detail detail,
                       source_frames *frames);
uint32_t kernel_module_frames(struct kernel *kernel, const struct module_request *module,
                              uint64_t offset, source_frames *frames);

/* The id of the running kernel, or with a name such as "ext4", of a loaded module. */
struct build_id running_build_id(const char *module);
