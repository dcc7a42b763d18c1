// The log's way to the standard error. A reader that stops must not stop the daemon, so lines wait
// here, and past a bound they are dropped. Only the loop's thread logs.
#pragma once

#include "base/log.h"

void host_log(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Writes what is waiting, for as long as the reader takes some within this many milliseconds.
void log_output_flush(int patience);

// How many lines have been dropped since the last call.
uint64_t log_output_take_dropped(void);
