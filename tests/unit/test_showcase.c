// The built-in scenes sofa, yard and orbits, played as their `about` lines say.
#include "tests/unit/support.h"

typedef struct {
    Peer *peer;
    int mover;
} Player;

static Player seat_player(void) {
    Peer *peer = rig_connect(rig);
    return (Player){peer, (int)json_number_at(call_as(peer, "{op: join, rate: 1}"), "mover")};
}

static json_t *room_state(void) {
    return json_object_get(call("{op: get, after: 4000000000}"), "state");
}

static Vec turned(Vec v, double angle) {
    return (Vec){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle)};
}

// Places on the sofa, about its centre of mass.
static const Vec ENDS[] = {{3.13, -1.27}, {-1.27, 3.13}}, CORNER = {-2, -2}, CENTRE = {0, 0};

static Vec on_sofa(Vec point) {
    Vec arm = turned(point, see("sofa").angle), at = see("sofa").at;
    return (Vec){at.x + arm.x, at.y + arm.y};
}

static void pull_sofa(Player player, Vec point, Vec to, double seconds) {
    call_as(player.peer, "{op: pull, mover: sofa, point: [%f, %f], to: [%f, %f], for: %f}", point.x,
            point.y, to.x, to.y, seconds);
}

// Stands the player just behind a place on the sofa, and pushes from there for two seconds.
static void shove_sofa(Player player, Vec point, double degrees) {
    Vec at = on_sofa(point), way = polar(1, degrees);
    json_t *hit =
        json_object_get(call("{op: query, ray: [[%f, %f], [%f, %f]], radius: 0.8, ignore: %d}",
                             at.x - 7 * way.x, at.y - 7 * way.y, at.x, at.y, player.mover),
                        "hit");
    assert_int_equal((int)json_number_at(hit, "mover"), see("sofa").id);
    double back = 7.05 - json_number_at(hit, "distance");
    call("{op: set, mover: %d, at: [%f, %f], velocity: [0, 0]}", player.mover, at.x - back * way.x,
         at.y - back * way.y);
    call_as(player.peer, "{op: push, force: '1000@%f', for: 2}", degrees);
}

typedef struct {
    Vec at;
    double degrees;
} Waypoint;

// Two players take an end each, and lead the sofa to each waypoint in turn until it is delivered.
static void carry(const Player players[2], const Waypoint *course, size_t count, double speed) {
    Waypoint from = {see("sofa").at, see("sofa").angle * 180 / PI};
    for (const Waypoint *to = course; to < course + count; from = *to++) {
        double way = vec_distance(from.at, to->at) + fabs(to->degrees - from.degrees) / 20;
        for (int step = 0; step * speed / 5 < way + speed; step++) {
            double share = fmin(step * speed / 5 / way, 1);
            Vec at = {from.at.x + share * (to->at.x - from.at.x),
                      from.at.y + share * (to->at.y - from.at.y)};
            double angle = (from.degrees + share * (to->degrees - from.degrees)) * PI / 180;
            for (int i = 0; i < 2; i++) {
                Vec arm = turned(ENDS[i], angle);
                pull_sofa(players[i], ENDS[i], (Vec){at.x + arm.x, at.y + arm.y}, 0.4);
            }
            run_ticks(12);
            if (strcmp(json_text_at(room_state(), "sofa"), "delivered") == 0)
                return;
        }
    }
}

// At each door, one arm goes through and the sofa makes a quarter turn round the post.
static const Waypoint COURSE[] = {
    {{18, 8.7}, 0},      {{25.9, 8.7}, 0},    {{26.1, 8.7}, 90},   {{42.1, 8.7}, 90},
    {{42.1, 15.9}, 90},  {{42.1, 16.1}, 180}, {{42.1, 22.3}, 180}, {{26.1, 22.3}, 180},
    {{25.9, 22.3}, 270}, {{10, 23}, 270},
};

TEST(one_player_cannot_move_the_sofa) {
    const Vec points[] = {ENDS[0], ENDS[1], CORNER};
    open_paused("sofa");
    Player player = seat_player();
    seat_player(); // who only looks on
    Vec start = see("sofa").at;
    double angle = see("sofa").angle;
    // The mouse at one place and the keys at another, together or as a couple.
    for (size_t held = 0; held < COUNT_OF(points); held++)
        for (size_t shoved = 0; shoved < COUNT_OF(points); shoved++)
            for (int degrees = 0; degrees < 360; degrees += 90) {
                Vec at = on_sofa(points[held]), way = polar(10, degrees);
                pull_sofa(player, points[held], (Vec){at.x + way.x, at.y + way.y}, 2);
                shove_sofa(player, points[shoved], 180);
                run_for(2);
                assert_same_vec(see("sofa").at, start, 1e-6);
                assert_near(see("sofa").angle, angle, 1e-6);
            }
    assert_near(json_number_at(room_state(), "time left"), 120, 0);
}

TEST(two_players_move_the_sofa_with_keys_alone_until_one_stops) {
    open_paused("sofa");
    Player players[] = {seat_player(), seat_player()};
    Vec start = see("sofa").at;
    shove_sofa(players[0], ENDS[0], 180);
    shove_sofa(players[1], CORNER, 180);
    run_for(2);
    assert_true(see("sofa").at.x < start.x - 1);

    call_as(players[0].peer, "{op: push, force: [-300, 0], for: 5}");
    pull_sofa(players[0], CENTRE, (Vec){0, start.y}, 5);
    run_for(1.5);
    Vec left_at = see("sofa").at;
    run_for(3);
    assert_same_vec(see("sofa").at, left_at, 1e-6);
}

// Whether two players can drag it through the door between these points, if it cannot turn.
static bool slides_through(int degrees, Vec from, Vec to) {
    open_paused("sofa");
    call("{op: set, mover: sofa, at: [%f, %f], angle: %f, spin: false}", from.x, from.y,
         degrees * PI / 180);
    for (int i = 0; i < 2; i++)
        pull_sofa(seat_player(), CENTRE, to, 10);
    run_for(10);
    assert_true(vec_distance(see("sofa").at, from) > 1);
    return vec_distance(see("sofa").at, to) < 4;
}

TEST(the_sofa_must_be_turned_to_fit_the_doors) {
    const Vec hall = {19, 7}, kitchen = {36, 7};
    assert_false(slides_through(90, hall, kitchen));
    for (int degrees = 0; degrees < 360; degrees += 15)
        assert_false(slides_through(degrees, hall, kitchen) &&
                     slides_through(degrees, (Vec){43.8, 9}, (Vec){43.8, 26}));
}

TEST(two_players_deliver_the_sofa_and_the_best_time_stays) {
    open_paused("sofa");
    Player players[] = {seat_player(), seat_player()};
    Vec start = see("sofa").at;
    double best[2];
    for (int round = 0; round < 2; round++) {
        carry(players, COURSE, COUNT_OF(COURSE), round ? 1.1 : 1.5);
        assert_string_equal(json_text_at(room_state(), "sofa"), "delivered");
        best[round] = json_number_at(room_state(), "best time");
        run_for(6);
        assert_same_vec(see("sofa").at, start, 1e-6);
        assert_near(json_number_at(room_state(), "time left"), 120, 0);
    }
    assert_between(best[0], 40, 90);
    assert_near(best[1], best[0], 0);
}

TEST(the_sofa_goes_back_when_time_is_up) {
    open_paused("sofa");
    Player players[] = {seat_player(), seat_player()};
    Vec start = see("sofa").at;
    for (int i = 0; i < 2; i++)
        pull_sofa(players[i], CENTRE, (Vec){20, 8}, 3);
    run_for(100);
    assert_true(see("sofa").at.x > start.x + 2);
    assert_near(json_number_at(room_state(), "time left"), 20, 1);
    run_for(22);
    assert_string_equal(json_text_at(room_state(), "sofa"), "too late");
    run_for(5);
    assert_same_vec(see("sofa").at, start, 1e-6);
    assert_null(json_object_get(room_state(), "best time"));
}

static size_t link_count(void) {
    return json_array_size(json_object_get(call("{op: geometry}"), "links"));
}

TEST(the_yard_left_alone_rests_but_for_the_cart) {
    open_paused("yard");
    size_t links = link_count();
    uint32_t count, cart = see("cart").id, parcel = see("parcel").id;
    Seen before[64];
    const Seen *movers = see_all(&count);
    assert_in_range(count, 30, COUNT_OF(before));
    memcpy(before, movers, count * sizeof(*movers));
    double west = INFINITY, east = 0;
    run_for(30);
    for (int second = 0; second < 30; second++) {
        run_for(1);
        west = fmin(west, see("cart").at.x);
        east = fmax(east, see("cart").at.x);
    }
    assert_between(east - west, 5, 10);
    assert_int_equal(link_count(), links);
    movers = see_all(&count);
    for (uint32_t i = 0; i < count; i++) {
        // The cart's two wheels come next after it, and the parcel tips the see-saw.
        if (movers[i].id >= cart && movers[i].id <= cart + 2)
            continue;
        assert_near(movers[i].speed + fabs(movers[i].omega), 0, 0.02);
        assert_same_vec(movers[i].at, before[i].at, movers[i].id == parcel ? 1.5 : 0.15);
    }
}

TEST(the_cart_stops_and_goes) {
    open_paused("yard");
    Player player = seat_player();
    for (int press = 0; press < 2; press++) {
        call_as(player.peer, "{op: say, data: stop or go}");
        run_for(1.5);
        assert_near(see("cart").speed, press ? 2.4 : 0, 0.1);
    }
}

TEST(the_bridge_holds_players_but_not_the_anvil) {
    open_paused("yard");
    size_t links = link_count();
    Player players[6];
    // They dive on to it, and go on pressing down.
    for (int i = 0; i < 6; i++) {
        players[i] = seat_player();
        call("{op: set, mover: %d, at: [%f, 22]}", players[i].mover, 12.5 + 1.7 * i);
        call_as(players[i].peer, "{op: push, force: [0, -1000], for: 6}");
    }
    run_for(6);
    assert_int_equal(link_count(), links);
    uint32_t count;
    const Seen *movers = see_all(&count);
    for (uint32_t i = count - 6; i < count; i++)
        assert_between(movers[i].at.y, 13, 20);

    call_as(players[0].peer, "{op: say, data: reset}");
    call_as(players[0].peer, "{op: pull, mover: anvil, to: [17, 18], for: 10}");
    run_for(12);
    assert_true(link_count() < links);
    assert_true(see("anvil").at.y < 5);
    assert_string_equal(json_text_at(room_state(), "bridge"), "broken");
    call_as(players[0].peer, "{op: say, data: reset}");
    assert_int_equal(link_count(), links);
    assert_string_equal(json_text_at(room_state(), "bridge"), "whole");
}

TEST(the_dominoes_fall_in_a_row) {
    open_paused("yard");
    call_as(seat_player().peer, "{op: pull, mover: first, point: [0, 1], to: [4, 2], for: 0.5}");
    run_for(10);
    assert_true(see("last").at.y < 0.6);
}

TEST(the_see_saw_throws_the_parcel) {
    open_paused("yard");
    run_for(5);
    Player player = seat_player();
    call("{op: set, mover: %d, at: [27, 14]}", player.mover);
    call_as(player.peer, "{op: push, force: [0, -1000], for: 2}");
    double highest = 0;
    for (int look = 0; look < 30; look++) {
        run_ticks(6);
        highest = fmax(highest, see("parcel").at.y);
    }
    assert_true(highest > 5);
}

TEST(the_wrecking_ball_brings_the_crates_down) {
    open_paused("yard");
    Vec top = see("top").at;
    call_as(seat_player().peer, "{op: pull, mover: ball, to: [54, 10], for: 4}");
    run_for(14);
    assert_true(see("top").at.y < top.y - 1);
}

static const char *const PLANETS[] = {"ember", "pearl", "marble", "giant"};

enum { PERIOD = 1, AXIS, RATIO };

static double measured(size_t planet, size_t column) {
    json_t *row = json_array_get(json_object_get(room_state(), "orbits"), planet + 1);
    return json_number_value(json_array_get(row, column));
}

TEST(the_planets_keep_their_orbits_for_ten_minutes) {
    const double axes[] = {8.8, 15, 23, 34};
    open_paused("orbits");
    for (int look = 0; look < 120; look++) {
        run_for(5);
        for (size_t i = 0; i < COUNT_OF(PLANETS); i++)
            assert_near(vec_distance(see(PLANETS[i]).at, see("sun").at) / axes[i], 1, 0.12);
    }
    for (size_t i = 0; i < COUNT_OF(PLANETS); i++) {
        assert_near(measured(i, AXIS) / axes[i], 1, 0.02);
        assert_near(measured(i, PERIOD) / (0.2 * pow(axes[i], 1.5)), 1, 0.03);
        assert_near(measured(i, RATIO), 0.04, 0.0005);
    }
}

TEST(a_nudge_changes_the_period_but_not_keplers_ratio) {
    open_paused("orbits");
    Player player = seat_player();
    call_as(player.peer, "{op: pull, mover: pearl, to: [0, 65], for: 0.2}");
    run_for(45);
    assert_between(fabs(measured(1, PERIOD) - 11.6), 0.5, 5);
    assert_near(measured(1, RATIO), 0.04, 0.0005);
    uint32_t count;
    const Seen *movers = see_all(&count);
    Vec ship = movers[count - 1].at;
    assert_near(vec_distance(ship, see("sun").at), 45, 1);

    call_as(player.peer, "{op: say, data: reset}");
    run_for(15);
    assert_near(measured(1, PERIOD), 11.6, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(one_player_cannot_move_the_sofa),
        CASE(two_players_move_the_sofa_with_keys_alone_until_one_stops),
        CASE(the_sofa_must_be_turned_to_fit_the_doors),
        CASE(two_players_deliver_the_sofa_and_the_best_time_stays),
        CASE(the_sofa_goes_back_when_time_is_up),
        CASE(the_yard_left_alone_rests_but_for_the_cart),
        CASE(the_cart_stops_and_goes),
        CASE(the_bridge_holds_players_but_not_the_anvil),
        CASE(the_dominoes_fall_in_a_row),
        CASE(the_see_saw_throws_the_parcel),
        CASE(the_wrecking_ball_brings_the_crates_down),
        CASE(the_planets_keep_their_orbits_for_ten_minutes),
        CASE(a_nudge_changes_the_period_but_not_keplers_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
