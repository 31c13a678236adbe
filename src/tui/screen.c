#include "tui/screen.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { SIDEWAYS_STEP = 16 };

size_t body_height(void) {
    return LINES > HEADER_LINES + 1 ? (size_t)LINES - HEADER_LINES - 1 : 1;
}

void draw_line(struct output *text, size_t line, size_t shift, attr_t look) {
    output_char(text, 0);
    text->used = 0;
    const char *shown = text->buffer + text_prefix(text->buffer, shift);
    attrset((int)look);
    mvhline((int)line, 0, ' ' | look, COLS);
    mvaddnstr((int)line, 0, shown, (int)text_prefix(shown, (size_t)COLS));
}

static size_t less(size_t value, size_t step) {
    return value > step ? value - step : 0;
}

bool viewport_take_key(struct viewport *viewport, int key) {
    size_t step = key == KEY_UP || key == KEY_DOWN ? 1 : body_height();
    if (key == KEY_UP || key == KEY_PPAGE)
        viewport->cursor = less(viewport->cursor, step);
    else if (key == KEY_DOWN || key == KEY_NPAGE || key == ' ')
        viewport->cursor += step;
    else if (key == KEY_HOME || key == KEY_END)
        viewport->cursor = key == KEY_HOME ? 0 : SIZE_MAX / 2;
    else if (key == KEY_LEFT || key == KEY_RIGHT)
        viewport->shift = key == KEY_LEFT ? less(viewport->shift, SIDEWAYS_STEP)
                                          : viewport->shift + SIDEWAYS_STEP;
    else
        return false;
    return true;
}

void viewport_settle(struct viewport *viewport, size_t count) {
    viewport->cursor = viewport->cursor < count ? viewport->cursor : less(count, 1);
    if (viewport->top > viewport->cursor)
        viewport->top = viewport->cursor;
    if (viewport->top + body_height() <= viewport->cursor)
        viewport->top = viewport->cursor + 1 - body_height();
}

static void interact(struct screen_user user, int keyboard, int signals) {
    for (bool goes_on = true; goes_on;) {
        erase();
        user.draw(user.context);
        refresh();
        int key = getch();
        struct pollfd waits[] = {{keyboard, POLLIN}, {signals, POLLIN}};
        if (key == ERR && poll(waits, COUNT_OF(waits), -1) > 0)
            goes_on = !(waits[0].revents & ~POLLIN || waits[1].revents);
        if (key != ERR && key != KEY_RESIZE)
            goes_on = user.take_key(user.context, key == KEY_ENTER ? '\n' : key);
    }
}

static void restore_terminal(void) {
    if (stdscr && !isendwin())
        endwin();
}

/* Signals that end the program are held until the terminal is as it was. */
bool run_on_screen(struct screen_user user, FILE *keyboard, struct error *error) {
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
        interact(user, fileno(keyboard), signals);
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
