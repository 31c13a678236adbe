#include "unit.h"

#include "unwind/unwinder.h"
#include "x86/registers.h"

/* Code is three ranges: one whose frames are two words, one without tables, and the entry. */
enum { RULED = 0x1000, BARE = 0x2000, ENTRY = 0x3000, END = 0x4000, STACK = 0x7000 };
enum { STALE = RULED + 99 };
enum { BP_SP_IP = 7 << 6 }; /* in the kernel's numbering */

static const struct unwind_rule outermost = {.is_outermost = true},
                                two_words = {.base = X86_SP,
                                             .offset = 16,
                                             .pointer_count = 1,
                                             .restore_count = 1,
                                             .restores = {{-8, X86_IP, AT_OFFSET}}};

struct trail {
    uint64_t addresses[8];
    size_t count;
};

static struct code_site site_at(uint64_t address) {
    if (address < RULED || address >= END)
        return (struct code_site){CODE_UNMAPPED, NULL};
    return (struct code_site){CODE_KNOWN, address >= ENTRY  ? &outermost
                                          : address >= BARE ? NULL
                                                            : &two_words};
}

/* Only calls from code that has tables lead anywhere, and the one at STALE leads elsewhere. */
static enum call_verdict judge(void *context, uint64_t return_address, uint64_t callee) {
    (void)context, (void)callee;
    return (return_address > RULED && return_address < BARE && return_address != STALE) ||
                   return_address == ENTRY + 9
               ? CALL_LEADS_HERE
               : CALL_CANNOT_LEAD_HERE;
}

static enum stack_cut unwind(struct trail *trail, uint64_t frame_pointer, const uint64_t *stack,
                             size_t words, uint32_t most) {
    *trail = (struct trail){0};
    const uint64_t registers[] = {frame_pointer, STACK, RULED};
    struct sampled_thread thread = {
        .architecture = &x86_64_architecture,
        .registers =
            cursor_over((struct bytes){(const uint8_t *)registers, sizeof registers}, false),
        .register_mask = BP_SP_IP,
        .stack = {(const uint8_t *)stack, words * sizeof *stack},
        .is_copy_full = true,
        .address_mask = UINT64_MAX,
        .calls.judge = judge};
    struct unwinder unwinder;
    for (bool has_more = unwinder_begin(&unwinder, &thread, most); has_more;
         has_more = unwinder_step(&unwinder, site_at(unwinder.address))) {
        assert_int_equal(unwinder.is_return, unwinder.depth > 0);
        trail->addresses[unwinder.depth] = unwinder.address;
    }
    trail->count = unwinder.depth;
    return unwinder.cut;
}

static const uint64_t whole[] = {0, BARE + 5, STALE, 0, RULED + 7, 0, ENTRY + 9};

TEST(rules_and_frame_pointers_join) {
    struct trail trail;
    assert_int_equal(unwind(&trail, STACK + 24, whole, 7, 8), CUT_NONE);
    assert_int_equal(trail.count, 4);
    assert_memory_equal(trail.addresses, ((uint64_t[]){RULED, BARE + 5, RULED + 7, ENTRY + 9}), 32);
}

TEST(a_search_passes_over_calls_that_lead_elsewhere) {
    struct trail trail;
    assert_int_equal(unwind(&trail, 42, whole, 7, 8), CUT_NONE);
    assert_memory_equal(trail.addresses, ((uint64_t[]){RULED, BARE + 5, RULED + 7, ENTRY + 9}), 32);
}

TEST(each_early_end_has_its_cause) {
    struct trail trail;
    assert_int_equal(unwind(&trail, STACK + 24, whole, 6, 8), CUT_COPY_TOO_SMALL);
    assert_int_equal(trail.count, 3);
    assert_int_equal(unwind(&trail, STACK + 24, whole, 7, 2), CUT_DEPTH_LIMIT);
    assert_int_equal(unwind(&trail, 42, whole, 4, 8), CUT_NO_RULE);
    assert_int_equal(trail.count, 2);
}

TEST(no_frame_is_invented) {
    struct trail trail;
    assert_int_equal(unwind(&trail, 0, (uint64_t[]){0, 0xdeadbeef}, 2, 8), CUT_BAD_FRAME);
    assert_int_equal(trail.count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_and_frame_pointers_join),
        cmocka_unit_test(a_search_passes_over_calls_that_lead_elsewhere),
        cmocka_unit_test(each_early_end_has_its_cause), cmocka_unit_test(no_frame_is_invented)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
