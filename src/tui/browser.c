#include "tui/browser.h"

#include <sys/stat.h>

#include "formats/reports/annotate/annotate.h"
#include "tui/flame_view.h"
#include "tui/outline.h"
#include "tui/text_view.h"
#include "tui/zoom.h"

static const char help[] =
    "Keys\n"
    "Arrows PgUp PgDn Home End  move and scroll\n"
    "Enter + e                  open or close the line; in the flame graph, widen\n"
    "E C                        open or close all\n"
    "a                          annotate the function; again for its instructions\n"
    "z t d                      zoom into the function, thread or object\n"
    "Esc                        end the search, go back, or zoom out\n"
    "g                          callers or callees\n"
    "f                          flame graph or rows\n"
    "c                          Children on or off\n"
    "s                          sort by other keys, such as sym or pid,dso\n"
    "/                          search: show the rows that have some text\n"
    "Tab Shift-Tab              next or previous event\n"
    "V                          show each frame's object\n"
    "P                          write what is open to perf.hist.N\n"
    "? h                        this list\n"
    "q                          go back, or leave\n";

enum { LONGEST_TYPED = 256 };

struct page {
    struct outline *outline;  /* NULL until first shown */
    struct flame_view *flame; /* likewise */
    struct viewport viewport;
};

struct browser {
    struct format_options options;
    struct report report;
    struct listing listing;
    struct page *pages; /* by section */
    size_t section;
    zoom_stack zooms;
    bool was_relative; /* shares are, while it is zoomed */
    bool shows_flame;
    struct text_view text; /* the help or a listing, which covers the rest while it has lines */
    function_id annotated; /* or NOT_FOUND */
    int prompt;            /* the key that began the typing, or 0 */
    char typed[LONGEST_TYPED], search[LONGEST_TYPED], sort[LONGEST_TYPED];
    struct error status;
    struct output scratch;
};

/* By event: the one that orders the rows. Release with free(). */
static bool *shown_event(const struct rows *rows) {
    bool *chosen = allocate(rows->naming->profile->events.count, sizeof *chosen);
    chosen[rows->events[rows->main_event]] = true;
    return chosen;
}

static struct page *current_page(struct browser *browser) {
    struct page *page = &browser->pages[browser->section];
    if (!page->outline) {
        page->outline =
            outline_create(&browser->report, &browser->report.sections.all.items[browser->section]);
        if (*browser->search)
            outline_search(page->outline, browser->search);
    }
    if (!page->flame && browser->shows_flame) {
        bool *chosen = shown_event(&page->outline->table.rows);
        page->flame =
            flame_view_create(&browser->report.naming, chosen, browser->options.view.zoomed);
        free(chosen);
    }
    viewport_settle(&page->viewport, page->outline->lines.count);
    return page;
}

static void forget_pages(struct browser *browser) {
    for (size_t section = 0; section < browser->report.sections.all.count; section++) {
        outline_destroy(browser->pages[section].outline);
        flame_view_destroy(browser->pages[section].flame);
        browser->pages[section] = (struct page){0};
    }
}

static void draw_outline(struct browser *browser, const struct page *page) {
    const struct viewport *viewport = &page->viewport;
    size_t count = page->outline->lines.count;
    output_text(&browser->scratch, "  ");
    write_titles(&page->outline->table, false, &browser->scratch);
    draw_line(&browser->scratch, 1, viewport->shift, A_BOLD | A_UNDERLINE);
    for (size_t line = viewport->top; line < viewport->top + body_height(); line++) {
        if (line < count)
            write_outline_line(page->outline, line, &browser->scratch);
        draw_line(&browser->scratch, HEADER_LINES + line - viewport->top, viewport->shift,
                  line == viewport->cursor && count ? A_REVERSE : A_NORMAL);
    }
}

static void write_last_line(const struct browser *browser, struct output *output) {
    char *typed = printable_copy(browser->prompt            ? browser->typed
                                 : *browser->status.message ? browser->status.message
                                                            : browser->search);
    if (browser->prompt || *browser->status.message)
        output_format(output, "%s%s",
                      browser->prompt == '/' ? "/"
                      : browser->prompt      ? "Sort by: "
                                             : "",
                      typed);
    else if (browser->text.starts.count)
        output_text(output, browser->annotated == NOT_FOUND
                                ? "Press any key"
                                : "a: lines or instructions; H: the hottest; q: back");
    else if (*typed && !browser->shows_flame)
        output_format(output, "Rows with '%s'; Esc shows all", typed);
    else if (!browser->zooms.count)
        output_text(output, "Press ? for the keys");
    else
        for (size_t i = browser->zooms.count; i--;)
            output_format(output, "%s%s", output->used ? ", in " : "Esc zooms out. Shares are of ",
                          browser->zooms.items[i].name);
    free(typed);
}

static void draw(void *context) {
    struct browser *browser = context;
    struct page *page = current_page(browser);
    write_event_names(&page->outline->table, &browser->scratch);
    output_text(&browser->scratch, ", ");
    write_event_counts(&page->outline->table, &browser->scratch);
    write_event_units(&page->outline->table, " ", &browser->scratch);
    draw_line(&browser->scratch, 0, 0, A_REVERSE);
    if (browser->text.starts.count)
        text_view_draw(&browser->text, &browser->scratch);
    else if (browser->shows_flame)
        flame_view_draw(page->flame, &browser->scratch);
    else
        draw_outline(browser, page);
    write_last_line(browser, &browser->scratch);
    draw_line(&browser->scratch, (size_t)LINES - 1, 0, A_REVERSE);
}

static void print_to_file(struct browser *browser) {
    const struct outline *outline = current_page(browser)->outline;
    char name[32];
    struct stat status;
    unsigned number = 0;
    do
        snprintf(name, sizeof name, "perf.hist.%u", number++);
    while (!lstat(name, &status));
    struct output file;
    if (!output_open(&file, name, 0666, &browser->status))
        return;
    for (size_t line = 0; line < outline->lines.count; line++) {
        write_outline_line(outline, line, &browser->scratch);
        output_char(&browser->scratch, '\n');
        output_bytes(&file, browser->scratch.buffer, browser->scratch.used);
        browser->scratch.used = 0;
    }
    if (output_commit(&file, &browser->status))
        error_set(&browser->status, "%s written", name);
}

static function_id selected_function(struct browser *browser) {
    struct page *page = current_page(browser);
    function_id function = browser->shows_flame
                               ? flame_view_function(page->flame)
                               : outline_function(page->outline, page->viewport.cursor);
    if (function == NOT_FOUND)
        error_set(&browser->status, "Move to a function first; s sym sorts by them");
    return function;
}

static void annotate(struct browser *browser, function_id function, bool with_instructions) {
    const struct rows *rows = &current_page(browser)->outline->table.rows;
    text_view_deinit(&browser->text);
    if ((browser->annotated = function) == NOT_FOUND)
        return;
    bool *chosen = shown_event(rows);
    browser->options.instructions = with_instructions;
    write_annotated(&(struct annotate_job){&browser->options, rows->naming, chosen,
                                           rows->totals[rows->main_event].period, &browser->listing,
                                           &browser->text.text},
                    function, with_instructions);
    text_view_show(&browser->text);
    text_view_go_to_hottest(&browser->text);
    free(chosen);
}

/* The cursor stays on its function, if that still has a row. */
static bool rearrange(struct browser *browser, bool keeps_tree) {
    struct page *page = current_page(browser);
    bool had_lines = browser->report.naming.options.lines;
    function_id function = outline_function(page->outline, page->viewport.cursor);
    struct view_options *view = &browser->options.view;
    view->zoomed = browser->zooms.count ? vector_last(&browser->zooms).kept : NULL;
    view->relative |= view->zoomed != NULL;
    forget_pages(browser);
    bool is_done = report_rearrange(&browser->report, keeps_tree, &browser->status);
    page = current_page(browser);
    for (size_t line = page->outline->lines.count;
         line-- && function != NOT_FOUND && had_lines == browser->report.naming.options.lines;)
        page->viewport.cursor =
            outline_function(page->outline, line) == function ? line : page->viewport.cursor;
    return is_done;
}

/* Of the row under the cursor. False if it has no such key. */
static bool find_key(struct browser *browser, enum field field, uint64_t *key) {
    const struct page *page = current_page(browser);
    const struct rows *rows = &page->outline->table.rows;
    if (!page->outline->lines.count || browser->shows_flame)
        return false;
    const struct row *row = &rows->all.items[page->outline->lines.items[page->viewport.cursor].row];
    *key = row_key(rows, row, field);
    return keys_down_to(rows->layout, row->level) >> field & 1;
}

static void zoom_in(struct browser *browser, int pressed) {
    static const enum field threads[] = {FIELD_PID, FIELD_TGID, FIELD_COMM};
    struct naming *naming = &browser->report.naming;
    size_t before = browser->zooms.count;
    function_id function = selected_function(browser);
    uint64_t key = function == NOT_FOUND ? 0 : naming->functions.items[function].object;
    if (pressed == 'z' && function != NOT_FOUND)
        zoom_into_function(&browser->zooms, naming, function);
    else if (pressed == 'd' && (function != NOT_FOUND || find_key(browser, FIELD_DSO, &key)))
        zoom_into_object(&browser->zooms, naming, (string_id)key,
                         browser->report.layout.has_children || browser->shows_flame);
    for (size_t i = 0; pressed == 't' && i < COUNT_OF(threads) && browser->zooms.count == before;
         i++)
        if (find_key(browser, threads[i], &key))
            zoom_into_thread(&browser->zooms, naming, threads[i], key);
    if (browser->zooms.count > before) {
        *browser->status.message = *browser->search = 0;
        rearrange(browser, false);
    } else if (pressed == 't') {
        error_set(&browser->status, "Move to a row with a thread first; s pid sorts by them");
    }
}

static void sort_by(struct browser *browser, const char *keys) {
    struct view_options *view = &browser->options.view, before = *view;
    char old[LONGEST_TYPED];
    memcpy(old, browser->sort, sizeof old);
    memcpy(browser->sort, keys, sizeof browser->sort);
    view->sort = browser->sort;
    view->fields = NULL;
    if (rearrange(browser, false))
        return;
    memcpy(browser->sort, old, sizeof old);
    *view = before;
}

static void search_for(struct browser *browser, const char *text) {
    snprintf(browser->search, sizeof browser->search, "%s", text);
    struct page *page = current_page(browser);
    outline_search(page->outline, browser->search);
    page->viewport.cursor = 0;
}

static void take_typed_key(struct browser *browser, int key) {
    size_t length = strlen(browser->typed), width = text_width(browser->typed);
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b')
        browser->typed[text_prefix(browser->typed, width - (width > 0))] = 0;
    else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof browser->typed)
        memcpy(browser->typed + length, (char[]){(char)key, 0}, 2);
    else if (key == '\n' && browser->prompt == '/')
        search_for(browser, browser->typed);
    else if (key == '\n' && length)
        sort_by(browser, browser->typed);
    browser->prompt = key == ESCAPE || key == '\n' ? 0 : browser->prompt;
}

static void open_all(struct page *page, bool open) {
    const struct outline *outline = page->outline;
    uint32_t row =
        outline->lines.count ? outline->lines.items[page->viewport.cursor].row : NOT_FOUND;
    while (!open && row != NOT_FOUND && outline->table.rows.all.items[row].parent != NOT_FOUND)
        row = outline->table.rows.all.items[row].parent;
    outline_open_all(page->outline, open);
    for (page->viewport.cursor = 0; page->viewport.cursor < outline->lines.count &&
                                    outline->lines.items[page->viewport.cursor].row != row;)
        page->viewport.cursor++;
}

/* The row under the cursor opens, to show what has changed. */
static void turn_graphs(struct browser *browser) {
    bool shows_callees = !browser->report.layout.callers_first;
    browser->options.view.graph.order = shows_callees ? ORDER_CALLER : ORDER_CALLEE;
    browser->shows_flame = false;
    rearrange(browser, true);
    struct page *page = current_page(browser);
    outline_toggle(page->outline, page->viewport.cursor);
    error_set(&browser->status, shows_callees ? "Graphs go from callers to callees"
                                              : "Graphs go from callees to callers");
}

static void take_row_key(struct browser *browser, int key) {
    struct page *page = current_page(browser);
    if (key == '\n' || key == '+' || key == 'e')
        outline_toggle(page->outline, page->viewport.cursor);
    else if (key == 'E' || key == 'C')
        open_all(page, key == 'E');
    else if (key == 'V')
        browser->options.view.graph.show_object ^= true;
    else if (key == 'P')
        print_to_file(browser);
    else
        viewport_take_key(&page->viewport, key);
}

static void go_back(struct browser *browser) {
    if (*browser->search && !browser->shows_flame) {
        search_for(browser, "");
    } else if (browser->zooms.count) {
        zoom_out(&browser->zooms);
        browser->options.view.relative = browser->was_relative;
        rearrange(browser, false);
    } else {
        browser->shows_flame = false;
    }
}

static void take_report_key(struct browser *browser, int key) {
    size_t sections = browser->report.sections.all.count;
    switch (key) {
    case '/':
    case 's':
        browser->shows_flame = false;
        browser->prompt = key;
        *browser->typed = 0;
        break;
    case ESCAPE:
        go_back(browser);
        break;
    case '\t':
    case KEY_BTAB:
        browser->section = (browser->section + (key == '\t' ? 1 : sections - 1)) % sections;
        outline_search(current_page(browser)->outline, browser->search);
        break;
    case 'a':
        annotate(browser, selected_function(browser), false);
        break;
    case 'z':
    case 't':
    case 'd':
        zoom_in(browser, key);
        break;
    case 'g':
        turn_graphs(browser);
        break;
    case 'c':
        browser->options.view.children =
            browser->report.layout.has_children ? CHOICE_NO : CHOICE_YES;
        rearrange(browser, true);
        break;
    case 'f':
        browser->shows_flame ^= true;
        break;
    case '?':
    case 'h':
        browser->annotated = NOT_FOUND;
        output_text(&browser->text.text, help);
        text_view_show(&browser->text);
        break;
    default:
        if (!browser->shows_flame)
            take_row_key(browser, key);
    }
}

static void take_text_key(struct browser *browser, int key) {
    bool is_help = browser->annotated == NOT_FOUND;
    if (viewport_take_key(&browser->text.viewport, key))
        return;
    if (is_help || key == 'q' || key == ESCAPE)
        text_view_deinit(&browser->text);
    else if (key == 'a' || key == 's')
        annotate(browser, browser->annotated, !browser->options.instructions);
    else if (key == 'H')
        text_view_go_to_hottest(&browser->text);
}

static bool take_key(void *context, int key) {
    struct browser *browser = context;
    *browser->status.message = 0;
    if (browser->prompt)
        take_typed_key(browser, key);
    else if (browser->text.starts.count)
        take_text_key(browser, key);
    else if (key == 'q')
        return false;
    else if (!browser->shows_flame || !flame_view_take_key(current_page(browser)->flame, key))
        take_report_key(browser, key);
    return true;
}

bool browse(const struct profile *profile, const struct format_job *job) {
    struct browser browser = {.options = *job->options,
                              .listing = {profile, &job->options->listing, true},
                              .was_relative = job->options->view.relative};
    browser.options.color = false;
    if (!report_init(&browser.report, profile,
                     &(struct format_job){&browser.options, job->output, job->notes, job->error}))
        return false;
    size_t sections = browser.report.sections.all.count;
    FILE *keyboard = output_is_terminal(job->output) ? fopen("/dev/tty", "re")
                                                     : NULL; /* the input may be a pipe */
    browser.pages = allocate(sections, sizeof *browser.pages);
    bool done = keyboard
                    ? !sections || run_on_screen((struct screen_user){draw, take_key, &browser},
                                                 keyboard, job->error)
                    : fail(job->error, "--tui needs a terminal");
    if (keyboard)
        fclose(keyboard);
    forget_pages(&browser);
    free(browser.pages);
    while (browser.zooms.count)
        zoom_out(&browser.zooms);
    vector_deinit(&browser.zooms);
    text_view_deinit(&browser.text);
    listing_deinit(&browser.listing);
    output_discard(&browser.scratch);
    report_deinit(&browser.report);
    return done;
}
