#include "formats/xml/markup.h"

/* The output itself remembers failed writes, so libxml2 can only run out of memory. */
static void check(int status) {
    if (status < 0)
        out_of_memory();
}

static int forward(void *output, const char *bytes, int size) {
    output_bytes(output, bytes, (size_t)size);
    return size;
}

void markup_begin(struct markup *markup, struct output *output) {
    *markup = (struct markup){.writer = require_memory(xmlNewTextWriter(require_memory(
                                  xmlOutputBufferCreateIO(forward, NULL, output, NULL))))};
    check(xmlTextWriterSetIndent(markup->writer, 1));
    check(xmlTextWriterStartDocument(markup->writer, NULL, "UTF-8", NULL));
}

void markup_end(struct markup *markup) {
    check(xmlTextWriterEndDocument(markup->writer));
    xmlFreeTextWriter(markup->writer);
    output_discard(&markup->value);
}

void markup_open(struct markup *markup, const char *element) {
    check(xmlTextWriterStartElement(markup->writer, BAD_CAST element));
}

void markup_close(struct markup *markup) {
    check(xmlTextWriterEndElement(markup->writer));
}

void markup_attribute(struct markup *markup, const char *name, const char *text) {
    check(xmlTextWriterWriteAttribute(markup->writer, BAD_CAST name, BAD_CAST text));
}

void markup_content(struct markup *markup, const char *text) {
    check(xmlTextWriterWriteString(markup->writer, BAD_CAST text));
}

void markup_value(struct markup *markup, const char *name) {
    output_char(&markup->value, 0);
    markup_attribute(markup, name, markup->value.buffer);
    markup->value.used = 0;
}

void markup_number(struct markup *markup, const char *name, uint64_t number) {
    output_decimal(&markup->value, number);
    markup_value(markup, name);
}
