#include "server/cluster/user_store.h"

#include <inttypes.h>
#include <stdio.h>

// Redis's Lua would round a number that it writes, so scores travel as text.
static json_t *negated_text(double score) {
    return json_sprintf("%.17g", -score);
}

static json_t *score_of(const char *negated) {
    return json_real(0 - strtod(negated, NULL));
}

void user_store_write_change(Reader *entry, Buffer *out) {
    static const char *const ops[] = {[ACCOUNT_SET_PROFILE] = "profile",
                                      [ACCOUNT_TALLY] = "tally",
                                      [ACCOUNT_BAN] = "ban",
                                      [ACCOUNT_UNBAN] = "unban"};
    AccountRequest change = account_change_read(entry);
    json_t *facts =
        json_pack("{sI ss ss ss so}", "serial", (json_int_t)change.serial, "op", ops[change.op],
                  "key", change.key, "name", change.name, "negated", negated_text(change.add));
    request_write(out, "change", change.user, facts, change.value,
                  change.value ? strlen(change.value) : 0);
    json_decref(facts);
    account_request_free(&change);
}

static void write_request(const AccountRequest *request, Buffer *out) {
    if (request->op == ACCOUNT_READ_USER) {
        request_write(out, "user", request->user, NULL, NULL, 0);
    } else if (request->op == ACCOUNT_READ_BOARD) {
        json_t *facts =
            json_pack("{sssI}", "user", request->user, "limit", (json_int_t)request->limit);
        request_write(out, "board", request->key, facts, NULL, 0);
        json_decref(facts);
    } else {
        char serial[24];
        snprintf(serial, sizeof serial, "%" PRIu64, request->serial);
        request_write(out, "outcome", serial, NULL, NULL, 0);
    }
}

void user_store_send(UserStore *users, Buffer *out) {
    if (users->stage != STAGE_WAITING)
        return;
    users->stage = STAGE_SENT;
    for (uint32_t i = users->answered; i < users->requests->count; i++)
        write_request(&users->requests->items[i], out);
}

// Answers

static json_t *read_user(json_t *answer) {
    json_t *profile = json_object(), *text, *banned = json_object_get(answer, "banned");
    const char *key;
    json_object_foreach (json_object_get(answer, "profile"), key, text)
        json_object_set_new(profile, key,
                            json_loads(json_string_value(text), JSON_DECODE_ANY, NULL));
    return json_pack("{sosb}", "profile", profile, "banned", json_is_true(banned));
}

static json_t *read_board(json_t *answer, const char *user) {
    json_t *rows = json_array(), *results = json_pack("{so}", "rows", rows), *row,
           *you = json_object_get(answer, "you");
    size_t index;
    json_array_foreach (json_object_get(answer, "rows"), index, row)
        json_array_append_new(rows, json_pack("{ssssso}", "user", json_text_at(row, "user"), "name",
                                              json_text_at(row, "name"), "score",
                                              score_of(json_text_at(row, "negated"))));
    if (you)
        json_object_set_new(results, "you",
                            json_pack("{sssfso}", "user", user, "rank", json_number_at(you, "rank"),
                                      "score", score_of(json_text_at(you, "negated"))));
    return results;
}

static void read_outcome(AccountRequest *request, const char *outcome) {
    if (strcmp(outcome, "too_large") == 0 || strcmp(outcome, "full") == 0) {
        request->code = *outcome == 'f' ? ERROR_FULL : ERROR_TOO_LARGE;
        request->refusal = *outcome == 'f' ? ACCOUNTS_FULL : PROFILE_TOO_LARGE;
        return;
    }
    request->results = json_object();
    if (*outcome)
        json_object_set_new(request->results, "score", score_of(outcome));
}

void user_store_take_answer(UserStore *users, Reader answer) {
    if (users->stage != STAGE_SENT || users->answered == users->requests->count)
        return;
    AccountRequest *request = &users->requests->items[users->answered++];
    Buffer text = {0};
    buffer_add(&text, answer.at, reader_left(&answer));
    if (account_request_changes(request)) {
        read_outcome(request, buffer_text(&text));
        users->settled = request->serial;
    } else {
        json_t *value = json_loads(buffer_text(&text), 0, NULL);
        request->results =
            request->op == ACCOUNT_READ_USER ? read_user(value) : read_board(value, request->user);
        json_decref(value);
    }
    list_free(&text);
}

void user_store_end(UserStore *users) {
    if (users->stage != STAGE_SENT)
        return;
    users->store.has_succeeded = users->answered == users->requests->count;
    users->stage = users->store.has_succeeded ? STAGE_DONE : STAGE_WAITING;
}

// The store

static void start(AccountStore *store, AccountRequests *requests) {
    UserStore *users = (UserStore *)store;
    users->stage = STAGE_WAITING;
    users->requests = requests;
    users->answered = 0;
}

static bool is_done(AccountStore *store, bool waits) {
    UserStore *users = (UserStore *)store;
    if (waits && users->stage != STAGE_DONE) {
        users->stage = STAGE_DONE;
        store->has_succeeded = fail(&store->error, ERROR_BUSY, "Redis was not waited for");
    }
    return users->stage == STAGE_DONE;
}

static void destroy(AccountStore *store) {
    ((UserStore *)store)->stage = STAGE_DONE;
}

AccountStore *cluster_account_store(Cluster *cluster) {
    cluster->users.store = (AccountStore){start, is_done, .destroy = destroy};
    return &cluster->users.store;
}
