#include "symbolize/listed_names.h"

#include "perfdata/listed.h"

void listed_names_add(listed_names *names, uint64_t address, const char *text) {
    struct listed_function_name *listed =
        table_get(names, &(struct listed_function_name){address}, sizeof address);
    if (listed->name)
        return;
    listed->name = format_text("%s%s", text, strchr(text, '\t') ? "" : "\t");
    listed->name[strcspn(listed->name, "\t")] = 0;
}

void listed_frames(const listed_names *names, uint64_t address, enum detail detail,
                   source_frames *frames) {
    uint64_t start = address >> FUNCTION_SHIFT << FUNCTION_SHIFT;
    uint32_t known = table_find(names, &start, sizeof start);
    if (known == NOT_FOUND)
        return;
    const char *name = names->items[known].name, *file = name + strlen(name) + 1;
    vector_push(frames, (struct source_frame){name, start, *file ? file : NULL,
                                              detail == DETAIL_LINES ? (address - start) >> 1 : 0});
}

void listed_names_deinit(listed_names *names) {
    vector_each (listed, names)
        free(listed->name);
    table_deinit(names);
}
