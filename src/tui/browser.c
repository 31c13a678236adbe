#include "tui/browser.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "tui/outline.h"

enum { HEADER_LINES = 2, SIDEWAYS_STEP = 16, ESCAPE = 27, DELETE = 127 };

static const char *const help[] = {
    "Keys",
    "",
    "Up Down PgUp PgDn Home End   move",
    "Left Right                   scroll sideways",
    "Enter +                      open or close the line",
    "E C                          open or close all",
    "/                            search: show the rows that have some text",
    "Esc                          end the search",
    "Tab Shift-Tab                next or previous event",
    "V                            show each frame's object",
    "P                            write what is open to perf.hist.N",
    "? h                          this list",
    "q                            leave"};

struct page {
    struct outline *outline; /* NULL until first shown */
    size_t cursor, top;
};

struct browser {
    struct format_options options;
    struct report report;
    struct page *pages; /* by section */
    size_t section, shift;
    char search[256];
    bool is_typing, shows_help, is_done;
    struct error status;
    struct output text;
};

static size_t body_height(void) {
    return LINES > HEADER_LINES + 1 ? (size_t)LINES - HEADER_LINES - 1 : 1;
}

static struct page *current_page(struct browser *browser) {
    struct page *page = &browser->pages[browser->section];
    if (!page->outline)
        page->outline =
            outline_create(&browser->report, &browser->report.sections.all.items[browser->section]);
    return page;
}

/* Draws and empties `text`. Lines are drawn downward, so each covers what wrapped into it. */
static void draw_line(struct browser *browser, size_t line, size_t shift, attr_t look) {
    output_char(&browser->text, 0);
    browser->text.used = 0;
    const char *text = browser->text.buffer + text_prefix(browser->text.buffer, shift);
    attrset((int)look);
    mvhline((int)line, 0, ' ' | look, COLS);
    mvaddnstr((int)line, 0, text, (int)text_prefix(text, (size_t)COLS));
}

static void draw_outline(struct browser *browser) {
    struct page *page = current_page(browser);
    const struct outline *outline = page->outline;
    size_t height = body_height(), count = outline->lines.count;
    page->cursor = page->cursor < count ? page->cursor : count - (count > 0);
    if (page->top > page->cursor)
        page->top = page->cursor;
    if (page->top + height <= page->cursor)
        page->top = page->cursor + 1 - height;
    write_event_names(&outline->table, &browser->text);
    output_text(&browser->text, ", ");
    write_event_counts(&outline->table, &browser->text);
    write_event_units(&outline->table, " ", &browser->text);
    draw_line(browser, 0, 0, A_REVERSE);
    output_text(&browser->text, "  ");
    write_titles(&outline->table, false, &browser->text);
    draw_line(browser, 1, browser->shift, A_BOLD | A_UNDERLINE);
    for (size_t line = page->top; line < page->top + height; line++) {
        if (line < count)
            write_outline_line(outline, line, &browser->text);
        draw_line(browser, HEADER_LINES + line - page->top, browser->shift,
                  line == page->cursor && count ? A_REVERSE : A_NORMAL);
    }
}

static void draw(struct browser *browser) {
    erase();
    for (size_t line = 0; browser->shows_help && line < COUNT_OF(help); line++) {
        output_text(&browser->text, help[line]);
        draw_line(browser, line, 0, line ? A_NORMAL : A_REVERSE);
    }
    if (!browser->shows_help)
        draw_outline(browser);
    char *search = printable_copy(browser->search);
    if (browser->is_typing)
        output_format(&browser->text, "/%s", search);
    else if (*browser->status.message)
        output_text(&browser->text, browser->status.message);
    else if (*search && !browser->shows_help)
        output_format(&browser->text, "Rows with '%s'; Esc shows all", search);
    else
        output_text(&browser->text, browser->shows_help ? "Press any key" : "Press ? for the keys");
    free(search);
    draw_line(browser, (size_t)LINES - 1, 0, A_REVERSE);
    refresh();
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
        write_outline_line(outline, line, &browser->text);
        output_char(&browser->text, '\n');
        output_bytes(&file, browser->text.buffer, browser->text.used);
        browser->text.used = 0;
    }
    if (output_commit(&file, &browser->status))
        error_set(&browser->status, "%s written", name);
}

static void apply_search(struct browser *browser) {
    struct page *page = current_page(browser);
    outline_search(page->outline, browser->search);
    page->cursor = 0;
}

static void take_typed_key(struct browser *browser, int key) {
    size_t length = strlen(browser->search), width = text_width(browser->search);
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b')
        browser->search[text_prefix(browser->search, width - (width > 0))] = 0;
    else if (key == ESCAPE)
        *browser->search = 0;
    else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof browser->search)
        memcpy(browser->search + length, (char[]){(char)key, 0}, 2);
    browser->is_typing = key != ESCAPE && key != '\n' && key != KEY_ENTER;
    if (!browser->is_typing)
        apply_search(browser);
}

static void open_all(struct page *page, bool open) {
    const struct outline *outline = page->outline;
    uint32_t row = outline->lines.count ? outline->lines.items[page->cursor].row : NOT_FOUND;
    while (!open && row != NOT_FOUND && outline->table.rows.all.items[row].parent != NOT_FOUND)
        row = outline->table.rows.all.items[row].parent;
    outline_open_all(page->outline, open);
    for (page->cursor = 0;
         page->cursor < outline->lines.count && outline->lines.items[page->cursor].row != row;)
        page->cursor++;
}

static size_t less(size_t value, size_t step) {
    return value > step ? value - step : 0;
}

static void take_key(struct browser *browser, int key) {
    struct page *page = current_page(browser);
    size_t sections = browser->report.sections.all.count;
    switch (key) {
    case KEY_UP:
        page->cursor = less(page->cursor, 1);
        break;
    case KEY_DOWN:
        page->cursor++;
        break;
    case KEY_PPAGE:
        page->cursor = less(page->cursor, body_height());
        break;
    case KEY_NPAGE:
    case ' ':
        page->cursor += body_height();
        break;
    case KEY_HOME:
        page->cursor = 0;
        break;
    case KEY_END:
        page->cursor = page->outline->lines.count;
        break;
    case KEY_LEFT:
        browser->shift = less(browser->shift, SIDEWAYS_STEP);
        break;
    case KEY_RIGHT:
        browser->shift += SIDEWAYS_STEP;
        break;
    case '\n':
    case KEY_ENTER:
    case '+':
        outline_toggle(page->outline, page->cursor);
        break;
    case 'E':
    case 'C':
        open_all(page, key == 'E');
        break;
    case '/':
    case ESCAPE:
        *browser->search = 0;
        browser->is_typing = key == '/';
        apply_search(browser);
        break;
    case '\t':
    case KEY_BTAB:
        browser->section = (browser->section + (key == '\t' ? 1 : sections - 1)) % sections;
        outline_search(current_page(browser)->outline, browser->search);
        break;
    case 'V':
        browser->options.view.graph.show_object ^= true;
        break;
    case 'P':
        print_to_file(browser);
        break;
    case '?':
    case 'h':
        browser->shows_help = true;
        break;
    case 'q':
        browser->is_done = true;
        break;
    default:
        break;
    }
}

/* Until the user leaves, the terminal goes away, or `signals` can be read. */
static void interact(struct browser *browser, int keyboard, int signals) {
    while (!browser->is_done) {
        draw(browser);
        int key = getch();
        struct pollfd waits[] = {{keyboard, POLLIN}, {signals, POLLIN}};
        if (key == ERR && poll(waits, COUNT_OF(waits), -1) > 0)
            browser->is_done = waits[0].revents & ~POLLIN || waits[1].revents;
        if (key == ERR || key == KEY_RESIZE)
            continue;
        *browser->status.message = 0;
        if (browser->shows_help)
            browser->shows_help = false;
        else
            (browser->is_typing ? take_typed_key : take_key)(browser, key);
    }
}

static void restore_terminal(void) {
    if (stdscr && !isendwin())
        endwin();
}

/* Signals that end the program are held until the terminal is as it was. */
static bool run_on_terminal(struct browser *browser, FILE *keyboard, struct error *error) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    at_quick_exit(restore_terminal);
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&held, endings[i]);
    int signals = signalfd(-1, &held, SFD_CLOEXEC);
    if (signals < 0)
        return fail(error, "cannot wait for signals: %s", strerror(errno));
    pthread_sigmask(SIG_BLOCK, &held, &before);
    setlocale(LC_CTYPE, "");
    SCREEN *screen = newterm(NULL, stdout, keyboard);
    if (screen) {
        cbreak();
        noecho();
        keypad(stdscr, true);
        nodelay(stdscr, true);
        set_escdelay(50);
        curs_set(0);
        interact(browser, fileno(keyboard), signals);
        endwin();
        delscreen(screen);
    }
    /* ncurses' own handlers would turn these into a plain failure. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return screen || fail(error, "--tui does not know this terminal; check TERM");
}

bool browse(const struct profile *profile, const struct format_job *job) {
    struct browser browser = {.options = *job->options};
    browser.options.color = false;
    if (!report_init(&browser.report, profile,
                     &(struct format_job){&browser.options, job->output, job->notes, job->error}))
        return false;
    size_t sections = browser.report.sections.all.count;
    FILE *keyboard = output_is_terminal(job->output) ? fopen("/dev/tty", "re")
                                                     : NULL; /* the input may be a pipe */
    browser.pages = allocate(sections, sizeof *browser.pages);
    bool done = keyboard ? !sections || run_on_terminal(&browser, keyboard, job->error)
                         : fail(job->error, "--tui needs a terminal");
    if (keyboard)
        fclose(keyboard);
    for (size_t section = 0; section < sections; section++)
        outline_destroy(browser.pages[section].outline);
    free(browser.pages);
    output_discard(&browser.text);
    report_deinit(&browser.report);
    return done;
}
