// A cluster of rigs on one fake clock, and clients that travel between them.
#pragma once

#include "tests/fake_link.h"
#include "tests/unit/support.h"

enum { MAX_MACHINES = 4, FIRST_PORT = 7000 };

typedef struct {
    Rig *rig; // its service is NULL while it is down
    FakeLink link;
    char server[ADDRESS_TEXT_BYTES];
    uint32_t run; // counts its starts
    Micros stalled_until;
} Machine;

typedef struct {
    Session session; // first, so that its hooks can find the rest
    Address home;
    Machine *machine; // NULL while it has no connection
    uint32_t run, connection;
    DelayLine up, down;
    Micros heard;
    json_t *replies, *events;
} Traveller;

typedef struct {
    Micros now;
    Random random;
    Machine machines[MAX_MACHINES];
    uint32_t count;
    LIST(Traveller *) travellers;
    uint32_t last_connection;
    Transport transport;
} Fleet;

// Opening another, or the end of the test, closes it.
extern Fleet fleet;
int close_fleet(void **state);

#define FLEET_CASE(name) cmocka_unit_test_teardown(name, close_fleet)

// The first machine gets the scene's standing room.
void open_fleet(uint32_t count, const char *scene, ServiceConfig config, uint64_t seed);
Machine *fleet_add(const char *scene, ServiceConfig config);
// Of one that is down. It does not wait for it to join.
void machine_start(Machine *machine);

void fleet_pass(Micros duration);

#define fleet_await(condition, within)                                                             \
    do {                                                                                           \
        for (Micros end_ = fleet.now + (within); !(condition); fleet_pass(5 * MILLISECOND))        \
            if (fleet.now > end_)                                                                  \
                fail_msg("never came true: %s", #condition);                                       \
    } while (0)

// As `ask` and `call`, for a peer of any machine. `fleet_call` goes wherever it is sent.
json_t *fleet_ask(Peer *peer, const char *command, ...) PRINTF(2);
json_t *machine_call(Machine *machine, const char *command, ...) PRINTF(2);
json_t *fleet_call(const char *command, ...) PRINTF(1);

// NULL unless exactly one runs it, or thinks that it does.
Machine *machine_with(const char *room);

Traveller *fleet_join(Machine *home, const char *fields);
void traveller_send(Traveller *traveller, const char *command, ...) PRINTF(2);

static inline bool is_ok(const json_t *reply) {
    const json_t *ok = json_object_get(reply, "ok");
    return json_is_true(ok);
}

static inline bool is_seated(const Traveller *traveller) {
    return traveller->session.state == SESSION_JOINED && traveller->session.replica.in_step;
}
