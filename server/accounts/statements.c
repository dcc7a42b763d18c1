#include "server/accounts/statements.h"

#include <stdarg.h>

// The daemon has its folder locked, so SQLite needs no shared memory for its log. A change must be
// on the disk when it is committed, since the journal then forgets it.
static const char schema[] =
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
    "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 4194304; BEGIN;"
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS profiles (user TEXT, key TEXT, value TEXT,"
    "  PRIMARY KEY (user, key));"
    "CREATE TABLE IF NOT EXISTS bans (user TEXT PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS scores (board TEXT, user TEXT, name TEXT, score REAL,"
    "  PRIMARY KEY (board, user)) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS best_first ON scores (board, score DESC);"
    "CREATE TABLE IF NOT EXISTS score_counts (board TEXT, shift INTEGER, prefix INTEGER,"
    "  count INTEGER, PRIMARY KEY (board, shift, prefix)) WITHOUT ROWID;"
    "COMMIT;";

static const char *const texts[SQL_COUNT] = {
    [SQL_BEGIN] = "BEGIN",
    [SQL_COMMIT] = "COMMIT",
    [SQL_ROLLBACK] = "ROLLBACK",
    [SQL_BYTES_USED] = "SELECT (page_count - freelist_count) * page_size"
                       " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    [SQL_GET_SETTING] = "SELECT value FROM settings WHERE name = ?",
    [SQL_PUT_SETTING] = "REPLACE INTO settings VALUES (?, ?)",
    [SQL_GET_PROFILE] = "SELECT key, value FROM profiles WHERE user = ?",
    [SQL_OTHER_KEYS_BYTES] = "SELECT total(length(CAST(key || value AS BLOB)) + 4) FROM profiles"
                             " WHERE user = ? AND key != ?",
    [SQL_PUT_PROFILE] = "REPLACE INTO profiles VALUES (?, ?, ?)",
    [SQL_DROP_PROFILE] = "DELETE FROM profiles WHERE user = ? AND key = ?",
    [SQL_IS_BANNED] = "SELECT count(*) FROM bans WHERE user = ?",
    [SQL_BAN] = "REPLACE INTO bans VALUES (?)",
    [SQL_UNBAN] = "DELETE FROM bans WHERE user = ?",
    [SQL_GET_SCORE] = "SELECT score FROM scores WHERE board = ? AND user = ?",
    [SQL_PUT_SCORE] = "INSERT INTO scores VALUES (?1, ?2, nullif(?3, ''), ?4)"
                      " ON CONFLICT (board, user)"
                      " DO UPDATE SET score = ?4, name = coalesce(nullif(?3, ''), name)",
    [SQL_TOP_SCORES] = "SELECT user, coalesce(name, user), score FROM scores WHERE board = ?"
                       " ORDER BY score DESC, user LIMIT ?",
    [SQL_ADD_COUNT] = "INSERT INTO score_counts VALUES (?1, ?2, ?3, ?4)"
                      " ON CONFLICT (board, shift, prefix) DO UPDATE SET count = count + ?4",
    [SQL_DROP_COUNT] = "DELETE FROM score_counts"
                       " WHERE board = ? AND shift = ? AND prefix = ? AND count = 0",
    [SQL_SUM_COUNTS] = "SELECT total(count) FROM score_counts"
                       " WHERE board = ? AND shift = ? AND prefix > ? AND prefix <= ?",
};

int statements_prepare(Database *database) {
    int code = sqlite3_exec(database->handle, schema, NULL, NULL, NULL);
    for (Sql sql = 0; code == SQLITE_OK && sql < SQL_COUNT; sql++)
        code =
            sqlite3_prepare_v2(database->handle, texts[sql], -1, &database->statements[sql], NULL);
    return code;
}

sqlite3_stmt *sql_start(Database *database, Sql sql, const char *types, ...) {
    sqlite3_stmt *statement = database->statements[sql];
    assert((size_t)sqlite3_bind_parameter_count(statement) == strlen(types));
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 's')
            sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'i')
            sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
        else
            sqlite3_bind_double(statement, i + 1, va_arg(arguments, double));
    }
    va_end(arguments);
    return statement;
}

// An error may have ended the transaction, so nothing more runs after one.
bool sql_next(Database *database, sqlite3_stmt *statement) {
    int code = database->failure ? database->failure : sqlite3_step(statement);
    if (code == SQLITE_ROW)
        return true;
    database->failure = code == SQLITE_DONE ? SQLITE_OK : code;
    sqlite3_reset(statement);
    return false;
}

double sql_finish(Database *database, sqlite3_stmt *statement) {
    double number = UNSET;
    while (sql_next(database, statement))
        number = sqlite3_column_double(statement, 0);
    return number;
}
