#include "formats/script_fields.h"

const char *const script_field_names[SCRIPT_FIELDS] = {
    "comm",   "pid", "tid",     "cpu",   "time", "period",   "event",  "ip",     "sym",
    "symoff", "dso", "srcline", "trace", "addr", "data_src", "weight", "brstack"};

bool parse_script_fields(const char *text, struct script_fields *fields, struct error *error) {
    bool are_changes = *text == '+' || *text == '-';
    fields->removed = are_changes ? 0 : UINT32_MAX;
    for (size_t length; *text; text += length + (text[length] != 0)) {
        bool is_removed = *text == '-';
        if (are_changes != (*text == '+' || is_removed))
            return fail(error,
                        "give either a list of fields, or changes that each start with + or -");
        text += are_changes;
        length = strcspn(text, ",");
        unsigned field = 0;
        while (field < SCRIPT_FIELDS && (strncmp(script_field_names[field], text, length) != 0 ||
                                         script_field_names[field][length]))
            field++;
        if (field == SCRIPT_FIELDS) {
            error_set(error, "unknown field '%.*s'. The fields are:", (int)length, text);
            for (field = 0; field < SCRIPT_FIELDS; field++)
                error_set(error, "%s %s", error->message, script_field_names[field]);
            return false;
        }
        *(is_removed ? &fields->removed : &fields->added) |= 1U << field;
    }
    return true;
}

uint32_t printed_fields(struct script_fields fields, bool is_tracepoint, bool has_stack) {
    uint32_t usual = 1 << SCRIPT_COMM | 1 << SCRIPT_TID | 1 << SCRIPT_CPU | 1 << SCRIPT_TIME |
                     1 << SCRIPT_EVENT | 1 << SCRIPT_SRCLINE |
                     1 << (is_tracepoint ? SCRIPT_TRACE : SCRIPT_PERIOD);
    if (!is_tracepoint || has_stack)
        usual |= 1 << SCRIPT_IP | 1 << SCRIPT_SYM | 1 << SCRIPT_SYMOFF | 1 << SCRIPT_DSO;
    return (usual & ~fields.removed) | fields.added;
}
