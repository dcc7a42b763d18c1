#include "physics/iterated_links.h"

#include "physics/colours.h"
#include "physics/contact_geometry.h"
#include "physics/joints.h"
#include "physics/linkages.h"
#include "physics/links.h"
#include "physics/stances.h"

// A mover's leverage is m arm² / I. One that has too much is given that of a square which is tied
// by the middles of its sides.
#define MAX_LEVERAGE 4.0F
#define STEADY_LEVERAGE 1.5F

#define MAX_SPRING_PHASE 1.4 // rad, in a substep

static const Stance still = {STILL_STANCE};

static JointFamily family_of(const LinkDef *def) {
    if (def->type == LINK_SLIDER)
        return JOINT_SLIDER;
    return link_is_joint(def->type) || (def->type != LINK_SPRING && def->length < NO_LENGTH)
               ? JOINT_PIN
               : JOINT_DISTANCE;
}

// Returns the position of a batch that has a lane to spare.
static uint32_t open_batch(Colour *colour, JointFamily family, bool alone) {
    uint32_t *open = &colour->open_joints[family];
    if (alone || *open >= colour->joints.count || colour->joints.items[*open].family != family ||
        colour->joints.items[*open].lanes == BATCH_WIDTH) {
        *open = colour->joints.count;
        list_resize(&colour->joints, *open + 1);
        colour->joints.items[*open] = (JointBatch){.family = family};
    }
    return *open;
}

static float bound_of(double value, float otherwise) {
    return is_set(value) ? (float)value : otherwise;
}

// Returns a bit for each slot of the free coordinate that it uses.
static uint32_t set_free_rows(JointBatch *batch, uint32_t lane, const LinkDef *def) {
    bool is_locked =
             def->type == LINK_WELD || (def->type == LINK_ROD && batch->family == JOINT_DISTANCE),
         is_rope = def->type == LINK_ROPE && batch->family == JOINT_DISTANCE,
         is_free = def->type == LINK_HINGE || def->type == LINK_SLIDER,
         has_limits = is_free && is_set(def->limits.low), has_motor = is_free && is_set(def->motor),
         has_spring =
             def->type == LINK_SPRING || (is_free && (def->stiffness > 0 || def->damping > 0));
    batch->low[lane] = has_limits ? (float)def->limits.low : is_locked ? 0 : -UNBOUNDED;
    batch->high[lane] = has_limits ? (float)def->limits.high : is_locked || is_rope ? 0 : UNBOUNDED;
    if (has_motor) {
        batch->motor[lane] = (float)def->motor;
        batch->strength[lane] = bound_of(def->strength, (float)MAX_FORCE);
    }
    if (has_spring) {
        batch->stiffness[lane] = bound_of(def->stiffness, 0);
        batch->damping[lane] = (float)def->damping;
    }
    return (uint32_t)(has_limits || is_locked || is_rope) << SLOT_LIMIT |
           (uint32_t)has_motor << SLOT_MOTOR | (uint32_t)has_spring << SLOT_SPRING;
}

static void set_geometry(World *world, JointBatch *batch, uint32_t lane, const Link *link) {
    const LinkDef *def = link->def;
    const Stance *a = stance_of(world, link->a),
                 *b = link->ends[1] ? stance_of(world, link->b) : &still;
    FloatVec arm_a = stance_rotate(a, vec_narrow(def->point_a)),
             arm_b = stance_rotate(b, vec_narrow(def->point_b)),
             axis = batch->family == JOINT_SLIDER ? stance_rotate(b, vec_narrow(def->axis))
                                                  : (FloatVec){0, 1};
    Vec span = vec_add(
        vec_sub(world->bodies[link->a].at, link->ends[1] ? world->bodies[link->b].at : def->anchor),
        vec_sub(vec_widen(arm_a), vec_widen(arm_b)));
    batch->arm_a_x[lane] = arm_a.x;
    batch->arm_a_y[lane] = arm_a.y;
    batch->arm_b_x[lane] = arm_b.x;
    batch->arm_b_y[lane] = arm_b.y;
    batch->has_arms |= (arm_a.x != 0) | (arm_a.y != 0) | (arm_b.x != 0) | (arm_b.y != 0);
    batch->span_x[lane] = (float)span.x;
    batch->span_y[lane] = (float)span.y;
    batch->axis_x[lane] = axis.x;
    batch->axis_y[lane] = axis.y;
    if (batch->family == JOINT_DISTANCE)
        batch->length[lane] = (float)def->length;
    else
        batch->angle[lane] =
            (float)(world->spins[link->a].angle -
                    (link->ends[1] ? world->spins[link->b].angle : 0) - def->angle);
}

// A spring that is stiffer than the iterated links themselves would shake a mesh apart.
static void soften_spring(const World *world, JointBatch *batch, uint32_t lane, const Link *link) {
    double response = 0;
    for (int end = 0; end < 2; end++) {
        uint32_t mover = link_free_end(world, link, end);
        if (mover != NO_MOVER)
            response += link->def->type == LINK_HINGE ? mover_inverse_inertia(world, mover)
                                                      : world->bodies[mover].inverse_mass;
    }
    double most = square(MAX_SPRING_PHASE) / square(world->solver.substep);
    if (batch->stiffness[lane] * response > most)
        batch->stiffness[lane] = (float)(most / response);
}

static void load(World *world, const Link *link) {
    Solver *solver = &world->solver;
    ColouredPair bodies =
        colour_pair(world, (Pair){link->a, link->ends[1] ? link->b : SEGMENT_BIT});
    uint32_t index = bodies.colour;
    Colour *colour = &solver->colours[index];
    // Links that found no colour may share bodies, so each gets a batch to itself.
    uint32_t open = open_batch(colour, family_of(link->def), index == OVERFLOW_COLOUR);
    JointBatch *batch = &colour->joints.items[open];
    uint32_t lane = batch->lanes++, slots = set_free_rows(batch, lane, link->def);
    batch->a[lane] = body_offset(bodies.a);
    batch->b[lane] = body_offset(bodies.b);
    batch->slots |= slots;
    set_geometry(world, batch, lane, link);
    if (slots & 1U << SLOT_SPRING)
        soften_spring(world, batch, lane, link);
    EACH_BIT (slot, slots | (batch->family == JOINT_DISTANCE ? 0 : 3))
        batch->impulse[slot][lane] = (float)(link->forces[slot] * solver->kick);
    list_push(&solver->joint_sources, (JointSource){open * BATCH_WIDTH + lane, index});
}

void iterated_links_load(World *world, bool substepped) {
    Links *links = &world->links;
    list_each (index, &links->iterated) {
        const Linkage *linkage = &links->linkages.items[*index];
        const Link *first = linkage_link(links, linkage, 0);
        if (pair_has_flag(world, link_pair(first), BODY_SUBSTEPPED) != substepped)
            continue;
        for (uint32_t i = 0; i < linkage->link_count; i++)
            load(world, linkage_link(links, linkage, i));
    }
}

static bool has_many_links(const World *world, uint32_t mover) {
    return mover_next_link(world, mover, mover_next_link(world, mover, NULL));
}

static void steady_spin(World *world, uint32_t offset, float arm_x, float arm_y) {
    Solver *solver = &world->solver;
    uint32_t body = body_at_offset(offset);
    FloatVec *rim = &solver->rims.items[body];
    float lever2 = (arm_x * arm_x + arm_y * arm_y) * rim->x * rim->x,
          inverse_mass = solver->motions.items[body].inverse_mass;
    if (rim->y * lever2 > MAX_LEVERAGE * inverse_mass &&
        has_many_links(world, solver->movers.items[body]))
        rim->y = STEADY_LEVERAGE * inverse_mass / lever2;
}

void iterated_links_steady_spins(World *world) {
    const Solver *solver = &world->solver;
    for (const Colour *colour = solver->colours; colour < solver->colours + COLOURS; colour++) {
        list_each (batch, &colour->joints) {
            for (uint32_t lane = 0; batch->has_arms && lane < batch->lanes; lane++) {
                steady_spin(world, batch->a[lane], batch->arm_a_x[lane], batch->arm_a_y[lane]);
                steady_spin(world, batch->b[lane], batch->arm_b_x[lane], batch->arm_b_y[lane]);
            }
        }
    }
}

static void enter_end(World *world, Island *account, uint32_t body) {
    uint32_t mover = world->solver.movers.items[body];
    if (world->solver.motions.items[body].inverse_mass > 0) {
        world->meshes.of_bodies.items[body] = (uint32_t)(account - world->meshes.islands.items);
        return;
    }
    account->is_anchored = true;
    account->is_driven |=
        body && (!vec_is_zero(world->bodies[mover].travel) || world->spins[mover].omega != 0);
}

// Only a link that can neither take energy nor give any lets the account be kept.
static void enter(World *world, Island *account, Link *link, const JointBatch *batch,
                  uint32_t lane) {
    enter_end(world, account, body_at_offset(batch->a[lane]));
    enter_end(world, account, body_at_offset(batch->b[lane]));
    account->after.elastic += batch->elastic[lane];
    account->slack += batch->slack[lane];
    account->is_driven |= link->is_settling || link->breaking_force > 0;
    if (batch->slots)
        account->is_driven |=
            batch->strength[lane] > 0 || batch->damping[lane] > 0 ||
            (batch->low[lane] != batch->high[lane] && batch->high[lane] < UNBOUNDED);
    link->is_settling = false;
}

static void store(World *world, Link *link, JointSource source, Island *account) {
    Solver *solver = &world->solver;
    const JointBatch *batch =
        &solver->colours[source.colour].joints.items[source.position / BATCH_WIDTH];
    uint32_t lane = source.position % BATCH_WIDTH;
    double kicks = solver->kicks, rate = 1 / solver->kick;
    for (int slot = 0; slot < MAX_LINK_ROWS; slot++)
        link->forces[slot] = (float)(significant(batch->impulse[slot][lane]) * rate);
    link->total = (Vec){batch->total_x[lane] * kicks, batch->total_y[lane] * kicks};
    link->torque_a = batch->torque_a[lane] * kicks * world->bodies[link->a].radius;
    link->torque_b =
        link->ends[1] ? batch->torque_b[lane] * kicks * world->bodies[link->b].radius : 0;

    if (is_set(link->def->breaks_at) &&
        vec_length(link->total) * world->def.rate > link->def->breaks_at + 1e-9) {
        link->breaking_force = vec_length(link->total) * world->def.rate;
        world->links.has_broken = true;
    }
    // However slowly a motor turns, it must not fall asleep.
    if (batch->slots & 1U << SLOT_MOTOR && batch->motor[lane] != 0 &&
        fabsf(batch->impulse[SLOT_MOTOR][lane]) < batch->strength[lane] * (float)solver->kick)
        world->bodies[link->a].flags |= BODY_MOVED;
    enter(world, account, link, batch, lane);
}

void iterated_links_store(World *world) {
    MeshAccounts *meshes = &world->meshes;
    const JointSource *source = world->solver.joint_sources.items;
    list_clear_to(&meshes->islands, 1);
    if (!world->solver.joint_sources.count)
        return;
    list_clear_to(&meshes->of_bodies, world->solver.movers.count);
    bool substepped = world->solver.kicks > 1;
    list_each (index, &world->links.iterated) {
        const Linkage *linkage = &world->links.linkages.items[*index];
        Link *first = linkage_link(&world->links, linkage, 0);
        if (pair_has_flag(world, link_pair(first), BODY_SUBSTEPPED) != substepped)
            continue;
        list_push(&meshes->islands, (Island){.origin = world->bodies[first->a].at,
                                             .before.elastic = first->elastic,
                                             .debtor = first,
                                             .is_driven = !linkage->keeps_account});
        Island *account = &meshes->islands.items[meshes->islands.count - 1];
        for (uint32_t i = 0; i < linkage->link_count; i++)
            store(world, linkage_link(&world->links, linkage, i), *source++, account);
        first->elastic = account->after.elastic;
    }
}
