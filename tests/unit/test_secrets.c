// What a player may know: sight, visible_to and private state.
#include "client/lib/prediction.h"
#include "tests/unit/support.h"

#define SEAT(at) "{at: [" at "], max_force: 30, damping: 1, layer: seen, hits: [seen, default]}"

// The players keep to the left, within 40 m. Nothing on the right is ever in their sight, and the
// ghosts among them touch nothing. Ids 1 to 6 are open, 7 to 12 are ghosts, and 13 to 22 are far.
// The open rope hangs still and no crowd forms, since the solver's substeps and its order of
// contacts depend on the whole world.
#define TWO_WORLDS                                                                                 \
    "size: [128, 40]\nsight: 15\nrewind: 0.5\nactions: [fire]\nmax_blow: 5\n"                      \
    "walls: [{points: [[40, 0], [40, 40]]}, {points: [[64, 0], [64, 40]]}]\n"                      \
    "zones: [{name: pond, box: [10, 0, 90, 20]}]\n"                                                \
    "player: [" SEAT("18, 20") ", " SEAT("21, 19") ", " SEAT(                                      \
        "20, 23") "]\n"                                                                            \
                  "movers:\n"                                                                      \
                  "  - {at: [22, 22], hits: []}\n"                                                 \
                  "  - {count: 3, area: [0, 0, 38, 40], speed: 9, layer: seen, hits: [seen, "      \
                  "default]}\n"                                                                    \
                  "  - {count: 2, area: [0, 0, 38, 40], speed: 9, shape: {box: [2, 1]}, layer: "   \
                  "seen}\n"                                                                        \
                  "  - {count: 6, area: [0, 0, 38, 40], sensor: true, visible_to: [blue, 99]}\n"   \
                  "  - {count: 10, area: [66, 0, 128, 40], speed: 9}\n"                            \
                  "links: [{type: rope, a: 1, b: [22, 30], length: 30}, {type: spring, a: 13, b: " \
                  "14, "                                                                           \
                  "stiffness: 5}]"

enum { FIRST_GHOST = 7, FIRST_FAR = 13, SECRET_MOVERS = 16, ROUNDS = 60 };

static Buffer *heard;

static void note_bytes(void *peer, const void *body, size_t length) {
    buffer_printf(heard, "\n%u at %lld: ", ((Peer *)peer)->connection, (long long)rig->now);
    buffer_add(heard, body, length);
}

static Peer *listener(const char *fields, bool is_binary) {
    Peer *peer = rig_connect(rig);
    peer->on_bytes = note_bytes;
    if (is_binary)
        peer_join(peer, fields);
    else if (fields)
        call_as(peer, "{op: join, %s}", fields);
    rig_pass(rig, 5 * MILLISECOND);
    return peer;
}

// Each world does one of these in each round, by its own dice. It may well be refused.
static void change_a_secret(Random *random) {
    uint32_t id = FIRST_GHOST + random_below(random, SECRET_MOVERS),
             number = random_below(random, 30), far = FIRST_FAR + random_below(random, 10);
    Peer *admin = rig->admin;
    switch (random_below(random, 9)) {
    case 0:
        ask(admin, "{op: set, token: t, mover: %u, at: [%u, %u]}", id,
            number + (id < FIRST_FAR ? 1 : 70), 1 + random_below(random, 38));
        break;
    case 1:
        ask(admin, "{op: set, token: t, mover: %u, velocity: [%u, 7], mass: %u}", id, number,
            number + 1);
        break;
    case 2:
        ask(admin, "{op: set, token: t, mover: %u, name: n%u, data: %u, shape: {box: [1, 2]}}", id,
            number % 4, number);
        break;
    case 3:
        ask(admin, "{op: push, token: t, mover: %u, force: [%u, 1], for: 1}", id, number);
        break;
    case 4:
        ask(admin, "{op: set, token: t, link: 5, stiffness: %u, breaks_at: %u}", number,
            10 * number);
        break;
    case 5: ask(admin, "{op: set, token: t, mover: %u, lifetime: 0.1}", far); break;
    case 6:
        ask(admin, "{op: state, token: t, key: k%u, value: %u, to: %s}", number % 3, number,
            number % 2 ? "rules" : "blue");
        break;
    case 7: ask(admin, "{op: remove, token: t, mover: %u}", id); break;
    default: ask(admin, "{op: timer, token: t, name: t%u, delay: 0.05}", number);
    }
}

static void ask_about(Peer *peer, Random *random, double tick) {
    uint32_t id = 1 + random_below(random, 24);
    Vec at = random_in_box(random, (Box){.high = {128, 40}});
    char commands[][200] = {"{op: get}",
                            "{op: geometry}",
                            "{op: pushes}",
                            "{op: players}",
                            "{op: rooms}",
                            "{op: query, box: [0, 0, 128, 40], touching: true}",
                            "{op: get, link: 5}",
                            "",
                            "",
                            "",
                            "",
                            "",
                            "",
                            "",
                            ""};
    snprintf(commands[7], 200, "{op: get, mover: %u}", id);
    snprintf(commands[8], 200, "{op: get, mover: n%u}", id % 4);
    snprintf(commands[9], 200, "{op: query, ray: [[%f, %f], [%f, 20]], radius: 2}", at.x, at.y,
             at.x < 40 ? 1.0 : 127.0);
    snprintf(commands[10], 200, "{op: query, circle: [%f, %f, 30], tick: %f}", at.x, at.y,
             greater(tick - id, 0));
    snprintf(commands[11], 200, "{op: push, mover: %u, force: [%u, 0], for: 0.2}", id, id % 3);
    snprintf(commands[12], 200, "{op: pull, mover: %u, to: null}", id);
    snprintf(commands[13], 200, "{op: view, follow: %u, radius: 50}", id);
    snprintf(commands[14], 200, "{op: get, after: %u}", id);
    peer_ask(peer, commands[random_below(random, COUNT_OF(commands))]);
}

// `shared` decides all that the players do and may know, and `secret` the rest.
static void play(uint64_t shared, uint64_t secret, bool leaks, Buffer *bytes) {
    heard = bytes;
    open_with(TWO_WORLDS, (ServiceConfig){.token = "t"});
    Random open = {shared}, hidden = {secret};
    for (int i = 0; i < 12; i++)
        change_a_secret(&hidden);
    const char *events =
        "events: [join, leave, enter, exit, lost, expired, break, contact, team, message]";
    char fields[200];
    snprintf(fields, sizeof fields, "{shapes: true, %s}", events);
    Peer *predicting = listener(fields, true),
         *plain = listener("{forecast: false, rate: 10}", true),
         *askers[] = {listener(events, false), listener("role: spectator", false),
                      listener(NULL, false)};
    call("{op: team, token: t, player: 1, team: red}");
    call("{op: team, token: t, player: 3, team: %s}", leaks ? "blue" : "red");
    for (int round = 0; round < ROUNDS; round++) {
        change_a_secret(&hidden);
        Vec force = vec_scale(random_in_disc(&open), 30);
        session_hold(round % 2 ? &plain->session : &predicting->session, HOLD_PUSH, 0, &force);
        session_predict(&predicting->session, (double)predicting->session.replica.tick, rig->now);
        // No honest client asks for the traits of what it has not seen.
        Input spy = {.predicts = true, .wanted.count = 24};
        for (uint32_t i = 0; i < spy.wanted.count; i++)
            spy.wanted.ids[i] = i + 1;
        Buffer body = {0};
        input_write(&spy, &body);
        peer_ask_bytes(plain, body.items, body.count);
        list_free(&body);
        call("{op: state, token: t, key: k%d, value: %d, to: %s}", round % 3, round,
             round % 2 ? "red" : "3");
        for (size_t i = 0; i < COUNT_OF(askers); i++) {
            ask_about(askers[i], &open, (double)plain->session.replica.tick);
            peer_ask(askers[i], "{op: ack, n: 0}");
            char ack[50];
            snprintf(ack, sizeof ack, "{op: ack, n: %zu}", json_array_size(askers[i]->snapshots));
            peer_ask(askers[i], ack);
        }
        rig_pass(rig, 50 * MILLISECOND);
    }
    assert_true(predicting->snapshot_count > ROUNDS && json_array_size(predicting->events) > 2);
    assert_int_equal(predicting->session.malformed + plain->session.malformed, 0);
}

static void print_around(const Buffer *bytes, uint32_t at) {
    for (uint32_t i = at > 200 ? at - 200 : 0; i < at + 200 && i < bytes->count; i++) {
        uint8_t byte = (uint8_t)bytes->items[i];
        print_error(i == at ? "<%02x>" : byte >= ' ' && byte <= '~' ? "%c" : "\\%02x", byte);
    }
    print_error("\n");
}

static bool worlds_look_alike(uint64_t seed, bool leaks) {
    Buffer first = {0}, second = {0};
    play(seed, 2 * seed, leaks, &first);
    play(seed, 2 * seed + 1, leaks, &second);
    bool are_alike = buffers_equal(&first, &second);
    for (uint32_t i = 0; !are_alike && !leaks && i < first.count && i < second.count; i++) {
        if (first.items[i] == second.items[i])
            continue;
        print_error("seed %d differs at %u:\n", (int)seed, i);
        print_around(&first, i);
        print_around(&second, i);
        break;
    }
    list_free(&first);
    list_free(&second);
    return are_alike;
}

TEST(two_worlds_that_differ_only_in_secrets_send_the_same_bytes) {
    for (uint64_t seed = 1; seed <= 20; seed++)
        assert_true(worlds_look_alike(seed, false));
    assert_false(worlds_look_alike(1, true));
}

static const char *known_to(Peer *peer) {
    static Buffer text;
    text.count = 0;
    size_t index;
    json_t *movers = json_object_get(call_as(peer, "{op: get}"), "movers"), *mover;
    json_array_foreach (movers, index, mover)
        buffer_printf(&text, "%s%s", index ? " " : "",
                      *json_text_at(mover, "name") ? json_text_at(mover, "name")
                                                   : json_text_at(mover, "label"));
    return buffer_text(&text);
}

static Peer *joined(const char *fields) {
    Peer *peer = rig_connect(rig);
    call_as(peer, "{op: join, %s}", fields);
    return peer;
}

#define FIELD                                                                                      \
    "size: [200, 60]\nsight: 10\nplayer: [{at: [10, 10]}, {at: [100, 10]}]\nmovers:\n"             \
    "  - {name: near, at: [20.4, 10]}\n  - {name: far, at: [10, 20.6]}\n"                          \
    "  - {name: hill, at: [140, 30], radius: 36, fixed: true, hits: []}\n"                         \
    "  - {name: flag, at: [95, 10], visible_to: [red]}\n"

TEST(sight_is_shared_in_a_team_and_reaches_a_large_movers_rim) {
    open_with(FIELD, (ServiceConfig){.token = "t", .paused = true});
    Peer *ada = joined("name: ada"), *bob = joined("name: red"),
         *watcher = joined("role: spectator");
    assert_string_equal(known_to(ada), "near ada");
    assert_string_equal(known_to(bob), "hill red");
    assert_string_equal(known_to(watcher), "");
    assert_string_equal(known_to(joined("role: spectator, token: t")),
                        "near far hill flag ada red");
    assert_null(json_object_get(call_as(ada, "{op: get}"), "hash"));
    call("{op: team, token: t, player: 1, team: red}");
    assert_string_equal(known_to(ada), "near ada");
    call("{op: team, token: t, player: 2, team: red}");
    assert_string_equal(known_to(ada), "near hill flag ada red");
    call("{op: set, token: t, mover: 6, visible_to: []}");
    assert_string_equal(known_to(ada), "near ada");
    assert_string_equal(known_to(bob), "near hill flag ada red");

    open_with(FIELD "spectators_see: true", (ServiceConfig){.token = "t"});
    assert_string_equal(known_to(joined("role: spectator")), "near far hill");
    assert_string_equal(known_to(rig->admin), "");
}

TEST(a_grid_finds_what_a_walk_over_all_movers_would) {
    for (int seed = 1; seed <= 12; seed++) {
        char scene[300];
        snprintf(scene, sizeof scene,
                 "{size: [300, 90], seed: %d, sight: %d, player: {area: [0, 0, 300, 90]},"
                 " movers: [{count: 8, radius: [2, 12]}, {count: 300, radius: [0.1, 1]}]}",
                 seed, seed * seed);
        open_with(scene, (ServiceConfig){.token = "t", .paused = true});
        Peer *player = joined("");
        json_t *all = json_object_get(call("{op: get, token: t}"), "movers"), *mover;
        Vec eye = json_to_vec(json_object_get(json_array_get(all, 308), "at"));
        size_t index, wanted = 0;
        json_array_foreach (all, index, mover)
            wanted += vec_distance(json_to_vec(json_object_get(mover, "at")), eye) <=
                      seed * seed + json_number_at(mover, "radius");
        assert_near(json_number_at(call_as(player, "{op: get}"), "count"), (double)wanted, 0);
    }
}

TEST(a_mover_that_is_hidden_later_vanishes_with_its_links_and_no_event_is_lost) {
    open_with("{player: {at: [5, 5]}, movers: [{name: a, at: [20, 20]}], links: [{type: rod, a: a, "
              "b: [20, 30]}]}",
              (ServiceConfig){.token = "t"});
    Peer *player = rig_connect(rig), *reader = joined("");
    peer_set_lag(player, 200 * MILLISECOND, 0);
    peer_join(player, "{}");
    rig_pass(rig, SECOND);
    call("{op: tell, token: t, data: before}");
    call("{op: set, token: t, mover: a, visible_to: []}");
    call("{op: tell, token: t, data: after}");
    rig_pass(rig, SECOND);
    assert_string_equal(describe_events(player, (const char *[]){"data"}, 1),
                        "join; message before; message after");
    assert_null(replica_find(&player->session.replica, 1));

    json_t *without = call_as(reader, "{op: geometry}");
    assert_int_equal(json_array_size(json_object_get(without, "links")), 0);
    call("{op: set, token: t, mover: a, visible_to: [1, 2]}");
    json_t *with =
        call_as(reader, "{op: geometry, since: %.0f}", json_number_at(without, "geometry"));
    assert_int_equal(json_array_size(json_object_get(with, "links")), 1);
    rig_pass(rig, SECOND);
    assert_non_null(replica_find(&player->session.replica, 1));
    call("{op: set, token: t, mover: a, visible_to: [2]}");
    json_t *gone = call_as(reader, "{op: geometry, since: %.0f}", json_number_at(with, "geometry"));
    assert_int_equal(json_array_size(json_object_get(gone, "removed")), 1);

    call("{op: tell, token: t, data: farewell}");
    call("{op: evict, token: t, player: 2}");
    rig_pass(rig, SECOND);
    assert_string_equal(describe_events(player, (const char *[]){"data"}, 1), "message farewell");
}

TEST(a_query_that_looks_back_finds_only_what_was_known_then) {
    open_with("{sight: 10, rewind: 1, player: {at: [10, 10]}, movers: [{at: [40, 10]}, {at: [12, "
              "12], visible_to: []}]}",
              (ServiceConfig){.token = "t", .paused = true});
    Peer *player = joined("");
    call("{op: step, ticks: 10, token: t}");
    call("{op: set, token: t, mover: 1, at: [15, 10]}");
    call("{op: set, token: t, mover: 2, visible_to: null}");
    call("{op: step, ticks: 10, token: t}");
    for (int tick = 5; tick < 20; tick += 10)
        assert_int_equal(
            json_array_size(json_object_get(
                call_as(player, "{op: query, box: [0, 0, 99, 59], tick: %d}", tick), "movers")),
            tick == 5 ? 1 : 3);
}

TEST(a_force_on_a_mover_that_has_gone_out_of_sight_can_still_end) {
    open_with("{sight: 10, player: {at: [10, 10]}, movers: [{at: [15, 10]}]}",
              (ServiceConfig){.token = "t"});
    Peer *player = rig_connect(rig);
    peer_join(player, "{}");
    session_hold(&player->session, HOLD_PUSH, 1, &(Vec){20, 0});
    rig_pass(rig, SECOND);
    assert_int_equal(json_array_size(json_object_get(call("{op: pushes, token: t}"), "pushes")), 1);
    assert_null(replica_find(&player->session.replica, 1));
    session_hold(&player->session, HOLD_PUSH, 1, NULL);
    rig_pass(rig, 100 * MILLISECOND);
    assert_int_equal(json_array_size(json_object_get(call("{op: pushes, token: t}"), "pushes")), 0);
}

TEST(a_players_value_wins_over_the_teams_and_the_rooms) {
    open_with("{}", (ServiceConfig){.token = "t"});
    Peer *peers[] = {rig_connect(rig), rig_connect(rig), rig_connect(rig)};
    for (int i = 0; i < 3; i++)
        peer_join(peers[i], "{}");
    rig_pass(rig, 100 * MILLISECOND);
    const char *const changes[][4] = {
        {"op: state, key: k, value: 0", "{\"k\":0}", "{\"k\":0}", "{\"k\":0}"},
        {"op: state, key: k, value: 1, to: 1", "{\"k\":1}", "{\"k\":0}", "{\"k\":0}"},
        {"op: state, key: k, value: 2, to: red", "{\"k\":1}", "{\"k\":0}", "{\"k\":0}"},
        {"op: team, player: 2, team: red", "{\"k\":1}", "{\"k\":2}", "{\"k\":0}"},
        {"op: team, player: 1, team: red", "{\"k\":1}", "{\"k\":2}", "{\"k\":0}"},
        {"op: state, key: k, value: null, to: 1", "{\"k\":2}", "{\"k\":2}", "{\"k\":0}"},
        {"op: state, key: k, value: null", "{\"k\":2}", "{\"k\":2}", "{}"},
        {"op: reset, clear: true", "{}", "{}", "{}"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        call("{token: t, %s}", changes[i][0]);
        rig_pass(rig, 100 * MILLISECOND);
        for (int player = 0; player < 3; player++)
            assert_string_equal(buffer_text(&peers[player]->session.replica.state),
                                changes[i][1 + player]);
    }
    assert_refused(ask(rig->admin, "{op: state, token: t, key: k, value: 1, to: 9}"), "not_found",
                   "player 9");
    assert_refused(ask(rig->admin, "{op: state, token: t, key: k, value: x%09000d, to: 1}", 0),
                   "too_large", "8192");
}

TEST(the_end_of_a_mover_that_is_known_by_its_rim_is_told) {
    open_with("sight: 5\nplayer: {at: [10, 10]}\nmovers: [{name: near, at: [20, 10], radius: 6, "
              "lifetime: 1}, {name: far, at: [40, 10], radius: 6, lifetime: 1}]",
              (ServiceConfig){.token = "t"});
    Peer *player = rig_connect(rig);
    peer_join(player, "{events: [expired]}");
    rig_pass(rig, 2 * SECOND);
    assert_string_equal(describe_events(player, (const char *[]){"name"}, 1), "expired near");
}

static void assert_contacts_end(const char *scene) {
    open_with(scene, (ServiceConfig){.token = "t"});
    Peer *player = rig_connect(rig);
    peer_join(player, "{events: [contact, separate]}");
    const char *const steps[][2] = {
        {"spawn, name: a, at: [10.2, 10], sensor: true", "contact 1 2"},
        {"set, mover: a, visible_to: []", "separate 1 2"},
        {"set, mover: a, visible_to: [1]", ""},
        {"set, mover: a, at: [15, 10]", ""},
        {"set, mover: a, at: [10.2, 10]", "contact 1 2"},
        {"set, mover: a, at: [50, 10]", "separate 1 2"},
        {"set, mover: a, at: [10.2, 10]", "contact 1 2"},
        {"remove, mover: a", "separate 1 2"},
        {"spawn, name: a, at: [10.2, 10], sensor: true, visible_to: []", ""},
        {"remove, mover: a", ""}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        call("{token: t, op: %s}", steps[i][0]);
        rig_pass(rig, SECOND / 2);
        assert_string_equal(events_of(player), steps[i][1]);
    }
}

TEST(a_contact_that_was_told_of_ends_when_its_mover_is_removed_or_hidden) {
    assert_contacts_end("player: {at: [10, 10]}");
    assert_contacts_end("sight: 9\nplayer: {at: [10, 10]}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(two_worlds_that_differ_only_in_secrets_send_the_same_bytes),
        CASE(sight_is_shared_in_a_team_and_reaches_a_large_movers_rim),
        CASE(a_grid_finds_what_a_walk_over_all_movers_would),
        CASE(a_mover_that_is_hidden_later_vanishes_with_its_links_and_no_event_is_lost),
        CASE(a_query_that_looks_back_finds_only_what_was_known_then),
        CASE(a_force_on_a_mover_that_has_gone_out_of_sight_can_still_end),
        CASE(a_players_value_wins_over_the_teams_and_the_rooms),
        CASE(the_end_of_a_mover_that_is_known_by_its_rim_is_told),
        CASE(a_contact_that_was_told_of_ends_when_its_mover_is_removed_or_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
