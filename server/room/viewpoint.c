#include "server/room/viewpoint.h"

#include "server/room/roster.h"

// A client predicts what one of the player's movers may reach within its lag and some notice. These
// are more generous than those in client/predict/neighbourhood.c, so that an honest claim passes.
#define NOTICE 0.5      // s
#define BURST 0.25      // s
#define LEAST_BURST 5.0 // m/s
#define LEEWAY 2.0

enum { MAX_OWN = 8 };

typedef struct {
    BodyDef body;
    double burst; // the speed that it may gain
} OwnMover;

static double lag_of(const Room *room, double tick) {
    return is_set(tick) ? clamp((double)room->tick - tick, 0, rewind_ticks(room->instance)) : 0;
}

static OwnMover own_mover(const Room *room, uint32_t id) {
    OwnMover own = {.burst = LEAST_BURST};
    world_get_mover(room->instance->world, id, &own.body);
    double max_force = instance_mover(room->instance, id)->profile->identity.max_force;
    if (is_set(max_force))
        own.burst = greater(own.burst, max_force / own.body.mass * BURST);
    return own;
}

// Its mover, and those of the claimed ones that it pushes or pulls.
static uint32_t find_own(const Room *room, const Player *player, const IndexList *claimed,
                         OwnMover own[MAX_OWN]) {
    uint32_t count = 0, mover = roster_own_mover(room, player);
    if (mover)
        own[count++] = own_mover(room, mover);
    list_each (id, claimed) {
        Hold push = {*id, HOLD_PUSH, .key = player->identity->key},
             pull = {*id, HOLD_PULL, .key = push.key};
        if (count < MAX_OWN && *id != mover && instance_mover(room->instance, *id) &&
            (holds_find(&room->holds, &push) || holds_find(&room->holds, &pull)))
            own[count++] = own_mover(room, *id);
    }
    return count;
}

static bool is_within_reach(const OwnMover *own, const BodyDef *other, double seconds) {
    double gap = vec_distance(own->body.at, other->at) - own->body.radius - other->radius,
           speed = vec_distance(own->body.velocity, other->velocity) + own->burst;
    return gap < LEEWAY * (speed * seconds + own->body.radius);
}

void viewpoint_take(const Room *room, Player *player, const ButtonInput *input) {
    Viewpoint *viewpoint = &player->viewpoint;
    viewpoint->lag = lag_of(room, input->seen);
    // The rest is of the latest press, which a referee may ask about after its release.
    if (!player->buttons)
        return;
    viewpoint->lead = greater(viewpoint->lag - lag_of(room, input->ahead), 0);
    viewpoint->predicted.count = 0;
    if (viewpoint->lead == 0)
        return;
    OwnMover own[MAX_OWN];
    uint32_t count = find_own(room, player, &input->predicted, own);
    double seconds = viewpoint->lag / room_rate(room) + NOTICE;
    list_each (id, &input->predicted) {
        if (!instance_mover(room->instance, *id))
            continue;
        BodyDef body;
        world_get_mover(room->instance->world, *id, &body);
        bool is_near = false;
        for (uint32_t i = 0; i < count && !is_near; i++)
            is_near = is_within_reach(&own[i], &body, seconds);
        if (is_near)
            list_push(&viewpoint->predicted, *id);
    }
}
