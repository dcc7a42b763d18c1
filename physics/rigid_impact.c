// A mover takes the impact at its moment, unless it is substepped. Then it takes it at the start of
// the substep, where its links are satisfied and its springs' energy is known, and so a little
// early.
#include "physics/rigid_impact.h"

#include "physics/contact_reports.h"
#include "physics/impact_group.h"
#include "physics/legs.h"
#include "physics/linkage_solver.h"
#include "physics/manifolds.h"

// A leg that has changed by less than this need not be swept again.
#define UNCHANGED 1e-6 // m

// The same in a busy world, as a share of its extent.
#define NUDGE 0.1

// Less than this is rounding, even on the lightest mover.
#define LEAST_IMPULSE 1e-15 // N·s

// More than any true impact changes the speed of a mover's rim by.
#define MAX_CHANGE (20 * MAX_SPEED)

// Past this many impacts in a substep, a linked mover takes the next ones alone, and its links
// catch up in the second kick.
enum { MAX_LINKED_IMPACTS = 32, MAX_BREAKS = 8 };

typedef struct {
    ImpactGroup group;
    ImpactProblem problem;
    Linkage *linkages[MAX_IMPACT_BODIES];
    uint32_t linkage_count;
    double impulses[MAX_IMPACT_ROWS];
} Resolution;

static bool is_substepped(const World *world, const ImpactBody *body) {
    return body->inverse_mass > 0 && world->bodies[body->mover].flags & BODY_SUBSTEPPED;
}

// NULL unless its linkage takes part.
static Linkage *linkage_of(const World *world, const Resolution *impact, const ImpactBody *body) {
    if (!impact->linkage_count || !is_substepped(world, body))
        return NULL;
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        if ((uint32_t)(impact->linkages[i] - world->links.linkages.items) ==
            substep_body(world, body->mover)->linkage)
            return impact->linkages[i];
    return NULL;
}

#define EACH_IMPACT_BODY(body, group)                                                              \
    for (ImpactBody *body = (group)->bodies + 1; body < (group)->bodies + (group)->body_count;     \
         body++)

// A bounce works on the velocities at the start of the substep, and so keeps the energy. A stop
// works on those of the drift, which the kick may have turned towards the contact.
static void enlist_substepped(World *world, Resolution *impact) {
    EACH_IMPACT_BODY (body, &impact->group) {
        if (!is_substepped(world, body))
            continue;
        const SubstepBody *own = substep_body(world, body->mover);
        if (!impact->group.bounces)
            body->velocity = world->substeps.velocities.items[world->colliders[body->mover].solver];
        body->inverse_mass = own->inverse_mass;
        body->inverse_inertia = own->inverse_inertia;
        Linkage *linkage =
            own->linkage == NO_LINKAGE ? NULL : &world->links.linkages.items[own->linkage];
        if (linkage && !linkage_of(world, impact, body) &&
            world->bodies[body->mover].legs < MAX_LINKED_IMPACTS &&
            world->sweep_budget > 100 * (int64_t)linkage->row_count) {
            impact->linkages[impact->linkage_count++] = linkage;
            world->sweep_budget -= (int64_t)linkage->row_count * (2 + impact->group.point_count);
        }
    }
}

// Sets each body's `change`, as if it had no links, and copies the linked ones' to the scratch.
static void strike_freely(World *world, Resolution *impact, const double *impulses) {
    ImpactGroup *group = &impact->group;
    EACH_IMPACT_BODY (body, group)
        body->change = (Twist){0};
    for (size_t i = 0; i < group->point_count; i++) {
        const ImpactPoint *point = &group->points[i];
        Vec impulse = vec_add_scaled(vec_scale(point->normal, impulses[2 * i]),
                                     vec_left(point->normal), impulses[2 * i + 1]);
        for (int sign = -1; sign <= 1; sign += 2) {
            ImpactBody *body = &group->bodies[sign < 0 ? point->a : point->b];
            body->change.linear =
                vec_add_scaled(body->change.linear, impulse, sign * body->inverse_mass);
            body->change.angular +=
                sign * vec_cross(vec_sub(point->at, body->at), impulse) * body->inverse_inertia;
        }
    }
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        EACH_BODY_OF (index, impact->linkages[i])
            world->substeps.scratch.items[index] = (Twist){0};
    EACH_IMPACT_BODY (body, group)
        if (linkage_of(world, impact, body))
            world->substeps.scratch.items[world->colliders[body->mover].solver] = body->change;
}

static void strike(World *world, Resolution *impact, const double *impulses) {
    strike_freely(world, impact, impulses);
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        linkage_respond(world, impact->linkages[i]);
    EACH_IMPACT_BODY (body, &impact->group)
        if (linkage_of(world, impact, body))
            body->change = world->substeps.scratch.items[world->colliders[body->mover].solver];
}

// The rows' speeds, from the bodies' velocities or from their changes.
static void measure(const ImpactGroup *group, bool of_changes, double *speeds) {
    for (size_t i = 0; i < group->point_count; i++) {
        const ImpactPoint *point = &group->points[i];
        const ImpactBody *a = &group->bodies[point->a], *b = &group->bodies[point->b];
        Vec parting =
            vec_sub(twist_at(of_changes ? b->change : b->velocity, vec_sub(point->at, b->at)),
                    twist_at(of_changes ? a->change : a->velocity, vec_sub(point->at, a->at)));
        speeds[2 * i] = vec_dot(parting, point->normal);
        speeds[2 * i + 1] = vec_cross(point->normal, parting);
    }
}

// A point that is still apart may close its gap in the time that is left. A substepped mover that
// is stopped goes back to the start of the substep, so it may close what it had closed since.
static double least_speed(const World *world, const Resolution *impact, size_t index) {
    const ImpactGroup *group = &impact->group;
    const ImpactPoint *point = &group->points[index];
    const ImpactBody *a = &group->bodies[point->a], *b = &group->bodies[point->b];
    double gap = point->separation > TOUCHING ? point->separation : 0;
    if (point->material.bounce > 0)
        return 0;
    if (!group->has_substepped)
        return -gap / seconds_left(world, group->time);
    if (!group->bounces && (is_substepped(world, a) || a->inverse_mass == 0) &&
        (is_substepped(world, b) || b->inverse_mass == 0))
        gap += 0.99 * greater(-impact->problem.speeds[2 * index], 0) *
               greater(group->time - world->substeps.start, 0) * world->tick;
    return -gap / world->substeps.seconds;
}

static void find_responses(World *world, Resolution *impact,
                           void (*apply)(World *, Resolution *, const double *)) {
    double unit[MAX_IMPACT_ROWS] = {0};
    for (size_t row = 0; row < 2 * (size_t)impact->group.point_count; row++) {
        unit[row] = 1;
        apply(world, impact, unit);
        measure(&impact->group, true, impact->problem.response[row]);
        unit[row] = 0;
    }
}

// A wedge, or a crush between two things that cannot give, has no finite answer.
static void solve_within_reason(World *world, Resolution *impact,
                                void (*apply)(World *, Resolution *, const double *)) {
    find_responses(world, impact, apply);
    impulses_solve(&impact->problem, impact->impulses);
    apply(world, impact, impact->impulses);
    double fastest = 0;
    EACH_IMPACT_BODY (body, &impact->group)
        fastest =
            greater(fastest, vec_length(body->change.linear) +
                                 fabs(body->change.angular) * world->bodies[body->mover].radius);
    for (size_t i = 0; i < impact->group.point_count; i++)
        fastest = greater(fastest, impact->impulses[2 * i] / (MAX_MASS * MAX_IMPACT_BODIES));
    if (fastest <= MAX_CHANGE)
        return;
    for (size_t row = 0; row < MAX_IMPACT_ROWS; row++)
        impact->impulses[row] *= MAX_CHANGE / fastest;
    apply(world, impact, impact->impulses);
}

// Leaves the impulses, the bodies' changes, and the linkages' in the scratch. It is first solved
// without links, and that is the trial blow for them.
static void solve(World *world, Resolution *impact) {
    const ImpactGroup *group = &impact->group;
    ImpactProblem *problem = &impact->problem;
    problem->count = group->point_count;
    measure(group, false, problem->speeds);
    for (uint32_t i = 0; i < group->point_count; i++) {
        problem->least[i] = least_speed(world, impact, i);
        problem->bounce[i] = group->points[i].material.bounce;
        problem->friction[i] = group->points[i].material.friction;
    }
    for (int breaks = 0;; breaks++) {
        solve_within_reason(world, impact, strike_freely);
        if (!impact->linkage_count)
            return;
        for (uint32_t i = 0; i < impact->linkage_count; i++)
            linkage_begin_impact(world, impact->linkages[i],
                                 group->bounces ? PHASE_BOUNCE : PHASE_STOP);
        solve_within_reason(world, impact, strike);
        bool broke = false;
        for (uint32_t i = 0; i < impact->linkage_count && breaks < MAX_BREAKS; i++)
            broke |= linkage_breaks(world, impact->linkages[i]);
        for (uint32_t i = 0; i < impact->linkage_count; i++)
            linkage_end_impact(world, impact->linkages[i], !broke);
        if (!broke)
            return;
    }
}

static void change_substepped(World *world, uint32_t index, Twist change) {
    SubstepBody *body = &world->substeps.bodies.items[index];
    Twist *velocity = &world->substeps.velocities.items[index];
    body->start = twist_add_scaled(body->start, change, 1);
    *velocity = twist_add_scaled(*velocity, change, 1);
}

static Vec point_impulse(const Resolution *impact, size_t index) {
    Vec normal = impact->group.points[index].normal;
    return vec_add_scaled(vec_scale(normal, impact->impulses[2 * index]), vec_left(normal),
                          impact->impulses[2 * index + 1]);
}

static Vec mean_velocity(const ImpactBody *body, Vec point) {
    return twist_at(twist_add_scaled(body->velocity, body->change, 0.5), vec_sub(point, body->at));
}

// An island is credited with the work that the other side did, so a wall gives it nothing, whatever
// went wrong within it. Between two islands, what one gains the other pays.
static void account_for_point(World *world, const Resolution *impact, size_t index) {
    const ImpactPoint *point = &impact->group.points[index];
    const ImpactBody *sides[2] = {&impact->group.bodies[point->a], &impact->group.bodies[point->b]};
    double share = !is_substepped(world, sides[0])   ? 0
                   : !is_substepped(world, sides[1]) ? 1
                                                     : 0.5,
           work = vec_dot(point_impulse(impact, index),
                          vec_lerp(mean_velocity(sides[0], point->at),
                                   mean_velocity(sides[1], point->at), share));
    for (int side = 0; side < 2; side++) {
        if (!is_substepped(world, sides[side]))
            continue;
        const SubstepBody *own = substep_body(world, sides[side]->mover);
        Island *island = &world->substeps.islands.items[own->island];
        island->work += side ? work : -work;
        island->is_struck = true;
        island->is_lossy |= point->material.bounce < 1 || point->material.friction > 0 ||
                            (own->linkage != NO_LINKAGE && !linkage_of(world, impact, sides[side]));
    }
}

static void sweep_again_if_changed(World *world, uint32_t index) {
    uint32_t mover = world->solver.movers.items[index];
    const Body *body = &world->bodies[mover];
    Twist drift = substep_drift(world, index);
    double change = vec_distance(drift.linear, vec_scale(body->travel, world->def.rate)) +
                    fabs(drift.angular - world->spins[mover].omega) * body->radius;
    if (change * world->substeps.seconds < UNCHANGED)
        return;
    leg_from_drift(world, index);
    list_push(&world->struck, mover);
}

static void commit_substepped(World *world, Resolution *impact) {
    ImpactGroup *group = &impact->group;
    for (size_t i = 0; i < group->point_count; i++)
        account_for_point(world, impact, i);
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        EACH_BODY_OF (index, impact->linkages[i])
            change_substepped(world, index, world->substeps.scratch.items[index]);
    EACH_IMPACT_BODY (body, group)
        if (is_substepped(world, body) && !linkage_of(world, impact, body))
            change_substepped(world, world->colliders[body->mover].solver, body->change);
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        linkage_solve(world, impact->linkages[i], PHASE_DEPART);
    EACH_IMPACT_BODY (body, group) {
        if (!is_substepped(world, body))
            continue;
        substep_body(world, body->mover)->shift = (Twist){0};
        leg_from_drift(world, world->colliders[body->mover].solver);
        list_push(&world->struck, body->mover);
    }
    for (uint32_t i = 0; i < impact->linkage_count; i++)
        EACH_BODY_OF (index, impact->linkages[i])
            sweep_again_if_changed(world, index);
}

static Twist leg_twist(const World *world, uint32_t mover) {
    return (Twist){vec_scale(world->bodies[mover].travel, world->def.rate),
                   world->spins[mover].omega};
}

static void commit_others(World *world, Resolution *impact) {
    EACH_IMPACT_BODY (body, &impact->group) {
        if (body->inverse_mass == 0 || is_substepped(world, body))
            continue;
        body->old_leg = leg_twist(world, body->mover);
        leg_begin(world, body->mover,
                  vec_add(leg_end(world, body->mover, impact->group.time), body->change.linear));
        leg_add_spin(world, body->mover, body->change.angular);
    }
}

static Twist end_twist(const World *world, uint32_t mover) {
    return mover_twist_at(world, mover, 1);
}

// Sets the changes that keep these velocities from closing the points that did not bounce.
static void stop_closing(World *world, Resolution *impact,
                         Twist (*velocity_of)(const World *, uint32_t)) {
    double impulses[MAX_IMPACT_ROWS];
    EACH_IMPACT_BODY (body, &impact->group)
        body->velocity = velocity_of(world, body->mover);
    measure(&impact->group, false, impact->problem.speeds);
    impulses_stop(&impact->problem, impulses);
    strike_freely(world, impact, impulses);
}

// Sides that did not bounce stay in contact for the rest of the tick: neither their end velocities
// nor their legs may close any further. The solver takes over from the next tick.
static void hold_in_contact(World *world, Resolution *impact) {
    ImpactGroup *group = &impact->group;
    bool holds = false;
    for (uint32_t i = 0; i < group->point_count; i++) {
        holds |= group->points[i].material.bounce == 0;
        if (group->points[i].material.bounce > 0)
            impact->problem.least[i] = -1e3 * MAX_SPEED;
    }
    if (!holds || group->has_substepped)
        return;
    stop_closing(world, impact, end_twist);
    EACH_IMPACT_BODY (body, group) {
        if (body->inverse_mass == 0 || (group->bounces && vec_is_zero(body->change.linear)))
            continue;
        Vec *end = &world->velocities[body->mover].end;
        *end = vec_limit(vec_add(*end, body->change.linear), world->terms[body->mover].max_speed);
        mover_add_contact(world, body->mover, body->change.linear);
        leg_add_spin(world, body->mover, body->change.angular);
        world->bodies[body->mover].flags |= BODY_CONSTRAINED;
    }
    stop_closing(world, impact, leg_twist);
    EACH_IMPACT_BODY (body, group) {
        Body *own = &world->bodies[body->mover];
        if (body->inverse_mass == 0 || !(own->flags & BODY_CONSTRAINED))
            continue;
        own->travel = vec_limit(vec_add_scaled(own->travel, body->change.linear, world->tick),
                                MAX_SPEED * world->tick);
        if (own->flags & BODY_RIGID) {
            mover_set_omega(world, body->mover,
                            world->spins[body->mover].omega + body->change.angular, own->leg_start);
            world->rigids[body->mover].omega_change -= body->change.angular;
        }
    }
}

static bool dwarfs(const World *world, uint32_t mover, uint32_t other) {
    return !(other & SEGMENT_BIT) && !(world->bodies[other].flags & BODY_FIXED) &&
           world->bodies[mover].radius > MAX_LIKE_SIZES * world->bodies[other].radius;
}

// Of the pair whose impact this is, one must be swept again, or their next would be missed.
static bool is_giant(const World *world, Pair pair, const ImpactGroup *group, uint32_t mover) {
    if (mover == pair.a || mover == pair.b)
        return dwarfs(world, mover, mover == pair.a ? pair.b : pair.a);
    for (uint32_t i = 1; i < group->body_count; i++)
        if (dwarfs(world, mover, group->bodies[i].mover))
            return true;
    return false;
}

// In a busy world, a large mover that small ones strike goes on as if on the same leg, until that
// is too far from the truth. Otherwise it would be swept again against all that lies around it.
static bool is_barely_nudged(World *world, const ImpactBody *body) {
    const Body *own = &world->bodies[body->mover];
    Rigid *rigid = mover_rigid(world, body->mover);
    if (!rigid || !(own->flags & BODY_CONSTRAINED))
        return false;
    Twist change = twist_add_scaled(leg_twist(world, body->mover), body->old_leg, -1);
    rigid->unswept +=
        (float)((vec_length(change.linear) + fabs(change.angular) * own->radius) * world->tick);
    if (rigid->unswept < NUDGE * mover_extent(world, body->mover))
        return true;
    rigid->unswept = 0;
    return false;
}

static void list_others(World *world, Pair pair, ImpactGroup *group) {
    EACH_IMPACT_BODY (body, group) {
        if (body->inverse_mass == 0 || is_substepped(world, body))
            continue;
        if (world->is_busy && is_giant(world, pair, group, body->mover) &&
            is_barely_nudged(world, body))
            world->bodies[body->mover].legs--;
        else
            list_push(&world->struck, body->mover);
    }
}

// A pair is reported once, with the sum of its points' impulses, at the place where that acts.
static void report(World *world, const Resolution *impact) {
    const ImpactGroup *group = &impact->group;
    for (size_t i = 0; i < group->point_count; i++) {
        const ImpactPoint *point = &group->points[i];
        double total = 0, own = impact->impulses[2 * i];
        Vec at = {0, 0};
        for (size_t j = 0; j < group->point_count; j++) {
            if (group->points[j].a == point->a &&
                group->points[j].pieces.pair.b == point->pieces.pair.b) {
                total += impact->impulses[2 * j];
                at = vec_add_scaled(at, group->points[j].at, impact->impulses[2 * j]);
            }
        }
        Touch *touch =
            own > LEAST_IMPULSE ? pieces_keep_touch(world, point->pieces, point->normal) : NULL;
        if (!touch)
            continue;
        touch->bounced = point->material.bounce > 0 && (touch->bounced || !touch->reported);
        if (point->material.bounce == 0)
            touch_add_force(touch, vec_scale(point_impulse(impact, i), -(double)world->def.rate),
                            vec_sub(point->at, group->bodies[point->a].at));
        touch_report(world, point->pieces.pair, touch, vec_scale(at, 1 / total), total);
    }
}

void rigid_impact_resolve(World *world, Pair pair, float time) {
    Resolution impact;
    impact.linkage_count = 0;
    world->struck.count = 0;
    impact_group_gather(world, pair, time, &impact.group);
    enlist_substepped(world, &impact);
    solve(world, &impact);
    commit_substepped(world, &impact);
    commit_others(world, &impact);
    report(world, &impact);
    hold_in_contact(world, &impact);
    list_others(world, pair, &impact.group);
}
