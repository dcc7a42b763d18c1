// What a lagged player is shown, against what the daemon later does. The clock is fake.
#include "client/lib/prediction.h"
#include "tests/unit/support.h"

#define PLAYER                                                                                     \
    "player: {name: me, at: [4, 7], radius: 1, mass: 5, damping: 3, max_force: 200, bounce: 0.5"
#define SHOVER "radius: 1, mass: 5, damping: 3, max_force: 200"
#define ROOM "size: [24, 14], actions: [kick], "
#define BALL "{name: thing, at: [9, 7], radius: 1, mass: 2, bounce: 0.6, damping: 0.8}"

// The stream has positions to 2 mm and speeds to 3 cm/s, and a prediction runs a fifth of a second.
#define PRECISION 0.005 // m

enum { MAX_TICKS = 1024, OWN = 0, THING = 1 };

// Each tick of the player's mover and of the one named "thing".
static Vec truth[MAX_TICKS][2];
static uint32_t ids[2];

typedef struct {
    double tick;
    Vec at[2];
    bool is_predicted[2];
    double cooldown;
    uint32_t contacts;
} Drawn;

static LIST(Drawn) frames;
static Peer *player;

// No snapshot comes for a tick in which nothing moved.
static void note_truth(void *peer) {
    const Replica *replica = &((Peer *)peer)->session.replica;
    for (int i = 0; i < 2; i++) {
        const StreamMover *mover = replica_find(replica, ids[i]);
        for (uint64_t tick = replica->tick; mover && tick < MAX_TICKS; tick++)
            truth[tick][i] = stream_position(mover);
    }
}

static Drawn draw(void) {
    rig_pass(rig, SECOND / 60);
    const Prediction *prediction =
        session_predict(&player->session, (double)player->session.replica.tick - 3, rig->now);
    Drawn drawn = {0};
    if (!prediction)
        return drawn;
    drawn = (Drawn){prediction->tick, .cooldown = prediction->cooldowns[0],
                    .contacts = prediction->contacts.count};
    list_each (mover, &prediction->movers) {
        for (int i = 0; i < 2; i++) {
            if (mover->id == ids[i]) {
                drawn.at[i] = (Vec){mover->x, mover->y};
                drawn.is_predicted[i] = mover->is_predicted != 0;
            }
        }
    }
    list_push(&frames, drawn);
    return drawn;
}

static Drawn draw_for(double seconds) {
    for (int frame = 1; frame < seconds * 60; frame++)
        draw();
    return draw();
}

static void take_seat(Micros lag, Micros jitter) {
    Peer *observer = rig_connect(rig);
    observer->on_snapshot = note_truth;
    peer_join(observer, "{role: spectator, rate: 60}");
    peer_set_lag(player = rig_connect(rig), lag, jitter);
    peer_join(player, "{shapes: true}");
    rig_pass(rig, SECOND / 2);
    ids[OWN] = see("me").id;
    ids[THING] = see("thing").id;
    note_truth(observer);
    draw_for(2);
    frames.count = 0;
}

static void start(const char *scene, Micros lag, Micros jitter) {
    open_live("%s", scene);
    take_seat(lag, jitter);
}

static void push(double x, double y) {
    session_hold(&player->session, HOLD_PUSH, 0, &(Vec){x, y});
}

static double error_of(const Drawn *drawn, int which) {
    size_t tick = (size_t)drawn->tick;
    assert_true(tick + 1 < MAX_TICKS);
    return vec_distance(drawn->at[which], vec_lerp(truth[tick][which], truth[tick + 1][which],
                                                   drawn->tick - (double)tick));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Of the player's mover, once the daemon has caught up.
static double error_at_share(double share) {
    rig_pass(rig, SECOND);
    LIST(double) errors = {0};
    list_each (drawn, &frames)
        list_push(&errors, error_of(drawn, OWN));
    list_sort(&errors, compare_doubles);
    double error = errors.items[(size_t)(share * (errors.count - 1))];
    list_free(&errors);
    return error;
}

static void wander(uint64_t seed, double seconds) {
    Random random = {seed};
    for (int turn = 0; turn < seconds * 4; turn++) {
        Vec force = polar(200, random_between(&random, -1, 1) * (turn < 4 ? 15 : 180));
        push(force.x, force.y);
        session_press(&player->session, turn % 3 == 2, NULL, rig->now);
        draw_for(0.25);
    }
}

TEST(a_lone_player_is_shown_what_the_daemon_will_do) {
    const char *const scenes[] = {
        "{" ROOM PLAYER "}, movers: [" BALL "]}",
        "{" ROOM PLAYER
        ", moves: {kick: {type: kick, impulse: 9, reach: 2, cooldown: 1}}}, movers: [" BALL "]}",
        "{" ROOM PLAYER ", moves: {kick: {type: dash, impulse: 20}}}, movers: [" BALL
        "], zones: [{circle: [9, 7, 4], drag: 2, wind: [0, 9]}]}",
        "{" ROOM PLAYER ", max_speed: 3}, floor: 1, floor_static: 2, movers: [" BALL "]}",
        "{" ROOM PLAYER "}, movers: [" BALL ", {at: [20, 12], attracts: 300, fixed: true}]}",
        "{" ROOM PLAYER "}, movers: [" BALL "], links: [{type: rope, a: thing, b: [12, 7]}]}",
        "{" ROOM PLAYER "}, movers: [{name: thing, at: [9, 7], shape: {box: [2, 2]}, mass: 4, "
        "bounce: 0, damping: 1}]}",
        "{" ROOM PLAYER "}, movers: [{name: thing, at: [8, 8], shape: {box: [0.3, 5]}, mass: 4, "
        "bounce: 0}], links: [{type: hinge, a: thing, b: [8, 5.5]}]}",
        "{" ROOM PLAYER ", shape: {box: [2, 1]}, control: {type: vehicle, grip: 2}}, movers: [" BALL
        "]}",
        "{" ROOM PLAYER
        ", control: {type: walker, speed: 3}}, gravity: [0, -20], movers: [{name: thing, at: [8, "
        "3], shape: {box: [15, 0.5]}, fixed: true, velocity: [0, 0.2]}]}",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        start(scenes[i], 150 * MILLISECOND, 0);
        wander(i, 6);
        assert_between(error_at_share(0.9), 0, PRECISION);
        assert_between(error_at_share(1), 0, 0.08);
    }
}

TEST(a_key_shows_within_two_frames_at_any_lag) {
    for (Micros lag = 0; lag <= 300 * MILLISECOND; lag += 150 * MILLISECOND) {
        start("{" ROOM PLAYER "}, movers: [" BALL "]}", lag, 0);
        push(200, 0);
        assert_true(draw_for(2 / 60.0).at[OWN].x > 4);
    }
}

TEST(jitter_costs_little_and_a_stall_is_got_over) {
    start("{" ROOM PLAYER "}, movers: [" BALL "]}", 300 * MILLISECOND, 40 * MILLISECOND);
    wander(1, 3);
    assert_between(error_at_share(0.9), 0, 0.1);
    player->is_frozen = true;
    wander(2, 1);
    player->is_frozen = false;
    wander(3, 3);
    frames.count = 0;
    wander(4, 2);
    assert_between(error_at_share(0.9), 0, 0.1);
}

TEST(an_impulse_blends_in_and_a_teleport_does_not) {
    start("{" ROOM PLAYER "}, movers: [" BALL "]}", 150 * MILLISECOND, 0);
    call("{op: impulse, mover: me, impulse: [0, 30]}");
    Drawn last = draw();
    for (int frame = 0; frame < 90; frame++) {
        Drawn drawn = draw();
        assert_between(drawn.at[OWN].y - last.at[OWN].y, -0.005, 0.3);
        last = drawn;
    }
    assert_near(last.at[OWN].y, 9, 0.05);

    call("{op: set, mover: me, at: [20, 3], velocity: [0, 0]}");
    for (int frame = 0; frame < 30; frame++) {
        last = draw();
        assert_true(fabs(last.at[OWN].x - 4) < 0.01 || fabs(last.at[OWN].x - 20) < 0.01);
    }
    assert_vec(last.at[OWN], 0.01, 20, 3);

    call("{op: reset}");
    ids[OWN] = see("me").id;
    assert_vec(draw_for(1.5).at[OWN], 0.01, 4, 7);
}

TEST(a_force_that_the_daemon_has_ended_is_not_predicted) {
    start("{size: [90, 14], " PLAYER "}, movers: [{name: thing, at: [4, 11], damping: 3}]}",
          150 * MILLISECOND, 0);
    push(60, 0);
    session_hold(&player->session, HOLD_PUSH, ids[THING], &(Vec){9, 0});
    draw_for(1);
    call("{op: release}");
    Drawn drawn = draw_for(3);
    assert_between(vec_distance(drawn.at[OWN], see("me").at), 0, 0.01);
    assert_between(vec_distance(drawn.at[THING], see("thing").at), 0, 0.01);
}

TEST(a_mover_is_predicted_only_when_it_is_near_and_may_be) {
    start("{size: [90, 14], " PLAYER "}, movers: [{name: thing, at: [80, 7]}]}", 150 * MILLISECOND,
          0);
    assert_true(draw().is_predicted[OWN]);
    assert_false(draw().is_predicted[THING]);
    call("{op: set, mover: thing, at: [7, 7]}");
    assert_true(draw_for(1).is_predicted[THING]);
    call("{op: set, mover: thing, predict: false}");
    assert_false(draw_for(1.5).is_predicted[THING]);
}

TEST(a_contact_is_told_once_and_a_cooldown_at_once) {
    start("{" ROOM PLAYER ", moves: {kick: {type: kick, impulse: 0, cooldown: 2}}}, movers: [" BALL
          "]}",
          150 * MILLISECOND, 0);
    push(200, 0);
    draw_for(0.4);
    push(0, 0);
    draw_for(1);
    uint32_t contacts = 0;
    list_each (drawn, &frames)
        contacts += drawn->contacts;
    assert_int_equal(contacts, 1);

    session_press(&player->session, 1, NULL, rig->now);
    assert_near(draw_for(0.05).cooldown, 1.97, 0.04);
    assert_near(draw_for(1).cooldown, 0.97, 0.04);
}

TEST(a_shot_is_judged_by_what_the_screen_showed) {
    for (int is_predicted = 0; is_predicted < 2; is_predicted++) {
        char scene[512];
        snprintf(scene, sizeof scene,
                 "size: [24, 14]\nactions: [fire]\nrewind: 0.5\n" PLAYER "}\n"
                 "movers: [{name: thing, at: [6, 3], velocity: [0, 9], bounce: 1, predict: "
                 "%s}]" WITH_RULES "function on_input(e) if e.pressed[1] and room.query{circle = "
                 "{e.aim[1], e.aim[2], 0.1}, tick = e.seen}.movers[1]\n"
                 "then room.state{key = 'hits', value = (room.value('hits') or 0) + 1} end end",
                 is_predicted ? "true" : "false");
        start(scene, 150 * MILLISECOND, 0);
        for (int shot = 0; shot < 20; shot++) {
            Drawn drawn = draw_for(0.2);
            Vec aim = drawn.is_predicted[THING] ? drawn.at[THING]
                                                : truth[(size_t)player->session.seen][THING];
            assert_int_equal(drawn.is_predicted[THING], is_predicted);
            session_press(&player->session, 1, &aim, rig->now);
            session_press(&player->session, 0, &aim, rig->now);
        }
        draw_for(0.5);
        assert_near(json_number_at(json_object_get(call("{op: get}"), "state"), "hits"), 20, 0);
    }
}

TEST(a_crowd_is_predicted_only_near_the_player) {
    start("{size: [60, 40], " PLAYER "}, movers: [" BALL ", {count: 1500, radius: 0.3, speed: 2}]}",
          150 * MILLISECOND, 0);
    const Prediction *prediction =
        session_predict(&player->session, player->session.seen, rig->now);
    assert_between(prediction->movers.count, 20, 400);
    assert_true(draw().is_predicted[OWN]);
}

#define CROWDED                                                                                    \
    "{size: [200, 200], player: {name: me, at: [90, 100], mass: 5, max_force: 200, damping: 1}, "  \
    "movers: [{name: thing, at: [20, 100], fixed: true}, {count: 700, radius: 0.2, area: [70, "    \
    "105, 110, 130]}]}"

TEST(a_rope_holds_when_its_far_end_is_behind_a_crowd_or_out_of_view) {
    for (int is_in_view = 0; is_in_view < 2; is_in_view++) {
        start(CROWDED, 150 * MILLISECOND, 0);
        call("{op: spawn, link: {type: rope, a: me, b: thing}}");
        if (!is_in_view) {
            json_t *view = yaml_value("{op: view, box: [80, 90, 120, 140]}");
            session_request(&player->session, view, rig->now);
            json_decref(view);
        }
        draw_for(2);
        push(200, 0);
        for (int frame = 0; frame < 60; frame++) {
            Drawn drawn = draw();
            assert_int_equal(drawn.is_predicted[OWN], is_in_view);
            assert_between(drawn.at[OWN].x, 0, 90.02);
        }
    }
}

TEST(a_far_attractor_pulls_through_a_crowd) {
    start(CROWDED, 150 * MILLISECOND, 0);
    call("{op: set, mover: thing, attracts: 50000}");
    draw_for(1);
    frames.count = 0;
    draw_for(1);
    assert_between(error_at_share(0.9), 0, 0.02);
}

TEST(a_mover_that_is_spawned_in_the_way_is_soon_bumped_into) {
    start("{" ROOM PLAYER "}, movers: [{name: thing, at: [20, 2]}]}", 150 * MILLISECOND, 0);
    call("{op: spawn, at: [11, 7], radius: 1, fixed: true}");
    push(200, 0);
    for (int frame = 0; frame < 90; frame++)
        assert_between(draw().at[OWN].x, 0, 9.08);
    assert_near(draw().at[OWN].x, 9, 0.05);
}

TEST(two_lagged_players_shove_one_ball) {
    start("{" ROOM "player: [{name: me, at: [4, 7], " SHOVER "}, {at: [14, 7], " SHOVER "}], "
          "movers: [{name: thing, at: [9, 7], radius: 1, mass: 8, damping: 2, bounce: 0}]}",
          150 * MILLISECOND, 0);
    Peer *rival = rig_connect(rig);
    peer_set_lag(rival, 150 * MILLISECOND, 0);
    peer_join(rival, "{}");
    draw_for(1);
    frames.count = 0;
    push(100, 0);
    for (int turn = 0; turn < 6; turn++) {
        session_hold(&rival->session, HOLD_PUSH, 0, &(Vec){turn % 2 ? -80 : -130, 0});
        draw_for(0.7);
    }
    rig_pass(rig, SECOND);
    assert_true(frames.items[frames.count - 1].is_predicted[THING]);
    list_each (drawn, &frames) {
        if (!drawn->is_predicted[THING])
            continue;
        assert_between(vec_distance(drawn->at[OWN], drawn->at[THING]), 2 - 0.12, INFINITY);
        assert_between(error_of(drawn, THING), 0, 0.3);
    }
}

// Of forces that stay as they are, once the snapshots have told of them.
static void assert_foreseen(int which) {
    draw_for(1);
    Drawn drawn = draw();
    rig_pass(rig, SECOND);
    assert_true(drawn.is_predicted[which]);
    assert_between(error_of(&drawn, which), 0, PRECISION);
}

TEST(a_wind_that_the_player_holds_by_a_command_is_foreseen) {
    start("{" ROOM PLAYER "}, max_blow: 20, movers: [" BALL "]}", 150 * MILLISECOND, 0);
    json_t *blow = yaml_value("{op: blow, force: [0, 20], for: 5}");
    session_request(&player->session, blow, rig->now);
    json_decref(blow);
    assert_foreseen(OWN);
}

// Snapshots name the first three forces on a mover, and give the rest as one sum.
TEST(a_force_counts_once_however_many_others_hold_one) {
    for (int others = 2; others <= 4; others++) {
        for (int blows = 0; blows < 2; blows++) {
            open_live("{size: [90, 90], max_blow: 20, player: [%.*s{name: me, at: [9, 9], mass: 5, "
                      "damping: 3}], movers: "
                      "[{name: thing, at: [20, 20], mass: 5, damping: 3, max_force: 20}]}",
                      4 * others, "{}, {}, {}, {}, ");
            HoldKind kind = blows ? HOLD_BLOW : HOLD_PUSH;
            uint32_t mover = blows ? 0 : see("thing").id;
            for (int i = 0; i < others; i++) {
                Peer *other = rig_connect(rig);
                peer_join(other, "{}");
                session_hold(&other->session, kind, mover, &(Vec){1, 0});
            }
            take_seat(150 * MILLISECOND, 0);
            session_hold(&player->session, kind, mover, &(Vec){0, 30});
            assert_foreseen(blows ? OWN : THING);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_lone_player_is_shown_what_the_daemon_will_do),
        CASE(a_key_shows_within_two_frames_at_any_lag),
        CASE(jitter_costs_little_and_a_stall_is_got_over),
        CASE(an_impulse_blends_in_and_a_teleport_does_not),
        CASE(a_force_that_the_daemon_has_ended_is_not_predicted),
        CASE(a_mover_is_predicted_only_when_it_is_near_and_may_be),
        CASE(a_contact_is_told_once_and_a_cooldown_at_once),
        CASE(a_shot_is_judged_by_what_the_screen_showed),
        CASE(a_crowd_is_predicted_only_near_the_player),
        CASE(a_rope_holds_when_its_far_end_is_behind_a_crowd_or_out_of_view),
        CASE(a_far_attractor_pulls_through_a_crowd),
        CASE(a_mover_that_is_spawned_in_the_way_is_soon_bumped_into),
        CASE(two_lagged_players_shove_one_ball),
        CASE(a_wind_that_the_player_holds_by_a_command_is_foreseen),
        CASE(a_force_counts_once_however_many_others_hold_one),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    list_free(&frames);
    return failures;
}
