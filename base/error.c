#include "base/error.h"

#include <stdarg.h>

#include "base/text.h"

const char *const fault_code_names[FAULT_CODE_COUNT] = {"bad_request", "not_found", "forbidden",
                                                        "too_large",   "full",      "busy"};

void fault_set(Fault *fault, FaultCode code, const char *format, ...) {
    // The arguments may point into the fault that this replaces.
    Fault made = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *fault = made;
}
