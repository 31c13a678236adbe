/* .NET names its code in a perf map, if it is asked to. */
#include <unistd.h>

#include "base/text.h"
#include "runtimes/runtime.h"

#define VARIABLE "DOTNET_PerfMapEnabled"

static bool user_has_not_chosen(void) {
    return !getenv(VARIABLE) && !getenv("COMPlus_PerfMapEnabled");
}

static bool see_dotnet(const struct record *mapping, bool is_set, leftover_list *leftovers) {
    if (!is_set || strcmp(base_name(mapping->map.path), "libcoreclr.so") != 0)
        return false;
    vector_push(leftovers, format_text("/tmp/perf-%d.map", mapping->pid));
    vector_push(leftovers, format_text("/tmp/perfinfo-%d.map", mapping->pid));
    return true;
}

static void remove_map(const char *path) {
    unlink(path);
}

const struct runtime dotnet_runtime = {
    ".NET", .variable = {RUNTIME_VARIABLE(VARIABLE, "3"), .writes_names = true,
                         .may_set = user_has_not_chosen, .see = see_dotnet, .remove = remove_map}};
