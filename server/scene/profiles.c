#include "server/scene/profiles.h"

// Only what differs from the defaults, since every client is sent a look.
static void write_keys(const MoverDef *def, const char *const *keys, Buffer *out) {
    const MoverDef defaults = mover_defaults();
    buffer_add_byte(out, '{');
    for (const char *const *key = keys; *key; key++) {
        size_t offset = 0;
        const Field *field = schema_find(&mover_schema, *key, &offset);
        json_t *value = field->type->write(field, (const char *)def + offset, NULL),
               *usual = field->type->write(field, (const char *)&defaults + offset, NULL);
        if (value && !json_equal(value, usual)) {
            buffer_add_text(out, out->count > 1 ? "," : "");
            json_write_string(out, *key);
            buffer_add_byte(out, ':');
            json_write(out, value);
        }
        json_decref(value);
        json_decref(usual);
    }
    buffer_add_byte(out, '}');
}

// Returns a reference: to `likely`, if that has the same text.
static Look *text_for(const MoverDef *def, const char *const *keys, Look *likely) {
    Buffer text = {0};
    write_keys(def, keys, &text);
    Look *look = likely && look_has_text(likely, text.items, text.count)
                     ? look_retain(likely)
                     : look_create(text.items, text.count);
    list_free(&text);
    return look;
}

static bool same_limit(double a, double b) {
    return a == b || (!is_set(a) && !is_set(b));
}

bool profiles_handle_alike(const Profile *a, const Profile *b) {
    return same_limit(a->identity.max_force, b->identity.max_force) &&
           look_has_text(a->handling, b->handling->text, b->handling->length);
}

Profile *profile_for(const MoverDef *def, Profile *likely) {
    Profile wanted = {1, def->identity,
                      .look = text_for(def, look_keys, likely ? likely->look : NULL),
                      .handling = text_for(def, handling_keys, likely ? likely->handling : NULL)};
    if (likely && wanted.look == likely->look && profiles_handle_alike(&wanted, likely)) {
        look_release(wanted.look);
        look_release(wanted.handling);
        likely->references++;
        return likely;
    }
    // It is the last key of the look.
    if (wanted.identity.data)
        wanted.data_start =
            wanted.look->length - 1 - (uint32_t)json_written_size(wanted.identity.data);
    wanted.identity.data = NULL;
    json_incref(wanted.identity.moves);
    json_incref(wanted.identity.visible_to);
    return memory_copy(&wanted, sizeof wanted);
}

static json_t *parse(Reader text) {
    return reader_left(&text) <= MAX_LOOK_BYTES
               ? json_loadb((const char *)text.at, reader_left(&text), 0, NULL)
               : NULL;
}

Profile *profile_restore(const StoredProfile *stored, Profile *likely) {
    Reader handling = reader_left(&stored->handling) ? stored->handling : reader_of("{}", 2);
    if (likely && !*likely->identity.name &&
        look_has_text(likely->look, stored->look.at, reader_left(&stored->look)) &&
        look_has_text(likely->handling, handling.at, reader_left(&handling)) &&
        same_limit(likely->identity.max_force, stored->max_force)) {
        likely->references++;
        return likely;
    }
    json_t *keys = parse(stored->look);
    MoverDef def = mover_defaults();
    bool valid = json_object_update_new(keys, parse(handling)) == 0 &&
                 schema_read(&mover_schema, keys, &def, &(Layers)LAYERS_DEFAULT, &(Error){0});
    def.identity.max_force = stored->max_force;
    Profile *profile = valid ? profile_for(&def, NULL) : NULL;
    json_decref(keys);
    return profile;
}

json_t *profile_data(const Profile *profile) {
    const Look *look = profile->look;
    return profile->data_start ? json_loadb(look->text + profile->data_start,
                                            look->length - 1 - profile->data_start,
                                            JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
                               : NULL;
}

void profile_release(Profile *profile) {
    if (--profile->references)
        return;
    json_decref(profile->identity.moves);
    json_decref(profile->identity.visible_to);
    look_release(profile->look);
    look_release(profile->handling);
    free(profile);
}
