// Identities, profiles, boards and bans.
#include <jwt.h>

#include "server/accounts/database.h"
#include "server/service/state.h"
#include "tests/unit/support.h"

#define KEY "0123456789abcdef0123456789abcdef"
#define GAME "max_players: 2\ngrace: 20\nplayer: {}\nmatches: {}"

static void open_keyed(const char *scene, Disk *disk) {
    open_with(scene, (ServiceConfig){.token = "t", .identity_secret = KEY, .disk = disk});
}

// It lasts until the next call.
static const char *sign(const char *claims, jwt_alg_t algorithm, const char *key) {
    static char *token;
    jwt_t *jwt;
    assert_int_equal(jwt_new(&jwt), 0);
    assert_int_equal(jwt_add_grants_json(jwt, claims), 0);
    jwt_set_alg(jwt, algorithm, (const uint8_t *)key, key ? (int)strlen(key) : 0);
    free(token);
    token = jwt_encode_str(jwt);
    jwt_free(jwt);
    return token;
}

static json_t *join_as(Peer *peer, const char *user, const char *fields) {
    char claims[100];
    snprintf(claims, sizeof claims, "{\"sub\": \"%s\"}", user);
    json_t *reply =
        ask(peer, "{op: join, identity: '%s', %s}", sign(claims, JWT_ALG_HS256, KEY), fields);
    peer_ask(peer, "{op: ack, n: 0}");
    return reply;
}

static double score_of(const char *user) {
    size_t index;
    json_t *rows = json_object_get(call("{op: board, board: wins}"), "rows"), *row;
    json_array_foreach (rows, index, row)
        if (strcmp(json_text_at(row, "user"), user) == 0)
            return json_number_at(row, "score");
    return 0;
}

static double state_number(Peer *peer, const char *key) {
    return json_number_at(json_object_get(call_as(peer, "{op: get}"), "state"), key);
}

TEST(only_a_sound_token_is_an_identity) {
    open_keyed(GAME, NULL);

    static const struct {
        const char *claims;
        jwt_alg_t algorithm;
        const char *key, *why;
    } bad[] = {
        {"{\"sub\": \"ada\"}", JWT_ALG_HS256, "x" KEY, "signed"},
        {"{\"sub\": \"ada\"}", JWT_ALG_HS512, KEY, "HS256"},
        {"{\"sub\": \"ada\"}", JWT_ALG_NONE, NULL, "signed"},
        {"{\"sub\": \"ada\", \"exp\": 1800000999.5}", JWT_ALG_HS256, KEY, "expired"},
        {"{\"sub\": \"ada\", \"exp\": \"never\"}", JWT_ALG_HS256, KEY, "numbers"},
        {"{\"sub\": \"ada\", \"nbf\": 1800002000}", JWT_ALG_HS256, KEY, "not valid yet"},
        {"{\"sub\": 7}", JWT_ALG_HS256, KEY, "sub"},
        {"{\"sub\": \"" KEY KEY KEY KEY "x\"}", JWT_ALG_HS256, KEY, "sub"},
    };

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(ask(rig_connect(rig), "{op: join, identity: '%s'}",
                           sign(bad[i].claims, bad[i].algorithm, bad[i].key)),
                       "forbidden", bad[i].why);
    assert_refused(ask(rig_connect(rig), "{op: join, identity: a%05000d}", 0), "forbidden", "4096");
    assert_refused(ask(rig_connect(rig), "{op: join, identity: [1]}"), "forbidden", "identity:");

    json_t *seat = call_as(rig_connect(rig), "{op: join, identity: '%s'}",
                           sign("{\"sub\": \"ada\", \"exp\": 1800001001}", JWT_ALG_HS256, KEY));
    assert_string_equal(json_text_at(seat, "user"), "ada");
    assert_null(json_object_get(seat, "identity"));
    rig_pass(rig, 2 * SECOND);
    call_as(rig_connect(rig), "{op: join, resume: '%s', identity: expired}",
            json_text_at(seat, "resume"));
}

TEST(a_guest_comes_back_as_the_same_user_and_nobody_else_gets_the_token) {
    FakeDisk *disk = fake_disk_create();
    open_with(GAME, (ServiceConfig){.disk = &disk->disk});
    assert_true(service_record(rig->service, "match.rec", &(Error){0}));
    Peer *witness = rig_connect(rig);
    call_as(witness, "{op: join, role: spectator}");
    json_t *seat = call_as(rig_connect(rig), "{op: join}");
    const char *token = json_text_at(seat, "identity"), *signature = strrchr(token, '.') + 1;
    call_as(rig_connect(rig), "{op: join, identity: '%s'}", token);
    call_as(witness, "{op: players}");
    rig_pass(rig, SECOND);
    assert_true(service_stop(rig->service));
    Buffer seen = {0};
    json_write(&seen, witness->snapshots);
    json_write(&seen, witness->replies);
    assert_contains(buffer_text(&seen), json_text_at(seat, "user"));
    buffer_add(&seen, rig->log.items, rig->log.count);
    list_each (file, &disk->files)
        buffer_add(&seen, file->bytes.items, file->bytes.count);
    assert_null(memmem(seen.items, seen.count, signature, strlen(signature)));
    list_free(&seen);

    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    json_t *again =
        call_as(rig_connect(rig), "{op: join, scene: test, private: true, identity: '%s'}", token);
    assert_string_equal(json_text_at(again, "user"), json_text_at(seat, "user"));
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(a_session_drops_a_guests_token_that_the_daemon_has_forgotten) {
    open_live(GAME);
    Peer *peer = rig_connect(rig);
    peer_join(peer, "{scene: test}");
    rig_pass(rig, 100 * MILLISECOND);
    User user;
    memcpy(user, peer->session.user, sizeof user);
    call("{op: evict, player: 1}");
    rig_pass(rig, 100 * MILLISECOND);
    peer_join(peer, "{scene: test}");
    rig_pass(rig, 100 * MILLISECOND);
    assert_int_equal(peer->session.player, 2);
    assert_string_equal(peer->session.user, user);
    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    rig_pass(rig, SECOND);
    assert_int_equal(peer->session.state, SESSION_JOINED);
    assert_string_not_equal(peer->session.user, user);
}

TEST(without_guests_only_an_identity_or_the_token_gets_in) {
    open_with(GAME, (ServiceConfig){.token = "t", .identity_secret = KEY, .refuses_guests = true});
    assert_refused(ask(rig_connect(rig), "{op: join, role: spectator}"), "forbidden", "no guests");
    assert_string_equal(json_text_at(join_as(rig_connect(rig), "ada", ""), "user"), "ada");
    call_as(rig_connect(rig), "{op: join, token: t}");
}

TEST(a_user_takes_back_a_seat_that_is_away_and_otherwise_gets_another) {
    open_keyed(GAME, NULL);
    Peer *first = rig_connect(rig), *second = rig_connect(rig);
    join_as(first, "ada", "scene: test");
    assert_near(json_number_at(join_as(second, "ada", "scene: test"), "player"), 2, 0);
    service_disconnect(rig->service, second->connection);
    call("{op: lock, token: t}");
    assert_string_not_equal(json_text_at(join_as(rig_connect(rig), "bob", "scene: test"), "room"),
                            "test");
    json_t *back = join_as(rig_connect(rig), "ada", "scene: test");
    assert_string_equal(json_text_at(back, "room"), "test");
    assert_near(json_number_at(back, "player"), 2, 0);
}

TEST(a_ban_evicts_from_every_room_and_lasts) {
    FakeDisk *disk = fake_disk_create();
    open_keyed(GAME WITH_RULES "function on_message(it) room.ban{player = it.player} end",
               &disk->disk);
    Peer *cheat = rig_connect(rig);
    join_as(cheat, "eve", "");
    const char *other =
        json_text_at(join_as(rig_connect(rig), "eve", "scene: test, private: true"), "room");
    call_as(cheat, "{op: say, data: 1}");
    rig_pass(rig, 50 * MILLISECOND);
    assert_near(statistic("players"), 0, 0);
    assert_near(json_number_at(call("{op: players, room: %s, token: t}", other), "count"), 0, 0);
    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    assert_refused(join_as(rig_connect(rig), "eve", "role: spectator"), "forbidden", "banned");
    call("{op: unban, user: eve, token: t}");
    assert_string_equal(json_text_at(join_as(rig_connect(rig), "eve", ""), "user"), "eve");
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(a_profile_follows_its_user_through_rooms_and_works_in_on_leave) {
    open_keyed(
        GAME WITH_RULES
        "function on_admit(it) if it.profile.visits == 9 then return false, 'Enough.' end end\n"
        "function on_message(it) room.state{key = 'visits', value = "
        "room.profile(it.player).visits} end\n"
        "function on_leave(it)\n"
        "  room.profile{player = it.player, key = 'visits', value = "
        "(room.profile(it.player).visits or 0) + 1}\n"
        "  room.tally{board = 'wins', player = it.player, add = room.profile(it.player).visits}\n"
        "  room.board{board = 'wins'}\n"
        "end\n"
        "function on_board(it) room.state{key = 'best', value = it.rows[1].score} end",
        NULL);
    Peer *staying = rig_connect(rig), *restless = rig_connect(rig);
    join_as(staying, "ada", "scene: test, private: true");
    for (int i = 0; i < 3; i++) {
        join_as(restless, "ada", "name: Ada");
        call_as(restless, "{op: leave}");
    }
    assert_near(score_of("ada"), 1 + 2 + 3, 0);
    json_t *board = call_as(restless, "{op: board, board: wins}");
    assert_string_equal(json_text_at(json_array_get(json_object_get(board, "rows"), 0), "name"),
                        "Ada");
    assert_near(json_number_at(json_object_get(board, "you"), "rank"), 1, 0);
    assert_near(state_number(rig->admin, "best"), 6, 0);
    call_as(staying, "{op: say, data: 1}");
    assert_near(state_number(staying, "visits"), 3, 0);
    call("{op: profile, user: ada, key: visits, value: 9, token: t}");
    assert_refused(join_as(restless, "ada", ""), "forbidden", "Enough.");
}

TEST(a_profile_has_a_limit_and_rules_a_rate) {
    open_keyed(GAME WITH_RULES
               "function on_message(it)\n"
               "  for i = 1, it.data do room.tally{board = 'wins', user = 'bob', add = 1} end\n"
               "end",
               NULL);
    call("{op: profile, user: ada, key: a, value: x%09000d, token: t}", 0);
    assert_refused(
        ask(rig->admin, "{op: profile, user: ada, key: b, value: x%09000d, token: t}", 0),
        "too_large", "16384");
    call("{op: profile, user: ada, key: a, value: null, token: t}");
    call("{op: profile, user: ada, key: b, value: x%09000d, token: t}", 0);
    assert_int_equal(
        json_object_size(json_object_get(call("{op: profile, user: ada, token: t}"), "profile")),
        1);
    assert_refused(ask(rig->admin, "{op: tally, board: wins, add: 1, token: t}"), "bad_request",
                   "either");
    assert_refused(ask(rig->admin, "{op: tally, board: wins, add: 1, user: ada}"), "forbidden",
                   "admin");

    Peer *player = rig_connect(rig);
    join_as(player, "ada", "");
    call_as(player, "{op: say, data: 6000}");
    assert_near(score_of("bob"), 5000, 0);
    assert_contains(buffer_text(&rig->log), "500 short changes");
}

// Each win is in the room's state and on the board. Whatever is lost, they must agree.
#define COUNTING                                                                                   \
    "grace: 100" WITH_RULES "function on_tick()\n"                                                 \
    "  if math.random(4) > 1 then return end\n"                                                    \
    "  room.state{key = 'wins', value = (room.value('wins') or 0) + 1}\n"                          \
    "  room.tally{board = 'wins', user = room.name, add = 1}\n"                                    \
    "end"

static void pass_troubled_time(FakeDisk *disk, Random *random) {
    for (uint32_t spells = 1 + random_below(random, 6); spells--;) {
        disk->is_stuck = !random_below(random, 3);
        disk->fail_from = disk->calls + random_below(random, 30);
        disk->fail_until = disk->fail_from + !random_below(random, 4) * random_below(random, 9);
        rig_pass(rig, random_below(random, 700) * MILLISECOND);
        if (random_below(random, 2))
            fake_disk_run_jobs(disk);
    }
}

TEST(a_crash_never_counts_a_win_twice_nor_loses_one_that_was_answered) {
    for (uint64_t seed = 1; seed <= 12; seed++) {
        FakeDisk *disk = fake_disk_create();
        Random random = {seed};
        open_keyed(COUNTING, &disk->disk);
        rig_use_threads(rig, 2, 8 * MILLISECOND, seed);
        call("{op: open, room: second, scene: test, token: t}");
        for (int crashes = 1; crashes <= 6; crashes++) {
            call("{op: resume, token: t}");
            call("{op: resume, room: second, token: t}");
            call("{op: tally, board: wins, user: ada, add: 1, token: t}");
            pass_troubled_time(disk, &random);
            // Whatever the disk's thread had not begun, it now never does.
            disk->fail_from =
                random_below(&random, 2) ? disk->calls + random_below(&random, 4) : UINT32_MAX;
            disk->fail_until = UINT32_MAX;
            rig_kill(rig);
            if (random_below(&random, 2))
                fake_disk_lose_power(disk);
            disk->is_stuck = false;
            disk->fail_from = disk->fail_until = 0;
            assert_true(rig_start(rig, &(Error){0}));
            const char *const rooms[] = {"test", "second"};
            for (int i = 0; i < 2; i++) {
                call("{op: pause, room: %s, token: t}", rooms[i]);
                double wins = json_number_at(
                    json_object_get(call("{op: get, room: %s}", rooms[i]), "state"), "wins");
                assert_near(score_of(rooms[i]), wins, 0);
            }
            assert_near(score_of("ada"), crashes, 0);
        }
        assert_true(score_of("test") > 10);
        close_rig(NULL);
        fake_disk_destroy(disk);
    }
}

TEST(a_rank_is_one_more_than_the_number_of_higher_scores) {
    enum { USERS = 150 };

    static const double steps[] = {1, -1, 1, 0.1, 1e-9, -3.5, 1e12, -1e12, 0, 8192};
    Database *database = database_open(NULL, &(Error){0});
    Random random = {1};
    double scores[USERS] = {0};
    AccountRequests requests = {0};
    for (uint32_t i = 0; i < 8 * USERS; i++) {
        uint32_t user = i < USERS ? i : random_below(&random, USERS);
        AccountRequest tally = {ACCOUNT_TALLY, i + 1, .key = "wins",
                                .add = steps[random_below(&random, COUNT_OF(steps))]};
        snprintf(tally.user, sizeof tally.user, "%u", user);
        scores[user] += tally.add;
        list_push(&requests, tally);
    }
    for (uint32_t user = 0; user < USERS; user++) {
        AccountRequest read = {ACCOUNT_READ_BOARD, .key = "wins", .limit = 1};
        snprintf(read.user, sizeof read.user, "%u", user);
        list_push(&requests, read);
    }
    assert_true(database_run(database, &requests, &(Error){0}));
    for (uint32_t user = 0; user < USERS; user++) {
        json_t *results = requests.items[8 * USERS + user].results;
        double rank = 1,
               best = json_number_at(json_array_get(json_object_get(results, "rows"), 0), "score");
        for (uint32_t other = 0; other < USERS; other++)
            rank += scores[other] > scores[user];
        assert_near(json_number_at(json_object_get(results, "you"), "rank"), rank, 0);
        assert_true(rank == 1 ? best == scores[user] : best > scores[user]);
    }
    account_requests_free(&requests);
    database_close(database);
}

TEST(a_join_that_crosses_a_ban_does_not_stay) {
    for (uint64_t seed = 1; seed <= 30; seed++) {
        open_keyed(GAME, NULL);
        rig_use_threads(rig, 2, 20 * MILLISECOND, seed);
        char join[400];
        snprintf(join, sizeof join, "{op: join, scene: test, private: true, identity: '%s'}",
                 sign("{\"sub\": \"eve\"}", JWT_ALG_HS256, KEY));
        peer_ask(rig_connect(rig), join);
        rig_pass(rig, (Micros)(seed % 10) * 2 * MILLISECOND);
        call("{op: ban, user: eve, token: t}");
        rig_pass(rig, SECOND);
        assert_near(statistic("players"), 0, 0);
    }
}

TEST(rooms_whose_writes_to_a_profile_cross_agree_in_the_end) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        open_keyed(GAME WITH_RULES
                   "function on_message(it)\n"
                   "  if it.data > 0 then room.profile{player = it.player, key = 'n', value = "
                   "it.data} end\n"
                   "  room.state{key = 'n', value = room.profile(it.player).n}\n"
                   "end",
                   NULL);
        Peer *tabs[] = {rig_connect(rig), rig_connect(rig)};
        for (int i = 0; i < 2; i++)
            join_as(tabs[i], "ada", "scene: test, private: true");
        rig_use_threads(rig, 2, 20 * MILLISECOND, seed);
        peer_ask(tabs[0], "{op: say, data: 1}");
        peer_ask(tabs[1], "{op: say, data: 2}");
        rig_pass(rig, SECOND);
        json_t *stored = json_object_get(call("{op: profile, user: ada, token: t}"), "profile");
        for (int i = 0; i < 2; i++) {
            call_as(tabs[i], "{op: say, data: 0}");
            assert_near(state_number(tabs[i], "n"), json_number_at(stored, "n"), 0);
        }
    }
}

TEST(a_flood_of_changes_holds_up_neither_a_join_nor_a_modest_room) {
    FakeDisk *disk = fake_disk_create();
    open_keyed("player: {}" WITH_RULES
               "function on_tick() while room.name ~= 'test' and pcall(room.profile, {user = 'u', "
               "key = 'k', value = 1}) do end end\n"
               "function on_join(p) room.tally{board = 'wins', player = p.player} end",
               &disk->disk);
    for (int i = 0; i < 16; i++)
        call("{op: open, token: t, room: r%d, scene: test}", i);
    disk->is_stuck = true;
    const AccountQueue *queue = &rig->service->accounts;
    for (int i = 0; !account_queue_is_full_for(queue, UINT32_MAX); i++) {
        assert_true(i < 100);
        rig_pass(rig, SECOND / 4);
    }
    rig_pass(rig, SECOND);
    assert_false(account_queue_is_full(queue));
    Peer *ada = rig_connect(rig);
    char join[400];
    snprintf(join, sizeof join, "{op: join, identity: '%s'}",
             sign("{\"sub\": \"ada\"}", JWT_ALG_HS256, KEY));
    peer_ask(ada, join);
    for (int i = 0; i < 10 && !json_array_size(ada->replies); i++) {
        fake_disk_run_jobs(disk);
        rig_pass(rig, 5 * MILLISECOND);
    }
    assert_true(json_is_true(json_object_get(json_array_get(ada->replies, 0), "ok")));
    assert_true(queue->waiting.requests.count > 10000);
    assert_null(strstr(buffer_text(&rig->log), "too many changes"));
    disk->is_stuck = false;
    fake_disk_run_jobs(disk);
    close_rig(NULL);
    fake_disk_destroy(disk);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(only_a_sound_token_is_an_identity),
        CASE(a_guest_comes_back_as_the_same_user_and_nobody_else_gets_the_token),
        CASE(a_session_drops_a_guests_token_that_the_daemon_has_forgotten),
        CASE(without_guests_only_an_identity_or_the_token_gets_in),
        CASE(a_user_takes_back_a_seat_that_is_away_and_otherwise_gets_another),
        CASE(a_ban_evicts_from_every_room_and_lasts),
        CASE(a_profile_follows_its_user_through_rooms_and_works_in_on_leave),
        CASE(a_profile_has_a_limit_and_rules_a_rate),
        CASE(a_crash_never_counts_a_win_twice_nor_loses_one_that_was_answered),
        CASE(a_rank_is_one_more_than_the_number_of_higher_scores),
        CASE(a_join_that_crosses_a_ban_does_not_stay),
        CASE(rooms_whose_writes_to_a_profile_cross_agree_in_the_end),
        CASE(a_flood_of_changes_holds_up_neither_a_join_nor_a_modest_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
