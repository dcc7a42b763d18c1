#include "server/accounts/database.h"

#include "base/text.h"
#include "server/accounts/boards.h"

// Guests are free, and so could make the rules fill any disk.
#define MAX_BYTES_IN_MEMORY 256e6
#define MAX_BYTES_ON_DISK 16e9

enum { SCHEMA_VERSION = 1 };

static bool is_sound(const Database *database, Error *error) {
    if (!database->failure)
        return true;
    return fail(error, ERROR_BUSY, "%s", sqlite3_errstr(database->failure));
}

static bool check_version(Database *database, Error *error) {
    double version = sql_run(database, SQL_GET_SETTING, "s", "version");
    if (!is_set(version))
        sql_run(database, SQL_PUT_SETTING, "si", "version", (int64_t)SCHEMA_VERSION);
    if (version > SCHEMA_VERSION)
        return fail(error, ERROR_BAD_REQUEST,
                    "it is of version %g, and this release reads up to version %d; use a newer "
                    "jostled",
                    version, SCHEMA_VERSION);
    return true;
}

Database *database_open(const char *path, Error *error) {
    Database *database = memory_zeroed(1, sizeof *database);
    database->max_bytes = path ? MAX_BYTES_ON_DISK : MAX_BYTES_IN_MEMORY;
    int code = sqlite3_open_v2(
        path ? path : ":memory:", &database->handle,
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL);
    database->failure = code == SQLITE_OK ? statements_prepare(database) : code;
    if (is_sound(database, error) && check_version(database, error)) {
        double serial = sql_run(database, SQL_GET_SETTING, "s", "serial");
        database->serial = is_set(serial) ? (uint64_t)serial : 0;
        if (is_sound(database, error))
            return database;
    }
    database_close(database);
    return NULL;
}

bool database_is_new(const Database *database) {
    return sqlite3_total_changes(database->handle) > 0;
}

void database_close(Database *database) {
    if (!database)
        return;
    for (Sql sql = 0; sql < SQL_COUNT; sql++)
        sqlite3_finalize(database->statements[sql]);
    sqlite3_close(database->handle);
    free(database);
}

uint64_t database_serial(const Database *database) {
    return database->serial;
}

bool database_keep_key(Database *database, Secret key, Error *error) {
    bool is_stored = false;
    sqlite3_stmt *stored = sql_start(database, SQL_GET_SETTING, "s", "identity_key");
    for (; sql_next(database, stored); is_stored = true)
        text_copy(key, sizeof(Secret), sql_text(stored, 0));
    if (!is_stored)
        sql_run(database, SQL_PUT_SETTING, "ss", "identity_key", key);
    return is_sound(database, error);
}

// Each of these returns a request's results, or NULL if it is refused.

static json_t *refuse(AccountRequest *request, ErrorCode code, const char *why) {
    request->code = code;
    request->refusal = why;
    return NULL;
}

static json_t *refuse_as_full(AccountRequest *request) {
    return refuse(request, ERROR_FULL, ACCOUNTS_FULL);
}

static json_t *read_user(Database *database, const AccountRequest *request) {
    json_t *profile = json_object();
    sqlite3_stmt *keys = sql_start(database, SQL_GET_PROFILE, "s", request->user);
    while (sql_next(database, keys))
        json_object_set_new(profile, sql_text(keys, 0),
                            json_loads(sql_text(keys, 1), JSON_DECODE_ANY, NULL));
    return json_pack("{sosb}", "profile", profile, "banned",
                     sql_run(database, SQL_IS_BANNED, "s", request->user) > 0);
}

static json_t *set_profile(Database *database, AccountRequest *request) {
    if (!request->value) {
        sql_run(database, SQL_DROP_PROFILE, "ss", request->user, request->key);
        return json_object();
    }
    // As JSON, each key also takes two quotes, a colon, and a comma or a brace.
    double others = sql_run(database, SQL_OTHER_KEYS_BYTES, "ss", request->user, request->key);
    if (1 + others + (double)(strlen(request->key) + strlen(request->value) + 4) >
        MAX_PROFILE_BYTES)
        return refuse(request, ERROR_TOO_LARGE, PROFILE_TOO_LARGE);
    if (database->is_full)
        return refuse_as_full(request);
    sql_run(database, SQL_PUT_PROFILE, "sss", request->user, request->key, request->value);
    return json_object();
}

static json_t *tally(Database *database, AccountRequest *request) {
    double old = boards_score(database, request->key, request->user),
           score = (is_set(old) ? old : 0) + request->add;
    if (database->is_full && !is_set(old))
        return refuse_as_full(request);
    boards_put(database, request, old, score);
    return json_pack("{sf}", "score", score);
}

static json_t *run_one(Database *database, AccountRequest *request) {
    switch (request->op) {
    case ACCOUNT_SET_PROFILE: return set_profile(database, request);
    case ACCOUNT_TALLY: return tally(database, request);
    case ACCOUNT_READ_USER: return read_user(database, request);
    case ACCOUNT_READ_BOARD: return boards_read(database, request);
    case ACCOUNT_BAN: sql_run(database, SQL_BAN, "s", request->user); break;
    case ACCOUNT_UNBAN: sql_run(database, SQL_UNBAN, "s", request->user); break;
    }
    return json_object();
}

static void undo(Database *database, AccountRequests *requests) {
    database->failure = SQLITE_OK;
    sql_run(database, SQL_ROLLBACK, "");
    list_each (request, requests) {
        json_decref(request->results);
        request->results = NULL;
        request->refusal = NULL;
    }
}

bool database_run(Database *database, AccountRequests *requests, Error *error) {
    uint64_t serial = database->serial;
    database->failure = SQLITE_OK;
    sql_run(database, SQL_BEGIN, "");
    database->is_full = sql_run(database, SQL_BYTES_USED, "") >= database->max_bytes;
    list_each (request, requests) {
        if (account_request_changes(request)) {
            assert(request->serial > serial);
            serial = request->serial;
        }
        request->results = run_one(database, request);
    }
    if (serial != database->serial)
        sql_run(database, SQL_PUT_SETTING, "si", "serial", (int64_t)serial);
    sql_run(database, SQL_COMMIT, "");
    if (!is_sound(database, error)) {
        undo(database, requests);
        return false;
    }
    database->serial = serial;
    return true;
}
