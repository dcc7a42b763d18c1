// What both programs owe to whoever starts them, by Unix's conventions.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

// If a standard stream was closed, the next socket or file would take its number, and its output.
static inline void fill_standard_streams(void) {
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

// nohup, and a script's &, start a program with a signal ignored. It must then stay so.
static inline bool signal_is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// For a program that has caught a signal and tidied up, so that its parent sees why it ended.
static inline void die_of_signal(int number) {
    signal(number, SIG_DFL);
    raise(number);
}
