/* Runs beside a folder "sys" that run.py makes. */
#include "fuzz.h"

#include "record/event_syntax.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = require_memory(strndup((const char *)data, size));
    event_list events = {0};
    struct error error;
    parse_events(text, "sys", &events, &error);
    event_list_deinit(&events);
    free(text);
    return 0;
}
