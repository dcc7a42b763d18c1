// The usual soft limit of 1,024 open files is far below what either program can serve.
#pragma once

#include <stdint.h>
#include <sys/resource.h>

// Some systems allow a billion, and libwebsockets sizes a table by the limit.
enum { MAX_DESCRIPTORS = 65536 };

// Returns the new limit.
static inline uint64_t raise_descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < MAX_DESCRIPTORS ? limit.rlim_max : MAX_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}
