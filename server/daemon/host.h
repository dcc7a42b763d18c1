// All that the service needs of the operating system: the real clock, random source and log.
#pragma once

#include "server/net/service.h"

Host system_host(void);
Micros clock_now(void);
void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));
