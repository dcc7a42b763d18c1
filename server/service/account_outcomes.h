// Acting on what the database of users has answered.
#pragma once

#include "server/service/state.h"

// Returns when to call it again.
Micros account_outcomes_work(Service *service, Micros now);
// For a daemon that is stopping: runs all that can be, and refuses the joins among it.
void account_outcomes_finish(Service *service);
// Frees the tickets that will never be answered, and closes the database.
void account_outcomes_abandon(Service *service);
// Refuses the clients' requests, and lets their connections go on. Changes that it keeps are
// answered once they are stored.
void account_outcomes_withdraw(Service *service, const char *why, bool keeps_changes);

// Tells the rooms of a change that any daemon of the cluster has made.
void account_outcomes_take_news(Service *service, const json_t *news);
