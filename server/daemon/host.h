// All that the service needs of the operating system: the real clock, random source and log.
#pragma once

#include "server/daemon/log_output.h"
#include "server/service/service.h"

Host system_host(void);
Micros clock_now(void);
