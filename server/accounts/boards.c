// A rank is one more than the number of higher scores. SQLite would count those one by one, so a
// board also keeps a radix tree of counts: how many scores begin with each 12 bits, each 25 bits,
// and so on. A rank then sums at most 8,192 counts on each of five levels, whatever the board's
// size.
#include "server/accounts/boards.h"

enum { LEVEL_BITS = 13, TOP_SHIFT = 52 };

// An integer that is in the same order as the scores.
static int64_t key_of(double score) {
    int64_t bits;
    score += 0.0; // -0 becomes 0
    memcpy(&bits, &score, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

double boards_score(Database *database, const char *board, const char *user) {
    return sql_run(database, SQL_GET_SCORE, "ss", board, user);
}

void boards_put(Database *database, const AccountRequest *tally, double old, double score) {
    const char *board = tally->key;
    sql_run(database, SQL_PUT_SCORE, "sssd", board, tally->user, tally->name, score);
    for (int64_t shift = 0; shift <= TOP_SHIFT; shift += LEVEL_BITS) {
        int64_t from = key_of(old) >> shift, to = key_of(score) >> shift;
        if (is_set(old) && from == to)
            return;
        sql_run(database, SQL_ADD_COUNT, "siii", board, shift, to, (int64_t)1);
        if (!is_set(old))
            continue;
        sql_run(database, SQL_ADD_COUNT, "siii", board, shift, from, (int64_t)-1);
        sql_run(database, SQL_DROP_COUNT, "sii", board, shift, from);
    }
}

static double rank_of(Database *database, const char *board, double score) {
    double rank = 1;
    for (int64_t shift = 0; shift <= TOP_SHIFT; shift += LEVEL_BITS) {
        int64_t prefix = key_of(score) >> shift,
                last_sibling = shift == TOP_SHIFT ? INT64_MAX : prefix | ((1 << LEVEL_BITS) - 1);
        rank += sql_run(database, SQL_SUM_COUNTS, "siii", board, shift, prefix, last_sibling);
    }
    return rank;
}

json_t *boards_read(Database *database, const AccountRequest *request) {
    json_t *rows = json_array(), *results = json_pack("{so}", "rows", rows);
    sqlite3_stmt *top =
        sql_start(database, SQL_TOP_SCORES, "si", request->key, (int64_t)request->limit);
    while (sql_next(database, top))
        json_array_append_new(rows,
                              json_pack("{sssssf}", "user", sql_text(top, 0), "name",
                                        sql_text(top, 1), "score", sqlite3_column_double(top, 2)));
    double score = boards_score(database, request->key, request->user);
    if (is_set(score))
        json_object_set_new(results, "you",
                            json_pack("{sssfsf}", "user", request->user, "rank",
                                      rank_of(database, request->key, score), "score", score));
    return results;
}
