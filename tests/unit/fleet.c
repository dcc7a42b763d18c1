#include "tests/unit/fleet.h"

// Those of a rig's own peers are below it.
enum { FIRST_CONNECTION = 1000000 };

#define STEP (2 * MILLISECOND)
#define GIVE_UP_AFTER (2 * SECOND)

Fleet fleet;

int close_fleet(void **state) {
    for (uint32_t i = 0; i < fleet.count; i++) {
        rig_destroy(fleet.machines[i].rig);
        fake_link_free(&fleet.machines[i].link);
    }
    list_each (each, &fleet.travellers) {
        Traveller *traveller = *each;
        session_free(&traveller->session);
        delay_line_free(&traveller->up);
        delay_line_free(&traveller->down);
        json_decref(traveller->replies);
        json_decref(traveller->events);
        free(traveller);
    }
    list_free(&fleet.travellers);
    fleet = (Fleet){0};
    return close_rig(state);
}

// Machines

static bool send_down(const Route *route, const void *body, size_t length) {
    list_each (traveller, &fleet.travellers)
        if ((*traveller)->connection == route->connection)
            delay_line_add(&(*traveller)->down, route->request, body, length, fleet.now);
    return true;
}

void machine_start(Machine *machine) {
    Error error = {0};
    machine->run++;
    if (!rig_start(machine->rig, &error))
        fail_msg("%s", error.message);
}

Machine *fleet_add(const char *scene, ServiceConfig config) {
    Error error = {0};
    Machine *machine = &fleet.machines[fleet.count];
    config.restores = true;
    *machine = (Machine){rig_prepare(scene, config, &error),
                         .link = fake_link(&fleet.now, random_next(&fleet.random))};
    if (!machine->rig->scene)
        fail_msg("line %u of the scene: %s", error.line, error.message);
    snprintf(machine->server, sizeof machine->server, "tcp://127.0.0.1:%u",
             FIRST_PORT + fleet.count++);
    machine->rig->now = fleet.now;
    machine->rig->random.state = random_next(&fleet.random);
    machine->rig->cluster = (ClusterConfig){.link = &machine->link.link, .server = machine->server};
    machine_start(machine);
    fleet_await(service_has_joined(machine->rig->service), SECOND);
    return machine;
}

void open_fleet(uint32_t count, const char *scene, ServiceConfig config, uint64_t seed) {
    close_fleet(NULL);
    test_redis_reset();
    fleet = (Fleet){.now = 1000 * SECOND,
                    .random = {seed},
                    .last_connection = FIRST_CONNECTION,
                    .transport = {.send = send_down, .is_local = true, .window_bytes = 256 * 1024}};
    while (count--)
        fleet_add(scene, config);
}

static bool is_running(const Machine *machine) {
    return machine->rig->service && fleet.now >= machine->stalled_until;
}

static void run_machine(Machine *machine) {
    Rig *its = machine->rig;
    fake_link_work(&machine->link);
    if (is_running(machine))
        rig_pass(its, fleet.now - (its->now = fleet.now - MILLISECOND));
    its->now = fleet.now;
    if (!is_running(machine) || !service_has_left_cluster(its->service))
        return;
    service_stop(its->service);
    rig_kill(its);
}

// Travellers

static bool send_up(Session *session, uint32_t request, const void *body, size_t length) {
    Traveller *traveller = (Traveller *)session;
    if (traveller->machine)
        delay_line_add(&traveller->up, request, body, length, fleet.now);
    return traveller->machine;
}

static void on_reply(Session *session, uint32_t request UNUSED, json_t *reply) {
    json_array_append(((Traveller *)session)->replies, reply);
}

static void on_event(Session *session, json_t *event) {
    json_array_append(((Traveller *)session)->events, event);
}

static void hang_up(Traveller *traveller) {
    for (Delayed message; delay_line_take(&traveller->up, FOREVER - 1, &message) ||
                          delay_line_take(&traveller->down, FOREVER - 1, &message);)
        list_free(&message.body);
    traveller->machine = NULL;
    traveller->connection = 0;
}

static void dial(Traveller *traveller, const Address *address) {
    hang_up(traveller);
    traveller->heard = fleet.now;
    Machine *machine = &fleet.machines[address->port - FIRST_PORT];
    if (!machine->rig->service)
        return;
    traveller->machine = machine;
    traveller->run = machine->run;
    traveller->connection = ++fleet.last_connection;
    session_reconnected(&traveller->session);
}

static void travel(Traveller *traveller) {
    Session *session = &traveller->session;
    Machine *machine = traveller->machine;
    for (Delayed message; delay_line_take(&traveller->down, fleet.now, &message);
         list_free(&message.body)) {
        traveller->heard = fleet.now;
        session_receive(session, message.request, message.body.items, message.body.count,
                        fleet.now);
    }
    if (machine && (!machine->rig->service || machine->run != traveller->run ||
                    fleet.now - traveller->heard > GIVE_UP_AFTER))
        hang_up(traveller);
    if (!traveller->machine && !session_fall_back(session, fleet.now))
        dial(traveller, &traveller->home);
    Address next;
    if (session_moves_on(session, &traveller->home, &next, fleet.now))
        dial(traveller, &next);
    session_work(session, fleet.now);
    for (Delayed message; traveller->machine && is_running(traveller->machine) &&
                          delay_line_take(&traveller->up, fleet.now, &message);
         list_free(&message.body))
        service_receive(
            traveller->machine->rig->service,
            &(Route){&fleet.transport, traveller->connection, .request = message.request},
            message.body.items, message.body.count);
}

Traveller *fleet_join(Machine *home, const char *fields) {
    static const SessionHooks hooks = {.send = send_up, .on_reply = on_reply, .on_event = on_event};
    Traveller *traveller = memory_zeroed(1, sizeof *traveller);
    session_init(&traveller->session, &hooks, fleet.travellers.count + 1);
    address_parse(home->server, false, &traveller->home, &(Error){0});
    traveller->replies = json_array();
    traveller->events = json_array();
    traveller->up.lag = traveller->down.lag = (Micros)random_between(&fleet.random, 0, 20000);
    list_push(&fleet.travellers, traveller);
    session_join(&traveller->session, yaml_value(fields));
    return traveller;
}

void traveller_send(Traveller *traveller, const char *command, ...) {
    FORMAT_INTO(text, command);
    json_t *value = yaml_value(text);
    assert_true(session_request(&traveller->session, value, fleet.now));
    json_decref(value);
}

void fleet_pass(Micros duration) {
    for (Micros end = fleet.now + duration; fleet.now < end;) {
        fleet.now += STEP;
        for (uint32_t i = 0; i < fleet.count; i++)
            run_machine(&fleet.machines[i]);
        list_each (traveller, &fleet.travellers)
            travel(*traveller);
    }
}

// Commands

json_t *fleet_ask(Peer *peer, const char *command, ...) {
    FORMAT_INTO(text, command);
    size_t position = json_array_size(peer->replies);
    peer_ask(peer, text);
    fleet_await(json_array_size(peer->replies) > position, 10 * SECOND);
    return json_array_get(peer->replies, position);
}

json_t *machine_call(Machine *machine, const char *command, ...) {
    FORMAT_INTO(text, command);
    json_t *reply = fleet_ask(machine->rig->admin, "%s", text);
    if (!is_ok(reply))
        fail_msg("%s: %s", text, json_text_at(reply, "message"));
    return reply;
}

json_t *fleet_call(const char *command, ...) {
    FORMAT_INTO(text, command);
    Micros end = fleet.now + 10 * SECOND;
    for (uint32_t turn = 0; fleet.now < end; turn++, fleet_pass(20 * MILLISECOND)) {
        Machine *machine = &fleet.machines[turn % fleet.count];
        json_t *reply = is_running(machine) ? fleet_ask(machine->rig->admin, "%s", text) : NULL;
        const char *code = json_text_at(reply, "error");
        if (is_ok(reply))
            return reply;
        if (reply && strcmp(code, "moved") != 0 && strcmp(code, "busy") != 0)
            fail_msg("%s: %s", text, json_text_at(reply, "message"));
    }
    fail_msg("no daemon took %s", text);
    return NULL;
}

Machine *machine_with(const char *room) {
    Machine *found = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < fleet.count; i++) {
        Machine *machine = &fleet.machines[i];
        if (is_running(machine) &&
            is_ok(fleet_ask(machine->rig->admin, "{op: stats, room: '%s'}", room))) {
            found = machine;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}
