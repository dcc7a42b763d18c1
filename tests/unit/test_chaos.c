// Three daemons and a few players who count, under seeded faults.
#include "tests/unit/fleet.h"

enum { SEEDS = IS_SANITIZED ? 10 : 100 };

enum { MACHINES = 3, PLAYERS = 5, FAULTS = 4 };

// Each player says 1, 2, 3 and so on, and goes on to the next only when one has been answered.
static const char counting[] =
    "size: [20, 20]\nrate: 10\nmax_players: 2\nmatches: {max: 10}\nplayer: {}" WITH_RULES
    "function on_message(e)\n"
    "  local key = '_' .. e.player\n"
    "  local count = room.value(key) or {last = 0, repeats = 0, gaps = 0}\n"
    "  if e.data <= count.last then count.repeats = count.repeats + 1\n"
    "  else\n"
    "    count.gaps = count.gaps + e.data - count.last - 1\n"
    "    count.last = e.data\n"
    "    room.tally{board = 'said', player = e.player, add = 1}\n"
    "    room.tell{player = e.player, data = e.data}\n"
    "  end\n"
    "  room.state{key = key, value = count}\n"
    "end\n";

typedef struct {
    Traveller *traveller;
    Micros next;
    uint32_t answered;
    bool is_waiting;
    Secret resume;
} Counter;

static Counter counters[PLAYERS];

static Micros some_time(double least, double most) {
    return from_seconds(random_between(&fleet.random, least, most));
}

static void count(Counter *counter, bool goes_on) {
    Traveller *traveller = counter->traveller;
    if (json_array_size(traveller->replies)) {
        const json_t *reply = json_array_get(traveller->replies, 0);
        if (!is_ok(reply))
            assert_contains("busy in_doubt", json_text_at(reply, "error"));
        counter->answered += is_ok(reply);
        counter->is_waiting = false;
        counter->next = fleet.now + some_time(0, 0.4);
        json_array_clear(traveller->replies);
    }
    if (goes_on && !counter->is_waiting && fleet.now >= counter->next) {
        traveller_send(traveller, "{op: say, data: %u}", counter->answered + 1);
        counter->is_waiting = true;
    }
}

static void play(Micros duration, bool goes_on) {
    for (Micros end = fleet.now + duration; fleet.now < end; fleet_pass(4 * MILLISECOND))
        for (Counter *counter = counters; counter < counters + PLAYERS; counter++)
            count(counter, goes_on);
}

static void begin(uint64_t seed) {
    open_fleet(MACHINES, counting, (ServiceConfig){0}, seed);
    for (uint32_t i = 0; i < MACHINES; i++) {
        fleet.machines[i].link.longest = seed % 3 ? MILLISECOND : 30 * MILLISECOND;
        if (seed % 2)
            rig_use_threads(fleet.machines[i].rig, 2, 5 * MILLISECOND, seed + i);
    }
    for (uint32_t i = 0; i < PLAYERS; i++)
        counters[i] =
            (Counter){.traveller = fleet_join(&fleet.machines[i % MACHINES], "{scene: test}")};
    for (Counter *counter = counters; counter < counters + PLAYERS; counter++) {
        fleet_await(is_seated(counter->traveller), 2 * SECOND);
        memcpy(counter->resume, counter->traveller->session.resume, sizeof(Secret));
    }
}

static void restart(Machine *machine) {
    service_leave_cluster(machine->rig->service);
    while (machine->rig->service)
        play(20 * MILLISECOND, true);
    play(some_time(0, 0.3), true);
    machine_start(machine);
}

static void cause_fault(void) {
    Machine *machine = &fleet.machines[random_next(&fleet.random) % MACHINES];
    Micros length = some_time(0.2, 5);
    switch (random_next(&fleet.random) % 5) {
    case 0:
        rig_kill(machine->rig);
        play(length, true);
        machine_start(machine);
        break;
    case 1: machine->stalled_until = fleet.now + length; break;
    case 2: machine->link.cut_until = fleet.now + length; break;
    case 3:
        for (uint32_t i = 0; i < MACHINES; i++)
            fleet.machines[i].link.cut_until = fleet.now + length;
        break;
    default: restart(machine); break;
    }
    play(some_time(0, 3), true);
}

// Returns its count, as its room has it.
static json_t *check_counter(const Counter *counter) {
    const Session *session = &counter->traveller->session;
    assert_string_equal(session->resume, counter->resume);
    assert_non_null(machine_with(session->room));
    char key[16];
    snprintf(key, sizeof key, "_%u", session->player);
    json_t *kept = json_object_get(
        json_object_get(fleet_call("{op: get, room: %s}", session->room), "state"), key);
    assert_near(json_number_at(kept, "gaps"), 0, 0);
    assert_near(json_number_at(kept, "last"), counter->answered, 0);
    size_t index;
    json_t *row;
    double score = 0;
    json_array_foreach (json_object_get(fleet_call("{op: board, board: said}"), "rows"), index, row)
        score += strcmp(json_text_at(row, "user"), session->user) == 0
                     ? json_number_at(row, "score")
                     : 0;
    assert_near(score, counter->answered, 0);
    return kept;
}

// Each gets one more through, once the faults have ended.
static void finish(void) {
    Micros end = fleet.now + 20 * SECOND;
    for (uint32_t i = 0; i < MACHINES; i++)
        play(later(fleet.machines[i].stalled_until, fleet.machines[i].link.cut_until) - fleet.now,
             true);
    for (Counter *counter = counters; counter < counters + PLAYERS; counter++)
        for (uint32_t before = counter->answered; counter->answered < before + 2;
             play(50 * MILLISECOND, true))
            assert_true(fleet.now < end);
    play(SECOND, false);
}

static uint64_t seed;

static int say_seed(void **state) {
    if (seed)
        print_error("at seed %llu\n", (unsigned long long)seed);
    for (uint32_t i = 0; seed && i < fleet.count; i++)
        fprintf(stderr, "machine %u:\n%s", i, buffer_text(&fleet.machines[i].rig->log));
    return close_fleet(state);
}

TEST(no_fault_loses_a_seat_or_an_answered_change) {
    for (seed = 1; seed <= 2 * (uint64_t)SEEDS; seed++) {
        begin(seed);
        for (int i = 0; i < FAULTS; i++)
            cause_fault();
        finish();
        for (Counter *counter = counters; counter < counters + PLAYERS; counter++)
            check_counter(counter);
    }
    seed = 0;
}

TEST(a_rolling_restart_loses_no_event_and_repeats_no_change) {
    for (seed = 1; seed <= SEEDS; seed++) {
        begin(seed);
        for (uint32_t i = 0; i < MACHINES + 1; i++) {
            play(some_time(0, 1), true);
            restart(&fleet.machines[i % MACHINES]);
        }
        finish();
        for (Counter *counter = counters; counter < counters + PLAYERS; counter++) {
            assert_near(json_number_at(check_counter(counter), "repeats"), 0, 0);
            uint32_t heard = 0;
            size_t index;
            json_t *event;
            json_array_foreach (counter->traveller->events, index, event)
                if (json_object_get(event, "data"))
                    assert_near(json_number_at(event, "data"), ++heard, 0);
            assert_int_equal(heard, counter->answered);
        }
    }
    seed = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_rolling_restart_loses_no_event_and_repeats_no_change, say_seed),
        cmocka_unit_test_teardown(no_fault_loses_a_seat_or_an_answered_change, say_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
