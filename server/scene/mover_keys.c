#include "server/scene/mover_keys.h"

#include "server/scene/kinds.h"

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

bool mover_read_new(SceneInstance *instance, json_t *keys, MoverDef *def, Layers *layers,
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

bool mover_read_change(SceneInstance *instance, json_t *keys, MoverDef *def, Layers *layers,
                       Error *error) {
    KeyChain chain;
    Vec centre;
    if (!read_keys(instance, keys, &chain, def, &centre, layers, error))
        return false;
    move_to_centre(&def->body, centre);
    return check_place(instance, keys, def, error);
}
