#include "cli/settings.h"

#include <math.h>
#include <unistd.h>

#include "base/parallel.h"

enum { MOST_THREADS = 256, MOST_THREADS_BY_DEFAULT = 8, DEFAULT_TIME_QUANTUM = 100 * 1000 * 1000 };

void settings_init(struct settings *settings) {
    unsigned cpus = usable_cpus();
    *settings = (struct settings){
        .format.threads = cpus < MOST_THREADS_BY_DEFAULT ? cpus : MOST_THREADS_BY_DEFAULT,
        .format.view.graph.threshold = 0.5,
        .max_lost = INFINITY,
        .max_unresolved = INFINITY};
    if (getenv("HOME"))
        settings->search.build_id_cache = settings->build_id_cache =
            format_text("%s/.debug", getenv("HOME"));
}

static bool can_read(const char *option, const char *path, struct error *error) {
    return !path || !access(path, R_OK) || fail(error, "%s %s: %m", option, path);
}

/* The keys of branches and of memory bring their modes with them. */
static bool settle_keys(struct settings *settings, struct error *error) {
    struct view_options *view = &settings->format.view;
    if (settings->by_branch)
        view->usual_sort = "comm,dso_from,symbol_from,symbol_to,cycles";
    else if (settings->by_latency)
        view->usual_sort = "local_weight,mem,sym,dso,symbol_daddr,snoop,tlb,locked";
    if (!layout_init(&settings->layout, view, true, error))
        return false;
    key_set keys = keys_down_to(&settings->layout, settings->layout.levels);
    settings->by_branch |= (keys & BRANCH_KEYS) != 0;
    settings->by_latency |= (keys & MEMORY_KEYS) != 0;
    return !(settings->by_branch && settings->by_latency) ||
           fail(error, "a report is either of branches or of memory");
}

bool settings_settle(struct settings *settings, struct error *error) {
    struct format_options *format = &settings->format;
    const struct layout *layout = &settings->layout;
    if (!settle_keys(settings, error))
        return false;
    if (settings->search.debuginfod && library_notices)
        return fail(error, "the static file has no --debuginfod; use the Debian package, or fetch "
                           "with debuginfod-find and give --debug-dir");
    if (layout->level_of[FIELD_TIME] && !settings->time_quantum)
        settings->time_quantum = DEFAULT_TIME_QUANTUM;
    format->listing.search = &settings->search;
    settings->needs |=
        (format->with_source ? NEEDS_SOURCE | NEEDS_LINES : 0) |
        (layout_needs_lines(layout, &format->view) || format->naming.lines ? NEEDS_LINES : 0) |
        (settings->by_latency ? NEEDS_ACCESSES : 0);
    if (format->threads > MOST_THREADS)
        format->threads = MOST_THREADS;
    format->naming.no_inline = settings->inline_frames == CHOICE_NO;
    format->view.graph.by_address |= format->naming.lines;
    format->header |= format->header_only;
    if (settings->exclude_other && (format->view.parent || layout->level_of[FIELD_PARENT]))
        format->filter.parent = format->view.parent ? format->view.parent : DEFAULT_PARENT_PATTERN;
    vector_each (folder, &settings->search.debug_dirs)
        if (!can_read("--debug-dir", *folder, error))
            return false;
    vector_each (folder, &format->listing.folders)
        if (!can_read("--source-dir", *folder, error))
            return false;
    return can_read("--symfs", settings->search.symfs, error) &&
           can_read("--kallsyms", settings->search.kallsyms, error) &&
           can_read("--vmlinux", settings->search.vmlinux, error);
}

void settings_deinit(struct settings *settings) {
    filter_options_deinit(&settings->format.filter);
    vector_deinit(&settings->search.debug_dirs);
    vector_deinit(&settings->format.listing.folders);
    vector_deinit(&settings->format.listing.prefixes);
    vector_deinit(&settings->inputs);
    vector_deinit(&settings->times);
    free(settings->format.filter_words);
    free(settings->build_id_cache);
}

static bool option_weight(void *field, const char *text, struct error *error) {
    int choice = parse_choice(text, "period|samples", error);
    *(bool *)field = choice == 1;
    return choice >= 0;
}

static bool option_color(void *field, const char *text, struct error *error) {
    int choice = text ? parse_choice(text, "auto|always|never", error) : CHOICE_YES;
    *(enum choice *)field = choice;
    return choice >= 0;
}

static bool option_demangle(void *field, const char *text, struct error *error) {
    int choice = text ? parse_choice(text, "short|full", error) : DEMANGLE_SHORT;
    *(enum demangling *)field = choice;
    return choice >= 0;
}

static bool option_no_demangle(void *field, const char *text, struct error *error) {
    *(enum demangling *)field = DEMANGLE_NONE;
    return option_ignored(field, text, error);
}

const struct option_spec common_option_specs[] = {
    {"event", 'e', "NAME", "the event to show, where a format has only one", option_text,
     SETTING(format.event)},
    {"weight", 0, "period|samples", "what stacks weigh in folded and flame graphs", option_weight,
     SETTING(format.weigh_by_samples)},
    {"stable", 0, NULL, "leave out ids, CPUs, runtime addresses and folders", option_on,
     SETTING(format.stable)},
    {"header", 0, NULL, "show or store the host, command line and date", option_on,
     SETTING(format.header)},
    {"max-lost", 0, "PERCENT", "exit 1 if more samples were lost", option_percent,
     SETTING(max_lost)},
    {"max-unresolved", 0, "PERCENT", "exit 1 if more samples have no name", option_percent,
     SETTING(max_unresolved)},
    {"color", 0, "auto|always|never", "colour percentages; auto is on a terminal", option_color,
     SETTING(color), OPTION_ATTACHED_ONLY},
    {"stdio-color", 0, "WHEN", NULL, option_color, SETTING(color), OPTION_OPTIONAL},
    {"no-pager", 0, NULL, "write long text straight to the terminal", option_on, SETTING(no_pager)},
    {"jobs", 'j', "N", "threads to use; the output is the same", option_positive,
     SETTING(format.threads)},
    {"quiet", 'q', NULL, "say nothing but errors on standard error", option_on, SETTING(quiet)},
    {"force", 'f', NULL, NULL, option_ignored, 0},
    {"skip-empty", 0, NULL, NULL, option_ignored, 0},
    {0}};

const struct option_spec name_option_specs[] = {
    {"symfs", 0, "DIR", "look for binaries under this root", option_text, SETTING(search.symfs)},
    {"debug-dir", 0, "DIR", "look here too for debug files and binaries", option_texts,
     SETTING(search.debug_dirs)},
    {"debuginfod", 0, NULL, "fetch missing files from DEBUGINFOD_URLS", option_on,
     SETTING(search.debuginfod)},
    {"kallsyms", 0, "FILE", "the recorded kernel's list of symbols", option_text,
     SETTING(search.kallsyms)},
    {"vmlinux", 'k', "FILE", "the recorded kernel's image", option_text, SETTING(search.vmlinux)},
    {"demangle", 0, "short|full", "C++ and Rust names; full has signatures", option_demangle,
     SETTING(format.naming.demangling), OPTION_ATTACHED_ONLY},
    {"no-demangle", 0, NULL, "show names as the linker or the JIT has them", option_no_demangle,
     SETTING(format.naming.demangling)},
    {"inline", 0, NULL, "show inlined functions as frames (the default)", option_yes,
     SETTING(inline_frames)},
    {"no-inline", 0, NULL, "show only functions that have a symbol", option_no,
     SETTING(inline_frames)},
    {"runtime-frames", 0, NULL, "show an interpreter's frames between the user's", option_on,
     SETTING(format.runtime_frames)},
    {"own-code", 0, NULL, "charge system and standard libraries to their callers", option_on,
     SETTING(own_code), ECHOED},
    {"lines", 0, NULL, "keep the file and line of every frame", option_on,
     SETTING(format.naming.lines)},
    {0}};

static bool option_prefix(void *field, const char *text, struct error *error) {
    return (strchr(text, '=') && *text != '=') ? option_texts(field, text, error)
                                               : fail(error, "'%s' is not OLD=NEW", text);
}

static bool option_syntax(void *field, const char *text, struct error *error) {
    struct format_options *format = field;
    int choice = text ? parse_choice(text, "att|intel", error) : format->as_intel;
    format->instructions = true;
    format->as_intel = choice == 1;
    return choice >= 0;
}

const struct option_spec source_option_specs[] = {
    {"function", 0, "NAME", "the function to annotate", option_text, SETTING(format.function)},
    {"source-dir", 0, "DIR", "look here too for source files", option_texts,
     SETTING(format.listing.folders)},
    {"source-map", 0, "OLD=NEW", "source paths that start with OLD are now at NEW", option_prefix,
     SETTING(format.listing.prefixes)},
    {"with-source", 0, NULL, "put the sampled lines' text in an archive or a page", option_on,
     SETTING(format.with_source)},
    {0}};

const struct option_spec annotate_option_specs[] = {
    {"asm", 0, "att|intel", "list instructions, with their lines", option_syntax, SETTING(format),
     OPTION_ATTACHED_ONLY},
    {"disassembler-style", 'M', "att|intel", NULL, option_syntax, SETTING(format)},
    {0}};
