// Profiles, boards and bans in SQLite. Every call may wait for the disk, and only one thread at a
// time may use it.
#pragma once

#include "server/accounts/request.h"

typedef struct Database Database;

// With no path it is in memory. NULL on an error.
Database *database_open(const char *path, Error *error);
// Whether it was not there until it was opened. Ask before any change.
bool database_is_new(const Database *database);
void database_close(Database *database);

// Runs them in order, as one transaction, and gives each its outcome. If it fails, none has had any
// effect or has an outcome.
bool database_run(Database *database, AccountRequests *requests, Error *error);

// Of the last change that it has applied.
uint64_t database_serial(const Database *database);

// Stores `key`, unless there is one already, which it then becomes.
bool database_keep_key(Database *database, Secret key, Error *error);
