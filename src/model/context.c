#include "model/context.h"

#define DESCRIPTION(id, name, kind) {name, kind},

const struct attribute_description attribute_descriptions[ATTRIBUTE_COUNT] = {
    ATTRIBUTES(DESCRIPTION)};
