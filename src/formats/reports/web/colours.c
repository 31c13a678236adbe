#include "formats/reports/web/colours.h"

#include <math.h>

#include "model/roles.h"

enum direction { CHANGE_SHRANK, CHANGE_NONE, CHANGE_GREW };

const struct legend_entry kind_legend[] = {[FRAME_USER] = {"user", 0xf4a261},
                                           [FRAME_INLINED] = {"inlined", 0xf3d9a4},
                                           [FRAME_KERNEL] = {"kernel", 0x8bb8e8},
                                           [FRAME_JIT] = {"JIT", 0x8fd19e},
                                           [FRAME_WAIT] = {"wait", 0xcfa6e6},
                                           [FRAME_COMMAND] = {"command", 0xcfd2d8},
                                           {0}};
/* A name picks a shade between its kind's colour and this one. */
static const uint32_t far_shades[] = {[FRAME_USER] = 0xee7f62,
                                      [FRAME_INLINED] = 0xf0cd73,
                                      [FRAME_KERNEL] = 0xa3aeee,
                                      [FRAME_JIT] = 0xb3d982,
                                      [FRAME_WAIT] = 0xdfa3d6};
const struct legend_entry change_legend[] = {[CHANGE_SHRANK] = {"shrank", 0x5b9bf0},
                                             [CHANGE_NONE] = {"same", 0xe4e4e7},
                                             [CHANGE_GREW] = {"grew", 0xf4624f},
                                             {0}};

enum { SHADES = 8 };
/* A change of this many points, or more, has the full colour. */
#define FULL_CHANGE 10.0

enum frame_kind kind_of_name(const struct naming *naming, name_id name) {
    const struct function *function = function_of(naming, name);
    if (role_of_mark(naming_text(naming, function->name)) == ROLE_WAIT)
        return FRAME_WAIT;
    return function->inlined                ? FRAME_INLINED
           : is_kernel_code(function->kind) ? FRAME_KERNEL
           : function->kind == OBJECT_JIT   ? FRAME_JIT
                                            : FRAME_USER;
}

static uint32_t blend(uint32_t near, uint32_t far, unsigned shade) {
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |=
            ((near >> shift & 0xff) * (SHADES - shade) + (far >> shift & 0xff) * shade) / SHADES
            << shift;
    return colour;
}

uint32_t name_colour(const struct naming *naming, name_id name) {
    enum frame_kind kind = kind_of_name(naming, name);
    unsigned mixed = 0; /* not the tables' hash, which may change */
    for (const char *next = naming_text(naming, naming->all.items[name].text); *next; next++)
        mixed = mixed * 31 + (uint8_t)*next;
    return blend(kind_legend[kind].colour, far_shades[kind], mixed % (SHADES + 1));
}

static double least_change(unsigned shade) {
    return FULL_CHANGE * shade * shade / (SHADES * SHADES);
}

uint32_t change_colour(double points) {
    unsigned shade = SHADES;
    while (fabs(points) < least_change(shade))
        shade--;
    return blend(change_legend[CHANGE_NONE].colour,
                 change_legend[points > 0 ? CHANGE_GREW : CHANGE_SHRANK].colour, shade);
}

void write_colours(struct json *json, bool of_comparison) {
    json_open_array(json, "legend");
    for (const struct legend_entry *entry = of_comparison ? change_legend : kind_legend;
         entry->text; entry++) {
        json_open_object(json, NULL);
        json_text(json, "text", entry->text);
        json_number(json, "colour", entry->colour);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "ramp");
    for (unsigned shade = 0; of_comparison && shade <= SHADES; shade++) {
        json_open_object(json, NULL);
        json_real(json, "points", least_change(shade));
        json_number(json, "grew", change_colour(least_change(shade)));
        json_number(json, "shrank", change_colour(-least_change(shade)));
        json_close_object(json);
    }
    json_close_array(json);
}
