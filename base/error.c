#include "base/error.h"

#include <stdarg.h>

#include "base/text.h"

const char *const error_code_names[ERROR_CODE_COUNT] = {
    "bad_request", "not_found", "forbidden", "too_large", "full", "busy", "moved", "in_doubt"};

void error_set(Error *error, ErrorCode code, const char *format, ...) {
    // The arguments may point into the error that this replaces.
    Error made = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *error = made;
}
