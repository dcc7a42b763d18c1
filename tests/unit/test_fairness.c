// What one client or one room can cause is bounded, and past the bound only that one suffers.
#include <malloc.h>

#include "server/runner/state.h"
#include "server/service/state.h"
#include "tests/unit/support.h"

#define CROWD "{size: [60, 60], movers: [{count: 1500, speed: 30, bounce: 1, friction: 0}]}"

static double bound_hits(const char *bound) {
    return json_number_at(json_object_get(call("{op: stats}"), "bounds"), bound);
}

static json_t *first_room(void) {
    return json_array_get(json_object_get(call("{op: rooms}"), "rooms"), 0);
}

static size_t count_events(const Peer *peer, const char *kind) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(peer->events); i++)
        count += strcmp(json_text_at(json_array_get(peer->events, i), "event"), kind) == 0;
    return count;
}

static Peer *joined(const char *fields) {
    Peer *peer = rig_connect(rig);
    peer_join(peer, fields);
    rig_pass(rig, SECOND / 4);
    return peer;
}

TEST(contacts_push_out_no_message_and_are_not_made_for_a_reader_who_cannot_keep_up) {
    open_live(CROWD);
    Peer *slow = joined(
             "{role: spectator, events: [contact, message], rate: 1, view: {box: [0, 0, 1, 1]}}"),
         *player = joined("{rate: 1, view: {box: [0, 0, 1, 1]}}");
    for (int i = 0; i < 30; i++) {
        call("{op: tell, data: %d}", i);
        rig_pass(rig, SECOND / 10);
    }
    assert_true(bound_hits("events") > 0);
    uint64_t made = room_status(runner_room(rig->service->rooms.items[0]->runner)).last_event;
    rig_pass(rig, 2 * SECOND);
    assert_int_equal(room_status(runner_room(rig->service->rooms.items[0]->runner)).last_event,
                     made);
    assert_int_equal(count_events(player, "message"), 30);
    assert_int_equal(count_events(player, "gap"), 0);

    Peer *quick =
        joined("{role: spectator, events: [contact], rate: 60, view: {box: [0, 0, 1, 1]}}");
    rig_pass(rig, SECOND / 2);
    assert_true(count_events(quick, "contact") > 1000);
    call("{op: pause}");
    rig_pass(rig, 40 * SECOND);
    assert_int_equal(count_events(slow, "message"), 30);
    assert_true(count_events(slow, "gap") > 0);
}

TEST(events_of_every_kind_come_in_order_and_a_gap_stands_for_the_lost) {
    Events events = {.backlog = MAX_EVENT_BACKLOG};
    Random random = {1};
    Buffer fields = {"{}", 2, 0};
    uint64_t messages = 0;
    for (int i = 0; i < 2 * MAX_EVENT_BACKLOG; i++) {
        bool is_message = random_below(&random, 8) == 0;
        messages += is_message;
        events_add(&events, is_message ? EVENT_MESSAGE : EVENT_CONTACT, FOR_EVERYONE, 0, &fields);
    }
    Buffer text = {0};
    double last = 0, seen = 0, missed = 0;
    for (uint64_t cursor = 0; cursor < events.last;) {
        text.count = 0;
        buffer_add_byte(&text, '[');
        cursor = events_write(&events, (Listener){1, .kinds = UINT32_MAX}, cursor, events.last,
                              1 + random_below(&random, 999999), &text);
        buffer_add_byte(&text, ']');
        json_t *list = json_loadb(text.items, text.count, 0, NULL);
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *event = json_array_get(list, i);
            assert_true(json_number_at(event, "seq") > last);
            last = json_number_at(event, "seq");
            messages -= strcmp(json_text_at(event, "event"), "message") == 0;
            seen += !json_object_get(event, "missed");
            missed += json_number_at(event, "missed");
        }
        json_decref(list);
    }
    assert_int_equal(messages, 0);
    assert_near(seen + missed, 2 * MAX_EVENT_BACKLOG, 0);
    list_free(&text);
    events_clear(&events);
    assert_int_equal(events.bytes, 0);
}

static bool is_ok(const json_t *reply) {
    return json_is_true(json_object_get(reply, "ok"));
}

static int says_that_pass(Peer *peer, const char *data) {
    int count = 0;
    while (count < 400 && is_ok(ask(peer, "{op: say, data: %s}", data)))
        count++;
    return count;
}

TEST(what_is_said_to_everyone_is_limited_by_its_size) {
    char essay[3001] = "";
    memset(essay, 'x', sizeof essay - 1);
    open_paused("{}");
    Peer *first = rig_connect(rig), *second = rig_connect(rig);
    call_as(first, "{op: join}");
    call_as(second, "{op: join}");
    assert_int_equal(says_that_pass(first, "hi"), 200);
    assert_int_equal(says_that_pass(second, essay), 34);
    assert_near(json_number_at(json_object_get(first_room(), "bounds"), "talk"), 2, 0);
    rig_pass(rig, SECOND);
    assert_int_equal(says_that_pass(first, "hi"), 100);
}

TEST(spectators_cannot_use_up_a_rooms_places) {
    open_with("{player: {}, grace: 60}", (ServiceConfig){.paused = true, .skips_validation = true});
    for (int i = 0; i < MAX_PLAYERS; i++)
        call_as(rig_connect(rig), "{op: join, role: spectator, events: [], rate: 1}");
    assert_refused(ask(rig_connect(rig), "{op: join, role: spectator}"), "full", "10000");
    assert_near(json_number_at(call_as(rig_connect(rig), "{op: join}"), "seat"), 0, 0);
    Peer *first = rig->peers.items[1];
    call_as(first, "{op: hello}");
    assert_string_equal(json_text_at(json_array_get(first->snapshots, 0), "reason"), "evicted");
    assert_near(bound_hits("places"), 2, 0);
}

TEST(refused_commands_count_against_their_connection_alone) {
    const char *const commands[] = {"{op: get}", "{op: nonsense}", "{op: pause, token: wrong}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        open_with("{}", (ServiceConfig){.paused = true,
                                        .password = "secret",
                                        .token = "a token that is long enough"});
        Peer *stranger = rig_connect(rig);
        rig->reading_takes = MILLISECOND;
        int answered = 0;
        while (answered < 999 && peer_ask(stranger, commands[i]))
            answered++;
        assert_between(answered, 5, 100);
        assert_non_null(peer_ask(rig_connect(rig), "{op: hello}"));
    }
}

TEST(a_backlog_is_bounded_for_each_connection_and_in_all) {
    static char command[60000];
    snprintf(command, sizeof command, "%-59999s", "{\"op\":\"hello\"}");
    open_paused("{}");
    for (int i = 0; i < 320; i++) {
        Peer *flooder = rig_connect(rig);
        for (int sent = 0; sent < 16; sent++)
            peer_ask_bytes(flooder, command, sizeof command - 1);
        assert_refused(json_array_get(flooder->replies, json_array_size(flooder->replies) - 1),
                       "busy", "share");
    }
    assert_between(rig->service->backlog.bytes, 60 << 20, 65 << 20);
    Peer *modest = rig_connect(rig);
    while (peer_ask(modest, "{op: hello}"))
        ;
    size_t count = json_array_size(modest->replies);
    rig_pass(rig, SECOND);
    assert_true(is_ok(json_array_get(modest->replies, count)));
    assert_true(bound_hits("backlog") > 0 && bound_hits("time") > 0);
}

TEST(a_mailbox_holds_only_so_many_of_one_connections_letters) {
    open_paused("{}");
    rig_use_threads(rig, 2, 0, 0);
    rig->threads.slow_prefix = "test";
    Peer *hasty = rig_connect(rig);
    for (int i = 0; i < 200; i++)
        peer_ask(hasty, "{op: players}");
    const HostedRoom *hosted = rig->service->rooms.items[0];
    assert_int_equal(hosted->inbox.count + hosted->turn.letters.count, 64);
    assert_non_null(peer_ask(rig->admin, "{op: stats}"));
    rig->threads.slow_prefix = NULL;
    rig_pass(rig, SECOND);
    assert_int_equal(json_array_size(hasty->replies), 200);
}

TEST(a_stall_of_the_daemon_is_nobodys_silence) {
    open_live("{grace: 2, player: {name: m, damping: 1}}");
    Peer *player = joined("{}");
    session_hold(&player->session, HOLD_PUSH, 0, &(Vec){1, 0});
    rig_pass(rig, SECOND);
    player->is_frozen = true;
    rig->now += 20 * SECOND;
    rig_pass(rig, SECOND / 4);
    assert_near(statistic("players"), 1, 0);
    assert_vec(force_on("m", "push"), 1e-6, 1, 0);
    rig_pass(rig, 3 * SECOND);
    assert_near(statistic("players"), 0, 0);
}

TEST(a_stall_is_not_charged_to_the_command_in_which_it_fell) {
    open_paused("{}");
    Peer *peer = rig_connect(rig);
    rig->reading_takes = SECOND;
    assert_non_null(peer_ask(peer, "{op: hello}"));
    rig->reading_takes = 0;
    assert_non_null(peer_ask(peer, "{op: hello}"));
}

TEST(one_rooms_lines_leave_the_log_to_the_others) {
    open_live("rate: 60" WITH_RULES "function on_tick() for i = 1, 9 do print('spam') end end");
    call("{op: open, room: quiet, scene: gas}");
    rig_pass(rig, 3 * SECOND);
    call_as(rig_connect(rig), "{op: join, room: quiet, name: Ada}");
    assert_contains(buffer_text(&rig->log), "quiet: \"Ada\" joined");
    assert_true(rig->log.count < 100 * 40 && bound_hits("log") > 1000);
}

TEST(rules_that_are_loaded_in_each_tick_cannot_flood_the_log) {
    open_live("rate: 60" WITH_RULES "function on_start() room.save{name = 's'} end\n"
              "function on_tick() room.restore{name = 's'} error('oops') end");
    rig_pass(rig, 10 * SECOND);
    int lines = 0;
    for (const char *at = buffer_text(&rig->log); (at = strstr(at, "oops")); at++)
        lines++;
    assert_between(lines, 64, 64 + 2 * 10);
    assert_true(bound_hits("log") > 400);
}

TEST(the_rooms_memory_is_bounded_and_the_large_are_refused_first) {
    open_with("{size: [900, 900], player: {}}",
              (ServiceConfig){.paused = true, .memory_limit = 16000000});
    call("{op: open, room: small, scene: test}");
    assert_refused(ask(rig->admin, "{op: spawn, count: 100000}"), "full", "memory");
    int groups = 0;
    while (is_ok(ask(rig->admin, "{op: spawn, count: 500}")))
        groups++;
    assert_between(groups, 25, 100);
    assert_between(statistic("room_memory_bytes"), 13e6, 16e6);
    assert_true(json_number_at(json_object_get(first_room(), "bounds"), "memory") > 0);
    call("{op: spawn, room: small, count: 500}");
    call_as(rig_connect(rig), "{op: join, room: small}");
    for (int i = 0; is_ok(ask(rig->admin, "{op: open, room: gas%d, scene: gas}", i)); i++)
        assert_true(i < 20);
    assert_true(statistic("room_memory_bytes") <= 16e6);
    assert_refused(ask(rig->admin, "{op: open, room: late, scene: gas}"), "full", "memory");
    call("{op: close, room: test}");
    call("{op: open, room: late, scene: gas}");
}

TEST(a_room_that_outgrows_the_limit_leaves_the_small_ones_their_reserve) {
    open_with("size: [900, 900]" WITH_RULES "function on_message() kept = {} for i = 1, 200 do "
              "kept[i] = string.rep('x', 50000) .. i end end",
              (ServiceConfig){.memory_limit = 8000000});
    call("{op: open, room: small, scene: test}");
    call("{op: join}");
    call("{op: say, data: grow}");
    rig_pass(rig, SECOND);
    assert_true(statistic("room_memory_bytes") > 8e6);
    assert_refused(ask(rig->admin, "{op: spawn}"), "full", "memory");
    call("{op: spawn, room: small, count: 100}");
    assert_refused(ask(rig->admin, "{op: spawn, room: small, count: 5000}"), "full", "memory");
}

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

#define WITH_PATH WITH_RULES "path = {} for i = 1, 500 do path[i] = {i // 99, 7} end\n"

TEST(timers_saves_and_unread_events_keep_within_the_memory) {
    const char *const scenes[] = {
        "rate: 60" WITH_PATH
        "function on_tick(e) room.timer{name = 't' .. e.tick, delay = 99, data = path} end",
        "rate: 60" WITH_PATH
        "function on_tick(e) room.state{key = 'p', value = path, to = 'rules'}\n"
        "room.save{name = 's' .. e.tick} end",
        "sight: 5" WITH_RULES
        "function on_tick() for _ = 1, 9 do room.tell{data = ('x'):rep(4000)} end end"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        close_rig(NULL);
        double before = heap_bytes();
        open_with(scenes[i], (ServiceConfig){.memory_limit = 4000000, .token = "t"});
        for (int player = 0; player < 5; player++) {
            Peer *deaf = rig_connect(rig);
            call_as(deaf, "{op: join, rate: 1}");
            deaf->is_deaf = true;
        }
        rig_pass(rig, 4 * SECOND);
        assert_true(bound_hits("memory") > 0);
        assert_between(statistic("room_memory_bytes"), 2e6, 4.5e6);
        assert_true(heap_bytes() - before < 7e6);
    }
}

TEST(a_rooms_estimate_is_near_what_it_holds) {
    const char *const scenes[] = {
        "{size: [300, 300], movers: [{count: 10000, speed: 5}]}",
        "{size: [60, 90], gravity: [0, -9], movers: [{count: 1500, shape: {box: [1, 1]}, bounce: "
        "0}]}",
        "rate: 60" WITH_RULES
        "kept = {} function on_tick(e) kept[e.tick] = string.rep('x', 50000) .. e.tick end",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        close_rig(NULL);
        double before = heap_bytes();
        open_live("%s", scenes[i]);
        rig_pass(rig, 2 * SECOND);
        if (heap_bytes() == before)
            skip(); // a sanitizer has its own heap
        assert_between(statistic("room_memory_bytes") / (heap_bytes() - before), 0.7, 1.3);
    }
}

TEST(data_is_kept_as_text_and_comes_back_whole) {
    const char *const values[] = {"{data: [1, 2.5, {data: 'a\"}'}], z: null}", "-0.125", "''",
                                  "false", "[]"};
    open_paused("{movers: [{name: m, label: '\"data\":'}]}");
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        call("{op: set, mover: m, data: %s}", values[i]);
        call("{op: set, mover: m, color: red, mass: 2}");
        json_t *wanted = yaml_value(values[i]);
        assert_true(json_equal(json_object_get(details_of("m"), "data"), wanted));
        json_decref(wanted);
    }
    call("{op: set, mover: m, data: null}");
    assert_null(json_object_get(details_of("m"), "data"));
}

TEST(a_frame_holds_only_what_is_viewed) {
    open_live("{size: [640, 640], movers: [{count: 8000, speed: 1}]}");
    Peer *peer = joined("{view: {box: [10, 10, 20, 20]}}");
    const Runner *runner = rig->service->rooms.items[0]->runner;
    size_t small = broadcast_memory(runner->broadcast);
    json_t *view = yaml_value("{op: view, box: [0, 0, 640, 640]}");
    session_request(&peer->session, view, rig->now);
    json_decref(view);
    rig_pass(rig, SECOND / 2);
    size_t held = 0;
    list_each (tile, &peer->session.replica.tiles)
        held += tile->movers.count;
    assert_int_equal(held, 8000);
    assert_true(broadcast_memory(runner->broadcast) > 4 * small);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(contacts_push_out_no_message_and_are_not_made_for_a_reader_who_cannot_keep_up),
        CASE(events_of_every_kind_come_in_order_and_a_gap_stands_for_the_lost),
        CASE(what_is_said_to_everyone_is_limited_by_its_size),
        CASE(spectators_cannot_use_up_a_rooms_places),
        CASE(refused_commands_count_against_their_connection_alone),
        CASE(a_backlog_is_bounded_for_each_connection_and_in_all),
        CASE(a_mailbox_holds_only_so_many_of_one_connections_letters),
        CASE(a_stall_of_the_daemon_is_nobodys_silence),
        CASE(a_stall_is_not_charged_to_the_command_in_which_it_fell),
        CASE(one_rooms_lines_leave_the_log_to_the_others),
        CASE(rules_that_are_loaded_in_each_tick_cannot_flood_the_log),
        CASE(timers_saves_and_unread_events_keep_within_the_memory),
        CASE(the_rooms_memory_is_bounded_and_the_large_are_refused_first),
        CASE(a_room_that_outgrows_the_limit_leaves_the_small_ones_their_reserve),
        CASE(a_rooms_estimate_is_near_what_it_holds),
        CASE(data_is_kept_as_text_and_comes_back_whole),
        CASE(a_frame_holds_only_what_is_viewed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
