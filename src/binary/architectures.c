#include "binary/architectures.h"

#include "aarch64/architecture.h"
#include "base/memory.h"
#include "x86/registers.h"

static const struct architecture *const architectures[] = {
    &x86_64_architecture, &aarch64_architecture, &i386_architecture};

const struct architecture *architecture_named(const char *name) {
    if (name[0] == 'i' && name[1] && !strcmp(name + 2, "86"))
        name = i386_architecture.name;
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (!strcmp(architectures[i]->name, name))
            return architectures[i];
    return NULL;
}

const struct architecture *architecture_sampled(uint64_t register_mask) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if ((register_mask & ~architectures[i]->also_sampled) == architectures[i]->sampled)
            return architectures[i];
    return NULL;
}
