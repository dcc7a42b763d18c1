#include "client/predict/neighbourhood.h"

// A mover must be wholly predicted by the time that it is touched, so it is taken this much sooner.
#define NOTICE 0.4 // s

// In units of the reach: one that is predicted stays so up to the first, and traits are fetched up
// to the second.
#define KEPT_WITHIN 1.4
#define FETCHED_WITHIN 2.0

// A player's mover may gain the speed that its force gives it in this time, or else the next.
#define BURST 0.25      // s
#define USUAL_BURST 5.0 // m/s

enum {
    MAX_OWN = 8,
    MAX_NEEDED = 32,
    MAX_CANDIDATES = 512,
    MAX_SIMULATED = 256,
    LEAST_SIMULATED = 40
};

// Discs times ticks, from a snapshot to the present. A shape in a pile costs as much as several.
#define MAX_WORK 3000.0
#define SHAPE_WORK 6.0

typedef struct {
    Neighbour movers[MAX_OWN];
    double bursts[MAX_OWN];
    uint32_t count;
} Own;

static Neighbour neighbour_of(const Sample *sample) {
    return (Neighbour){sample->id, .sample = sample, .at = sample_position(sample),
                       .velocity = sample_velocity(sample), .radius = sample_radius(sample)};
}

static double gap_between(const Neighbour *a, const Neighbour *b) {
    return vec_distance(a->at, b->at) - a->radius - b->radius;
}

static double burst_of(const Traits *traits) {
    if (!traits || !is_set(traits->max_force))
        return USUAL_BURST;
    double burst = traits->max_force / traits->body.mass * BURST;
    if (traits->control.type == CONTROL_WALKER)
        burst = lesser(burst, 1.5 * traits->control.speed);
    return is_set(traits->body.max_speed) ? lesser(burst, traits->body.max_speed) : burst;
}

static bool is_own(const Own *own, uint32_t id) {
    for (uint32_t i = 0; i < own->count; i++)
        if (own->movers[i].id == id)
            return true;
    return false;
}

static void add_own(const Model *model, uint32_t id, Own *own) {
    const Sample *sample = list_find_id(&model->samples, id);
    if (!sample || is_own(own, id) || own->count == MAX_OWN)
        return;
    own->bursts[own->count] = burst_of(model_traits(model, id));
    own->movers[own->count++] = neighbour_of(sample);
}

// A mover that the player holds a force on is theirs for the while.
static void find_own(const Model *model, const InputLog *inputs, Own *own) {
    own->count = 0;
    add_own(model, model->context.mover, own);
    list_each (input, inputs)
        for (uint32_t i = 0; i < input->count; i++)
            add_own(model, input->holds[i].mover, own);
}

static double gap_from(const Own *own, const Neighbour *mover, double seconds) {
    double least = INFINITY;
    for (uint32_t i = 0; i < own->count; i++) {
        const Neighbour *each = &own->movers[i];
        double speed = vec_distance(each->velocity, mover->velocity) + own->bursts[i];
        least = lesser(least, gap_between(each, mover) / (speed * seconds + each->radius));
    }
    return least;
}

// The widest gap within which at most so many lie. Bisection is far quicker than sorting them.
static double gap_of_nearest(const Neighbours *movers, uint32_t most) {
    double low = -1, high = 0;
    list_each (mover, movers)
        high = greater(high, mover->gap);
    for (int round = 0; round < 24; round++) {
        double middle = (low + high) / 2;
        uint32_t count = 0;
        list_each (mover, movers)
            count += mover->gap <= middle;
        *(count <= most ? &low : &high) = middle;
    }
    return low;
}

// Returns the gap beyond which it has dropped them.
static double keep_nearest(Neighbours *movers, uint32_t most) {
    double bound = gap_of_nearest(movers, most);
    uint32_t kept = 0;
    list_each (mover, movers)
        if (mover->gap == -INFINITY || mover->is_needed || (mover->gap <= bound && kept < most))
            movers->items[kept++] = *mover;
    movers->count = kept;
    return bound;
}

// The nearest, by id. The ids of a crowd are in no order of place, so the bound soon settles.
static void list_candidates(const Model *model, const Own *own, const Occasion *occasion,
                            Neighbours *candidates) {
    double bound = INFINITY;
    list_each (sample, &model->samples) {
        Neighbour mover = neighbour_of(sample);
        mover.gap =
            is_own(own, mover.id) ? -INFINITY : gap_from(own, &mover, occasion->lead + NOTICE);
        if (mover.gap < bound)
            list_push(candidates, mover);
        if (candidates->count == 2 * MAX_CANDIDATES)
            bound = keep_nearest(candidates, MAX_CANDIDATES);
    }
    if (candidates->count > MAX_CANDIDATES)
        keep_nearest(candidates, MAX_CANDIDATES);
}

static PredictionRole role_by_distance(const Neighbour *mover, const IndexList *shown) {
    bool is_shown = list_find_id(shown, mover->id);
    if (mover->gap == -INFINITY)
        return ROLE_OWN;
    if (mover->gap < (is_shown ? KEPT_WITHIN : 1))
        return ROLE_NEAR;
    return is_shown || mover->is_needed ? ROLE_EXTRA : ROLE_NONE;
}

static void admit(Neighbour *mover, const Neighbours *candidates, IndexList *queue) {
    if (mover && mover->role < ROLE_NEAR) {
        mover->role = ROLE_NEAR;
        list_push(queue, (uint32_t)(mover - candidates->items));
    }
}

// A fixed mover that stands still passes nothing on.
static bool is_inert(const Model *model, const Neighbour *mover) {
    const Traits *traits = model_traits(model, mover->id);
    return traits && (traits->body.sensor || (traits->body.fixed && vec_is_zero(mover->velocity) &&
                                              !mover->sample->omega));
}

// Makes it a candidate, however far off it is.
static Neighbour *include(const Sample *sample, Neighbours *candidates) {
    uint32_t position = list_seek_id(candidates, sample->id);
    if (!list_find_id(candidates, sample->id)) {
        list_insert(candidates, position, neighbour_of(sample));
        candidates->items[position].gap = FETCHED_WITHIN;
    }
    return &candidates->items[position];
}

static void need(const Sample *sample, Neighbours *candidates, uint32_t *room) {
    if (!*room)
        return;
    Neighbour *mover = include(sample, candidates);
    *room -= !mover->is_needed;
    mover->is_needed = true;
}

// Chains are mostly listed from one end or the other, so the links are gone through both ways.
static void add_needed(const Model *model, Neighbours *candidates) {
    uint32_t room = MAX_NEEDED, count = model->scenery.links.count;
    for (uint32_t i = 0; i < 4 * count; i++) {
        const LinkDef *link =
            &model->scenery.links.items[i < 2 * count ? i / 2 : 2 * count - 1 - i / 2];
        Neighbour *from = link->b ? list_find_id(candidates, i % 2 ? link->b : link->a) : NULL;
        if (!from || !(from->gap < KEPT_WITHIN || from->is_needed) || is_inert(model, from))
            continue;
        const Sample *other = list_find_id(&model->samples, i % 2 ? link->a : link->b);
        if (other)
            need(other, candidates, &room);
        else
            from->is_adrift = true;
    }
    room = MAX_NEEDED;
    list_each (drive, &model->drives) {
        const Sample *sample = drive->attracts ? list_find_id(&model->samples, drive->id) : NULL;
        if (sample)
            need(sample, candidates, &room);
    }
}

// The positions of the candidates that each link joins, in pairs.
static IndexList list_linked(const Model *model, const Neighbours *candidates) {
    IndexList ends = {0};
    list_each (link, &model->scenery.links) {
        const Neighbour *a = list_find_id(candidates, link->a),
                        *b = a ? list_find_id(candidates, link->b) : NULL;
        for (int end = 0; b && end < 2; end++)
            list_push(&ends, (uint32_t)((end ? b : a) - candidates->items));
    }
    return ends;
}

static void spread(const Model *model, Neighbours *candidates, double lead) {
    IndexList queue = {0}, ends = list_linked(model, candidates);
    list_each (mover, candidates)
        if (mover->role >= ROLE_NEAR)
            list_push(&queue, (uint32_t)(mover - candidates->items));
    for (uint32_t i = 0; i < queue.count && queue.count < MAX_SIMULATED; i++) {
        const Neighbour *from = &candidates->items[queue.items[i]];
        if (is_inert(model, from))
            continue;
        for (uint32_t end = 0; end < ends.count; end++)
            if (ends.items[end] == queue.items[i])
                admit(&candidates->items[ends.items[end ^ 1]], candidates, &queue);
        list_each (mover, candidates)
            if (mover->role < ROLE_NEAR &&
                gap_between(from, mover) < lesser(from->radius, mover->radius) / 2 +
                                               vec_distance(from->velocity, mover->velocity) * lead)
                admit(mover, candidates, &queue);
    }
    list_free(&queue);
    list_free(&ends);
}

static void keep_those_with_traits(Model *model, Neighbours *chosen, double now) {
    list_each (mover, chosen)
        if (mover->role != ROLE_NONE || mover->gap < FETCHED_WITHIN)
            model_need_traits(model, mover->id, now);
    uint32_t kept = 0;
    list_each (mover, chosen) {
        mover->traits = model_traits(model, mover->id);
        if (mover->role == ROLE_NONE || !mover->traits)
            continue;
        mover->role = mover->traits->predict && !mover->is_adrift ? mover->role : ROLE_EXTRA;
        chosen->items[kept++] = *mover;
    }
    chosen->count = kept;
}

static void fit_the_work(Neighbours *chosen, double ticks) {
    double work = 0;
    list_each (mover, chosen)
        work += ticks * (mover->traits->body.shape ? SHAPE_WORK : 1);
    uint32_t most = (uint32_t)clamp(chosen->count * MAX_WORK / greater(work, 1), LEAST_SIMULATED,
                                    MAX_SIMULATED);
    if (chosen->count < most)
        return;
    keep_nearest(chosen, most);
    double inner = gap_of_nearest(chosen, most - most / 4);
    list_each (mover, chosen)
        mover->role = mover->gap > inner && !mover->is_needed ? ROLE_SCAFFOLD : mover->role;
}

void neighbourhood_choose(Model *model, const Occasion *occasion, Neighbours *chosen) {
    Own own;
    find_own(model, occasion->inputs, &own);
    chosen->count = 0;
    if (own.count) {
        list_candidates(model, &own, occasion, chosen);
        add_needed(model, chosen);
    } else {
        // What the player has let go of is simulated until it has gone back.
        list_each (id, occasion->shown) {
            const Sample *sample = list_find_id(&model->samples, *id);
            if (sample)
                include(sample, chosen);
        }
    }
    list_each (mover, chosen)
        mover->role = role_by_distance(mover, occasion->shown);
    spread(model, chosen, occasion->lead);
    keep_those_with_traits(model, chosen, occasion->now);
    fit_the_work(chosen, greater(occasion->lead * model->context.rate, 1));
}
