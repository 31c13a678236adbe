/* Finding source files, and telling whether they are the ones that were compiled. */
#include <md5.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "binary/binary.h"
#include "listing/listing.h"

enum { LARGEST_FILE = 64 << 20, LONGEST_STORED = 1024, STORED_CONTEXT = 3 };

/* Frees `path`. */
static bool try_path(struct listing *listing, struct source_file *file, char *path) {
    struct stat status;
    if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size &&
        status.st_size <= LARGEST_FILE &&
        (file->content = read_text_file(path, (size_t)status.st_size)))
        file->path = arena_text(&listing->arena, path, strlen(path));
    free(path);
    return file->path;
}

/* In a folder, the longest end of the recorded path wins. */
static bool find_file(struct listing *listing, struct source_file *file, const char *recorded) {
    vector_each (prefix, &listing->options->prefixes) {
        size_t length = strcspn(*prefix, "=");
        if (!strncmp(recorded, *prefix, length) &&
            try_path(listing, file, format_text("%s%s", *prefix + length + 1, recorded + length)))
            return true;
    }
    for (const char *end = recorded; end; end = strchr(end + (*end != 0), '/'))
        vector_each (folder, &listing->options->folders)
            if (try_path(listing, file, format_text("%s/%s", *folder, end + (*end == '/'))))
                return true;
    return try_path(listing, file, copy_text(recorded));
}

static const char *doubt_about(struct listing *listing, const struct source_file *file,
                               location_id witness) {
    const struct location *location = &listing->profile->locations.all.items[witness];
    struct binary *binary = listing_binary(listing, location->object);
    uint64_t address;
    const uint8_t *compiled = binary && binary_address(binary, location->offset, &address)
                                  ? binary_source_digest(binary, address, file->name)
                                  : NULL;
    if (compiled) {
        uint8_t digest[MD5_DIGEST_LENGTH];
        MD5_CTX sum;
        MD5Init(&sum);
        MD5Update(&sum, (const uint8_t *)file->content, strlen(file->content));
        MD5Final(digest, &sum);
        return memcmp(digest, compiled, sizeof digest)
                   ? "its checksum is not that of the file that was compiled"
                   : NULL;
    }
    struct stat status;
    uint64_t modified = stat(file->path, &status) ? 0 : nanoseconds_of(status.st_mtim),
             recorded_by = listing->options->recorded_by;
    if (binary && binary_date(binary) && modified > binary_date(binary))
        return "it is newer than the binary";
    return recorded_by && modified > recorded_by ? "it is newer than the profile" : NULL;
}

static void split_lines(struct source_file *file) {
    char *next = file->content + (starts_with(file->content, "\xef\xbb\xbf") ? 3 : 0);
    while (*next) {
        struct numbered_text line = {file->lines.count + 1, next};
        vector_push(&file->lines, line);
        char *end = next + strcspn(next, "\r\n");
        next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        *end = 0;
    }
}

static void take_stored(const struct profile *profile, struct source_file *file) {
    vector_each (stored, &profile->sources)
        if (!strcmp(profile_text(profile, stored->file), file->name))
            vector_push(&file->lines,
                        (struct numbered_text){stored->line, profile_text(profile, stored->text)});
    vector_sort_by_key(&file->lines);
    for (size_t i = 1; i < file->lines.count; i++) {
        struct numbered_text *line = &file->lines.items[i];
        if (line[-1].line != line->line)
            continue;
        file->doubt = "the merged inputs have different versions of it";
        line->text = strcmp(line[-1].text, line->text) < 0 ? line[-1].text : line->text;
    }
}

const struct source_file *listing_source(struct listing *listing, const char *name,
                                         location_id witness) {
    string_id id = intern(&listing->names, name);
    size_t known = listing->files.count;
    struct source_file *file =
        table_get(&listing->files,
                  (&(struct source_file){id, id ? text_of(&listing->names, id) : NULL}), sizeof id);
    if (known == listing->files.count || !name || !id)
        return file;
    if (listing->has_stored_text)
        take_stored(listing->profile, file);
    if (!file->lines.count && find_file(listing, file, name)) {
        file->doubt = doubt_about(listing, file, witness);
        split_lines(file);
    }
    return file;
}

const char *source_line(const struct source_file *file, uint32_t line) {
    size_t after = vector_count_up_to(&file->lines, line);
    return after && file->lines.items[after - 1].line == line ? file->lines.items[after - 1].text
                                                              : NULL;
}

static void store_around(struct profile *profile, const struct source_file *file,
                         struct frame frame) {
    uint32_t middle = frame.line;
    for (int64_t line = (int64_t)middle - STORED_CONTEXT; line <= (int64_t)middle + STORED_CONTEXT;
         line++) {
        const char *text = source_line(file, (uint32_t)line);
        if (!text)
            continue;
        struct source_text stored = {
            frame.file, (uint32_t)line,
            intern_bytes(&profile->locations.strings, text, strnlen(text, LONGEST_STORED))};
        table_intern(&profile->sources, &stored, sizeof stored);
    }
}

void store_sources(struct profile *profile, const struct listing_options *options,
                   struct notes *notes) {
    const struct locations *locations = &profile->locations;
    struct listing listing = {profile, options, profile->sources.count};
    bool *is_done = allocate(locations->frames.count, sizeof *is_done);
    for (location_id location = 0; location < locations->all.count; location++) {
        for (frame_id id = locations->all.items[location].frame; id && !is_done[id];
             id = locations->frames.items[id].inlined_into) {
            struct frame frame = locations->frames.items[id];
            is_done[id] = true;
            const struct source_file *file = listing_source(
                &listing, frame.line ? profile_text(profile, frame.file) : NULL, location);
            if (file->path && file->doubt)
                note(notes, "the text of %s is left out, since %s", file->path, file->doubt);
            else if (file->path)
                store_around(profile, file, frame);
        }
    }
    free(is_done);
    listing_deinit(&listing);
}
