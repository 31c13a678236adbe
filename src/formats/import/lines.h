/* Text as people save it: lines end in LF, CR and LF, or CR alone, and a byte-order mark may lead.
 */
#pragma once

#include "base/cursor.h"

struct lines {
    struct cursor text, up_to_line_feed;
};

static inline struct bytes without_byte_order_mark(struct bytes bytes) {
    size_t mark = bytes.size >= 3 && !memcmp(bytes.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    return mark ? (struct bytes){bytes.data + mark, bytes.size - mark} : bytes;
}

static inline struct lines lines_of(struct bytes bytes) {
    return (struct lines){cursor_over(without_byte_order_mark(bytes), false)};
}

static inline bool has_line(const struct lines *lines) {
    return lines->text.left || lines->up_to_line_feed.left;
}

static inline struct bytes take_line(struct lines *lines) {
    if (!lines->up_to_line_feed.left)
        lines->up_to_line_feed = cursor_over(cursor_line(&lines->text), false);
    return cursor_until(&lines->up_to_line_feed, '\r');
}

static inline bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static inline struct bytes trimmed(struct bytes text) {
    for (; text.size && is_blank(*text.data); text.size--)
        text.data++;
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}
