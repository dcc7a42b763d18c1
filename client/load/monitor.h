// The connection that asks for the daemon's figures.
#pragma once

#include "client/load/run.h"

void session_use_cli(Session *session, const Cli *cli);
void monitor_open(Run *run);
void monitor_work(Monitor *monitor, Micros now);
void monitor_ask_stats(Monitor *monitor, Micros now);

void monitor_close(Monitor *monitor);
void monitor_free(Monitor *monitor);
