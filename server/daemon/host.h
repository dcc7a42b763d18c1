// All that the service needs of the operating system: the real clock, random source and log.
#pragma once

#include "server/service/service.h"

Host system_host(void);
Micros clock_now(void);
void host_log(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));
