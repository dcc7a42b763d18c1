#include "server/runner/notices.h"

#include <stdarg.h>
#include <stdio.h>

#include "server/runner/answer.h"

void notify(Runner *runner, Notice notice) {
    notice.parcels_before = runner->turn->outbox.parcels.count;
    list_push(&runner->turn->notices, notice);
}

void notify_log(Runner *runner, LogLevel level, const char *format, ...) {
    char line[ERROR_MESSAGE_BYTES + 128];
    int start = snprintf(line, sizeof line, "%s: ", room_name(runner->room));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + start, sizeof line - (size_t)start, format, arguments);
    va_end(arguments);
    notify(runner,
           (Notice){NOTICE_LOG, .level = level, .line = memory_copy(line, strlen(line) + 1)});
}

void notify_ok(Runner *runner, Errand *errand, json_t *results) {
    errand->is_ok = true;
    answer_write_ok(room_status(runner->room).tick, results, errand->command.ref, &errand->reply);
    notify(runner, (Notice){NOTICE_ANSWER, .errand = errand});
}

void notify_refused(Runner *runner, Errand *errand) {
    notify(runner, (Notice){NOTICE_ANSWER, .errand = errand});
}
