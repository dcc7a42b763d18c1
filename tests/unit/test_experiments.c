// Steps that act and observe, saves, and the end of a contact.
#include "tests/unit/support.h"

#define CART "movers: [{name: cart, at: [10, 10], mass: 2}, {name: post, at: [13, 10]}]\n"

static json_t *item(json_t *reply, const char *list, size_t index) {
    return json_array_get(json_object_get(reply, list), index);
}

static size_t count_of(json_t *reply, const char *list) {
    return json_array_size(json_object_get(reply, list));
}

static double tick_now(void) {
    return json_number_at(call("{op: get}"), "tick");
}

TEST(one_step_acts_runs_and_observes) {
    open_paused(CART WITH_RULES "function on_contact() room.state{key = 'hit', value = true} end");
    json_t *reply = call("{op: step, ticks: 120, every: 30, movers: [cart], events: [contact], "
                         "before: [{op: push, mover: cart, force: [4, 0], for: 9}, "
                         "{op: spawn, at: [50, 50]}]}");
    assert_near(json_number_at(item(reply, "replies", 1), "id"), 3, 0);
    assert_int_equal(count_of(reply, "samples"), 4);
    json_t *second = item(reply, "samples", 1);
    assert_near(json_number_at(second, "tick"), 60, 0);
    assert_int_equal(count_of(second, "movers"), 1);
    assert_vec(json_to_vec(json_object_get(item(second, "movers", 0), "at")), 1e-4, 11, 10);
    assert_near(json_number_at(item(reply, "events", 0), "tick"), sqrt(2) * 60, 1);
    assert_non_null(json_object_get(json_object_get(reply, "state"), "hit"));

    json_t *all = item(call("{op: step, ticks: 0, every: 1}"), "samples", 0);
    assert_int_equal(count_of(all, "movers"), 3);
    assert_near(tick_now(), 120, 0);
}

TEST(a_step_that_is_refused_runs_no_tick) {
    open_paused(CART);
    static const char *const cases[][3] = {
        {"before: [{op: spawn}, {op: push, mover: cart, farce: 1}]", "bad_request", "before[1]"},
        {"before: [{op: spawn}, {op: step}]", "bad_request", "cannot be part of a step"},
        {"before: [{op: spawn}, {op: resume}]", "bad_request", "cannot be part of a step"},
        {"before: [{op: spawn, room: other}]", "bad_request", "the room that is stepped"},
        {"before: [{op: spawn}], ticks: 2000, every: 1", "too_large", "2000 samples of 2"},
        {"before: [{op: remove, mover: ghost}, {op: spawn}]", "not_found", "ghost"},
        {"movers: [ghost]", "not_found", "ghost"},
        {"events: [bang]", "bad_request", "bang"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(ask(rig->admin, "{op: step, %s}", cases[i][0]), cases[i][1], cases[i][2]);
    assert_near(tick_now(), 0, 0);
    assert_near(statistic("movers"), 2, 0);
    assert_refused(ask(rig->admin, "{op: step, before: [{op: spawn}, {op: remove, mover: 99}]}"),
                   "not_found", "the commands before that one have run");
}

TEST(a_reply_holds_what_it_promised_however_the_world_grows) {
    open_paused("size: [300, 300]" WITH_RULES
                "function on_tick() room.spawn{count = 40, speed = 3.3333}\n"
                "  room.tell{data = ('x'):rep(4000)} end");
    json_t *reply = call("{op: step, ticks: 60, every: 1, events: [message]}");
    assert_int_equal(count_of(reply, "samples"), 60);
    assert_true(json_is_true(json_object_get(reply, "partial")));
    assert_near((double)count_of(reply, "events") + json_number_at(reply, "missed"), 60, 0);
    assert_true(json_number_at(reply, "missed") > 0);
}

// Whatever an episode can depend on: contacts' impulses, links, timers, forces and both dice.
#define WORKSHOP                                                                                   \
    "size: [30, 20]\ngravity: [0, -10]\ngrace: 100\nplayer: {at: [3, 15]}\n"                       \
    "movers: [{name: bob, at: [20, 12]}, {count: 15}, {count: 10, shape: {box: [1, 2]}}]\n"        \
    "links: [{type: rod, a: bob, b: [15, 15]}]" WITH_RULES "function on_start(e)\n"                \
    "  if e.reason ~= 'recover' then room.timer{name = 'drop', every = 0.13} end\n"                \
    "end\n"                                                                                        \
    "function on_timer()\n"                                                                        \
    "  room.spawn{speed = 4, lifetime = 1}\n"                                                      \
    "  room.push{mover = 'bob', force = {math.random(9), 0}, ['for'] = 0.1}\n"                     \
    "  room.state{key = 'drops', value = (room.value('drops') or 0) + 1}\n"                        \
    "  room.state{key = 'secret', value = math.random(999), to = 'rules'}\n"                       \
    "end"

static json_t *play_episode(uint64_t seed) {
    Random random = {seed};
    json_t *trace = json_array();
    for (int i = 0; i < 8; i++) {
        call("{op: step, ticks: %u, before: [{op: impulse, mover: bob, impulse: '%u@20'}]}",
             1 + random_below(&random, 20), random_below(&random, 9));
        json_t *world = call("{op: get}");
        json_array_append(trace, json_object_get(world, "hash"));
        json_array_append(trace, json_object_get(world, "state"));
    }
    return trace;
}

static void assert_episode_repeats(const char *back, uint64_t seed) {
    json_t *first = play_episode(seed);
    call("%s", back);
    json_t *second = play_episode(seed);
    assert_true(json_equal(first, second));
    assert_false(json_equal(json_array_get(first, 0), json_array_get(first, 2)));
    json_decref(first);
    json_decref(second);
}

TEST(an_episode_repeats_bit_for_bit_after_a_restore_or_a_reset) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        open_paused(WORKSHOP);
        call("{op: reset, seed: %d, clear: true}", (int)seed);
        char reset[50];
        snprintf(reset, sizeof reset, "{op: reset, seed: %d, clear: true}", (int)seed);
        assert_episode_repeats(reset, seed);
        run_ticks(7 * (int)seed);
        call("{op: save, name: here}");
        assert_episode_repeats("{op: restore, name: here}", seed);
        assert_near(statistic("rule_errors"), 0, 0);
    }
}

TEST(players_are_no_part_of_a_save) {
    open_paused("player: {at: [5, 5]}\ngrace: 100");
    Peer *early = rig_connect(rig), *staying = rig_connect(rig), *late = rig_connect(rig);
    call_as(early, "{op: join}");
    peer_join(staying, "{}");
    rig_pass(rig, 100 * MILLISECOND);
    call_as(early, "{op: push, force: [1, 0], for: 100}");
    call("{op: set, mover: 2, at: [40, 40]}");
    run_ticks(1);
    call("{op: save, name: here}");
    call_as(early, "{op: leave}");
    call_as(late, "{op: join}");
    call("{op: set, mover: 2, at: [9, 9]}");
    run_ticks(5);
    uint32_t epoch = staying->session.replica.context.epoch;
    call("{op: restore, name: here}");
    rig_pass(rig, SECOND);

    json_t *world = call("{op: get}");
    assert_near(json_number_at(world, "tick"), 6, 0);
    assert_int_equal(count_of(world, "movers"), 2);
    assert_near(json_number_at(item(world, "movers", 1), "owner"), 3, 0);
    assert_int_equal(count_of(call("{op: pushes}"), "pushes"), 0);
    assert_int_not_equal(staying->session.replica.context.epoch, epoch);
    assert_vec(stream_position(replica_find(&staying->session.replica, 2)), 0.01, 40, 40);
}

TEST(each_event_around_a_restore_comes_once) {
    open_live("seed: 1" WITH_RULES "function on_message() room.tell{data = 'last'}\n"
              "  room.restore{name = 'here'} end");
    Peer *player = rig_connect(rig);
    peer_set_lag(player, 400 * MILLISECOND, 0);
    peer_join(player, "{events: [message, start]}");
    rig_pass(rig, SECOND);
    call("{op: save, name: here}");
    call("{op: tell, data: unacked}");
    rig_pass(rig, 100 * MILLISECOND);
    Peer *other = rig_connect(rig);
    call_as(other, "{op: join}");
    call_as(other, "{op: say, data: 1}");
    rig_pass(rig, 2 * SECOND);
    assert_string_equal(events_of(player), "message unacked; message last; start");
}

TEST(saves_are_bounded_and_named) {
    open_paused(CART);
    assert_refused(ask(rig->admin, "{op: restore, name: there}"), "not_found", "there");
    for (int i = 0; i < 256; i++)
        call("{op: save, name: s%d}", i);
    assert_refused(ask(rig->admin, "{op: save, name: more}"), "full", "256");
    call("{op: remove, mover: cart}");
    call("{op: save, name: s0}");
    call("{op: restore, name: s1}");
    assert_near(statistic("movers"), 2, 0);
    call("{op: restore, name: s0}");
    assert_near(statistic("movers"), 1, 0);
}

TEST(a_restore_survives_a_crash_and_its_recording_verifies) {
    FakeDisk *disk = fake_disk_create();
    open_with(WORKSHOP, (ServiceConfig){.paused = true, .disk = &disk->disk});
    assert_true(service_record(rig->service, "match", &(Error){0}));
    call_as(rig_connect(rig), "{op: join}");
    run_ticks(30);
    call("{op: save, name: here}");
    run_ticks(30);
    call("{op: restore, name: here}");
    run_ticks(30);
    rig_pass(rig, 2 * SECOND);
    json_t *before = json_incref(call("{op: get}"));
    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    assert_true(json_equal(before, call("{op: get}")));
    json_decref(before);
    Verdict verdict;
    assert_true(service_verify(rig->service, "match", &verdict, &(Error){0}));
    assert_false(verdict.differs);
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(the_rules_can_save_and_restore) {
    open_paused(CART WITH_RULES
                "function on_start(e) if e.reason == 'open' then room.save{name = 'a'} end end\n"
                "function on_contact() room.restore{name = 'a'} end");
    call("{op: set, mover: cart, velocity: [6, 0]}");
    run_for(1);
    assert_vec(see("cart").at, 0, 10, 10);
    assert_near(statistic("rule_errors"), 0, 0);
}

static void name_pair(json_t *event, char pair[100]) {
    snprintf(pair, 100, "%g %g %g %s", json_number_at(event, "mover"),
             json_number_at(event, "other"), json_number_at(event, "wall"),
             json_text_at(event, "edge"));
}

// `touching` has the pairs whose contact has not ended. Returns how many events there were.
static size_t follow_contacts(json_t *touching, const char *before) {
    json_t *reply =
               call("{op: step, ticks: 10, events: [contact, separate], before: [%s]}", before),
           *event;
    size_t index;
    json_array_foreach (json_object_get(reply, "events"), index, event) {
        char pair[100];
        name_pair(event, pair);
        if (strcmp(json_text_at(event, "event"), "separate") == 0) {
            assert_int_equal(json_object_del(touching, pair), 0);
        } else {
            assert_null(json_object_get(touching, pair));
            json_object_set_new(touching, pair, json_true());
        }
    }
    return index;
}

TEST(contact_and_separate_take_turns_and_every_contact_ends) {
    for (int seed = 1; seed <= 8; seed++) {
        open_paused("size: [12, 12]\ngravity: [0, -10]\nseed: %d\n"
                    "walls: [{points: [[3, 4], [6, 2], [9, 4]]}]\n"
                    "movers: [{count: 12, speed: 20, bounce: 0.8}, {count: 2, sensor: true}, "
                    "{count: 6, speed: 9, shape: [{box: [1, 0.4]}, {box: [0.4, 1]}]}]",
                    seed);
        json_t *touching = json_object();
        size_t events = 0;
        for (int round = 0; round < 60; round++) {
            char removal[50] = "";
            if (round >= 40)
                snprintf(removal, sizeof removal, "{op: remove, mover: %d}", round - 39);
            events += follow_contacts(touching, removal);
        }
        assert_true(events > 100);
        assert_int_equal(json_object_size(touching), 0);
        json_decref(touching);
    }
}

TEST(a_resting_contact_does_not_end_in_sleep) {
    open_paused("gravity: [0, -10]\nmovers: [{name: ball, at: [5, 0.6], bounce: 0}, "
                "{at: [9, 0.6], bounce: 0, shape: {box: [1, 1]}}]" WITH_RULES
                "function on_separate(e) room.state{key = 'left', value = e.mover .. e.edge} end");
    run_for(5);
    assert_near(statistic("awake"), 0, 0);
    assert_int_equal(json_object_size(json_object_get(call("{op: get}"), "state")), 0);
    json_t *reply = call("{op: step, ticks: 9, events: [], "
                         "before: [{op: impulse, mover: ball, impulse: [0, 9]}]}");
    assert_string_equal(json_text_at(json_object_get(reply, "state"), "left"), "1bottom");

    call("{op: save, name: here}");
    call("{op: restore, name: here}");
    reply = call("{op: step, events: [], before: [{op: remove, mover: 2}]}");
    assert_string_equal(json_text_at(json_object_get(reply, "state"), "left"), "2bottom");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(one_step_acts_runs_and_observes),
        CASE(a_step_that_is_refused_runs_no_tick),
        CASE(a_reply_holds_what_it_promised_however_the_world_grows),
        CASE(an_episode_repeats_bit_for_bit_after_a_restore_or_a_reset),
        CASE(players_are_no_part_of_a_save),
        CASE(each_event_around_a_restore_comes_once),
        CASE(saves_are_bounded_and_named),
        CASE(a_restore_survives_a_crash_and_its_recording_verifies),
        CASE(the_rules_can_save_and_restore),
        CASE(contact_and_separate_take_turns_and_every_contact_ends),
        CASE(a_resting_contact_does_not_end_in_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
