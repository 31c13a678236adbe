#include "runtimes/hotspot.h"

#include "base/remote.h"
#include "base/sort.h"
#include "base/text.h"
#include "binary/elf_symbols.h"

enum { LONGEST_NAME = 1000, MOST_ENTRIES = 4096, MOST_HEAPS = 8, MOST_HOPS = 4096 };
/* Code and classes can be unloaded, so what was read this many nanoseconds ago is read again. */
enum { TRUSTED_FOR = 250 * 1000 * 1000 };

/* Fields have moved between classes over the versions. A name without a field is a type's size. */
static const struct {
    const char *name;
    enum hotspot_field field;
} wanted[] = {{"CodeCache._heaps", HEAPS},
              {"CodeCache._heap", ONLY_HEAP},
              {"GrowableArrayBase._len", ARRAY_LENGTH},
              {"GenericGrowableArray._len", ARRAY_LENGTH},
              {"GrowableArray<int>._data", ARRAY_DATA},
              {"CodeHeap._memory", HEAP_MEMORY},
              {"CodeHeap._segmap", HEAP_MAP},
              {"CodeHeap._log2_segment_size", HEAP_SHIFT},
              {"VirtualSpace._low", SPACE_LOW},
              {"VirtualSpace._high", SPACE_HIGH},
              {"CodeBlob._name", BLOB_NAME},
              {"CodeBlob._size", BLOB_SIZE},
              {"CodeBlob._frame_size", BLOB_FRAME},
              {"CompiledMethod._method", BLOB_METHOD},
              {"nmethod._method", BLOB_METHOD},
              {"Method._constMethod", METHOD_CONSTANTS},
              {"ConstMethod._constants", CONSTANTS_POOL},
              {"ConstMethod._name_index", CONSTANTS_NAME},
              {"ConstantPool._pool_holder", POOL_CLASS},
              {"Klass._name", CLASS_NAME},
              {"Symbol._length", SYMBOL_LENGTH},
              {"Symbol._body", SYMBOL_BODY},
              {"HeapBlock.", SIZE_OF_BLOCK},
              {"ConstantPool.", SIZE_OF_POOL}};

void hotspot_deinit(struct hotspot *jvm) {
    binary_close(jvm->library);
    vector_deinit(&jvm->heaps);
    vector_deinit(&jvm->blobs);
    table_deinit(&jvm->methods);
}

struct short_text {
    char text[80];
};

static struct short_text text_at(const struct hotspot *jvm, uint64_t address) {
    struct short_text found = {""};
    read_remote(jvm->pid, address, found.text, sizeof found.text - 1);
    return found;
}

static uint64_t exported(const struct hotspot *jvm, const char *table, const char *suffix) {
    char *name = format_text("gHotSpotVM%s%s", table, suffix);
    uint64_t address = elf_export(binary_elf(jvm->library), name).st_value;
    free(name);
    return address ? remote_word(jvm->pid, address + jvm->bias) : 0;
}

/* Returns a bit for each field that it found. */
static uint32_t read_table(struct hotspot *jvm, const char *table) {
    bool has_fields = *table == 'S';
    uint64_t entry = exported(jvm, table, "s"), stride = exported(jvm, table, "EntryArrayStride"),
             type = exported(jvm, table, "EntryTypeNameOffset"),
             field = exported(jvm, table, "EntryFieldNameOffset"),
             value = exported(jvm, table, has_fields ? "EntryOffsetOffset" : "EntrySizeOffset"),
             address = exported(jvm, table, "EntryAddressOffset");
    uint32_t found = 0;
    for (uint64_t count = 0, name;
         count < MOST_ENTRIES && (name = remote_word(jvm->pid, entry + type));
         count++, entry += stride) {
        char *whole =
            format_text("%s.%s", text_at(jvm, name).text,
                        has_fields ? text_at(jvm, remote_word(jvm->pid, entry + field)).text : "");
        for (size_t i = 0; i < COUNT_OF(wanted); i++) {
            if (strcmp(whole, wanted[i].name) != 0)
                continue;
            jvm->fields[wanted[i].field] =
                remote_word(jvm->pid, entry + (wanted[i].field <= ONLY_HEAP ? address : value));
            found |= 1U << wanted[i].field;
        }
        free(whole);
    }
    return found;
}

static uint64_t word_in(const struct hotspot *jvm, uint64_t object, enum hotspot_field field) {
    return object ? remote_word(jvm->pid, object + jvm->fields[field]) : 0;
}

static void add_heap(struct hotspot *jvm, uint64_t address) {
    uint64_t low = word_in(jvm, address ? address + jvm->fields[HEAP_MEMORY] : 0, SPACE_LOW);
    if (low)
        vector_push(&jvm->heaps,
                    (struct code_heap){address, low, word_in(jvm, address, HEAP_SHIFT) & 31});
}

/* Generated code is running, so the JVM has made its heaps. */
static void read_description(struct hotspot *jvm) {
    jvm->has_fields = true;
    uint32_t found = read_table(jvm, "Struct") | read_table(jvm, "Type");
    uint64_t heaps = remote_word(jvm->pid, jvm->fields[HEAPS]);
    for (uint32_t i = 0; i < (uint32_t)word_in(jvm, heaps, ARRAY_LENGTH) && i < MOST_HEAPS; i++)
        add_heap(jvm, remote_word(jvm->pid, word_in(jvm, heaps, ARRAY_DATA) + 8ULL * i));
    add_heap(jvm, remote_word(jvm->pid, jvm->fields[ONLY_HEAP]));
    jvm->is_unknown = found >> HEAP_MEMORY != (1U << (HOTSPOT_FIELDS - HEAP_MEMORY)) - 1;
}

/* Release with free(). */
static char *symbol_at(const struct hotspot *jvm, uint64_t address) {
    uint16_t length = (uint16_t)word_in(jvm, address, SYMBOL_LENGTH);
    char *text = allocate(LONGEST_NAME + 1, 1);
    if (!read_remote_fully(jvm->pid, address + jvm->fields[SYMBOL_BODY], text,
                           length < LONGEST_NAME ? length : LONGEST_NAME) ||
        printable_span(text, strlen(text)) < (length < LONGEST_NAME ? length : 0))
        *text = 0;
    return text;
}

static uint64_t read_method(struct hotspot *jvm, uint64_t address) {
    uint64_t constants = word_in(jvm, address, METHOD_CONSTANTS),
             pool = word_in(jvm, constants, CONSTANTS_POOL),
             place = (uint16_t)word_in(jvm, constants, CONSTANTS_NAME), function = 0;
    char *class = symbol_at(jvm, word_in(jvm, word_in(jvm, pool, POOL_CLASS), CLASS_NAME)),
         *name = symbol_at(jvm, word_in(jvm, pool ? pool + 8 * place : 0, SIZE_OF_POOL) & ~1ULL);
    char *hidden = strstr(class, "+0x"); /* a lambda's class ends in its address */
    if (hidden)
        *hidden = 0;
    for (char *slash = class; (slash = strchr(slash, '/'));)
        *slash = '.';
    if (*class && *name) {
        char *whole = format_text("%s.%s", class, name);
        function = catalog_add(jvm->catalog, LANGUAGE_JAVA, whole, "");
        free(whole);
    }
    free(class);
    free(name);
    return function;
}

static bool is_stale(uint64_t checked, uint64_t time) {
    return !checked || time > checked + TRUSTED_FOR;
}

uint64_t hotspot_method(struct hotspot *jvm, uint64_t address, uint64_t time) {
    struct named_method *method =
        table_get(&jvm->methods, &(struct named_method){address}, sizeof address);
    if (is_stale(method->checked, time)) {
        uint64_t function = read_method(jvm, address);
        *method = (struct named_method){address, function ? function : method->function, time};
    }
    return method->function;
}

/* Each byte of a heap's map says how many segments to go back toward the start of the block. */
static uint64_t start_of_blob(const struct hotspot *jvm, const struct code_heap *heap,
                              uint64_t address) {
    enum { FREE = 0xff };
    if (address >= word_in(jvm, heap->address + jvm->fields[HEAP_MEMORY], SPACE_HIGH))
        return 0;
    uint64_t map = word_in(jvm, heap->address + jvm->fields[HEAP_MAP], SPACE_LOW),
             segment = (address - heap->low) >> heap->shift;
    uint8_t back = 1;
    for (unsigned hops = 0; back && hops < MOST_HOPS; hops++, segment -= back)
        if (!read_remote_fully(jvm->pid, map + segment, &back, 1) || back == FREE || back > segment)
            return 0;
    return back ? 0 : heap->low + (segment << heap->shift) + jvm->fields[SIZE_OF_BLOCK];
}

static bool read_blob(struct hotspot *jvm, uint64_t address, uint64_t time,
                      struct code_blob *blob) {
    const struct code_heap *nearest = NULL;
    vector_each (heap, &jvm->heaps)
        nearest = heap->low <= address && (!nearest || heap->low > nearest->low) ? heap : nearest;
    uint64_t start = nearest ? start_of_blob(jvm, nearest, address) : 0;
    struct short_text name = text_at(jvm, word_in(jvm, start, BLOB_NAME));
    if (!*name.text)
        return false;
    *blob = (struct code_blob){
        start,
        start + (uint32_t)word_in(jvm, start, BLOB_SIZE),
        ends_with(name.text, "nmethod") ? read_method(jvm, word_in(jvm, start, BLOB_METHOD))
                                        : catalog_add(jvm->catalog, LANGUAGE_JAVA, name.text, ""),
        time,
        strcmp(name.text, "nmethod") != 0 ? 0 : 8 * (uint16_t)word_in(jvm, start, BLOB_FRAME),
        !strcmp(name.text, "Interpreter"),
        (int16_t)word_in(jvm, start, BLOB_FRAME) > 0};
    return blob->function && address >= blob->start && address < blob->end;
}

const struct code_blob *hotspot_blob(struct hotspot *jvm, uint64_t address, uint64_t time) {
    if (!jvm->has_fields)
        read_description(jvm);
    size_t after = vector_count_up_to(&jvm->blobs, address);
    struct code_blob fresh, *known = after && address < jvm->blobs.items[after - 1].end
                                         ? &jvm->blobs.items[after - 1]
                                         : NULL;
    /* What was known still serves once the process has gone. */
    if (jvm->is_unknown || (known && !is_stale(known->checked, time)) ||
        !read_blob(jvm, address, time, &fresh))
        return known;
    size_t first = vector_count_up_to(&jvm->blobs, fresh.start),
           end = vector_count_up_to(&jvm->blobs, fresh.end - 1), rest = jvm->blobs.count - end;
    first -= first && jvm->blobs.items[first - 1].end > fresh.start;
    struct code_blob *blobs = vector_reserve(&jvm->blobs, jvm->blobs.count + 1);
    memmove(blobs + first + 1, blobs + end, rest * sizeof *blobs);
    jvm->blobs.count = first + 1 + rest;
    blobs[first] = fresh;
    return &blobs[first];
}
