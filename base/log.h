// A log whose lines are safe to print, and which clients cannot flood.
#pragma once

#include "base/token_bucket.h"

typedef enum { LOG_INFO, LOG_WARNING } LogLevel;

typedef struct {
    void (*write)(void *context, LogLevel level, const char *line);
    void *context;
    Clock clock;
    double lines_a_second;
    TokenBucket lines;
    uint64_t suppressed;
} Logger;

// Lines at LOG_INFO are limited in rate, and counted beyond that. Warnings always get through.
// Returns whether it was written.
bool log_line(Logger *logger, LogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Once the rate allows, says how many lines were left out. Call it now and then. `whose` may be
// empty.
void log_report_suppressed(Logger *logger, const char *whose, Micros now);
