// An instance's movers.
#include "base/text.h"
#include "server/scene/instance.h"
#include "server/scene/kinds.h"
#include "server/scene/profiles.h"
#include "server/scene/scatter.h"

static void attach_profile(SceneInstance *instance, Mover *mover, Profile *profile) {
    mover->profile = profile;
    instance->hides_movers |= profile->identity.visible_to != NULL;
    instance->controlled += profile->identity.control.type != CONTROL_NONE;
    if (*profile->identity.name)
        json_set_whole(instance->mover_ids, profile->identity.name, mover->id);
}

void instance_forget_mover(SceneInstance *instance, Mover *mover) {
    const char *name = mover->profile->identity.name;
    if (*name && json_number_at(instance->mover_ids, name) == mover->id)
        json_object_del(instance->mover_ids, name);
    instance->controlled -= mover->profile->identity.control.type != CONTROL_NONE;
    profile_release(mover->profile);
    mover->profile = NULL;
}

void instance_remove(SceneInstance *instance, Mover *mover) {
    world_remove_mover(instance->world, mover->id);
    instance_forget_mover(instance, mover);
}

Mover *instance_mover(const SceneInstance *instance, uint32_t id) {
    Mover *mover = list_find_id(&instance->movers, id);
    return mover && mover->profile ? mover : NULL;
}

void instance_clear_push(SceneInstance *instance, uint32_t id) {
    if (!instance_mover(instance, id))
        return;
    world_set_push(instance->world, id, (Vec){0, 0});
    world_set_torque(instance->world, id, 0);
}

void instance_refuse_mover(const Ref *ref, Error *error) {
    if (ref->id)
        error_set(error, ERROR_NOT_FOUND, "there is no mover %u", ref->id);
    else
        error_set(error, ERROR_NOT_FOUND, "there is no mover named \"%s\"", ref->name);
}

Mover *instance_find(const SceneInstance *instance, const Ref *ref, Error *error) {
    Mover *mover = instance_mover(
        instance, ref->id ? ref->id + instance->id_offset
                          : (uint32_t)json_number_at(instance->mover_ids, ref->name));
    if (!mover && error)
        instance_refuse_mover(ref, error);
    return mover;
}

json_t *instance_key_given(const SceneInstance *instance, json_t *keys, const char *key) {
    KeyChain chain;
    return kinds_resolve(instance->scene, keys, &chain, &(Error){0}) ? chain_get(&chain, key)
                                                                     : json_object_get(keys, key);
}

static bool check_moves(const SceneInstance *instance, json_t *moves, Error *error) {
    const char *action;
    json_t *move;
    json_object_foreach (moves, action, move) {
        if (action_index(instance->scene->def.actions, action) == MAX_ACTIONS) {
            error_set(error, ERROR_BAD_REQUEST,
                      "moves: \"%.64s\" is not one of the scene's actions", action);
            return error_locate(error, moves, action);
        }
    }
    return true;
}

// A vehicle turns and a walker does not. A walker's feet do the work of friction, and it lands
// dead.
static bool suit_control(const KeyChain *chain, MoverDef *def, bool is_new, Error *error) {
    ControlType type = def->identity.control.type;
    if (type == CONTROL_NONE)
        return true;
    if (!is_set(def->identity.max_force)) {
        error_set(error, ERROR_BAD_REQUEST,
                  "control: it needs a max_force, against which a push is the stick");
        return chain_locate(chain, "control", error);
    }
    def->body.spin = type == CONTROL_VEHICLE;
    if (type == CONTROL_WALKER && is_new) {
        def->body.friction = chain_rank(chain, "friction") ? def->body.friction : 0;
        def->body.bounce = chain_rank(chain, "bounce") ? def->body.bounce : 0;
    }
    return true;
}

// A shape that the keys give brings its own radius, unless one is given with it or after it. Sets
// `centre` to its centre of mass, in the frame in which it was given and at a radius of 1.
static bool read_shape(SceneInstance *instance, const KeyChain *chain, MoverDef *def, Vec *centre,
                       Error *error) {
    *centre = (Vec){0, 0};
    uint32_t rank = chain_rank(chain, "shape");
    if (!rank)
        return true;
    bool was_disc = !def->body.shape;
    def->body.shape = def->shape ? compound_read(def->shape, &instance->shapes, error) : NULL;
    if (!def->body.shape)
        return !def->shape || chain_locate(chain, "shape", error);
    def->body.spin |= was_disc && !chain_rank(chain, "spin");
    if (chain_rank(chain, "radius") < rank) {
        def->body.radius = def->body.shape->radius;
        def->radius_high = UNSET;
    }
    *centre = vec_scale(def->body.shape->centroid, 1 / def->body.shape->radius);
    return true;
}

static bool read_keys(SceneInstance *instance, json_t *keys, KeyChain *chain, MoverDef *def,
                      Vec *centre, Layers *layers, Error *error) {
    bool was_walker = def->identity.control.type == CONTROL_WALKER;
    return kinds_resolve(instance->scene, keys, chain, error) &&
           chain_read(chain, &mover_schema, def, layers, error) &&
           check_moves(instance, def->identity.moves, error) &&
           read_shape(instance, chain, def, centre, error) &&
           suit_control(chain, def, !was_walker, error);
}

// From here on `at` is its centre of mass.
static void move_to_centre(BodyDef *body, Vec centre) {
    if (!vec_is_zero(centre))
        body->at = vec_add_scaled(body->at, rotate(rotation_of(body->angle), centre), body->radius);
}

// `old` is what the one mover was before, or NULL for new ones.
static bool check_limits(const World *world, const BodyDef *body, uint32_t count,
                         const BodyDef *old, Error *error) {
    uint64_t corners = world_corner_count(world) +
                       (uint64_t)count * (body->shape ? body->shape->corner_count : 0) -
                       (old && old->shape ? old->shape->corner_count : 0);
    if (corners > MAX_CORNERS)
        return fail(error, ERROR_FULL, "shape: that would pass the limit of %d corners in a room",
                    MAX_CORNERS);
    if (body->attracts != 0 &&
        world_attractors(world)->count + count - (old && old->attracts != 0) > MAX_ATTRACTORS)
        return fail(error, ERROR_FULL,
                    "attracts: that would pass the limit of %d attractors in a room",
                    MAX_ATTRACTORS);
    return true;
}

static bool check_place(const SceneInstance *instance, json_t *keys, const MoverDef *def,
                        Error *error) {
    Box world = {.high = world_def(instance->world)->size}, area = def->area;
    const char *key = "area";
    if (is_set(def->body.at.x) && !box_contains(world, def->body.at))
        key = "at";
    else if (!is_set(area.low.x) || (area.low.x <= world.high.x && area.low.y <= world.high.y &&
                                     area.high.x >= 0 && area.high.y >= 0))
        return true;
    error_set(error, ERROR_BAD_REQUEST, "%s: it lies outside the world, which is %g by %g m", key,
              world.high.x, world.high.y);
    return error_locate(error, keys, key);
}

bool instance_read_mover(SceneInstance *instance, json_t *keys, MoverDef *def, Layers *layers,
                         Error *error) {
    *def = mover_defaults();
    KeyChain chain;
    Vec centre;
    if (!read_keys(instance, keys, &chain, def, &centre, layers, error))
        return false;
    // A mover's own place wins over its kind's.
    if (chain_rank(&chain, "at") > chain_rank(&chain, "area"))
        def->area.low.x = UNSET;
    if (chain_rank(&chain, "area") > chain_rank(&chain, "at"))
        def->body.at.x = UNSET;
    move_to_centre(&def->body, centre);
    if (is_set(def->body.at.x) && is_set(def->area.low.x))
        return fail(error, ERROR_BAD_REQUEST, "a mover is placed by `at` or by `area`, not both");
    if (def->count > 1 && *def->identity.name)
        return fail(error, ERROR_BAD_REQUEST,
                    "a name is for one mover; give a group a `kind` or a `label`");
    if (!check_place(instance, keys, def, error))
        return false;
    Box world = {.high = world_def(instance->world)->size};
    if (is_set(def->body.at.x) || is_set(def->area.low.x))
        return true;
    if (def->count > 1 || json_object_get(keys, "count"))
        def->area = world;
    else
        def->body.at = box_centre(world);
    return true;
}

static bool name_is_free(const SceneInstance *instance, const char *name, uint32_t id, json_t *keys,
                         Error *error) {
    uint32_t holder = (uint32_t)json_number_at(instance->mover_ids, name);
    if (!holder || holder == id)
        return true;
    error_set(error, ERROR_BAD_REQUEST, "name: there is a mover named \"%s\" already", name);
    return error_locate(error, keys, "name");
}

void instance_drop_removed(SceneInstance *instance) {
    uint32_t kept = 0;
    list_each (mover, &instance->movers)
        if (mover->profile)
            instance->movers.items[kept++] = *mover;
    instance->movers.count = kept;
}

static void add_group(SceneInstance *instance, const MoverDef *def, const Placement *placements) {
    if (instance->movers.count > 2 * world_mover_count(instance->world))
        instance_drop_removed(instance);
    Profile *profile = profile_for(
        def,
        instance->movers.count ? instance->movers.items[instance->movers.count - 1].profile : NULL);
    profile->references += def->count - 1;
    for (uint32_t i = 0; i < def->count; i++) {
        BodyDef body = def->body;
        body.at = placements[i].at;
        body.radius = placements[i].radius;
        if (is_set(def->mass_high))
            body.mass = random_between(&instance->random, body.mass, def->mass_high);
        if (def->speed > 0)
            body.velocity = vec_limit(
                vec_add_scaled(body.velocity, random_in_disc(&instance->random), def->speed),
                MAX_SPEED);
        world_add_mover(instance->world, ++instance->last_id, &body);
        list_push(&instance->movers, (Mover){.id = instance->last_id});
        attach_profile(instance, &instance->movers.items[instance->movers.count - 1], profile);
    }
}

bool instance_set_profile(SceneInstance *instance, Mover *mover, const StoredProfile *stored) {
    Profile *profile =
        profile_restore(stored, mover > instance->movers.items ? mover[-1].profile : NULL);
    if (profile && mover->profile)
        instance_forget_mover(instance, mover);
    if (profile)
        attach_profile(instance, mover, profile);
    return profile;
}

static bool spawn(SceneInstance *instance, const MoverDef *def, bool may_overlap, Error *error) {
    if (world_mover_count(instance->world) + def->count > MAX_MOVERS)
        return fail(error, ERROR_FULL, "that would pass the limit of %d movers in a room",
                    MAX_MOVERS);
    if (instance->last_id + def->count > INT32_MAX)
        return fail(error, ERROR_FULL, "the room has used up its limit of %d ids", INT32_MAX);
    if (!check_limits(instance->world, &def->body, def->count, NULL, error))
        return false;
    Placement *placements = memory_zeroed(def->count, sizeof *placements);
    Random random = instance->random;
    bool placed = scatter(instance, def, may_overlap, &random, placements, error);
    if (placed) {
        instance->random = random;
        add_group(instance, def, placements);
    }
    free(placements);
    return placed;
}

uint32_t instance_spawn(SceneInstance *instance, json_t *keys, Error *error) {
    MoverDef def;
    Layers layers = instance->layers;
    if (!instance_read_mover(instance, keys, &def, &layers, error) ||
        !name_is_free(instance, def.identity.name, 0, keys, error) ||
        !spawn(instance, &def, false, error))
        return 0;
    instance->layers = layers;
    return def.count;
}

uint32_t instance_spawn_player(SceneInstance *instance, uint32_t seat, uint32_t player,
                               const char *label, Error *error) {
    json_t *keys = instance->scene->def.player;
    if (json_is_array(keys))
        keys = json_array_get(keys, seat % json_array_size(keys));
    MoverDef def;
    if (!instance_read_mover(instance, keys, &def, &instance->layers, error))
        return 0;
    def.count = 1;
    def.identity.owner = player;
    if (!*def.identity.label)
        text_copy(def.identity.label, sizeof def.identity.label, label);
    if (json_object_get(instance->mover_ids, def.identity.name))
        def.identity.name[0] = '\0';
    return spawn(instance, &def, true, error) ? instance->last_id : 0;
}

// The caller owns its `data`.
static MoverDef def_of(const SceneInstance *instance, const Mover *mover) {
    MoverDef def = mover_defaults();
    def.identity = mover->profile->identity;
    def.identity.data = profile_data(mover->profile);
    world_get_mover(instance->world, mover->id, &def.body);
    return def;
}

static void change_profile(SceneInstance *instance, Mover *mover, const MoverDef *def) {
    Mover old = *mover;
    mover->profile = profile_for(def, old.profile);
    if (mover->profile == old.profile) {
        old.profile->references--;
        return;
    }
    instance_forget_mover(instance, &old);
    attach_profile(instance, mover, mover->profile);
}

void instance_set_label(SceneInstance *instance, Mover *mover, const char *label) {
    MoverDef def = def_of(instance, mover);
    text_copy(def.identity.label, sizeof def.identity.label, label);
    change_profile(instance, mover, &def);
    json_decref(def.identity.data);
}

// Apart from what the stream carries anyway, or the engine counts down.
static bool has_same_traits(const Profile *profile, BodyDef old, const MoverDef *def) {
    const BodyDef *body = &def->body;
    const Identity *before = &profile->identity, *after = &def->identity;
    old.radius = body->radius;
    old.lifetime = body->lifetime;
    // They are all doubles, and UNSET must equal itself.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return memcmp(&old.parameters, &body->parameters, sizeof old.parameters) == 0 &&
           old.shape == body->shape && old.filter.layer == body->filter.layer &&
           old.filter.hits == body->filter.hits && old.spin == body->spin &&
           old.fixed == body->fixed && old.sensor == body->sensor &&
           before->owner == after->owner && before->shared == after->shared;
}

static bool set_keys(SceneInstance *instance, Mover *mover, MoverDef def, json_t *keys,
                     Error *error) {
    const BodyDef old = def.body;
    Layers layers = instance->layers;
    KeyChain chain;
    Vec centre;
    if (!read_keys(instance, keys, &chain, &def, &centre, &layers, error))
        return false;
    move_to_centre(&def.body, centre);
    if (!check_place(instance, keys, &def, error) ||
        !check_limits(instance->world, &def.body, 1, &old, error) ||
        !name_is_free(instance, def.identity.name, mover->id, keys, error))
        return false;
    if (json_object_get(keys, "count") || json_object_get(keys, "area") ||
        json_object_get(keys, "speed") || json_is_array(json_object_get(keys, "mass")) ||
        json_is_array(json_object_get(keys, "radius")))
        return fail(error, ERROR_BAD_REQUEST,
                    "count, area, speed and [low, high] are for spawning a group, not for set");
    instance->layers = layers;
    world_set_mover(instance->world, mover->id, &def.body);
    if (def.identity.control.type != mover->profile->identity.control.type)
        instance_clear_push(instance, mover->id);
    // A kind may have an `at` too.
    mover->teleports += json_object_get(keys, "at") || !vec_equal(old.at, def.body.at);
    Profile before = *mover->profile;
    look_retain(before.handling);
    bool is_same = has_same_traits(&before, old, &def);
    change_profile(instance, mover, &def);
    mover->edits += !is_same || !profiles_handle_alike(&before, mover->profile);
    look_release(before.handling);
    return true;
}

bool instance_set(SceneInstance *instance, Mover *mover, json_t *keys, Error *error) {
    MoverDef def = def_of(instance, mover);
    bool is_done = set_keys(instance, mover, def, keys, error);
    json_decref(def.identity.data);
    return is_done;
}

json_t *instance_describe(const SceneInstance *instance, const Mover *mover) {
    MoverDef def = def_of(instance, mover);
    json_t *object = json_object();
    json_set_whole(object, "id", mover->id);
    if (def.body.shape) {
        def.shape = compound_describe(def.body.shape, def.body.radius);
        def.body.inertia = body_inertia(&def.body.parameters, def.body.shape);
    }
    schema_write(&mover_schema, &def, &instance->layers, object);
    json_decref(def.shape);
    json_decref(def.identity.data);
    if (def.body.attracts == 0)
        json_object_del(object, "attracts");
    if (def.identity.predict)
        json_object_del(object, "predict");
    return object;
}

static void detach_text(void *text) {
    look_release(text);
}

// A shape's text is made once, and stays with it.
static Look *text_of(Compound *shape) {
    if (!shape->attached) {
        json_t *value = compound_describe(shape, shape->radius);
        Buffer text = {0};
        json_write(&text, value);
        shape->attached = look_create(text.items, text.count);
        shape->detach = detach_text;
        list_free(&text);
        json_decref(value);
    }
    return shape->attached;
}

Turn stream_turn_of(const MoverState *state) {
    double turns = state->angle / (2 * PI);
    return (Turn){state->id, quantise(turns - floor(turns), ANGLE_UNITS) % ANGLE_UNITS,
                  quantise(state->omega / (2 * PI), OMEGA_UNITS),
                  state->shape ? (float)state->shape->radius : 0,
                  state->shape ? text_of(state->shape) : NULL};
}
