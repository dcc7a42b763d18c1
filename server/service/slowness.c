#include "server/service/slowness.h"

#define SLOW_TURN (25 * MILLISECOND)

// One slow turn may be the machine's fault, so a room is slow while more than one is remembered.
// A hook that overruns does so only once a second, since it is then suspended.
#define FORGOTTEN_A_SECOND 0.25
#define MOST_REMEMBERED 2.5

// In its first turns a room is built, runs on_start, seats its first player and ticks.
enum { FIRST_TURNS = 4 };

// A new room is taken to start as the last of its scene did.
void slowness_foresee(const Service *service, HostedRoom *hosted) {
    hosted->is_slow = hosted->first_turns < FIRST_TURNS &&
                      json_object_get(service->slow_starters, hosted->summary.scene);
}

static void judge_start(Service *service, HostedRoom *hosted, bool is_slow_turn) {
    hosted->first_turns++;
    hosted->was_slow_to_start |= is_slow_turn;
    if (is_slow_turn) {
        hosted->slow_turns.debt++;
        json_object_set_new(service->slow_starters, hosted->summary.scene, json_true());
    } else if (hosted->first_turns == FIRST_TURNS && !hosted->was_slow_to_start) {
        json_object_del(service->slow_starters, hosted->summary.scene);
    }
}

void slowness_judge(Service *service, HostedRoom *hosted, Micros now) {
    TokenBucket *remembered = &hosted->slow_turns;
    bool is_slow_turn = hosted->took > SLOW_TURN;
    token_bucket_left(remembered, now, FORGOTTEN_A_SECOND, 0);
    if (hosted->first_turns < FIRST_TURNS)
        judge_start(service, hosted, is_slow_turn);
    remembered->debt = lesser(remembered->debt + is_slow_turn, MOST_REMEMBERED);
    slowness_foresee(service, hosted);
    hosted->is_slow |= hosted->tick_time > SLOW_TURN || remembered->debt > 1;
}
