// A stage's movers.
#include "base/suggestion.h"
#include "base/text.h"
#include "server/scene/scatter.h"
#include "server/scene/stage.h"

// Only what differs from the defaults, since every client is sent it.
static void write_look(const MoverDef *def, Buffer *out) {
    const Identity *identity = &def->identity;
    const char *const texts[][2] = {
        {"name", identity->name}, {"kind", identity->kind}, {"label", identity->label}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (*texts[i][1]) {
            buffer_printf(out, ",\"%s\":", texts[i][0]);
            json_write_string(out, texts[i][1]);
        }
    }
    if (identity->color != NO_COLOR)
        buffer_printf(out, ",\"color\":\"#%06x\"", identity->color);
    if (identity->owner)
        buffer_printf(out, ",\"owner\":%u", identity->owner);
    buffer_add_text(out, identity->shared ? "" : ",\"shared\":false");
    buffer_add_text(out, def->body.fixed ? ",\"fixed\":true" : "");
    buffer_add_text(out, def->body.sensor ? ",\"sensor\":true" : "");
    if (identity->data) {
        buffer_add_text(out, ",\"data\":");
        json_write(out, identity->data);
    }
    buffer_add_text(out, out->count ? "}" : ",}");
    out->items[0] = '{';
}

static bool same_limit(double a, double b) {
    return a == b || (!is_set(a) && !is_set(b));
}

// Returns a reference: to `likely`, if that is the same already.
static Profile *profile_for(const MoverDef *def, Profile *likely) {
    Buffer text = {0};
    write_look(def, &text);
    bool same_look = likely && strcmp(likely->look->text, buffer_text(&text)) == 0;
    Look *look = same_look ? look_retain(likely->look) : look_create(text.items, text.count);
    list_free(&text);
    if (same_look && same_limit(likely->identity.max_force, def->identity.max_force)) {
        look_release(look);
        likely->references++;
        return likely;
    }
    Profile *profile = memory_zeroed(1, sizeof *profile);
    *profile = (Profile){1, def->identity, look};
    json_incref(profile->identity.data);
    return profile;
}

static void profile_release(Profile *profile) {
    if (--profile->references)
        return;
    json_decref(profile->identity.data);
    look_release(profile->look);
    free(profile);
}

static void dress(Stage *stage, Mover *mover, Profile *profile) {
    mover->profile = profile;
    if (*profile->identity.name)
        json_set_whole(stage->mover_ids, profile->identity.name, mover->id);
}

void stage_forget(Stage *stage, Mover *mover) {
    const char *name = mover->profile->identity.name;
    if (*name && json_number_at(stage->mover_ids, name) == mover->id)
        json_object_del(stage->mover_ids, name);
    profile_release(mover->profile);
    mover->profile = NULL;
}

void stage_remove(Stage *stage, Mover *mover) {
    world_remove_mover(stage->world, mover->id);
    stage_forget(stage, mover);
}

Mover *stage_mover(Stage *stage, uint32_t id) {
    Mover *mover = list_find_id(&stage->movers, id);
    return mover && mover->profile ? mover : NULL;
}

Mover *stage_find(Stage *stage, const Ref *ref, Fault *fault) {
    Mover *mover =
        stage_mover(stage, ref->id ? ref->id + stage->id_offset
                                   : (uint32_t)json_number_at(stage->mover_ids, ref->name));
    if (!mover && fault && ref->id)
        fault_set(fault, FAULT_NOT_FOUND, "there is no mover %u", ref->id);
    else if (!mover && fault)
        fault_set(fault, FAULT_NOT_FOUND, "there is no mover named \"%s\"", ref->name);
    return mover;
}

static bool read_kind(const Stage *stage, json_t *keys, MoverDef *def, Layers *layers,
                      Fault *fault) {
    json_t *kinds = stage->scene->def.kinds, *given = json_object_get(keys, "kind"), *kind;
    if (!given || json_is_null(given))
        return true;
    size_t offset = 0;
    const Field *field = vocabulary_find(&mover_vocabulary, "kind", &offset);
    if (!field_read(field, given, def->identity.kind, layers, fault))
        return fault_locate(fault, keys, "kind");
    kind = json_object_get(kinds, def->identity.kind);
    if (kind)
        return vocabulary_read(&mover_vocabulary, kind, def, layers, fault);
    Suggestion suggestion = {.typed = def->identity.kind};
    const char *name;
    json_object_foreach (kinds, name, kind)
        suggestion_offer(&suggestion, name);
    if (json_object_size(kinds))
        fault_set(fault, FAULT_BAD_REQUEST, "kind: the scene has no kind \"%s\"; %s",
                  suggestion.typed, suggestion_advice(&suggestion));
    else
        fault_set(fault, FAULT_BAD_REQUEST,
                  "kind: \"%s\" is not defined, as the scene has no `kinds`", suggestion.typed);
    return fault_locate(fault, keys, "kind");
}

json_t *stage_key_given(const Stage *stage, json_t *keys, const char *key) {
    json_t *own = json_object_get(keys, key), *kind = json_object_get(keys, "kind");
    const Field *field = vocabulary_find(&mover_vocabulary, "kind", &(size_t){0});
    Name name;
    if (own || !kind || !field_read(field, kind, name, NULL, &(Fault){0}))
        return own;
    return json_object_get(json_object_get(stage->scene->def.kinds, name), key);
}

static bool check_place(const Stage *stage, json_t *keys, const MoverDef *def, Fault *fault) {
    Box world = {.high = world_def(stage->world)->size}, area = def->area;
    const char *key = "area";
    if (is_set(def->body.at.x) && !box_contains(world, def->body.at))
        key = "at";
    else if (!is_set(area.low.x) || (area.low.x <= world.high.x && area.low.y <= world.high.y &&
                                     area.high.x >= 0 && area.high.y >= 0))
        return true;
    fault_set(fault, FAULT_BAD_REQUEST, "%s: it lies outside the world, which is %g by %g m", key,
              world.high.x, world.high.y);
    return fault_locate(fault, keys, key);
}

bool stage_read_mover(const Stage *stage, json_t *keys, MoverDef *def, Layers *layers,
                      Fault *fault) {
    *def = mover_defaults();
    if (!read_kind(stage, keys, def, layers, fault) ||
        !vocabulary_read(&mover_vocabulary, keys, def, layers, fault))
        return false;
    // A mover's own place wins over its kind's.
    if (json_object_get(keys, "at") && !json_object_get(keys, "area"))
        def->area.low.x = UNSET;
    if (json_object_get(keys, "area") && !json_object_get(keys, "at"))
        def->body.at.x = UNSET;
    if (is_set(def->body.at.x) && is_set(def->area.low.x))
        return fail(fault, FAULT_BAD_REQUEST, "a mover is placed by `at` or by `area`, not both");
    if (def->count > 1 && *def->identity.name)
        return fail(fault, FAULT_BAD_REQUEST,
                    "a name is for one mover; give a group a `kind` or a `label`");
    if (!check_place(stage, keys, def, fault))
        return false;
    Box world = {.high = world_def(stage->world)->size};
    if (is_set(def->body.at.x) || is_set(def->area.low.x))
        return true;
    if (def->count > 1 || json_object_get(keys, "count"))
        def->area = world;
    else
        def->body.at = box_centre(world);
    return true;
}

static bool name_is_free(const Stage *stage, const char *name, uint32_t id, json_t *keys,
                         Fault *fault) {
    uint32_t holder = (uint32_t)json_number_at(stage->mover_ids, name);
    if (!holder || holder == id)
        return true;
    fault_set(fault, FAULT_BAD_REQUEST, "name: there is a mover named \"%s\" already", name);
    return fault_locate(fault, keys, "name");
}

void stage_drop_removed(Stage *stage) {
    uint32_t kept = 0;
    list_each (mover, &stage->movers)
        if (mover->profile)
            stage->movers.items[kept++] = *mover;
    stage->movers.count = kept;
}

static void add_group(Stage *stage, const MoverDef *def, const Spot *spots) {
    if (stage->movers.count > 2 * world_mover_count(stage->world))
        stage_drop_removed(stage);
    Profile *profile = profile_for(
        def, stage->movers.count ? stage->movers.items[stage->movers.count - 1].profile : NULL);
    profile->references += def->count - 1;
    for (uint32_t i = 0; i < def->count; i++) {
        BodyDef body = def->body;
        body.at = spots[i].at;
        body.radius = spots[i].radius;
        if (is_set(def->mass_high))
            body.mass = random_between(&stage->random, body.mass, def->mass_high);
        if (def->speed > 0)
            body.velocity =
                vec_limit(vec_add_scaled(body.velocity, random_in_disc(&stage->random), def->speed),
                          MAX_SPEED);
        world_add_mover(stage->world, ++stage->last_id, &body);
        list_push(&stage->movers, (Mover){.id = stage->last_id});
        dress(stage, &stage->movers.items[stage->movers.count - 1], profile);
    }
}

bool stage_dress_as(Stage *stage, Mover *mover, const char *look, size_t length, double max_force) {
    Profile *profile = mover > stage->movers.items ? mover[-1].profile : NULL;
    bool is_alike = profile && !*profile->identity.name && profile->look->length == length &&
                    memcmp(profile->look->text, look, length) == 0 &&
                    same_limit(profile->identity.max_force, max_force);
    if (is_alike) {
        profile->references++;
    } else {
        json_t *keys = length <= MAX_LOOK_BYTES ? json_loadb(look, length, 0, NULL) : NULL;
        MoverDef def = mover_defaults();
        Fault fault;
        bool valid =
            keys && vocabulary_read(&mover_vocabulary, keys, &def, &(Layers)LAYERS_DEFAULT, &fault);
        def.identity.max_force = max_force;
        profile = valid ? profile_for(&def, NULL) : NULL;
        json_decref(keys);
    }
    if (profile && mover->profile)
        stage_forget(stage, mover);
    if (profile)
        dress(stage, mover, profile);
    return profile;
}

static bool spawn(Stage *stage, const MoverDef *def, bool may_overlap, Fault *fault) {
    if (world_mover_count(stage->world) + def->count > MAX_MOVERS)
        return fail(fault, FAULT_FULL, "that would pass the limit of %d movers in a room",
                    MAX_MOVERS);
    if (stage->last_id + def->count > INT32_MAX)
        return fail(fault, FAULT_FULL, "the room has used up its limit of %d ids", INT32_MAX);
    Spot *spots = memory_zeroed(def->count, sizeof *spots);
    Random random = stage->random;
    bool placed = scatter(stage, def, may_overlap, &random, spots, fault);
    if (placed) {
        stage->random = random;
        add_group(stage, def, spots);
    }
    free(spots);
    return placed;
}

uint32_t stage_spawn(Stage *stage, json_t *keys, Fault *fault) {
    MoverDef def;
    Layers layers = stage->layers;
    if (!stage_read_mover(stage, keys, &def, &layers, fault) ||
        !name_is_free(stage, def.identity.name, 0, keys, fault) ||
        !spawn(stage, &def, false, fault))
        return 0;
    stage->layers = layers;
    return def.count;
}

uint32_t stage_spawn_player(Stage *stage, uint32_t seat, uint32_t player, const char *label,
                            Fault *fault) {
    json_t *keys = stage->scene->def.player;
    if (json_is_array(keys))
        keys = json_array_get(keys, seat % json_array_size(keys));
    MoverDef def;
    if (!stage_read_mover(stage, keys, &def, &stage->layers, fault))
        return 0;
    def.count = 1;
    def.identity.owner = player;
    if (!*def.identity.label)
        text_copy(def.identity.label, sizeof def.identity.label, label);
    if (json_object_get(stage->mover_ids, def.identity.name))
        def.identity.name[0] = '\0';
    return spawn(stage, &def, true, fault) ? stage->last_id : 0;
}

static MoverDef def_of(const Stage *stage, const Mover *mover) {
    MoverDef def = mover_defaults();
    def.identity = mover->profile->identity;
    world_get_mover(stage->world, mover->id, &def.body);
    return def;
}

static void change_profile(Stage *stage, Mover *mover, const MoverDef *def) {
    Mover old = *mover;
    mover->profile = profile_for(def, old.profile);
    if (mover->profile == old.profile) {
        old.profile->references--;
        return;
    }
    stage_forget(stage, &old);
    dress(stage, mover, mover->profile);
}

void stage_set_label(Stage *stage, Mover *mover, const char *label) {
    MoverDef def = def_of(stage, mover);
    text_copy(def.identity.label, sizeof def.identity.label, label);
    change_profile(stage, mover, &def);
}

bool stage_set(Stage *stage, Mover *mover, json_t *keys, Fault *fault) {
    MoverDef def = def_of(stage, mover);
    Vec from = def.body.at;
    Layers layers = stage->layers;
    if (!read_kind(stage, keys, &def, &layers, fault) ||
        !vocabulary_read(&mover_vocabulary, keys, &def, &layers, fault) ||
        !check_place(stage, keys, &def, fault) ||
        !name_is_free(stage, def.identity.name, mover->id, keys, fault))
        return false;
    if (json_object_get(keys, "count") || json_object_get(keys, "area") ||
        json_object_get(keys, "speed") || json_is_array(json_object_get(keys, "mass")) ||
        json_is_array(json_object_get(keys, "radius")))
        return fail(fault, FAULT_BAD_REQUEST,
                    "count, area, speed and [low, high] are for spawning a group, not for set");
    stage->layers = layers;
    world_set_mover(stage->world, mover->id, &def.body);
    // A kind may have an `at` too.
    mover->jumps += json_object_get(keys, "at") || !vec_equal(from, def.body.at);
    change_profile(stage, mover, &def);
    return true;
}

json_t *stage_describe(const Stage *stage, const Mover *mover) {
    MoverDef def = def_of(stage, mover);
    json_t *object = json_object();
    json_set_whole(object, "id", mover->id);
    vocabulary_write(&mover_vocabulary, &def, &stage->layers, object);
    return object;
}
