// The usual soft limit of 1,024 open files is far below what either program can serve.
#pragma once

#include <stdint.h>
#include <sys/resource.h>

// Returns the new limit.
static inline uint64_t raise_descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}
