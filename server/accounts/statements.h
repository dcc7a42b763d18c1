// Every statement that the database runs, prepared once. Only this folder's files include it.
#pragma once

#include <sqlite3.h>

#include "server/accounts/database.h"

typedef enum {
    SQL_BEGIN,
    SQL_COMMIT,
    SQL_ROLLBACK,
    SQL_BYTES_USED,
    SQL_GET_SETTING,
    SQL_PUT_SETTING,
    SQL_GET_PROFILE,
    SQL_OTHER_KEYS_BYTES,
    SQL_PUT_PROFILE,
    SQL_DROP_PROFILE,
    SQL_IS_BANNED,
    SQL_BAN,
    SQL_UNBAN,
    SQL_GET_SCORE,
    SQL_PUT_SCORE,
    SQL_TOP_SCORES,
    SQL_ADD_COUNT,
    SQL_DROP_COUNT,
    SQL_SUM_COUNTS,
    SQL_COUNT
} Sql;

struct Database {
    sqlite3 *handle;
    sqlite3_stmt *statements[SQL_COUNT];
    uint64_t serial;
    double max_bytes;
    bool is_full;
    int failure; // SQLite's code for the first error since it was cleared
};

// Makes the tables if need be. Returns SQLite's code.
int statements_prepare(Database *database);

// Starts a statement. Each letter of `types` stands for a parameter: s for text, i for int64_t and
// d for double. The texts must last until it has ended.
sqlite3_stmt *sql_start(Database *database, Sql sql, const char *types, ...);
// Moves to its next row. Returns false once it has ended, or failed.
bool sql_next(Database *database, sqlite3_stmt *statement);
// Runs it to its end, and returns the number in its last row. UNSET if it has none.
double sql_finish(Database *database, sqlite3_stmt *statement);

#define sql_run(database, ...) sql_finish(database, sql_start(database, __VA_ARGS__))

static inline const char *sql_text(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}
