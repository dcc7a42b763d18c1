#include "base/log.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"

enum { SECONDS_OF_BURST = 5 };

bool log_line(Logger *logger, LogLevel level, const char *format, ...) {
    if (level == LOG_INFO &&
        !token_bucket_take(&logger->lines, clock_read(logger->clock), logger->lines_a_second,
                           SECONDS_OF_BURST * logger->lines_a_second)) {
        logger->suppressed++;
        return false;
    }
    char line[ERROR_MESSAGE_BYTES + 256];
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(line, sizeof line, format, arguments);
    va_end(arguments);
    logger->write(logger->context, level, line);
    return true;
}

void log_report_suppressed(Logger *logger, const char *whose, Micros now) {
    double rate = logger->lines_a_second;
    if (!logger->suppressed ||
        token_bucket_left(&logger->lines, now, rate, SECONDS_OF_BURST * rate) <= rate)
        return;
    log_line(logger, LOG_INFO, "%s%s%" PRIu64 " more lines like those were left out", whose,
             *whose ? ": " : "", logger->suppressed);
    logger->suppressed = 0;
}
