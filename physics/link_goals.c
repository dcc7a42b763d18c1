#include "physics/link_goals.h"

static Range limits_of(const LinkDef *def) {
    return def->type == LINK_ROPE ? (Range){-INFINITY, 0} : def->limits;
}

double row_error(const World *world, const Row *row, double position) {
    const Link *link = row_link(world, row);
    if (link->breaking_force > 0 || row->kind == ROW_MOTOR || row->kind == ROW_SPRING ||
        row->response == 0)
        return 0;
    Range limits = row->kind == ROW_LIMIT ? limits_of(link->def) : (Range){0, 0};
    return position - clamp(position, limits.low, limits.high);
}

void row_hold_at(Row *row, double impulse) {
    row->low = row->high = impulse;
}

// It acts on the nearer of its two limits. In the drift it may close the gap, and no more.
static void aim_limit(const World *world, Row *row, Phase phase) {
    Range limits = limits_of(row_link(world, row)->def);
    double seconds = world->substeps.seconds,
           heading =
               row->position + (phase == PHASE_DEPART
                                    ? seconds * row_speed(row, world->substeps.velocities.items)
                                    : 0);
    if (limits.high - limits.low < AT_LIMIT)
        return;
    bool is_upper = limits.high - heading < heading - limits.low;
    double gap = greater(is_upper ? limits.high - row->position : row->position - limits.low, 0);
    *(is_upper ? &row->high : &row->low) = 0;
    row->is_free = row->impulse != 0 || gap < AT_LIMIT;
    if (phase == PHASE_DEPART)
        row->target = (is_upper ? gap : -gap) / seconds;
    else if (gap >= AT_LIMIT)
        row_hold_at(row, 0);
}

// A spring that is too stiff for the substep rings at the highest rate that there is. Its energy
// never shows as motion, where the island's account could take it, and a body that was made heavier
// feeds it. In those cases it is damped as implicit Euler would damp it.
static double damping_of(const World *world, const Row *row) {
    const LinkDef *def = row_link(world, row)->def;
    const SubstepBody *bodies = world->substeps.bodies.items;
    const Island *island =
        &world->substeps.islands.items[bodies[bodies[row->a].island ? row->a : row->b].island];
    double seconds = world->substeps.seconds;
    bool rings = def->stiffness * seconds * seconds * row->response > 1 &&
                 (island->is_weighted || island->debtor->debt > 0);
    return def->damping + (rings ? def->stiffness * seconds / 2 : 0);
}

// The implicit midpoint rule, which keeps a spring's energy at any stiffness. With C the stretch
// and s the drift's speed, each half kick has the elastic impulse −(h/2) k (C + hs/2). The damper
// adds −(h/2) c × the speed after that kick. As k or c → ∞ the softness tends to 0, and the row is
// rigid.
static void aim_spring(const World *world, Row *row, Phase phase) {
    const LinkDef *def = row_link(world, row)->def;
    double half = world->substeps.seconds / 2,
           stiffness = is_set(def->stiffness) ? def->stiffness : 0,
           resistance = (row->damping = damping_of(world, row)) +
                        (phase == PHASE_ARRIVE ? 0 : stiffness * half);
    if (phase == PHASE_BOUNCE || resistance < 1e-12) {
        row_hold_at(row, phase == PHASE_ARRIVE ? row->elastic : 0);
        return;
    }
    row->softness = 1 / (half * resistance);
    if (phase == PHASE_DEPART)
        row->target = -stiffness * row->position / resistance;
    else if (phase == PHASE_ARRIVE)
        row->target = row->softness * row->elastic;
}

static void aim_motor(const World *world, Row *row, Phase phase) {
    const LinkDef *def = row_link(world, row)->def;
    row->high = phase == PHASE_MEND ? 0
                                    : (is_set(def->strength) ? def->strength : MAX_FORCE) *
                                          world->substeps.seconds / 2;
    row->low = -row->high;
    row->is_free = fabs(row->impulse) < row->high * (1 - 1e-9);
    row->target = phase == PHASE_DEPART || phase == PHASE_ARRIVE ? def->motor : 0;
}

void link_goals_set(World *world, Linkage *linkage, Phase phase, Twist *velocities) {
    bool is_plain = true;
    EACH_ROW_OF (row, &world->links, linkage) {
        row->target = row->softness = row->curve = 0;
        row->low = -INFINITY;
        row->high = INFINITY;
        row->is_free = true;
        bool is_gone =
            (linkage->can_break && row_link(world, row)->breaking_force > 0) || row->response == 0;
        if (row->kind == ROW_RIGID && !is_gone)
            continue;
        is_plain = false;
        if (is_gone)
            row_hold_at(row, 0);
        else if (row->kind == ROW_LIMIT)
            aim_limit(world, row, phase);
        else if (row->kind == ROW_SPRING)
            aim_spring(world, row, phase);
        else if (row->kind == ROW_MOTOR)
            aim_motor(world, row, phase);
        row_set_impulse(world->substeps.bodies.items, row, clamp(row->impulse, row->low, row->high),
                        velocities);
    }
    linkage->is_factored &= linkage->is_plain || !is_plain;
    linkage->is_plain = is_plain;
}
