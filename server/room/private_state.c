// `room->private_state` has an object of values for each audience, under "rules", "team NAME" or
// "player ID".
#include "server/room/private_state.h"

#include "server/room/knowledge.h"
#include "server/room/roster.h"

// The most of each that a snapshot or a `get` has room for.
enum { MAX_OWN_BYTES = 8 * 1024, MAX_RULES_BYTES = 32 * 1024, MAX_ALL_BYTES = 128 * 1024 };

typedef char AudienceKey[sizeof "team " + MAX_NAME_BYTES];

static const char *key_of(uint32_t player, const char *name, AudienceKey key) {
    if (player)
        snprintf(key, sizeof(AudienceKey), "player %u", player);
    else
        snprintf(key, sizeof(AudienceKey), "%s%s", strcmp(name, RULES_NAME) ? "team " : "", name);
    return key;
}

static json_t *values_of(const Room *room, uint32_t player, const char *name) {
    return json_object_get(room->private_state, key_of(player, name, (AudienceKey){0}));
}

static size_t bytes_of(const char *audience, const json_t *values) {
    return json_object_size(values) ? strlen(audience) + json_written_size(values) : 0;
}

// Takes the reference to `values`, which may be NULL.
static void replace(Room *room, const char *audience, json_t *values) {
    room->private_bytes += bytes_of(audience, values) -
                           bytes_of(audience, json_object_get(room->private_state, audience));
    if (json_object_size(values))
        json_object_set(room->private_state, audience, values);
    else
        json_object_del(room->private_state, audience);
    json_decref(values);
}

static bool fits(const Room *room, const char *audience, const json_t *values, Error *error) {
    size_t bytes = json_written_size(values),
           limit = strcmp(audience, RULES_NAME) == 0 ? MAX_RULES_BYTES : MAX_OWN_BYTES,
           others = room->private_bytes -
                    bytes_of(audience, json_object_get(room->private_state, audience));
    if (bytes > limit)
        return fail(error, ERROR_TOO_LARGE,
                    "the private state of %s would be %zu bytes, past the limit of %zu", audience,
                    bytes, limit);
    if (others + bytes_of(audience, values) > MAX_ALL_BYTES)
        return fail(error, ERROR_TOO_LARGE,
                    "the room's private state would pass the limit of %d bytes", MAX_ALL_BYTES);
    return true;
}

static bool is_told(const Player *player, const Ref *to) {
    if (to->id)
        return player->id == to->id;
    return strcmp(to->name, RULES_NAME) == 0 ? player->listener.is_admin
                                             : strcmp(to->name, player->team) == 0;
}

bool private_state_set(Room *room, const Ref *to, const char *key, json_t *value, Error *error) {
    if (to->id && !roster_find(room, to, error))
        return false;
    AudienceKey audience;
    json_t *old = json_object_get(room->private_state, key_of(to->id, to->name, audience)),
           *values = old ? json_copy(old) : json_object();
    if (json_is_null(value))
        json_object_del(values, key);
    else
        json_object_set(values, key, value);
    if (!fits(room, audience, values, error)) {
        json_decref(values);
        return false;
    }
    bool has_changed = old ? !json_equal(old, values) : json_object_size(values) > 0;
    replace(room, audience, values);
    list_each (player, &room->players)
        player->state_version += has_changed && is_told(player, to);
    return true;
}

void private_state_forget_player(Room *room, uint32_t player) {
    replace(room, key_of(player, "", (AudienceKey){0}), NULL);
}

void private_state_clear(Room *room) {
    room->state_version += room->private_bytes > 0;
    json_object_clear(room->private_state);
    room->private_bytes = 0;
}

bool private_state_restore(Room *room, json_t *all) {
    bool is_sound = !all || json_is_object(all);
    const char *audience;
    json_t *values;
    json_object_foreach (all, audience, values) {
        is_sound = is_sound && json_is_object(values) && fits(room, audience, values, &(Error){0});
        if (is_sound)
            replace(room, audience, json_incref(values));
    }
    json_decref(all);
    return is_sound;
}

json_t *private_state_merge(const Room *room, const Player *player, bool with_rules) {
    if (!room->private_bytes)
        return json_incref(room->state);
    json_t *state = json_copy(room->state);
    if (with_rules)
        json_object_update(state, values_of(room, 0, RULES_NAME));
    if (player && *player->team)
        json_object_update(state, values_of(room, 0, player->team));
    if (player)
        json_object_update(state, values_of(room, player->id, ""));
    return state;
}

json_t *room_state_for(const Room *room, const Ref *who) {
    if (who->id)
        return private_state_merge(room, roster_player(room, who->id), false);
    json_t *values = room->private_bytes ? values_of(room, 0, who->name) : NULL,
           *state = values ? json_copy(room->state) : json_incref(room->state);
    json_object_update(state, values);
    return state;
}

const Buffer *room_known_state_text(Room *room, uint32_t id) {
    Player *player = room->private_bytes ? roster_player(room, id) : NULL;
    if (!player)
        return &room->state_text;
    json_t *state = private_state_merge(room, player, player->listener.is_admin);
    room->merged_state_text.count = 0;
    json_write(&room->merged_state_text, state);
    json_decref(state);
    return &room->merged_state_text;
}
