// How the program reports what went wrong.
#include <stdio.h>

#include "base/text.h"
#include "client/cli/cli.h"

int cli_complain(int status, const char *format, ...) {
    char line[2 * ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "jostle: %s\n", line);
    return status;
}
