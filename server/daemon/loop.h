// The daemon's event loop, and all that the service needs of the operating system.
#pragma once

#include "server/daemon/nanomsg_port.h"

// The real clock, random source and log.
Host system_host(void);

void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Serves until SIGINT or SIGTERM.
void loop_run(Service *service, NanomsgPort *port);
