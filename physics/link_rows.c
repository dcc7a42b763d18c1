#include "physics/link_rows.h"

// Redundant braces, and a chain pulled straight between two posts, make the system singular. So a
// row gives way a little: at this share of the speed that its impulse would give the whole linkage.
// Scaling with the whole, and not with the row's own two ends, is what lets light beads hold a
// heavy load.
#define COMPLIANCE_IN_LOOP 1e-6
#define COMPLIANCE_IN_TREE 1e-9
#define LEAST_COMPLIANCE 1e-13 // of the row's own response: any less would be lost in rounding

#define NEGLIGIBLE_SPEED 1e-9 // m/s
#define WILD_SPEED 1e3        // a change that is less cannot lead to a vast speed
#define VAST_SPEED 1e7
#define VAST_IMPULSE 1e14 // N·s

enum { MAX_PIVOTS = 24, FREE_PIVOTS = 6 };

// The speed that a unit impulse on one row gives another. `skips` has the first's ends to leave
// out.
static double coupling(const SubstepBody *bodies, const Row *first, const Row *second,
                       const bool skips[2]) {
    const Jacobian *i = &first->jacobian, *j = &second->jacobian;
    double along = vec_dot(i->direction, j->direction), sum = 0;
    const SubstepBody *a = &bodies[first->a], *b = &bodies[first->b];
    if (first->a == second->a && !skips[0])
        sum += along * a->inverse_mass + i->lever_a * j->lever_a * a->inverse_inertia;
    if (first->a == second->b && !skips[0])
        sum -= along * a->inverse_mass + i->lever_a * j->lever_b * a->inverse_inertia;
    if (first->b == second->a && !skips[1])
        sum -= along * b->inverse_mass + i->lever_b * j->lever_a * b->inverse_inertia;
    if (first->b == second->b && !skips[1])
        sum += along * b->inverse_mass + i->lever_b * j->lever_b * b->inverse_inertia;
    return sum;
}

void link_rows_weigh(World *world, Linkage *linkage) {
    const SubstepBody *bodies = world->substeps.bodies.items;
    EACH_ROW_OF (row, &world->links, linkage) {
        // A motor that drives into a limit is a loop too.
        double share =
            linkage->has_loop || row->kind == ROW_MOTOR ? COMPLIANCE_IN_LOOP : COMPLIANCE_IN_TREE;
        share /= linkage->mass * (bodies[row->a].inverse_mass + bodies[row->b].inverse_mass);
        row->response = coupling(bodies, row, row, (bool[2]){false});
        row->compliance = row->response * greater(share, LEAST_COMPLIANCE);
    }
    linkage->is_factored = false;
}

void link_rows_apply(World *world, Linkage *linkage, double factor) {
    EACH_ROW_OF (row, &world->links, linkage)
        row_apply(world->substeps.bodies.items, row, factor * row->impulse,
                  world->substeps.velocities.items);
}

static double shortfall(const Row *row, const Twist *velocities) {
    return row->target - row->curve - row_speed(row, velocities) -
           (row->softness + row->compliance) * row->impulse;
}

static bool can_act(const Row *row) {
    return row->low < row->high && row->response > 0;
}

static uint32_t body_of(const Row *rows, HubUnknown hub) {
    return hub.end ? rows[hub.row].b : rows[hub.row].a;
}

// With J the rows' Jacobian on the hubs and M their masses, the matrix is [A J; Jᵀ −M]. Eliminating
// the hubs would give A + J M⁻¹ Jᵀ, as if they were ordinary bodies.
static double entry(const SubstepBody *bodies, const Linkage *linkage, const Row *rows,
                    const Row *row, uint32_t column) {
    if (column < linkage->row_count)
        return rows[column].is_free ? coupling(bodies, row, &rows[column], row->is_on_hub) : 0;
    HubUnknown hub = linkage->hubs.items[column - linkage->row_count];
    uint32_t body = body_of(rows, hub);
    const Jacobian *j = &row->jacobian;
    double sign = body == row->a ? 1 : body == row->b ? -1 : 0;
    if (hub.part != HUB_OMEGA)
        return sign * (hub.part == HUB_X ? j->direction.x : j->direction.y);
    return bodies[body].inverse_inertia > 0 ? sign * (sign > 0 ? j->lever_a : j->lever_b) : 0;
}

static void set_hub_masses(const SubstepBody *bodies, Linkage *linkage, const Row *rows,
                           double *least) {
    Sparse *matrix = &linkage->matrix;
    for (uint32_t column = linkage->row_count; column < matrix->size; column++) {
        HubUnknown hub = linkage->hubs.items[column - linkage->row_count];
        const SubstepBody *body = &bodies[body_of(rows, hub)];
        double inverse = hub.part == HUB_OMEGA ? body->inverse_inertia : body->inverse_mass;
        matrix->diagonal.items[column] = least[column] = inverse > 0 ? -1 / inverse : 0;
    }
    for (uint32_t i = matrix->starts.items[linkage->row_count]; i < matrix->values.count; i++)
        matrix->values.items[i] = 0;
}

static void factor(World *world, Linkage *linkage) {
    Row *rows = world->links.rows.items + linkage->first_row;
    EACH_ROW_OF (row, &world->links, linkage) {
        double softness = row->is_free ? row->softness : -1;
        linkage->is_factored &= row->factored == softness;
        row->factored = softness;
    }
    if (linkage->is_factored)
        return;
    Sparse *matrix = &linkage->matrix;
    double *least = world->substeps.unknowns.items;
    const SubstepBody *bodies = world->substeps.bodies.items;
    for (uint32_t column = 0; column < linkage->row_count; column++) {
        const Row *row = &rows[column];
        double response = row->is_on_hub[0] || row->is_on_hub[1]
                              ? coupling(bodies, row, row, row->is_on_hub)
                              : row->response;
        matrix->diagonal.items[column] =
            row->is_free ? response + row->softness + row->compliance : 0;
        least[column] = row->is_free ? row->softness + row->compliance : 0;
        for (uint32_t i = matrix->starts.items[column]; i < matrix->starts.items[column + 1]; i++)
            matrix->values.items[i] =
                row->is_free ? entry(bodies, linkage, rows, row, matrix->rows.items[i]) : 0;
    }
    set_hub_masses(bodies, linkage, rows, least);
    sparse_factor(matrix, least);
    linkage->is_factored = true;
}

// Adds to each row's impulse what the factors give for `changes`.
static void solve_for(World *world, Linkage *linkage, double *changes, Twist *velocities) {
    Row *rows = world->links.rows.items + linkage->first_row;
    const SubstepBody *bodies = world->substeps.bodies.items;
    for (uint32_t i = linkage->row_count; i < linkage->matrix.size; i++)
        changes[i] = 0;
    sparse_solve(&linkage->matrix, changes);
    for (uint32_t i = 0; i < linkage->row_count; i++) {
        row_apply(bodies, &rows[i], changes[i], velocities);
        rows[i].impulse += changes[i];
        linkage->is_wild |= !(fabs(changes[i]) * rows[i].response < WILD_SPEED &&
                              fabs(rows[i].impulse) < VAST_IMPULSE);
    }
}

static void solve_free_rows(World *world, Linkage *linkage, Twist *velocities) {
    Row *rows = world->links.rows.items + linkage->first_row;
    list_resize(&world->substeps.unknowns, linkage->matrix.size);
    double *changes = world->substeps.unknowns.items;
    if (!linkage->is_factored || !linkage->is_plain)
        factor(world, linkage);
    for (uint32_t i = 0; i < linkage->row_count; i++)
        changes[i] = rows[i].is_free ? shortfall(&rows[i], velocities) : 0;
    solve_for(world, linkage, changes, velocities);
}

// Frees the held rows that want to leave their bounds, and holds the free ones that have passed
// them. That can go round in a circle. So after a few rounds, limits are only freed and motors only
// held, which errs on the side of a rope that pushes and not one that stretches.
static bool pivot(World *world, Linkage *linkage, Twist *velocities, bool is_late) {
    bool changed = false;
    EACH_ROW_OF (row, &world->links, linkage) {
        if (row->is_free || !can_act(row) || (is_late && row->kind == ROW_MOTOR))
            continue;
        double wanted = shortfall(row, velocities);
        row->is_free = (wanted > NEGLIGIBLE_SPEED && row->impulse < row->high) ||
                       (wanted < -NEGLIGIBLE_SPEED && row->impulse > row->low);
        changed |= row->is_free;
    }
    EACH_ROW_OF (row, &world->links, linkage) {
        double bounded = clamp(row->impulse, row->low, row->high);
        if (fabs(bounded - row->impulse) * row->response <= NEGLIGIBLE_SPEED)
            continue;
        if (is_late && row->kind == ROW_LIMIT) {
            // It holds where it is, since it must not force its gap shut.
            changed |= row->target != 0;
            row->target = 0;
            continue;
        }
        row_set_impulse(world->substeps.bodies.items, row, bounded, velocities);
        row->is_free = false;
        changed = true;
    }
    return changed;
}

// Redundant rows can push against each other without moving anything, and the least error of
// rounding makes them do so. This takes that part out: λ −= (A + compliance)⁻¹ compliance λ.
static void remove_self_stress(World *world, Linkage *linkage, Twist *velocities) {
    Row *rows = world->links.rows.items + linkage->first_row;
    double *changes = world->substeps.unknowns.items;
    for (uint32_t i = 0; i < linkage->row_count; i++)
        changes[i] = rows[i].is_free ? -rows[i].compliance * rows[i].impulse : 0;
    solve_for(world, linkage, changes, velocities);
}

static void solve_directly(World *world, Linkage *linkage, Twist *velocities) {
    if (!linkage->is_plain)
        EACH_ROW_OF (row, &world->links, linkage)
            row->is_free &= can_act(row);
    solve_free_rows(world, linkage, velocities);
    for (int round = 0; !linkage->is_plain && round < MAX_PIVOTS &&
                        pivot(world, linkage, velocities, round >= FREE_PIVOTS);
         round++)
        solve_free_rows(world, linkage, velocities);
    if (linkage->has_loop)
        remove_self_stress(world, linkage, velocities);
}

// Links that contradict each other can ask for anything, and must not overflow what follows.
static void keep_finite(World *world, Linkage *linkage, Twist *velocities) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->impulse = clamp(row->impulse, -VAST_IMPULSE, VAST_IMPULSE);
    EACH_BODY_OF (index, linkage)
        velocities[index] = (Twist){vec_limit(velocities[index].linear, VAST_SPEED),
                                    clamp(velocities[index].angular, -VAST_SPEED, VAST_SPEED)};
}

void link_rows_solve(World *world, Linkage *linkage, Twist *velocities) {
    linkage->is_wild = false;
    solve_directly(world, linkage, velocities);
    if (linkage->is_wild)
        keep_finite(world, linkage, velocities);
}
