/* A function's instructions, with their lines and what they call. */
#include "binary/binary.h"
#include "listing/listing.h"
#include "x86/assembly.h"
#include "x86/registers.h"

enum { LARGEST_FUNCTION = 4 << 20 };

struct decoding {
    struct listing *listing;
    struct binary *binary;
    const struct architecture *architecture;
    struct function_bounds bounds;
    bool as_intel;
    source_frames frames;
};

/* A byte that starts no instruction stands for itself. Returns the length. */
static size_t decode(struct decoding *decoding, struct bytes code,
                     struct instruction *instruction) {
    struct instruction_step step = {0};
    struct assembly_text assembly = x86_assembly(
        code, instruction->address, decoding->architecture->word_size == 8, decoding->as_intel);
    bool is_sound =
        *assembly.text && decoding->architecture->decode(code, instruction->address, &step);
    instruction->text =
        is_sound ? arena_text(&decoding->listing->arena, assembly.text, strlen(assembly.text))
                 : "(bad)";
    instruction->is_call = step.kind == STEP_CALL;
    instruction->falls_through =
        step.kind == STEP_ON || step.kind == STEP_BRANCH || step.kind == STEP_CALL;
    instruction->target = step.target;
    bool leaves = step.target < decoding->bounds.start || step.target >= decoding->bounds.end;
    const struct symbol *callee = step.target && (leaves || instruction->is_call)
                                      ? binary_symbol(decoding->binary, step.target)
                                      : NULL;
    instruction->callee = callee ? callee->name : NULL;
    binary_frames(decoding->binary, instruction->address, instruction->offset, DETAIL_LINES,
                  &decoding->frames);
    if (decoding->frames.count)
        instruction->source = vector_last(&decoding->frames);
    instruction->is_inlined = decoding->frames.count > 1;
    return is_sound ? step.length : 1;
}

bool list_instructions(struct listing *listing, location_id id, bool as_intel,
                       instruction_list *instructions, struct error *error) {
    const struct location *location = &listing->profile->locations.all.items[id];
    const struct object *object = &listing->profile->locations.objects.items[location->object];
    struct decoding decoding = {listing, listing_binary(listing, location->object),
                                .as_intel = as_intel};
    GElf_Ehdr header;
    uint64_t address;
    if (object->kind != OBJECT_USER)
        return fail(error, "its code is in no binary that can be read");
    if (!object->build_id)
        return fail(error, "the profile has no build id to know its binary by");
    if (!decoding.binary || !gelf_getehdr(binary_elf(decoding.binary), &header) ||
        !binary_address(decoding.binary, location->offset, &address))
        return fail(error,
                    "the binary with build id %s is not here; give it with --symfs or --debug-dir",
                    profile_text(listing->profile, object->build_id));
    if (header.e_machine != EM_X86_64 && header.e_machine != EM_386)
        return fail(error, "only x86 code is decoded");
    decoding.architecture = header.e_machine == EM_386 ? &i386_architecture : &x86_64_architecture;
    const struct symbol *symbol = binary_symbol(decoding.binary, address);
    struct function_bounds bounds = decoding.bounds =
        symbol ? (struct function_bounds){symbol->start, symbol->end}
               : binary_function(decoding.binary, address);
    struct loaded_bytes segment = binary_segment(decoding.binary, address);
    if (!bounds.start || bounds.start < segment.address ||
        bounds.end - bounds.start > LARGEST_FUNCTION)
        return fail(error, "nothing says where its code starts and ends");
    struct cursor code = cursor_over(segment.bytes, false);
    cursor_skip(&code, bounds.start - segment.address);
    for (uint64_t at = bounds.start; at < bounds.end && code.left;) {
        struct instruction instruction = {location->offset + at - address, at};
        size_t length = decode(&decoding, (struct bytes){code.next, code.left}, &instruction);
        vector_push(instructions, instruction);
        cursor_skip(&code, length);
        at += length;
    }
    vector_deinit(&decoding.frames);
    return true;
}
