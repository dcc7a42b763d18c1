#include "physics/mesh_accounts.h"

#include "physics/energy_account.h"

static Vec move_of(const Solver *solver, uint32_t body) {
    return (Vec){solver->moves.items[body][0], solver->moves.items[body][1]};
}

static Twist velocity_of(const World *world, uint32_t body) {
    SolverBody motion = world->solver.motions.items[body];
    return (Twist){{motion.x, motion.y}, motion.rim * world->solver.rims.items[body].x};
}

static void enter(World *world, Island *account, uint32_t body) {
    const Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[body];
    const Body *own = &world->bodies[mover];
    const ForceTerms *terms = &world->terms[mover];
    const Rigid *rigid = &world->rigids[mover];
    bool is_steadied =
        solver->rims.items[body].y < 0.999 * rigid->inverse_inertia * square(own->radius);
    account->is_driven |= solver->acted_on.items[body] || is_steadied || terms->resisted ||
                          terms->max_speed < MAX_SPEED || own->flags & BODY_PLACED;
    if (account->is_driven)
        return;
    Vec arm = vec_sub(own->at, account->origin), move = move_of(solver, body);
    totals_add(&account->before, world, mover, arm, (Twist){own->velocity, rigid->omega_start});
    totals_add(&account->after, world, mover, vec_add(arm, move), velocity_of(world, body));
    account->work += vec_dot(terms->accel, move) * world->inputs[mover].parameters->mass;
    if (rigid->torque != 0)
        account->work += rigid->torque * solver->moves.items[body][2] / own->radius;
}

static void correct(World *world, const Island *account, uint32_t body) {
    const Body *own = &world->bodies[world->solver.movers.items[body]];
    Twist v = account_correct(account, vec_add(own->at, move_of(&world->solver, body)),
                              velocity_of(world, body), world->solver.rims.items[body].y > 0);
    world->solver.motions.items[body] = (SolverBody){
        (float)v.linear.x, (float)v.linear.y, (float)(v.angular * own->radius), own->inverse_mass};
}

// The slack is the most that there has been since the account was opened.
static void settle(Island *account) {
    if (!account->is_driven)
        account->slack = greater(account->slack, account->debtor->slack);
    account->debtor->slack = account->slack;
    account_settle(account);
}

void mesh_accounts_settle(World *world) {
    MeshAccounts *meshes = &world->meshes;
    if (meshes->islands.count == 1)
        return;
    const uint32_t *places = meshes->of_bodies.items;
    for (uint32_t body = 1; body < meshes->of_bodies.count; body++) {
        if (places[body] && !meshes->islands.items[places[body]].is_driven)
            enter(world, &meshes->islands.items[places[body]], body);
        world->solver.acted_on.items[body] |= places[body] != 0;
    }
    for (uint32_t i = 1; i < meshes->islands.count; i++)
        settle(&meshes->islands.items[i]);
    for (uint32_t body = 1; body < meshes->of_bodies.count; body++)
        if (places[body] && !meshes->islands.items[places[body]].is_driven)
            correct(world, &meshes->islands.items[places[body]], body);
}
