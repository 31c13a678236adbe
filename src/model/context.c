#include "model/context.h"

#define DESCRIPTION(id, name, kind) {name, kind},

const struct attribute_description attribute_descriptions[ATTRIBUTE_COUNT] = {
    ATTRIBUTES(DESCRIPTION)};

struct string find_label(const char *lines, const char *key) {
    size_t length = strlen(key);
    for (const char *line = lines, *end; *line; line = end + (*end != 0)) {
        end = strchrnul(line, '\n');
        if (!strncmp(line, key, length) && line[length] == '=')
            return (struct string){line + length + 1, (size_t)(end - line) - length - 1};
    }
    return (struct string){0};
}
