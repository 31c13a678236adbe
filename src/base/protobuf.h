/* The fields of a protobuf message, one at a time and in place. */
#pragma once

#include "base/cursor.h"

enum wire_type { WIRE_NUMBER = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* A number or a nested part. Fields of a fixed size are passed over, and have neither. */
struct proto_field {
    uint64_t tag, number;
    struct cursor part;
    enum wire_type wire;
};

/* False at the end, and if the message has failed. */
static inline bool next_proto_field(struct cursor *message, struct proto_field *field) {
    if (!message->left)
        return false;
    uint64_t key = cursor_varint(message), wire = key & 7;
    *field = (struct proto_field){.tag = key >> 3, .wire = (enum wire_type)wire};
    if (wire == WIRE_NUMBER)
        field->number = cursor_varint(message);
    else if (wire == WIRE_BYTES)
        field->part = cursor_take(message, cursor_varint(message));
    else
        cursor_skip(message, wire == WIRE_FIXED64 ? 8 : wire == WIRE_FIXED32 ? 4 : UINT64_MAX);
    return !message->failed;
}
