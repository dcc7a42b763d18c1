#include "proto/schema/keys.h"

#define MAX_ACCEL 1e6 // m/s²

const char *const cause_names[CAUSE_COUNT] = {"gravity", "wind",       "floor",   "drag",
                                              "damping", "push",       "contact", "link",
                                              "cap",     "attraction", "net"};

MoverDef mover_defaults(void) {
    MoverDef def = {
        .identity = {.color = NO_COLOR,
                     .shared = true,
                     .max_force = UNSET,
                     .control = CONTROL_DEFAULTS,
                     .predict = true},
        .body = body_defaults(),
        .count = 1,
        .area.low.x = UNSET,
        .mass_high = UNSET,
        .radius_high = UNSET,
    };
    def.body.at = (Vec){UNSET, UNSET};
    return def;
}

// clang-format off
#define AT(member) .offset = offsetof(MoverDef, member)

// physics/body.h has the table of the physical keys. Each of its types is read like this.
#define FIELD_POINT(member)    .type = &type_point
#define FIELD_VELOCITY(member) .type = &type_vector
#define FIELD_ROTATION(member) .type = &type_number
#define FIELD_SPAN(member)     .type = &type_span, .high_offset = offsetof(MoverDef, member##_high)
#define FIELD_NUMBER(member)   .type = &type_number
#define FIELD_LIMIT(member)    .type = &type_number, .flags = FIELD_NULLABLE
#define FIELD_DIRECTION(member) .type = &type_direction, .flags = FIELD_NULLABLE
#define FIELD_BOOL(member)     .type = &type_bool
#define FIELD_FLAG(member)     .type = &type_bool
#define FIELD_LAYER(member)    .type = &type_layer
#define FIELD_LAYERS(member)   .type = &type_layers
#define BODY_FIELD(key, member, type, value, low, high, in) \
    {key, FIELD_##type(member), AT(body.member), .min = low, .max = high, .unit = in},

static const Field mover_fields[] = {
    {"name",      &type_name,   AT(identity.name), .flags = FIELD_NULLABLE},
    {"kind",      &type_text,   AT(identity.kind), .max = MAX_NAME_BYTES, .flags = FIELD_NULLABLE},
    {"label",     &type_text,   AT(identity.label), .max = MAX_NAME_BYTES, .flags = FIELD_NULLABLE},
    {"color",     &type_color,  AT(identity.color)},
    {"data",      &type_any,    AT(identity.data), .max = MAX_DATA_BYTES, .flags = FIELD_NULLABLE},
    BODY_KEYS(BODY_FIELD)
    {"shape",     &type_any,    AT(shape), .flags = FIELD_NULLABLE},
    {"max_force", &type_number, AT(identity.max_force), 0, MAX_FORCE, "N", FIELD_NULLABLE},
    {"owner",     &type_whole,  AT(identity.owner), 1, UINT32_MAX, "a player", FIELD_NULLABLE},
    {"shared",    &type_bool,   AT(identity.shared)},
    {"control",   &type_control, AT(identity.control), .flags = FIELD_NULLABLE},
    {"moves",     &type_moves,  AT(identity.moves), .max = 2 * MAX_DATA_BYTES, .flags = FIELD_NULLABLE},
    {"predict",   &type_bool,   AT(identity.predict)},
    {"visible_to", &type_audience, AT(identity.visible_to), .max = MAX_DATA_BYTES, .flags = FIELD_NULLABLE},
    {"sprite",    &type_text,   AT(identity.sprite), .max = sizeof(PicturePath) - 1, .flags = FIELD_NULLABLE},
    {"count",     &type_whole,  AT(count), 1, MAX_MOVERS, .flags = FIELD_GROUP},
    {"area",      &type_box,    AT(area), .flags = FIELD_GROUP},
    {"speed",     &type_number, AT(speed), 0, MAX_SPEED, "m/s", FIELD_GROUP},
};
#undef AT

#define AT(member) .offset = offsetof(Medium, member)
#define MEDIUM_FIELDS(FLAGS) { \
    {"gravity",      &type_vector, AT(gravity), 0, MAX_ACCEL, "m/s²", .flags = FLAGS}, \
    {"wind",         &type_vector, AT(wind), 0, MAX_FORCE, "N", .flags = FLAGS}, \
    {"drag",         &type_number, AT(drag), 0, 1e6, "N per (m/s)²", .flags = FLAGS}, \
    {"floor",        &type_number, AT(floor), 0, 100, .flags = FLAGS}, \
    {"floor_static", &type_number, AT(floor_static), 0, 100, .flags = FIELD_NULLABLE}, \
}
static const Field medium_fields[] = MEDIUM_FIELDS(0);
// What a zone leaves unset is the world's.
static const Field zone_medium_fields[] = MEDIUM_FIELDS(FIELD_NULLABLE);
#undef AT

static const Field tag_fields[] = {
    {"name",  &type_name,  .offset = offsetof(Tag, name), .flags = FIELD_NULLABLE},
    {"color", &type_color_or_none, .offset = offsetof(Tag, color)},
    {"kind",  &type_unstored, .offset = 0},
};

static const Field shape_fields[] = {
    {"box",    &type_box_shape,    .offset = 0},
    {"circle", &type_circle_shape, .offset = 0},
    {"points", &type_points_shape, .offset = 0},
};

#define AT(member) .offset = offsetof(WallDef, member)
static const Field wall_fields[] = {
    {"bounce",   &type_number, AT(bounce), 0, 1, .flags = FIELD_NULLABLE},
    {"friction", &type_number, AT(friction), 0, 100, .flags = FIELD_NULLABLE},
    {"layer",    &type_layer,  AT(filter.layer)},
    {"hits",     &type_layers, AT(filter.hits)},
    {"arc",      &type_arc_shape, AT(shape)},
    {"one_way",  &type_direction, AT(one_way), .flags = FIELD_NULLABLE},
};
#undef AT

const char *const link_type_names[] = {"rod", "rope", "spring", "hinge", "slider", "weld", NULL};

#define AT(member) .offset = offsetof(LinkSpec, member)
static const Field link_fields[] = {
    {"type",      &type_choice, AT(link.type), .choices = link_type_names},
    {"a",         &type_ref,    AT(a)},
    {"b",         &type_any,    AT(b)},
    {"length",    &type_number, AT(link.length), 0, 4 * MAX_ARM, "m"},
    {"stiffness", &type_number, AT(link.stiffness), 0, MAX_FORCE, "N/m", FIELD_NULLABLE},
    {"damping",   &type_number, AT(link.damping), 0, MAX_FORCE, "N·s/m"},
    {"point_a",   &type_point,  AT(link.point_a), -MAX_ARM, MAX_ARM, "m"},
    {"point_b",   &type_point,  AT(link.point_b), -MAX_ARM, MAX_ARM, "m"},
    {"breaks_at", &type_number, AT(link.breaks_at), 0, MAX_FORCE, "N", FIELD_NULLABLE},
    {"collide",   &type_bool,   AT(link.collide)},
    {"at",        &type_point,  AT(at), -MAX_COORDINATE, MAX_COORDINATE, "m"},
    {"axis",      &type_direction, AT(axis)},
    {"axis_b",    &type_direction, AT(link.axis)},
    {"angle",     &type_number, AT(link.angle), -1e19, 1e19, "radians"},
    {"limits",    &type_range,  AT(link.limits), -1e6, 1e6, .flags = FIELD_NULLABLE},
    {"motor",     &type_number, AT(link.motor), -MAX_SPEED, MAX_SPEED, .flags = FIELD_NULLABLE},
    {"strength",  &type_number, AT(link.strength), 0, MAX_FORCE, .flags = FIELD_NULLABLE},
};
#undef AT

static const char *const edge_kinds[] = {"bounce", "open", NULL};

#define AT(member) .offset = offsetof(WorldDef, member)
static const Field world_fields[] = {
    {"size",  &type_point,  AT(size), 2 * MIN_RADIUS, MAX_WORLD_SIZE, "m"},
    {"edges", &type_choice, AT(edges), .choices = edge_kinds},
    {"rate",  &type_whole,  AT(rate), MIN_RATE, MAX_RATE, "Hz"},
};
#undef AT

#define AT(member) .offset = offsetof(SceneDef, member)
static const Field scene_fields[] = {
    {"snapshot_rate", &type_number, AT(snapshot_rate), 1, MAX_RATE, "Hz"},
    {"seed",          &type_whole,  AT(seed), 0, UINT32_MAX},
    {"kinds",         &type_map,    AT(kinds), .flags = FIELD_NULLABLE},
    {"movers",        &type_list,   AT(movers), .flags = FIELD_NULLABLE},
    {"walls",         &type_list,   AT(walls), .flags = FIELD_NULLABLE},
    {"zones",         &type_list,   AT(zones), .flags = FIELD_NULLABLE},
    {"links",         &type_list,   AT(links), .flags = FIELD_NULLABLE},
    {"player",        &type_any,    AT(player), .flags = FIELD_NULLABLE},
    {"max_players",   &type_whole,  AT(max_players), 0, MAX_PLAYERS},
    {"grace",         &type_number, AT(grace), 0, 86400, "s"},
    {"max_blow",      &type_number, AT(max_blow), 0, MAX_FORCE, "N"},
    {"rules",         &type_text,   AT(rules), .max = 1023},
    {"about",         &type_text,   AT(about), .max = 255},
    {"actions",       &type_list,   AT(actions), .flags = FIELD_NULLABLE},
    {"follow",        &type_number, AT(follow), 0, MAX_WORLD_SIZE, "m"},
    {"aim",           &type_bool,   AT(aim)},
    {"rewind",        &type_number, AT(rewind), 0, MAX_REWIND, "s"},
    {"matches",       &type_matches, AT(matches), .flags = FIELD_NULLABLE},
    {"levels",        &type_levels, AT(levels), .flags = FIELD_NULLABLE},
    {"sight",         &type_number, AT(sight), 0, MAX_COORDINATE, "m", FIELD_NULLABLE},
    {"spectators_see", &type_bool,  AT(spectators_see)},
    {"background",    &type_text,   AT(background), .max = sizeof(PicturePath) - 1},
    {"board",         &type_text,   AT(board), .max = MAX_NAME_BYTES},
};
#undef AT

static const Field query_fields[] = {
    {"ray",  &type_list,   .offset = offsetof(Query, ray)},
    {"hits", &type_layers, .offset = offsetof(Query, hits)},
    {"ignore",   &type_any,    .offset = offsetof(Query, ignore), .flags = FIELD_NULLABLE},
    {"radius",   &type_number, .offset = offsetof(Query, radius), 0, MAX_RADIUS, "m"},
    {"touching", &type_bool,   .offset = offsetof(Query, touching)},
};
// clang-format on

// The order is that of the text on the wire. `data` must be the last: see Profile.
const char *const look_keys[] = {"name",  "kind",   "label",  "color", "owner", "shared",
                                 "fixed", "sensor", "sprite", "data",  NULL};

const char *const handling_keys[] = {"control", "moves", "predict", "visible_to", NULL};

const Schema mover_schema = {"a mover", {FIELD_GROUP_AT(mover_fields, 0)}};
const Schema medium_schema = {"the medium", {FIELD_GROUP_AT(medium_fields, 0)}};
const Schema link_schema = {"a link",
                            {FIELD_GROUP_AT(tag_fields, 0), FIELD_GROUP_AT(link_fields, 0)}};

const Schema wall_schema = {"a wall",
                            {FIELD_GROUP_AT(tag_fields, 0),
                             FIELD_GROUP_AT(shape_fields, offsetof(WallDef, shape)),
                             FIELD_GROUP_AT(wall_fields, 0)}};

const Schema zone_schema = {"a zone",
                            {FIELD_GROUP_AT(tag_fields, 0),
                             FIELD_GROUP_AT(shape_fields, offsetof(ZoneDef, shape)),
                             FIELD_GROUP_AT(zone_medium_fields, offsetof(ZoneDef, medium))}};

const Schema world_schema = {
    "a world",
    {FIELD_GROUP_AT(world_fields, 0), FIELD_GROUP_AT(medium_fields, offsetof(WorldDef, medium))}};

const Schema scene_schema = {"a scene",
                             {FIELD_GROUP_AT(world_fields, offsetof(SceneDef, world)),
                              FIELD_GROUP_AT(medium_fields, offsetof(SceneDef, world.medium)),
                              FIELD_GROUP_AT(scene_fields, 0)}};

const Schema query_schema = {
    "a query",
    {FIELD_GROUP_AT(shape_fields, offsetof(Query, shape)), FIELD_GROUP_AT(query_fields, 0)}};

bool shape_is_given_once(json_t *object, Error *error) {
    const char *first = NULL;
    for (size_t i = 0; i <= COUNT_OF(shape_fields); i++) {
        const char *key = i < COUNT_OF(shape_fields) ? shape_fields[i].key : "arc";
        if (!json_object_get(object, key))
            continue;
        if (first) {
            error_set(error, ERROR_BAD_REQUEST,
                      "a shape is one of box, circle, points and arc, but both %s and %s are given",
                      first, key);
            return error_locate(error, object, key);
        }
        first = key;
    }
    return true;
}
