#include <stdarg.h>

#include "base/text.h"
#include "client/load/errors.h"

enum { MAX_ERROR_CAUSES = 16 };

void run_error(Run *run, const char *cause) {
    char key[ERROR_MESSAGE_BYTES];
    text_make_printable(key, sizeof key, cause);
    if (json_object_size(run->errors) >= MAX_ERROR_CAUSES && !json_object_get(run->errors, key))
        text_copy(key, sizeof key, "other causes");
    json_set_number(run->errors, key, json_number_at(run->errors, key) + 1);
}

void run_fail(Run *run, const char *format, ...) {
    if (*run->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(run->failure, sizeof run->failure, format, arguments);
    va_end(arguments);
}
