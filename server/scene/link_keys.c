#include "server/scene/link_keys.h"

enum {
    DISTANCES = 1 << LINK_ROD | 1 << LINK_ROPE | 1 << LINK_SPRING,
    MOVING_JOINTS = 1 << LINK_HINGE | 1 << LINK_SLIDER,
    JOINTS = MOVING_JOINTS | 1 << LINK_WELD,
};

// The keys that only some types have.
static const struct {
    const char *key;
    uint32_t types;
} special_keys[] = {
    {"length", DISTANCES},
    {"at", JOINTS},
    {"angle", JOINTS},
    {"axis", 1 << LINK_SLIDER},
    {"axis_b", 1 << LINK_SLIDER},
    {"limits", MOVING_JOINTS},
    {"motor", MOVING_JOINTS},
    {"strength", MOVING_JOINTS},
    {"stiffness", DISTANCES | MOVING_JOINTS},
    {"damping", DISTANCES | MOVING_JOINTS},
};

static bool find_end(const SceneInstance *instance, const Ref *ref, uint32_t *id, Error *error) {
    const Mover *mover = instance_find(instance, ref, error);
    *id = mover ? mover->id : 0;
    return mover;
}

static bool read_b(const SceneInstance *instance, LinkSpec *spec, Error *error) {
    spec->link.b = 0;
    spec->link.anchor = (Vec){0, 0};
    if (json_is_array(spec->b))
        return point_read("b", spec->b, &spec->link.anchor, error);
    Ref b;
    return field_read(&(Field){.key = "b", .type = &type_ref}, spec->b, &b, NULL, error) &&
           find_end(instance, &b, &spec->link.b, error);
}

static bool check_keys(const KeyChain *chain, const LinkDef *def, bool is_new, Error *error) {
    if (is_new && !(chain_rank(chain, "type") && def->a && chain_rank(chain, "b")))
        return fail(error, ERROR_BAD_REQUEST, "a link needs type, a and b");
    if (def->a == def->b)
        return fail(error, ERROR_BAD_REQUEST, "a link cannot join a mover to itself");
    if (def->type == LINK_SPRING && !is_set(def->stiffness))
        return fail(error, ERROR_BAD_REQUEST, "a spring needs a stiffness, in N/m");
    for (size_t i = 0; i < COUNT_OF(special_keys); i++) {
        json_t *value = chain_get(chain, special_keys[i].key);
        if (value && !json_is_null(value) && !(special_keys[i].types >> def->type & 1)) {
            error_set(error, ERROR_BAD_REQUEST, "%s: a %s has none", special_keys[i].key,
                      link_type_names[def->type]);
            return chain_locate(chain, special_keys[i].key, error);
        }
    }
    return true;
}

static Pose pose_of_end(const SceneInstance *instance, const LinkDef *def, uint32_t id) {
    BodyDef body = {.at = def->anchor};
    if (id)
        world_get_mover(instance->world, id, &body);
    return pose_of(body.at, body.angle);
}

// A joint is made afresh where its movers stand, but for what the keys say themselves.
static void tie_joint(const SceneInstance *instance, const KeyChain *chain, bool is_fresh,
                      LinkSpec *spec) {
    LinkDef *def = &spec->link;
    Pose a = pose_of_end(instance, def, def->a), b = pose_of_end(instance, def, def->b);
    bool has_point_a = chain_rank(chain, "point_a"), has_point_b = chain_rank(chain, "point_b");
    if (is_fresh || is_set(spec->at.x)) {
        Vec at = is_set(spec->at.x) ? spec->at
                 : has_point_a      ? pose_to_world(&a, def->point_a)
                 : has_point_b || !def->b
                     ? pose_to_world(&b, has_point_b ? def->point_b : (Vec){0, 0})
                     : vec_lerp(a.at, b.at, 0.5);
        def->point_a = has_point_a ? def->point_a : pose_to_own(&a, at);
        def->point_b = has_point_b ? def->point_b : pose_to_own(&b, at);
    }
    if (is_fresh && !chain_rank(chain, "angle"))
        def->angle = UNSET;
    if (!chain_rank(chain, "axis_b") && (is_fresh || is_set(spec->axis.x)))
        def->axis = unrotate(b.rotation, is_set(spec->axis.x) ? spec->axis : (Vec){1, 0});
    // One that is a unit vector already must keep its bits.
    if (fabs(vec_length2(def->axis) - 1) > 1e-12)
        def->axis = vec_unit(def->axis);
}

// What its new type does not have must not linger.
static void drop_other_keys(const KeyChain *chain, const LinkDef *old, LinkDef *def) {
    const LinkDef plain = LINK_DEFAULTS;
    if (!old || link_is_joint(old->type) != link_is_joint(def->type)) {
        def->collide = chain_rank(chain, "collide") ? def->collide : !link_is_joint(def->type);
        def->length = chain_rank(chain, "length") ? def->length : UNSET;
        def->point_a = chain_rank(chain, "point_a") ? def->point_a : plain.point_a;
        def->point_b = chain_rank(chain, "point_b") ? def->point_b : plain.point_b;
    }
    if (link_is_joint(def->type))
        def->length = 0;
    if (def->type == LINK_WELD) {
        def->stiffness = UNSET;
        def->damping = 0;
    }
    if (!(MOVING_JOINTS >> def->type & 1)) {
        def->limits = plain.limits;
        def->motor = def->strength = UNSET;
    }
}

bool link_resolve(const SceneInstance *instance, const KeyChain *chain, const LinkDef *old,
                  LinkSpec *spec, Error *error) {
    LinkDef *def = &spec->link;
    if (ref_is_given(&spec->a) && !find_end(instance, &spec->a, &def->a, error))
        return chain_locate(chain, "a", error);
    if (spec->b && !read_b(instance, spec, error))
        return chain_locate(chain, "b", error);
    if (!check_keys(chain, def, !old, error))
        return false;
    drop_other_keys(chain, old, def);
    if (link_is_joint(def->type))
        tie_joint(instance, chain,
                  !old || old->type != def->type || old->a != def->a || old->b != def->b, spec);
    if (def->type != LINK_SLIDER)
        def->axis = (Vec){1, 0};
    // One that was worked out from the other must be fit to be stored and read again.
    Box arms = box_around((Vec){0, 0}, MAX_ARM);
    return (box_contains(arms, def->point_a) && box_contains(arms, def->point_b)) ||
           fail(error, ERROR_BAD_REQUEST, "the joint would be over %.0f m from one of its movers",
                MAX_ARM);
}

void link_describe(const LinkDef *def, json_t *object) {
    LinkSpec spec = LINK_SPEC_DEFAULTS;
    spec.link = *def;
    spec.a.id = def->a;
    spec.b = def->b ? json_integer(def->b) : json_of_vec(def->anchor);
    schema_write(&link_schema, &spec, NULL, object);
    json_decref(spec.b);
    for (size_t i = 0; i < COUNT_OF(special_keys); i++)
        if (!(special_keys[i].types >> def->type & 1))
            json_object_del(object, special_keys[i].key);
    if (link_is_joint(def->type))
        return;
    // A plain rod, rope or spring is described briefly.
    if (vec_is_zero(def->point_a))
        json_object_del(object, "point_a");
    if (vec_is_zero(def->point_b))
        json_object_del(object, "point_b");
    if (def->collide)
        json_object_del(object, "collide");
}

void link_describe_state(const SceneInstance *instance, const LinkDef *def, json_t *object) {
    LinkState state = world_link_state(instance->world, def->tag.id);
    Pose b = pose_of_end(instance, def, def->b);
    json_object_set_new(object, "collide", json_boolean(def->collide));
    if (link_is_joint(def->type))
        json_object_set_new(object, "at", json_of_vec(pose_to_world(&b, def->point_b)));
    if (def->type == LINK_SLIDER)
        json_object_set_new(object, "axis", json_of_vec(rotate(b.rotation, def->axis)));
    json_set_number(object, "position", state.position);
    json_set_number(object, "speed", state.speed);
}
