// Runs a file of tests of a game, which are written in Lua. docs/testing.md is the reference.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Prints each test's outcome, and returns whether all passed. With `restart_every`, every room is
// restarted after each so many ticks.
bool tester_run_file(const char *path, uint32_t restart_every);
