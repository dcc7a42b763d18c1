#include "proto/fault.h"

#include <stdarg.h>
#include <stdio.h>

#include "proto/text.h"

const char *const fault_code_names[FAULT_CODE_COUNT] = {"bad_request", "not_found", "forbidden",
                                                        "too_large",   "full",      "busy"};

void fault_set(Fault *fault, FaultCode code, const char *format, ...) {
    char raw[FAULT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    *fault = (Fault){.code = code};
    text_make_printable(fault->message, sizeof fault->message, raw);
}
