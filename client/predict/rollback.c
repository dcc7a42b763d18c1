#include "client/predict/rollback.h"

// The bits of a mover's state. The first two say that the player's inputs have held that kind of
// force on the mover. What the snapshot tells of it is then out of date.
enum {
    HAS_OWN_PUSH = 1 << HOLD_PUSH,
    HAS_OWN_PULL = 1 << HOLD_PULL,
    WAS_HELD = 1 << 2,
    IS_GONE = 1 << 3
};

// Building

static void build_scenery(Rollback *rollback, const Scenery *scenery) {
    world_destroy(rollback->world);
    World *world = rollback->world =
        world_create(&scenery->setting.world, (WorldOptions){.sleepless = true});
    list_each (wall, &scenery->walls) {
        WallDef def = *wall;
        def.tag.id = 0;
        world_put_wall(world, &def);
    }
    list_each (zone, &scenery->zones) {
        ZoneDef def = *zone;
        def.tag.id = 0;
        world_put_zone(world, &def);
    }
    world_report_contacts(world, true);
    rollback->scenery_version = scenery->version;
    rollback->last_geometry_id = world_last_geometry_id(world);
}

static double angle_of(const Neighbour *mover) {
    return turn_angle(&(Turn){.angle = mover->sample->angle & (ANGLE_UNITS - 1)});
}

static void add_mover(World *world, const Neighbour *mover) {
    BodyDef body = mover->traits->body;
    double omega = turn_omega(&(Turn){.omega = mover->sample->omega});
    body.at = box_nearest((Box){.high = world_def(world)->size}, mover->at);
    body.velocity = mover->velocity;
    body.radius = mover->radius;
    body.angle = angle_of(mover);
    body.omega = clamp(omega, -MAX_SPEED / body.radius, MAX_SPEED / body.radius);
    body.lifetime = UNSET;
    body.fixed |= mover->role == ROLE_SCAFFOLD;
    world_add_mover(world, mover->id, &body);
}

// The stream has lost the whole turns of each angle. A joint is taken to be within half a turn of
// the middle of its range.
static void add_link(Rollback *rollback, LinkDef link) {
    const Neighbour *a = list_find_id(&rollback->movers, link.a),
                    *b = list_find_id(&rollback->movers, link.b);
    if (!a || (link.b && !b))
        return;
    double relative = angle_of(a) - (b ? angle_of(b) : 0),
           middle = link.type == LINK_HINGE && is_set(link.limits.low)
                        ? (link.limits.low + link.limits.high) / 2
                        : 0;
    link.angle = relative - middle - angle_wrapped(relative - middle - link.angle);
    link.tag.id = 0;
    world_put_link(rollback->world, &link);
}

// A mover that has left the world stays where it was.
static void record(Rollback *rollback) {
    uint32_t count = rollback->movers.count, first = rollback->paths.count, cursor = 0;
    list_resize(&rollback->paths, first + count);
    MoverState state;
    for (uint32_t i = 0; i < count; i++) {
        bool is_there = !(rollback->states.items[i] & IS_GONE) &&
                        world_next_mover(rollback->world, &cursor, &state);
        rollback->paths.items[first + i] =
            is_there ? (Motion){state.at, state.velocity, state.angle, state.omega}
                     : rollback->paths.items[first + i - count];
    }
}

// Inputs

static const Neighbour *find_target(const Rollback *rollback, const Model *model,
                                    const HeldInput *hold) {
    return hold->kind == HOLD_BLOW
               ? NULL
               : list_find_id(&rollback->movers, hold->mover ? hold->mover : model->context.mover);
}

// Zero if it has none. A wind's `mover` is NULL.
static Vec force_in(const Rollback *rollback, const Model *model, const LoggedInput *input,
                    HoldKind kind, const Neighbour *mover) {
    Vec force = {0, 0};
    for (uint32_t i = 0; input && i < input->count; i++)
        if (input->holds[i].kind == kind && find_target(rollback, model, &input->holds[i]) == mover)
            force = input->holds[i].value;
    return force;
}

// The one that was in force at the snapshot, or NULL.
static const LoggedInput *confirmed_input(const Model *model, const InputLog *inputs) {
    return inputs->count && !serial_after(inputs->items[0].serial, model->serial) ? inputs->items
                                                                                  : NULL;
}

static uint8_t *state_of(const Rollback *rollback, const Neighbour *mover) {
    return &rollback->states.items[mover - rollback->movers.items];
}

// Whether the snapshot may be telling of a force of the player's. The daemon can end one.
static bool may_be_told(const Model *model, const Neighbour *mover, const HeldInput *hold) {
    const Drive *drive = list_find_id(&model->drives, mover->id);
    const Traits *traits = mover->traits;
    uint32_t player = model->context.player;
    for (uint32_t i = 0; drive && i < drive->count; i++)
        if (drive->forces[i].player == player || drive->forces[i].kind == TOLD_SUM)
            return true;
    return traits->owner == player && hold->kind == HOLD_PUSH &&
           ((drive && (drive->stick[0] || drive->stick[1])) ||
            vec_length(hold->value) < traits->max_force / STICK_UNITS);
}

static void note_holds(Rollback *rollback, const Model *model, const LoggedInput *input,
                       bool is_confirmed) {
    for (uint32_t i = 0; i < input->count; i++) {
        const Neighbour *mover = find_target(rollback, model, &input->holds[i]);
        if (mover && (!is_confirmed || may_be_told(model, mover, &input->holds[i])))
            *state_of(rollback, mover) |= 1 << input->holds[i].kind;
    }
}

static void make_moves(Rollback *rollback, const Model *model, const LoggedInput *input,
                       uint32_t pressed) {
    const Neighbour *own = list_find_id(&rollback->movers, model->context.mover);
    if (!own || *state_of(rollback, own) & IS_GONE)
        return;
    Vec push = force_in(rollback, model, input, HOLD_PUSH, own);
    for (uint32_t action = 0; action < MAX_ACTIONS; action++)
        if (pressed >> action & 1)
            world_make_move(rollback->world, own->id, &own->traits->control,
                            &own->traits->moves[action], push, rollback->tick,
                            &rollback->ready[action]);
}

// Returns the one that is in force, or NULL.
static const LoggedInput *take_due_inputs(Rollback *rollback, const Model *model,
                                          const InputLog *inputs) {
    for (uint32_t *taken = &rollback->inputs_taken;
         *taken < inputs->count && inputs->items[*taken].tick <= rollback->tick; ++*taken) {
        const LoggedInput *input = &inputs->items[*taken];
        note_holds(rollback, model, input, false);
        make_moves(rollback, model, input, input->buttons & ~(*taken ? input[-1].buttons : 0));
    }
    return rollback->inputs_taken ? &inputs->items[rollback->inputs_taken - 1] : NULL;
}

// Forces

static void add_force(HeldForces *forces, const Traits *traits, uint32_t player, HeldForce force) {
    if (force.kind == HELD_PUSH && player && player == traits->owner)
        force.kind = HELD_BY_OWNER;
    force.client = player ? player : UINT32_MAX + 1ULL + forces->count;
    // One client's forces must be neighbours.
    uint32_t position = 0;
    while (position < forces->count && forces->items[position].client <= force.client)
        position++;
    list_insert(forces, position, force);
}

static void add_told_forces(Rollback *rollback, const Model *model, const Neighbour *mover,
                            const LoggedInput *confirmed) {
    static const HeldKind kinds[TOLD_KIND_COUNT] = {HELD_PUSH, HELD_PULL, HELD_BY_MANY};
    const Drive *drive = list_find_id(&model->drives, mover->id);
    const Traits *traits = mover->traits;
    uint32_t player = model->context.player, state = *state_of(rollback, mover);
    if (!drive)
        return;
    Vec stick = {drive->stick[0], drive->stick[1]};
    if (!vec_is_zero(stick) && is_set(traits->max_force) &&
        !(traits->owner == player && state & HAS_OWN_PUSH))
        add_force(&rollback->forces, traits, traits->owner,
                  (HeldForce){.value = vec_scale(stick, traits->max_force / STICK_UNITS)});
    bool is_own_told = traits->owner == player;
    for (uint32_t i = 0; i < drive->count; i++) {
        const ToldForce *told = &drive->forces[i];
        Vec value = vec_widen(told->value);
        is_own_told |= told->player == player;
        // The sum comes last, and has the player's push if that was not told by itself.
        if (told->kind == TOLD_SUM && !is_own_told)
            value = vec_sub(value, vec_limit(force_in(rollback, model, confirmed, HOLD_PUSH, mover),
                                             traits->max_force));
        if (told->player != player ||
            !(state & (told->kind == TOLD_PULL ? HAS_OWN_PULL : HAS_OWN_PUSH)))
            add_force(&rollback->forces, traits, told->player,
                      (HeldForce){0, kinds[told->kind], value, vec_widen(told->point),
                                  .torque = told->torque});
    }
}

// As the daemon decides.
static bool is_allowed(const Traits *traits, uint32_t player, const HeldInput *hold) {
    if (traits->owner != player)
        return !traits->owner && traits->shared;
    return traits->control.type == CONTROL_NONE ||
           (hold->kind == HOLD_PUSH && hold->torque == 0 && vec_is_zero(hold->point));
}

static void add_own_forces(Rollback *rollback, const Model *model, const Neighbour *mover,
                           const LoggedInput *input) {
    uint32_t player = model->context.player;
    for (uint32_t i = 0;
         input && *state_of(rollback, mover) & (HAS_OWN_PUSH | HAS_OWN_PULL) && i < input->count;
         i++) {
        const HeldInput *hold = &input->holds[i];
        if (find_target(rollback, model, hold) == mover && is_allowed(mover->traits, player, hold))
            add_force(&rollback->forces, mover->traits, player,
                      (HeldForce){0, hold->kind == HOLD_PULL ? HELD_PULL : HELD_PUSH, hold->value,
                                  hold->point, .torque = hold->torque});
    }
}

static Vec own_wind(const Rollback *rollback, const Model *model, const LoggedInput *input) {
    return vec_limit(force_in(rollback, model, input, HOLD_BLOW, NULL),
                     model->scenery.setting.max_blow);
}

// All that the snapshot tells of, and the change in the player's own since then.
static Vec wind_of(const Rollback *rollback, const Model *model, const LoggedInput *confirmed,
                   const LoggedInput *input) {
    const Drive *drive = list_find_id(&model->drives, 0);
    Vec wind = vec_sub(own_wind(rollback, model, input), own_wind(rollback, model, confirmed));
    for (uint32_t i = 0; drive && i < drive->count; i++)
        wind = vec_add(wind, vec_widen(drive->forces[i].value));
    return wind;
}

static void apply_forces(Rollback *rollback, const Model *model, const InputLog *inputs) {
    const LoggedInput *confirmed = confirmed_input(model, inputs),
                      *input = take_due_inputs(rollback, model, inputs);
    world_set_blow(rollback->world, wind_of(rollback, model, confirmed, input));
    list_each (mover, &rollback->movers) {
        uint8_t *state = state_of(rollback, mover);
        if (*state & IS_GONE)
            continue;
        rollback->forces.count = 0;
        add_told_forces(rollback, model, mover, confirmed);
        add_own_forces(rollback, model, mover, input);
        *state |=
            rollback->forces.count || mover->traits->control.type != CONTROL_NONE ? WAS_HELD : 0;
        if (*state & WAS_HELD)
            world_apply_held_forces(rollback->world, mover->id, &rollback->forces,
                                    mover->traits->max_force, &mover->traits->control);
    }
}

// Running

// The first tick knows nothing of the contacts that had begun already.
static void take_reports(Rollback *rollback, const Model *model) {
    uint32_t own = model->context.mover;
    list_each (report, world_reports(rollback->world)) {
        if (report_removes_mover(report->kind))
            *state_of(rollback, list_find_id(&rollback->movers, report->mover)) |= IS_GONE;
        if (report->kind != REPORT_CONTACT || rollback->tick == rollback->first_tick + 1)
            continue;
        if (report->other.kind == OBJECT_MOVER && report->other.id == own) {
            report->other.id = report->mover;
            report->mover = own;
            report->normal = vec_scale(report->normal, -1);
        } else if (report->other.kind == OBJECT_WALL) {
            report->other.id = model->scenery.walls.items[report->other.id - 1].tag.id;
        }
        if (report->mover == own)
            list_push(&rollback->contacts, (TimedContact){rollback->tick, *report});
    }
    world_reports(rollback->world)->count = 0;
}

void rollback_restart(Rollback *rollback, const Model *model, const InputLog *inputs) {
    assert(model->scenery.is_complete);
    if (!rollback->world || rollback->scenery_version != model->scenery.version)
        build_scenery(rollback, &model->scenery);
    world_clear_movers(rollback->world);
    world_skip_geometry_ids(rollback->world, rollback->last_geometry_id);
    list_each (mover, &rollback->movers)
        add_mover(rollback->world, mover);
    list_each (link, &model->scenery.links)
        add_link(rollback, *link);
    world_reports(rollback->world)->count = 0;

    rollback->first_tick = rollback->tick = model->tick;
    rollback->paths.count = rollback->contacts.count = 0;
    list_clear_to(&rollback->states, rollback->movers.count);
    memcpy(rollback->ready, model->ready, sizeof rollback->ready);
    rollback->inputs_taken = confirmed_input(model, inputs) != NULL;
    if (rollback->inputs_taken)
        note_holds(rollback, model, &inputs->items[0], true);
    record(rollback);
}

void rollback_advance(Rollback *rollback, const Model *model, const InputLog *inputs,
                      uint64_t tick) {
    while (rollback->tick < tick) {
        apply_forces(rollback, model, inputs);
        world_step(rollback->world);
        rollback->tick++;
        take_reports(rollback, model);
        record(rollback);
    }
}

void rollback_free(Rollback *rollback) {
    world_destroy(rollback->world);
    list_free(&rollback->movers);
    list_free(&rollback->paths);
    list_free(&rollback->contacts);
    list_free(&rollback->states);
    list_free(&rollback->forces);
}

Motion rollback_motion(const Rollback *rollback, const Neighbour *mover, double tick) {
    double ticks = clamp(tick - (double)rollback->first_tick, 0,
                         (double)(rollback->tick - rollback->first_tick)),
           share = ticks - floor(ticks);
    size_t count = rollback->movers.count;
    const Motion *from =
                     &rollback->paths
                          .items[(size_t)ticks * count + (size_t)(mover - rollback->movers.items)],
                 *to = share > 0 ? from + count : from;
    return (Motion){vec_lerp(from->at, to->at, share),
                    vec_lerp(from->velocity, to->velocity, share),
                    from->angle + (to->angle - from->angle) * share,
                    from->omega + (to->omega - from->omega) * share};
}
