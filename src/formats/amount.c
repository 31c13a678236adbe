#include "formats/amount.h"

#include <math.h>
#include <stdio.h>

#include "writer/grid.h"

const struct scale *scales_of(enum unit unit) {
    static const struct scale
        counts[] = {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {0}},
        times[] = {{1, " ns"}, {1e3, " \u00b5s"}, {1e6, " ms"}, {1e9, " s"}, {0}},
        sizes[] = {{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}, {1e12, " TB"}, {0}};
    return unit == UNIT_NANOSECONDS ? times : unit == UNIT_BYTES ? sizes : counts;
}

struct scale scale_for(enum unit unit, double value) {
    const struct scale *scale = scales_of(unit);
    while (scale[1].size && value / scale->size >= 999.5)
        scale++;
    return *scale;
}

struct amount amount_in(struct scale scale, double value) {
    struct amount amount;
    double number = value / scale.size;
    snprintf(amount.text, sizeof amount.text, "%.*f%s",
             scale.size == 1 && number == round(number) ? 0 : decimals_for(number), number,
             scale.suffix);
    return amount;
}
