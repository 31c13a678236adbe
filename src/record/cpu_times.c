#include "record/cpu_times.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static struct cpu_time parse_times(char *text, uint64_t tick) {
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPTS, SOFT_INTERRUPTS, STOLEN, FIELDS };
    uint64_t spent[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        spent[i] = tick * strtoull(text, &text, 10);
    /* Only a kernel that times its interrupts leaves them out of a thread's time. */
    uint64_t interrupts = spent[INTERRUPTS] ? spent[INTERRUPTS] + spent[SOFT_INTERRUPTS] : 0;
    return (struct cpu_time){spent[USER] + spent[NICE] + spent[SYSTEM], spent[STOLEN] + interrupts,
                             spent[IDLE] + spent[IO_WAIT]};
}

void cpu_times_init(struct cpu_times *times) {
    enum { LARGEST_FILE = 1 << 20 };
    *times = (struct cpu_times){.tick = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK)};
    char *text = read_text_file("/proc/stat", LARGEST_FILE), *rest = text;
    for (char *line; (line = strsep(&rest, "\n")) && starts_with(line, "cpu");) {
        line += strlen("cpu");
        if (*line == ' ') {
            times->all = parse_times(line, times->tick);
            continue;
        }
        size_t cpu = strtoul(line, &line, 10);
        vector_extend(&times->by_cpu, cpu + 1);
        times->by_cpu.items[cpu] = parse_times(line, times->tick);
    }
    free(text);
}

void cpu_times_deinit(struct cpu_times *times) {
    vector_deinit(&times->by_cpu);
}
