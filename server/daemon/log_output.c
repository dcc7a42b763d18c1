#include "server/daemon/log_output.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"

enum { MAX_WAITING_BYTES = 256 * 1024 };

static Buffer waiting;
static uint64_t unmentioned, uncounted; // dropped lines

static void add_line(LogLevel level, const char *line) {
    char stamp[32];
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&(time_t){time(NULL)}, &local));
    buffer_printf(&waiting, "%s %s %s\n", stamp, level == LOG_WARNING ? "warn" : "info", line);
}

// Others may share the stream, so it cannot be made non-blocking. But one that says that it is
// ready takes PIPE_BUF bytes at once.
static void write_waiting(int patience) {
    struct pollfd output = {STDERR_FILENO, POLLOUT, 0};
    while (waiting.count && poll(&output, 1, patience) == 1) {
        ssize_t written = write(STDERR_FILENO, waiting.items,
                                waiting.count < PIPE_BUF ? waiting.count : PIPE_BUF);
        waiting.count -= written > 0 ? (uint32_t)written : waiting.count;
        memmove(waiting.items, waiting.items + (written > 0 ? written : 0), waiting.count);
    }
}

void log_output_flush(int patience) {
    write_waiting(patience);
    if (waiting.count || !unmentioned)
        return;
    char line[100];
    snprintf(line, sizeof line, "%" PRIu64 " lines were dropped, since nothing was reading the log",
             unmentioned);
    unmentioned = 0;
    add_line(LOG_WARNING, line);
    write_waiting(patience);
}

void host_log(LogLevel level, const char *format, ...) {
    char line[2 * ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (waiting.count < MAX_WAITING_BYTES) {
        add_line(level, line);
    } else {
        unmentioned++;
        uncounted++;
    }
    log_output_flush(0);
}

uint64_t log_output_take_dropped(void) {
    uint64_t dropped = uncounted;
    uncounted = 0;
    return dropped;
}
