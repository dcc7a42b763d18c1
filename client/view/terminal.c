#include "client/view/terminal.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/process.h"
#include "client/cli/cli.h"

// The alternate screen; no cursor; no wrapping; mouse drags; focus; bracketed paste; and the kitty
// keyboard protocol, with the question whether it is understood.
static const char enter_codes[] =
    "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1002h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[>15u\x1b[?u";
static const char leave_codes[] = "\x1b[?2026l\x1b[<u\x1b[?2004l\x1b[?1004l\x1b[?1006l\x1b[?"
                                  "1002l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

// Signal handlers can reach nothing but globals.
static struct termios original;
static volatile sig_atomic_t entered, suspend_asked, redraw_asked, was_continued;

static bool write_all(const char *bytes, size_t length) {
    while (length) {
        ssize_t written = write(STDOUT_FILENO, bytes, length);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        bytes += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool terminal_write(const Buffer *bytes) {
    return write_all(bytes->items, bytes->count);
}

bool terminal_is_interactive(void) {
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

void terminal_leave(void) {
    if (!entered)
        return;
    entered = false;
    write_all(leave_codes, sizeof leave_codes - 1);
    // Flushing drops reports still on their way, which the shell would take for typing.
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &original);
}

static void on_signal(int number) {
    if (number == SIGTSTP) {
        suspend_asked = true;
    } else if (number == SIGCONT) {
        was_continued = true;
    } else if (number == SIGWINCH) {
        redraw_asked = true;
    } else {
        terminal_leave();
        die_of_signal(number);
    }
}

// In the background, tcdrain stops the process until `fg`. Until then the modes are the shell's.
// Returns false if it was told to end meanwhile.
static bool wait_for_foreground(void) {
    while (!cli_interrupted && tcdrain(STDIN_FILENO) != 0 && errno == EINTR)
        continue;
    return !cli_interrupted;
}

static void set_modes(void) {
    struct termios raw = original;
    cfmakeraw(&raw);
    entered = redraw_asked = true;
    was_continued = false;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    write_all(enter_codes, sizeof enter_codes - 1);
}

void terminal_enter(void) {
    static const int caught[] = {SIGTSTP, SIGWINCH, SIGCONT, SIGQUIT, SIGABRT,
                                 SIGSEGV, SIGBUS,   SIGFPE,  SIGILL};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        if (!signal_is_ignored(caught[i]))
            sigaction(caught[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    if (!wait_for_foreground())
        return;
    tcgetattr(STDIN_FILENO, &original);
    set_modes();
}

void terminal_reenter_if_continued(void) {
    if (!was_continued || !entered)
        return;
    entered = false;
    if (!wait_for_foreground())
        return;
    write_all(leave_codes, sizeof leave_codes - 1);
    set_modes();
}

void terminal_set_typing(bool is_typing) {
    const char *codes = is_typing ? "\x1b[=0u" : "\x1b[=15u";
    write_all(codes, strlen(codes));
}

void terminal_suspend(void) {
    terminal_leave();
    signal(SIGTSTP, SIG_DFL);
    // The whole job stops, as it would have had the terminal seen the key.
    kill(0, SIGTSTP);
    terminal_enter();
}

static bool take(volatile sig_atomic_t *flag) {
    bool was_set = *flag;
    *flag = false;
    return was_set;
}

bool terminal_wants_suspend(void) {
    return take(&suspend_asked);
}

bool terminal_needs_redraw(void) {
    return take(&redraw_asked);
}

void terminal_size(int *columns, int *rows) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *columns = size.ws_col ? size.ws_col < 1000 ? size.ws_col : 1000 : 80;
    *rows = size.ws_row ? size.ws_row < 500 ? size.ws_row : 500 : 24;
}
