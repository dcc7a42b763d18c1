#include "base/log.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"

enum { LINES_A_SECOND = 10, BURST = 50 };

void log_line(Logger *logger, LogLevel level, const char *format, ...) {
    if (level == LOG_INFO &&
        !token_bucket_take(&logger->lines, clock_read(logger->clock), LINES_A_SECOND, BURST)) {
        logger->suppressed++;
        return;
    }
    char line[ERROR_MESSAGE_BYTES + 256];
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(line, sizeof line, format, arguments);
    va_end(arguments);
    logger->write(logger->context, level, line);
}

void log_report_suppressed(Logger *logger, Micros now) {
    if (!logger->suppressed ||
        token_bucket_left(&logger->lines, now, LINES_A_SECOND, BURST) <= LINES_A_SECOND)
        return;
    log_line(logger, LOG_INFO, "%" PRIu64 " more lines like those were left out",
             logger->suppressed);
    logger->suppressed = 0;
}
