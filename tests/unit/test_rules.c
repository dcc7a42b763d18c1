// Lua rules: their hooks, their commands, and the values that pass between them and the room.
#include "tests/unit/ruled_room.h"

TEST(every_hook_is_called_in_order_with_its_fields) {
    open_paused(YARD "local seen = {}\n"
                     "local function note(...) seen[#seen + 1] = table.concat({...}, ' '); "
                     "room.state{key = 'seen', value = table.concat(seen, '; ')} end\n"
                     "function on_start(e) note('start', e.reason); room.timer{name = 'bell', "
                     "delay = 0.1, data = {7}} end\n"
                     "function on_tick(e) if e.tick == 3 then note('tick', room.time()) end end\n"
                     "function on_join(e) note('join', e.name, e.seat, e.mover) end\n"
                     "function on_message(e) note('message', e.player, e.data.word) end\n"
                     "function on_timer(e) note('timer', e.name, e.data[1], e.tick) end\n"
                     "function on_contact(e) note('contact', e.mover + e.other, e.impulse) end\n"
                     "function on_enter(e) note('enter', e.mover, e.zone) end\n"
                     "function on_exit(e) note('exit', e.mover, e.zone) end\n"
                     "function on_lost(e) note('lost', e.name) end\n"
                     "function on_leave(e) note('leave', e.name, e.reason) end\n");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join, name: ada}");
    call_as(ada, "{op: say, data: {word: hello}}");
    run_for(2);
    call_as(ada, "{op: leave}");
    call("{op: reset}");
    assert_string_equal(
        json_string_value(kept("seen")),
        "start open; join ada 0 3; message 1 hello; tick 0.05; timer bell 7 6; contact 3 0; enter "
        "1 pond; exit 1 pond; lost ball; leave ada left; start reset");
}

TEST(two_cannot_eat_one_pellet) {
    open_paused("movers: [{name: pellet, at: [50, 30], sensor: true, radius: 2},\n"
                "{at: [45, 30], velocity: [5, 0]}, {at: [55, 30], velocity: [-5, 0]}]" WITH_RULES
                "function on_contact(e) if e.impulse == 0 then room.remove{mover = 'pellet'}; "
                "room.state{key = 'meals', value = (room.value('meals') or 0) + 1} end end");
    run_for(0.7);
    assert_int_equal(json_integer_value(kept("meals")), 1);
    assert_near(statistic("rule_errors"), 0, 0);
}

TEST(timers_repeat_are_replaced_and_are_cancelled) {
    open_paused("{}");
    Peer *referee = open_witness();
    call("{op: timer, name: once, delay: 9}");
    call("{op: timer, name: once, delay: 0.5}");
    call("{op: timer, name: again, delay: 0.25, every: 1}");
    call("{op: timer, name: never, delay: 1}");
    call("{op: timer, name: never}");
    run_for(2.5);
    rig_pass(rig, SECOND);
    Buffer fired = {0};
    size_t index;
    json_t *event;
    json_array_foreach (referee->events, index, event)
        buffer_printf(&fired, "%s %.0f, ", json_text_at(event, "name"),
                      json_number_at(event, "tick"));
    assert_contains(buffer_text(&fired), "again 15, once 30, again 75, again 135, ");
    assert_null(strstr(fired.items, "never"));
    list_free(&fired);
}

TEST(commands_have_the_checks_of_the_wire_and_a_reset_waits) {
    open_paused(YARD
                "function on_tick(e)\n"
                "  if e.tick == 1 then room.set{mover = 'ball', mas = 2} end\n"
                "  if e.tick == 2 then room.state{key = 'why', value = select(2, "
                "pcall(room.remove, {mover = 99}))} end\n"
                "  if e.tick == 3 then room.reset(); room.state{key = 'x', value = "
                "room.mover('ball').at[1]} end\n"
                "  assert(not room.step and not room.open and not room.close and not room.join)\n"
                "end");
    run_ticks(3);
    assert_contains(log_text(),
                    "test.lua:2: set: a mover has no key \"mas\"; did you mean \"mass\"?");
    assert_contains(json_string_value(kept("why")), "there is no mover 99 (not_found)");
    assert_near(json_number_value(kept("x")), 6, 1e-9);
    assert_near(see("ball").at.x, 5, 0);
    assert_near(statistic("rule_errors"), 1, 0);
}

TEST(a_force_that_rules_hold_does_not_lapse) {
    open_live("movers: [{name: cart, mass: 10}]" WITH_RULES
              "function on_start() room.push{mover = 'cart', force = '10@0'} end");
    rig_pass(rig, 3 * SECOND);
    assert_vec(see("cart").velocity, 1e-6, 3, 0);
}

TEST(random_numbers_follow_the_seed_and_leave_the_worlds_alone) {
    double drawn[3];
    Vec placed[3];
    for (int i = 0; i < 3; i++) {
        open_paused(
            "seed: %d" WITH_RULES
            "function on_start() room.state{key = 'r', value = math.random()}\n"
            "for _ = 1, %d do math.random() end; room.spawn{name = 'a', area = {0, 0, 90, 50}} end",
            1 + i / 2, 5 * i);
        drawn[i] = json_number_value(kept("r"));
        placed[i] = see("a").at;
    }
    assert_true(drawn[0] == drawn[1] && drawn[1] != drawn[2]);
    assert_same_vec(placed[0], placed[1], 0);
}

TEST(say_goes_to_rules_and_referees_and_tell_to_its_player) {
    open_paused("seed: 1" WITH_RULES
                "function on_message(e) room.tell{player = e.player, data = e.data + 1} end");
    Peer *ada = rig_connect(rig), *bob = rig_connect(rig), *referee = rig_connect(rig);
    peer_join(ada, "{events: [message]}");
    peer_join(bob, "{events: [message]}");
    peer_join(referee, "{role: spectator, events: [message]}");
    rig_pass(rig, SECOND / 2);
    peer_ask(ada, "{op: say, data: 1}");
    rig_pass(rig, SECOND / 2);
    assert_int_equal(json_array_size(ada->events), 1);
    assert_near(json_number_at(json_array_get(ada->events, 0), "data"), 2, 0);
    assert_int_equal(json_array_size(bob->events), 0);
    assert_near(json_number_at(json_array_get(referee->events, 0), "data"), 1, 0);
}

TEST(a_thousand_large_events_in_one_tick_all_arrive_in_order) {
    open_live("seed: 1" WITH_RULES "function on_tick(e) for i = 1, e.tick == 30 and 1000 or 0 do "
              "room.tell{data = {i, ('x'):rep(2000)}} end end");
    Peer *peer = rig_connect(rig);
    peer_join(peer, "{events: [message]}");
    peer->loss = 0.05;
    rig_pass(rig, 20 * SECOND);
    assert_int_equal(json_array_size(peer->events), 1000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(json_integer_value(json_array_get(
                             json_object_get(json_array_get(peer->events, i), "data"), 0)),
                         i + 1);
}

TEST(rules_can_turn_a_player_away) {
    open_paused("seed: 1" WITH_RULES "function on_join(e) room.evict{player = e.player} end");
    assert_refused(ask(rig_connect(rig), "{op: join}"), "forbidden", "turned you away");
    assert_near(statistic("players"), 0, 0);
}

TEST(a_repeating_timer_keeps_its_period_whatever_the_rate) {
    const double periods[] = {0.125, 0.07, 1.0 / 45, 0.9};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        open_paused(
            "seed: 1" WITH_RULES
            "local n = 0; function on_timer() n = n + 1; room.state{key = 'n', value = n} end");
        call("{op: timer, name: beat, every: %.17g}", periods[i]);
        run_for(60);
        assert_near(json_number_value(kept("n")), floor(60 / periods[i] + 1e-9), 0);
    }
}

TEST(tables_keyed_by_ids_and_large_integers_come_back_as_they_went) {
    open_paused(
        "movers: [{name: a}]" WITH_RULES "function on_start()\n"
        "  room.state{key = 'old', value = {['3'] = 1}}\n"
        "  assert(next(room.value('old')) == '3', 'text stays text')\n"
        "  for _, id in ipairs{1, 3, 0, -2, 1000000, math.maxinteger} do\n"
        "    room.state{key = 'ready', value = {[id] = id}}\n"
        "    room.set{mover = 'a', data = {[id] = id, also = 1}}\n"
        "    assert(next(room.value('ready')) == id and room.mover('a').data[id] == id, id)\n"
        "  end\n"
        "  local old = room.value('old'); assert(old['3'] == 1 and old[3] == 1 and not old['03'])\n"
        "  old['3'] = nil; assert(not next(old))\n"
        "  assert(not pcall(room.state, {key = 'k', value = {[3] = 1, ['3'] = 2}}))\n"
        "  assert(not pcall(room.state, {key = 'k', value = {[0.5] = 1}}))\n"
        "  room.state{key = 'ready', value = {[3] = (1 << 53) + 1}}\n"
        "end");
    assert_string_equal(log_text(), "");
    assert_int_equal(json_integer_value(json_object_get(kept("ready"), "3")), (1LL << 53) + 1);
}

TEST(old_keys_of_the_state_can_be_listed_and_cleared) {
    open_paused(
        "seed: 1" WITH_RULES "function on_start() room.state{key = 'new', value = 1} end\n"
        "function on_tick() for key in pairs(room.value()) do room.state{key = key} end end\n"
        "function on_join() room.reset{clear = true} end");
    const char *const causes[] = {"{op: reset, clear: true}", "{op: join}", "{op: step}"};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        call("{op: state, key: old, value: 1}");
        call_as(rig_connect(rig), "%s", causes[i]);
        assert_null(kept("old"));
        assert_true(!kept("new") == (i == 2));
    }
}

TEST(an_object_stays_one_beside_tables_with_integer_keys) {
    open_paused("seed: 1" WITH_RULES "function on_message(m)\n"
                "  assert(type(next(m.data)) == 'string')\n"
                "  local score, key = room.value('score') or {}, tostring(m.player)\n"
                "  score[key] = (score[key] or 0) + 1\n"
                "  room.state{key = 'score', value = score}\n"
                "  room.state{key = 'ready', value = {[3] = true}}\n"
                "end");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join}");
    for (int i = 0; i < 3; i++)
        call_as(ada, "{op: say, data: {'1': 2}}");
    assert_near(json_number_at(kept("score"), "1"), 3, 0);
}

TEST(print_shows_a_table_however_it_is_made) {
    open_paused("rate: 60" WITH_RULES "function on_start()\n"
                "  local loop = {7, 'a', z = true, [0.5] = {}, b = {c = 1.5}}\n"
                "  loop.self = loop\n"
                "  print('is', loop, nil)\n"
                "  local long = {}\n"
                "  for i = 1, 1e5 do long[i] = 1 end\n"
                "  print(long)\n"
                "  print({'\\27[2J\\n'}, setmetatable({}, {__tostring = function() return 'mine' "
                "end}))\n"
                "end");
    assert_contains(log_text(),
                    "is {7, \"a\", [0.5] = {}, b = {c = 1.5}, self = {...}, z = true} nil");
    assert_contains(log_text(), "1, 1, ...}");
    assert_contains(log_text(), "mine");
    assert_null(strchr(log_text(), 27));
}

TEST(readers_give_all_the_movers_a_player_and_the_timers) {
    open_paused("size: [400, 400]\nkinds: {coin: {}}\nplayer: {at: [5, 5]}\n"
                "zones: [{name: corner, box: [0, 0, 10, 10]}]\n"
                "movers: [{count: 700, kind: coin, area: [20, 20, 400, 400]}, "
                "{kind: coin, at: [8, 8]}]" WITH_RULES "function on_message(e)\n"
                "  room.timer{name = 'bell', delay = 2, every = 5, data = 'ding'}\n"
                "  local timer = room.timers()[1]\n"
                "  print(#room.movers(), #room.movers{kind = 'coin'}, #room.movers{zone = "
                "'corner'}, room.movers{zone = 'corner', kind = 'coin'}[1].id, "
                "room.movers{owner = 'ada'}[1].id, room.player(e.player).name, room.player(9), "
                "timer.left, timer.every, timer.data)\n"
                "  print(pcall(room.movers, {zone = 'moon'}))\n"
                "  print(pcall(room.movers, {kinds = 'coin'}))\n"
                "  room.get{}\n"
                "end");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join, name: ada}");
    call_as(ada, "{op: say, data: 1}");
    assert_contains(log_text(), "702 701 2 701 702 ada nil 2 5 ding");
    assert_contains(log_text(), "moon");
    assert_contains(log_text(), "kinds");
    assert_contains(log_text(), "only the first page");
}

TEST(vectors_take_either_form) {
    open_paused(
        "rate: 60" WITH_RULES "function on_start()\n"
        "  local a, b = {3, 4}, '2@0'\n"
        "  print(vec.add(a, b), vec.sub(a, b), vec.scale(a, 2), vec.unit(a), vec.unit{0, 0},"
        " vec.limit(a, 2.5), vec.limit(a, 9), vec.lerp(a, b, 0.5))\n"
        "  print(vec.rotate(a, math.pi / 2), vec.polar(2, math.pi / 3)[1], vec.dot(a, b), "
        "vec.cross(b, a), vec.length(a), vec.distance(a, {0, 8}), vec.angle{-1, 0})\n"
        "  print(pcall(vec.length, {1}))\n"
        "end");
    assert_contains(log_text(), "{5, 4} {1, 4} {6, 8} {0.6, 0.8} {0, 0} {1.5, 2} {3, 4} {2.5, 2}");
    assert_contains(log_text(), "{-4, 3} 1.0 6.0 8.0 5.0 5.0 3.14159");
    assert_contains(log_text(), "expected a vector");
}

TEST(false_unsets_a_key_of_a_link_that_is_spawned) {
    open_paused(
        "movers: [{name: a, spin: true}]" WITH_RULES "function on_start()\n"
        "  room.spawn{link = {name = 'l', type = 'hinge', a = 'a', b = {1, 1}, motor = false}}\n"
        "end");
    assert_null(json_object_get(json_object_get(call("{op: get, link: l}"), "link"), "motor"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_hook_is_called_in_order_with_its_fields),
        CASE(two_cannot_eat_one_pellet),
        CASE(timers_repeat_are_replaced_and_are_cancelled),
        CASE(commands_have_the_checks_of_the_wire_and_a_reset_waits),
        CASE(a_force_that_rules_hold_does_not_lapse),
        CASE(random_numbers_follow_the_seed_and_leave_the_worlds_alone),
        CASE(say_goes_to_rules_and_referees_and_tell_to_its_player),
        CASE(a_thousand_large_events_in_one_tick_all_arrive_in_order),
        CASE(rules_can_turn_a_player_away),
        CASE(a_repeating_timer_keeps_its_period_whatever_the_rate),
        CASE(tables_keyed_by_ids_and_large_integers_come_back_as_they_went),
        CASE(old_keys_of_the_state_can_be_listed_and_cleared),
        CASE(an_object_stays_one_beside_tables_with_integer_keys),
        CASE(print_shows_a_table_however_it_is_made),
        CASE(readers_give_all_the_movers_a_player_and_the_timers),
        CASE(vectors_take_either_form),
        CASE(false_unsets_a_key_of_a_link_that_is_spawned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
