#include "symbolize/places.h"

#include "base/remote.h"
#include "unwind/generated.h"

/* Generations that no address space has. The first is for the kernel's image by itself. */
enum { KERNEL_IMAGE_ONLY = UINT32_MAX, NEVER_CACHED = UINT32_MAX - 1 };

struct question {
    struct place place;
    uint64_t key;
    uint32_t generation; /* 0 if the answer must not be cached */
    bool is_executable;
    uint32_t *number;
    struct code_site *site; /* NULL if only the place is wanted */
    const struct architecture *architecture;
};

struct address_view view_of_mode(enum object_kind mode, const struct address_space *space,
                                 const struct address_space *before_exec,
                                 const struct kernel_maps *kernel) {
    if (mode == OBJECT_KERNEL)
        return (struct address_view){
            mode, kernel->space.generation ? kernel->space.generation : KERNEL_IMAGE_ONLY,
            &kernel->space, NULL, &kernel->image};
    if (mode == OBJECT_USER)
        return (struct address_view){mode, space->generation ? space->generation : NEVER_CACHED,
                                     space, before_exec};
    return (struct address_view){mode, NEVER_CACHED};
}

void place_finder_deinit(struct place_finder *finder) {
    table_deinit(&finder->known);
    vector_each (call, &finder->calls)
        vector_deinit(&call->site.reach.ranges);
    table_deinit(&finder->calls);
    table_deinit(&finder->frames);
    interner_deinit(&finder->rules);
    vector_deinit(&finder->questions);
}

/* It has no object if the address is not mapped. */
static struct question question_about(const struct address_view *view, uint64_t address,
                                      bool is_return) {
    uint64_t key = cache_key(address, is_return);
    address -= is_return;
    const struct mapping *mapping = view->space ? address_space_find(view->space, address) : NULL;
    if (!mapping && view->image && address >= view->image->start && address < view->image->end)
        mapping = view->image;
    uint32_t generation = mapping ? view->generation : 0;
    if (!mapping && view->before_exec)
        mapping = address_space_find(view->before_exec, address);
    return mapping ? (struct question){{mapping_offset(mapping, address), mapping->mapped, 0,
                                        is_return},
                                       key,
                                       generation,
                                       mapping->is_executable}
                   : (struct question){{0}};
}

static void ask(struct place_finder *finder, struct question question) {
    table_prefetch_slot(&finder->known, &question.place, sizeof question.place);
    vector_push(&finder->questions, question);
}

void ask_for_place(struct place_finder *finder, const struct address_view *view, uint64_t address,
                   bool is_return, uint32_t *place) {
    struct question question = question_about(view, address, is_return);
    if (!question.place.mapped)
        question.place =
            (struct place){address, NULL, view->mode == OBJECT_USER ? OBJECT_UNMAPPED : view->mode};
    question.number = place;
    ask(finder, question);
}

void ask_for_site(struct place_finder *finder, const struct address_view *view,
                  const struct unwinder *unwinder, uint32_t *place, struct code_site *site) {
    struct question question = question_about(view, unwinder->address, unwinder->is_return);
    *site = (struct code_site){CODE_UNMAPPED, NULL};
    question.number = place;
    question.site = site;
    question.architecture = unwinder->architecture;
    if (question.is_executable)
        ask(finder, question);
}

/* Most generated code keeps a frame pointer, and so needs no rule. */
static bool guess_for_generated(const struct place_finder *finder, const struct question *question,
                                struct unwind_rule *rule) {
    struct place place = question->place;
    uint8_t code[64];
    if (place.is_return)
        return place.mapped->has_trampolines && rule_of_least_frame(rule, question->architecture);
    ssize_t size = finder->sources->search.live
                       ? read_remote(place.mapped->request.pid, place.offset, code, sizeof code)
                       : 0;
    return size > 0 &&
           rule_outside_frame(rule, question->architecture,
                              (struct loaded_bytes){{code, (size_t)size}, place.offset});
}

static const struct unwind_rule *share_rule(struct place_finder *finder,
                                            const struct unwind_rule *rule) {
    return (const void *)text_of(&finder->rules,
                                 intern_bytes(&finder->rules, (const char *)rule, rule_size(rule)));
}

static struct code_site seek_site(struct place_finder *finder, const struct question *question) {
    struct unwind_rule rule;
    struct place place = question->place;
    if (place.mapped->kind == OBJECT_JIT)
        return (struct code_site){CODE_GENERATED, guess_for_generated(finder, question, &rule)
                                                      ? share_rule(finder, &rule)
                                                      : NULL};
    enum rule_search found = mapped_object_rule(
        place.mapped, finder->sources,
        (struct rule_query){question->architecture, place.offset, place.is_return}, &rule);
    if (found != RULE_FOUND)
        return (struct code_site){found == RULE_WITHOUT_BINARY ? CODE_NO_BINARY : CODE_KNOWN, NULL};
    return (struct code_site){CODE_KNOWN, share_rule(finder, &rule)};
}

void answer_questions(struct place_finder *finder, place_list *added) {
    vector_each (question, &finder->questions)
        table_prefetch_item(&finder->known, &question->place, sizeof question->place);
    vector_each (question, &finder->questions) {
        size_t count = finder->known.count;
        uint32_t number = *question->number = table_intern(
            &finder->known, &(struct known_place){question->place}, sizeof question->place);
        struct code_site *site = &finder->known.items[number].site;
        if (number == count)
            vector_push(added, question->place);
        if (question->site && site->kind == CODE_UNMAPPED)
            *site = seek_site(finder, question);
        if (question->site)
            *question->site = *site;
        if (question->generation)
            *cache_slot(finder, question->key) = (struct cached_address){
                question->key, question->generation, number,
                question->is_executable ? *site : (struct code_site){CODE_UNMAPPED, NULL}};
    }
    finder->questions.count = 0;
}

enum call_verdict judge_call(struct place_finder *finder, const struct address_view *view,
                             const struct architecture *architecture, uint64_t return_address,
                             uint64_t callee) {
    struct question caller = question_about(view, return_address, true);
    if (!caller.is_executable)
        return CALL_CANNOT_LEAD_HERE;
    size_t count = finder->calls.count;
    struct call_site *site =
        &table_get(&finder->calls, &(struct known_call){caller.place}, sizeof caller.place)->site;
    if (count < finder->calls.count)
        *site =
            mapped_object_call_site(caller.place.mapped, finder->sources,
                                    (struct rule_query){architecture, caller.place.offset, true});
    struct place here = question_about(view, callee, false).place;
    if (here.mapped == caller.place.mapped)
        vector_each (range, &site->reach.ranges)
            if (here.offset >= range->start && here.offset < range->end)
                return CALL_LEADS_HERE;
    if (site->stub && here.mapped &&
        mapped_object_is_stubbed(here.mapped, finder->sources, here.offset, site->stub))
        return CALL_LEADS_HERE;
    return site->reach.is_open ? CALL_MAY_LEAD_HERE : CALL_CANNOT_LEAD_HERE;
}

uint32_t find_frame_size(struct place_finder *finder, const struct address_view *view,
                         const struct unwinder *unwinder) {
    struct place place = question_about(view, unwinder->address, unwinder->is_return).place;
    size_t count = finder->frames.count;
    struct known_frame *frame =
        table_get(&finder->frames, &(struct known_frame){place}, sizeof place);
    if (count < finder->frames.count && place.mapped)
        frame->size = mapped_object_frame_size(
            place.mapped, finder->sources,
            (struct rule_query){unwinder->architecture, place.offset, place.is_return});
    return frame->size;
}
