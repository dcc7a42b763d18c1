// A whole game on a fake clock, network and disk. Clients come and go, push, stall and lose
// messages, and the daemon is killed. At the end they must all agree with it.
//
// JOSTLE_SEEDS=FIRST,COUNT runs other seeds.
#include "tests/unit/support.h"

#define SCENE                                                                                      \
    "size: [90, 50]\nmovers: [{count: 60, speed: 6, damping: 0.3}]\n"                              \
    "player: {area: [0, 0, 90, 50], max_force: 20, damping: 1}" WITH_RULES                         \
    "function on_start(e) if e.reason ~= 'recover' then room.timer{name = 'count', every = 0.1} "  \
    "end end\n"                                                                                    \
    "function on_timer()\n"                                                                        \
    "  local count = (room.value('count') or 0) + 1\n"                                             \
    "  room.state{key = 'count', value = count}; room.tell{data = count}\n"                        \
    "end\n"                                                                                        \
    "function on_message(e) if e.mover then room.set{mover = e.mover, data = e.data} end end"

enum { CLIENTS = 8, TURNS = 150 };

static uint64_t seed;

#define expect(condition) ((condition) ? (void)0 : report(#condition, __LINE__))

static void report(const char *what, int line) {
    fail_msg("seed %llu, line %d: %s", (unsigned long long)seed, line, what);
}

static void act(Peer *peer, Random *random) {
    Session *session = &peer->session;
    json_t *command = NULL;
    Vec force = vec_scale(random_in_disc(random), 30);
    switch (random_below(random, 12)) {
    case 0: peer->loss = random_below(random, 2) * 0.3; break;
    case 1: peer->is_deaf = random_below(random, 3) == 0; break;
    case 2: peer->is_frozen = random_below(random, 3) == 0; break;
    case 3:
        peer_set_lag(peer, random_below(random, 300) * MILLISECOND,
                     random_below(random, 40) * MILLISECOND);
        break;
    case 4: session_reconnected(session); break;
    case 5: command = json_pack("{sssf}", "op", "say", "data", force.x); break;
    case 6:
        session_hold(session, HOLD_PULL, 1 + random_below(random, 60), &(Vec){45 + force.x, 25});
        break;
    case 7: session->input.count = 0, session_hold(session, HOLD_PUSH, 0, &force); break;
    case 8:
        if (session->state == SESSION_JOINED && !session->unanswered.count)
            session_leave(session, rig->now);
        break;
    default:
        if (session->state == SESSION_IDLE && !session->unanswered.count)
            peer_join(peer, random_below(random, 2) ? "{events: [message], rate: 20}"
                                                    : "{events: [message], rate: 60}");
    }
    if (command)
        session_request(session, command, rig->now);
    json_decref(command);
}

// Within one seat and one epoch, the rules' counts must come one by one.
static void check_events(void *context) {
    Peer *peer = context;

    static struct {
        uint32_t player, epoch;
        double count;
    } last[CLIENTS + 2];

    __typeof__(&last[0]) heard = &last[peer->connection];
    const SnapshotContext *now = &peer->session.replica.context;
    if (peer->snapshot_count == 1 || heard->player != now->player || heard->epoch != now->epoch)
        heard->count = 0;
    heard->player = now->player;
    heard->epoch = now->epoch;
    size_t index;
    json_t *event;
    json_array_foreach (peer->events, index, event) {
        expect(!heard->count || json_number_at(event, "data") == heard->count + 1);
        heard->count = json_number_at(event, "data");
    }
    json_array_clear(peer->events);
}

static void check_agreement(const Peer *peer, json_t *world) {
    const Replica *replica = &peer->session.replica;
    json_t *state = json_loadb(replica->state.items, replica->state.count, 0, NULL), *mover;
    expect(peer->session.state == SESSION_JOINED && !peer->session.malformed);
    expect(json_equal(state, json_object_get(world, "state")));
    json_decref(state);
    size_t index, held = 0;
    list_each (tile, &replica->tiles)
        held += tile->movers.count;
    expect(held == json_array_size(json_object_get(world, "movers")));
    json_array_foreach (json_object_get(world, "movers"), index, mover) {
        const StreamMover *seen = replica_find(replica, (uint32_t)json_number_at(mover, "id"));
        Vec at = json_to_vec(json_object_get(mover, "at"));
        expect(seen && seen->x == quantise(at.x, POSITION_UNITS) &&
               seen->y == quantise(at.y, POSITION_UNITS));
        expect((seen->id == replica->context.mover) ==
               (json_number_at(mover, "owner") == peer->session.player));
    }
}

static void simulate(void) {
    FakeDisk *disk = fake_disk_create();
    Random random = {seed};
    Peer *peers[CLIENTS];
    open_with(SCENE, (ServiceConfig){.disk = &disk->disk});
    if (seed % 2)
        rig_use_threads(rig, 2, 40 * MILLISECOND, seed);
    for (int i = 0; i < CLIENTS; i++)
        (peers[i] = rig_connect(rig))->on_snapshot = check_events;
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 3; i++)
            act(peers[random_below(&random, CLIENTS)], &random);
        uint32_t fate = random_below(&random, 40);
        if (fate < 2) {
            rig_kill(rig);
            expect(rig_start(rig, &(Error){0}));
        } else if (fate < 6) {
            call(fate == 2 ? "{op: reset}" : "{op: spawn, count: 3, speed: 9}");
        }
        rig_pass(rig, (1 + random_below(&random, 300)) * MILLISECOND);
    }
    for (int i = 0; i < CLIENTS; i++) {
        peers[i]->loss = 0;
        peers[i]->is_deaf = peers[i]->is_frozen = false;
    }
    rig_pass(rig, 3 * SECOND);
    for (int i = 0; i < CLIENTS; i++)
        if (peers[i]->session.state == SESSION_IDLE)
            peer_join(peers[i], "{events: [message]}");
    rig_pass(rig, 3 * SECOND);
    call("{op: pause}");
    rig_pass(rig, 6 * SECOND);
    json_t *world = call("{op: get}");
    for (int i = 0; i < CLIENTS; i++)
        check_agreement(peers[i], world);
    expect(statistic("rule_errors") == 0);
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(all_agree_in_the_end) {
    uint64_t first, count = seeds_wanted(&first, 12);
    for (seed = first; seed < first + count; seed++)
        simulate();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(all_agree_in_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
