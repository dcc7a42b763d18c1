// Every op and every key, in a seeded order, in one room that is crashed, recorded or moved. At the
// end each client must have just what the daemon says that it may know.
//
// JOSTLE_SEEDS=FIRST,COUNT runs other seeds.
#include "tests/unit/fleet.h"

static const char scene[] =
    "size: [60, 30]\nedges: bounce\nrate: 30\nsnapshot_rate: 15\nseed: 4\nmax_players: 9\ngrace: "
    "60\n"
    "max_blow: 3\nabout: all\nactions: [go, hit]\naim: true\nrewind: 0.3\nfollow: 20\nsight: 25\n"
    "spectators_see: true\nbackground: b.png\nboard: wins\nlevels: []\ngravity: [0, -4]\n"
    "matches: {max: 2, linger: 1, params: {pace: [1, 2]}}\n"
    "kinds: {crate: {shape: {box: [2, 1]}, bounce: 0.2, sprite: c.png}}\n"
    "movers: [{name: a, at: [9, 9], kind: crate}, {name: b, at: [12, 9], spin: true},"
    " {name: c, at: [15, 9], visible_to: [red]}, {count: 12, speed: 6, area: [20, 2, 58, 28]}]\n"
    "walls: [{name: w, points: [[2, 4], [20, 3]]}]\nzones: [{name: z, circle: [30, 5, 5], drag: "
    "1}]\n"
    "links: [{name: l, type: rope, a: b, b: c}]\n"
    "player: [{shape: {capsule: [1, 0.5]}, max_force: 30, area: [0, 10, 60, 30],"
    " control: {type: vehicle, turn: 2, grip: 1, turning_radius: 2},"
    " moves: {go: {type: dash, impulse: 3, cooldown: 0.5}}},"
    " {max_force: 30, area: [0, 10, 60, 30], control: {type: walker, speed: 4, jump: 2, air: 0.5},"
    " moves: {hit: {type: kick, impulse: 4, reach: 2}}}]" WITH_RULES
    "function on_join(e) room.state{key = 'hand', value = e.player, to = e.player} end\n"
    "function on_input(e)\n"
    "  local hit = room.query{ray = {{0, 0}, e.aim or {9, 9}}, tick = e.seen}.hit\n"
    "  if hit and hit.mover and #e.pressed > 0 then\n"
    "    pcall(room.impulse, {mover = hit.mover, impulse = {0, 1}})\n"
    "  end\n"
    "end\n"
    "function on_enter(e) pcall(room.set, {mover = e.mover, data = math.random(9)}) end\n"
    "function on_separate() room.state{key = 'parted', value = (room.value('parted') or 0) + 1} "
    "end\n"
    "function on_timer() pcall(room.spawn, {kind = 'crate', lifetime = 1, at = {30, 25}}) end\n";

// $M is a mover's name, $L a link's, $V a point, $N a small number and $P a player.
static const char *const admin_commands[] = {
    "{op: spawn, name: $M, at: $V, velocity: [$N, $N], mass: $N, radius: $N, label: x, color: red}",
    ("{op: spawn, name: $M, at: $V, angle: $N, omega: $N, shape: [{circle: 1}, {box: [3, 1], at: "
     "[1, 0], angle: 1}]}"),
    "{op: spawn, name: $M, at: $V, shape: {points: [[0, 0], [3, 0], [1, 1], [0, 3]]}, inertia: $N}",
    "{op: spawn, name: $M, at: $V, sensor: true, lifetime: $N, attracts: $N}",
    "{op: set, mover: $M, fixed: true, one_way: [0, 1], velocity: [0, 0]}",
    "{op: set, mover: $M, fixed: false, sensor: false, one_way: null, at: $V}",
    "{op: set, mover: $M, shape: null, damping: $N, max_speed: 20, friction: $N}",
    "{op: set, mover: $M, kind: crate, predict: false, shared: false, data: [$N]}",
    "{op: set, mover: $M, layer: ghost, hits: [default]}",
    "{op: set, mover: $M, owner: $P}",
    "{op: set, mover: $M, visible_to: [$P, red]}",
    "{op: set, mover: $M, visible_to: null}",
    "{op: set, wind: [$N, 0], floor: 0.1, floor_static: 0.2}",
    "{op: remove, mover: $M}",
    "{op: spawn, link: {name: $L, type: rod, a: $M, b: $M, point_a: [0.2, 0], point_b: [0, 0.2]}}",
    ("{op: spawn, link: {name: $L, type: spring, a: $M, b: $V, length: $N, stiffness: 20, damping: "
     "1}}"),
    ("{op: spawn, link: {name: $L, type: hinge, a: $M, b: $M, limits: [-1, 1], motor: $N, "
     "strength: "
     "9}}"),
    "{op: spawn, link: {name: $L, type: slider, a: $M, b: $M, axis: [1, 1], collide: true}}",
    "{op: spawn, link: {name: $L, type: slider, a: $M, b: $V, axis_b: [0, 1]}}",
    "{op: spawn, link: {name: $L, type: weld, a: $M, b: $M, breaks_at: 50}}",
    "{op: set, link: $L, breaks_at: $N}",
    "{op: remove, link: $L}",
    "{op: spawn, wall: {name: v, arc: [40, 12, 6, 3, 6], one_way: [0, 1]}}",
    "{op: remove, wall: v}",
    "{op: set, zone: z, box: [20, 0, 40, 9], gravity: [0, $N]}",
    "{op: impulse, mover: $M, impulse: [$N, $N], point: [0.3, 0]}",
    "{op: push, mover: $M, force: [$N, 9], torque: $N, for: $N}",
    "{op: pull, mover: $M, to: $V, for: 1}",
    "{op: blow, force: [$N, 0], for: 1}",
    "{op: release}",
    "{op: tell, player: $P, data: $N}",
    "{op: state, key: k, value: $N, to: red}",
    "{op: timer, name: t, every: $N}",
    "{op: pause}",
    "{op: resume}",
    "{op: resume}",
    ("{op: step, ticks: 5, before: [{op: impulse, mover: $M, impulse: [1, 0]}], every: 2, events: "
     "[contact]}"),
    "{op: save, name: s}",
    "{op: restore, name: s}",
    "{op: reset, seed: $P}",
    "{op: evict, player: $P}",
    "{op: lock}",
    "{op: unlock}",
    "{op: unlock}",
    "{op: team, player: $P, team: red}",
    "{op: team, player: $P, team: null}",
    "{op: profile, player: $P, key: k, value: $N}",
    "{op: tally, board: wins, player: $P, add: $N}",
    "{op: ban, user: nobody}",
    "{op: unban, user: nobody}",
    "{op: open, room: other, scene: test}",
    "{op: close, room: other}",
};

static const char *const player_commands[] = {
    "{op: get, mover: $M}",
    "{op: get, link: $L}",
    "{op: geometry}",
    "{op: players}",
    "{op: pushes}",
    "{op: rooms}",
    "{op: stats}",
    "{op: hello}",
    "{op: say, data: $N}",
    "{op: chat, text: a}",
    "{op: rename, name: $M}",
    "{op: board, board: wins}",
    "{op: view}",
    "{op: input, buttons: [go, hit], aim: $V}",
    "{op: query, circle: [20, 9, 15], touching: true}",
};

// The simulation itself or the session sends these, or they need a file.
#define OTHER_OPS                                                                                  \
    "{op: join,{op: ack,{op: leave,{op: drain,{op: nodes,{op: reload,{op: seek,{op: speed,"

enum { CLIENTS = 4, TURNS = 120 };

typedef enum { MODE_CRASHED, MODE_RECORDED, MODE_MOVED, MODE_COUNT } Mode;

typedef struct {
    Session *session;
    json_t *replies;
} Client;

static uint64_t seed;
static Mode mode;
static Random dice;
static Client clients[CLIENTS];
static bool has_succeeded[COUNT_OF(admin_commands)];

#define expect(condition) ((condition) ? (void)0 : fail_at(#condition, __LINE__))

static void fail_at(const char *what, int line) {
    fail_msg("seed %llu, line %d: %s", (unsigned long long)seed, line, what);
}

static const char *fill_in(const char *pattern) {
    static char text[512];
    char *end = text;
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            *end++ = *pattern;
            continue;
        }
        uint32_t number = random_below(&dice, 6000);
        switch (*++pattern) {
        case 'M': *end++ = (char)('a' + number % 5); break;
        case 'L': *end++ = (char)('j' + number % 4); break;
        case 'V': end += sprintf(end, "[%u, %u]", 2 + number % 56, 2 + number / 56 % 26); break;
        case 'P': end += sprintf(end, "%u", clients[number % CLIENTS].session->player); break;
        default: end += sprintf(end, "%u.%u", number % 2, 1 + number % 9); break;
        }
    }
    *end = '\0';
    return text;
}

static void pass(Micros duration) {
    if (mode == MODE_MOVED)
        fleet_pass(duration);
    else
        rig_pass(rig, duration);
}

static Micros now(void) {
    return mode == MODE_MOVED ? fleet.now : rig->now;
}

static json_t *command(const char *text) {
    if (mode != MODE_MOVED)
        return ask(rig->admin, "%s", text);
    json_t *reply = fleet_ask(fleet.machines[0].rig->admin, "%s", text);
    return strcmp(json_text_at(reply, "error"), "moved") == 0
               ? fleet_ask(fleet.machines[1].rig->admin, "%s", text)
               : reply;
}

static uint32_t send_as(Client *client, const char *text) {
    json_t *value = yaml_value(text);
    uint32_t request = session_request(client->session, value, now());
    json_decref(value);
    return request;
}

// The first is as a client of the first release, and the last only watches.
static const char *fields_of(int index) {
    return index == 0             ? "{forecast: false}"
           : index == CLIENTS - 1 ? "{shapes: true, role: spectator}"
                                  : "{shapes: true, events: [contact, separate, message, break]}";
}

static void seat_again(int index) {
    if (clients[index].session->state != SESSION_ENDED)
        return;
    session_forget_seat(clients[index].session);
    session_join(clients[index].session, yaml_value(fields_of(index)));
}

static void play(int index) {
    Session *session = clients[index].session;
    Vec force = vec_scale(random_in_disc(&dice), 30);
    seat_again(index);
    if (session->state != SESSION_JOINED)
        return;
    session_hold(session, HOLD_PUSH, 0, &force);
    session_press(session, random_below(&dice, 4), &(Vec){30 + force.x, 15}, now());
    send_as(&clients[index],
            fill_in(player_commands[random_below(&dice, COUNT_OF(player_commands))]));
}

static json_t *read_room(void) {
    json_t *all = json_array();
    const char *const reads[] = {"{op: get}", "{op: geometry}"};
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        json_t *reply = mode == MODE_MOVED ? fleet_call("%s", reads[i]) : call("%s", reads[i]);
        json_array_append(all, reply);
    }
    return all;
}

// After a crash, a button that is still held is pressed anew. A planned move carries it over.
static void interrupt(void) {
    bool is_planned = mode == MODE_MOVED && random_below(&dice, 2);
    for (int i = 0; i < CLIENTS && !is_planned; i++)
        session_press(clients[i].session, 0, NULL, now());
    expect(is_ok(command("{op: pause}")));
    pass(SECOND);
    json_t *before = read_room();
    Machine *machine = mode == MODE_MOVED ? machine_with("test") : NULL;
    if (!machine) {
        rig_kill(rig);
        expect(rig_start(rig, &(Error){0}));
    } else if (is_planned) {
        service_leave_cluster(machine->rig->service);
        fleet_await(!machine->rig->service, SECOND);
    } else {
        rig_kill(machine->rig);
    }
    json_t *after = read_room();
    expect(json_equal(before, after));
    json_decref(before);
    json_decref(after);
    if (machine)
        machine_start(machine);
    pass(SECOND);
    expect(is_ok(command("{op: resume}")));
}

static void check_agreement(Client *client) {
    const Replica *replica = &client->session->replica;
    expect(client->session->state == SESSION_JOINED && !client->session->malformed);
    json_array_clear(client->replies);
    send_as(client, "{op: get}");
    pass(200 * MILLISECOND);
    json_t *world = json_array_get(client->replies, 0), *mover,
           *state = json_loadb(replica->state.items, replica->state.count, 0, NULL);
    expect(json_object_size(state) == json_object_size(json_object_get(world, "state")));
    expect(!json_object_size(state) || json_equal(state, json_object_get(world, "state")));
    json_decref(state);
    size_t index, held = 0;
    list_each (tile, &replica->tiles)
        held += tile->movers.count;
    expect(is_ok(world) && held == json_array_size(json_object_get(world, "movers")));
    json_array_foreach (json_object_get(world, "movers"), index, mover) {
        const StreamMover *seen = replica_find(replica, (uint32_t)json_number_at(mover, "id"));
        Vec at = json_to_vec(json_object_get(mover, "at"));
        expect(seen && seen->x == quantise(at.x, POSITION_UNITS) &&
               seen->y == quantise(at.y, POSITION_UNITS));
    }
}

static void begin(FakeDisk *disk) {
    if (mode == MODE_MOVED)
        open_fleet(2, scene, (ServiceConfig){0}, seed);
    else
        open_with(scene, (ServiceConfig){.disk = &disk->disk});
    if (mode == MODE_RECORDED)
        expect(service_record(rig->service, "match", &(Error){0}));
    if (mode != MODE_MOVED && seed % 2)
        rig_use_threads(rig, 2, 20 * MILLISECOND, seed);
    pass(SECOND);
    for (int i = 0; i < CLIENTS; i++) {
        if (mode == MODE_MOVED) {
            Traveller *traveller = fleet_join(&fleet.machines[i % 2], fields_of(i));
            clients[i] = (Client){&traveller->session, traveller->replies};
            continue;
        }
        Peer *peer = rig_connect(rig);
        peer_join(peer, fields_of(i));
        peer_set_lag(peer, i * 20 * MILLISECOND, 0);
        clients[i] = (Client){&peer->session, peer->replies};
    }
    pass(SECOND / 2);
}

static void finish(void) {
    expect(is_ok(command("{op: unlock}")) && is_ok(command("{op: pause}")));
    pass(SECOND);
    for (int i = 0; i < CLIENTS; i++)
        seat_again(i);
    pass(3 * SECOND);
    for (int i = 0; i < CLIENTS; i++)
        check_agreement(&clients[i]);
    expect(json_number_at(command("{op: stats, room: test}"), "rule_errors") == 0);
    if (mode != MODE_RECORDED)
        return;
    Verdict verdict;
    expect(service_stop(rig->service));
    expect(service_verify(rig->service, "match", &verdict, &(Error){0}) && !verdict.differs);
}

static void simulate(void) {
    FakeDisk *disk = fake_disk_create();
    dice = (Random){seed};
    mode = seed % MODE_COUNT;
    begin(disk);
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 3; i++) {
            uint32_t choice = random_below(&dice, COUNT_OF(admin_commands));
            has_succeeded[choice] |= is_ok(command(fill_in(admin_commands[choice])));
        }
        play((int)random_below(&dice, CLIENTS));
        pass((2 + random_below(&dice, 150)) * MILLISECOND);
        if (mode != MODE_RECORDED && random_below(&dice, 30) == 0)
            interrupt();
    }
    finish();
    close_fleet(NULL);
    fake_disk_destroy(disk);
}

TEST(all_agree_whatever_is_crossed) {
    uint64_t first, count = seeds_wanted(&first, 18);
    for (seed = first; seed < first + count; seed++)
        simulate();
    for (size_t i = 0; count >= 18 && i < COUNT_OF(admin_commands); i++)
        if (!has_succeeded[i])
            fail_msg("it never took %s", admin_commands[i]);
}

static void assert_has_keys(const char *text, json_t *schema) {
    const char *key;
    json_t *value;
    size_t index;
    json_object_foreach (json_object_get(schema, "properties"), key, value) {
        char spelt[80];
        snprintf(spelt, sizeof spelt, "%s: ", key);
        if (*key != '$' && !strstr(text, spelt))
            fail_msg("nothing here has the key %s", key);
    }
    json_object_foreach (schema, key, value)
        assert_has_keys(text, value);
    json_array_foreach (schema, index, value)
        assert_has_keys(text, value);
}

TEST(no_op_and_no_key_is_left_out) {
    Buffer text = {0};
    buffer_printf(&text, "%s" OTHER_OPS, scene);
    for (size_t i = 0; i < COUNT_OF(admin_commands); i++)
        buffer_add_text(&text, admin_commands[i]);
    for (size_t i = 0; i < COUNT_OF(player_commands); i++)
        buffer_add_text(&text, player_commands[i]);
    for (Op op = 0; op < OP_COUNT; op++) {
        char alone[40], with_fields[40];
        snprintf(alone, sizeof alone, "{op: %s}", op_table[op].name);
        snprintf(with_fields, sizeof with_fields, "{op: %s,", op_table[op].name);
        if (!strstr(buffer_text(&text), alone) && !strstr(buffer_text(&text), with_fields))
            fail_msg("nothing here has the op %s", op_table[op].name);
    }
    json_t *schema = json_load_file("packaging/scene.schema.json", 0, NULL);
    assert_non_null(schema);
    assert_has_keys(buffer_text(&text), schema);
    json_decref(schema);
    list_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_CASE(no_op_and_no_key_is_left_out),
        FLEET_CASE(all_agree_whatever_is_crossed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
