#include "server/room/checkpoint.h"

#include "server/room/hold_format.h"
#include "server/room/live.h"
#include "server/room/private_state.h"
#include "server/room/seats.h"
#include "server/room/timers.h"
#include "server/scene/instance_image.h"

static void write_players(const Room *room, bool with_secrets, Buffer *out) {
    buffer_add_varint(out, room->last_player);
    buffer_add_varint(out, room->players.count);
    list_each (player, &room->players) {
        buffer_add_varint(out, player->id);
        buffer_add_varint(out, player->seat + 1);
        buffer_add_varint(out, player->mover);
        buffer_add_varint(out, player->listener.kinds);
        buffer_add_sized_text(out, player->identity->name);
        buffer_add_sized_text(out, with_secrets ? player->secret : "");
        buffer_add_byte(out, player->is_away);
        for (uint32_t action = 0; action < MAX_ACTIONS; action++)
            buffer_add_varint(out, player->ready[action]);
        buffer_add_sized_text(out, player->user);
        buffer_add_sized_text(out, player->team);
    }
}

RoomImage room_image_take(const Room *room, bool is_private) {
    RoomImage image = {.scene = scene_retain(room->scene),
                       .instance = instance_copy(room->instance),
                       .is_private = is_private};
    Buffer *out = &image.head;
    buffer_add_sized_text(out, room->name);
    buffer_add_varint(out, room->tick);
    buffer_add_varint(out, room->epoch);
    buffer_add_varint(out, room_geometry_version(room));
    buffer_add_byte(out, room->paused);
    buffer_add_sized(out, room->state_text.items, room->state_text.count);
    write_players(room, is_private, out);
    holds_write(room, true, out);
    timers_write(room, out);
    buffer_add_byte(out, room->has_integer_keys);
    buffer_add_varint(out, room->last_ticked_id);
    room_setup_write(&room->setup, is_private, out);
    buffer_add_byte(out, room->locked);
    buffer_add_byte(out, room->instance->hides_movers);
    json_write_sized(out, is_private ? room->private_state : NULL);
    return image;
}

void room_image_write(const RoomImage *image, Buffer *out) {
    buffer_add_sized(out, image->head.items, image->head.count);
    scene_write(image->scene, image->is_private, out);
    buffer_add_sized_text(out, image->instance->scene->name);
    instance_write(image->instance, out);
}

void room_image_free(RoomImage *image) {
    list_free(&image->head);
    instance_destroy(image->instance);
    scene_release(image->scene);
}

void room_write(const Room *room, Buffer *out) {
    RoomImage image = room_image_take(room, true);
    room_image_write(&image, out);
    room_image_free(&image);
}

static void read_players(Room *room, Reader *in, uint32_t format, Micros now) {
    room->last_player = read_varint32(in);
    uint32_t count = read_varint32(in);
    in->failed |= count > MAX_PLAYERS || room->last_player > INT32_MAX;
    for (uint32_t last = 0; count && !in->failed; count--) {
        Player player = {.id = read_varint32(in), .has_acked = true};
        Name name;
        player.seat = read_varint32(in) - 1;
        player.mover = read_varint32(in);
        player.listener = (Listener){.player = player.id, .kinds = read_varint32(in)};
        read_sized_text(in, name, sizeof name);
        read_sized_text(in, player.secret, sizeof player.secret);
        player.is_away = format >= 2 && read_byte(in);
        for (uint32_t action = 0; format >= 2 && action < MAX_ACTIONS; action++)
            player.ready[action] = read_varint(in);
        if (format >= 3) {
            read_sized_text(in, player.user, sizeof player.user);
            read_sized_text(in, player.team, sizeof player.team);
        }
        in->failed |= player.id <= last || player.id > room->last_player ||
                      (player.seat != NO_SEAT && player.seat >= MAX_PLAYERS) ||
                      seats_is_taken(room, player.seat);
        if (in->failed)
            return;
        player.identity = identity_for_player(last = player.id, name, now);
        seats_admit(room, player);
    }
}

static bool read_head(Room *room, Reader *in, uint32_t format) {
    Micros now = clock_read(room->clock);
    read_sized_text(in, room->name, sizeof room->name);
    room->tick = read_varint(in);
    room->epoch = read_varint32(in);
    room->geometry_base = read_varint32(in) - world_geometry(room->instance->world).version;
    room->first_geometry = room_geometry_version(room);
    room->paused = read_byte(in);
    json_t *state = json_read_sized(in);
    in->failed |= !room_replace_state(room, state, &(Error){0});
    read_players(room, in, format, now);
    holds_read(room, in, format, now);
    timers_read(room, in, format);
    room->has_integer_keys = format >= 2 && read_byte(in);
    room->last_ticked_id = format >= 2 ? read_varint32(in) : room->instance->last_id;
    room->setup = room_setup_read(in, format);
    if (format >= 3) {
        room->locked = read_byte(in);
        room->instance->hides_movers |= read_byte(in);
        in->failed |= !private_state_restore(room, json_read_sized(in));
    }
    return !in->failed;
}

// Returns a room with its scene and its world, and no more.
static Room *read_world(Reader *in, uint32_t format, RoomOptions options, uint32_t *engine) {
    Scene *scene = scene_read(in, format), *level = scene;
    if (scene && format >= 3) {
        Name name;
        read_sized_text(in, name, sizeof name);
        level = scene_level(scene, name);
    }
    SceneInstance *instance = level ? instance_read(level, in, format, engine) : NULL;
    if (!instance) {
        scene_release(scene);
        return NULL;
    }
    Room *room = room_create_driven("", instance, live_driver, 0, options);
    scene_release(room->scene);
    room->scene = scene;
    return room;
}

Room *room_read(Reader *in, uint32_t format, RoomOptions options, uint32_t *engine) {
    Reader head = read_sized(in);
    Room *room = read_world(in, format, options, engine);
    if (!room || read_head(room, &head, format))
        return room;
    room_destroy(room);
    return NULL;
}

void room_finish_recovery(Room *room, uint32_t restarts, Micros now) {
    room->epoch += restarts;
    room->time_jumped = false;
    room->live_since = now;
    room_seed_dice(room, room->tick);
    events_clear(&room->events);
    room->events.last = 0;
    list_each (player, &room->players) {
        events_destroy(player->events);
        player->events = NULL;
        player->events_acked = player->events_sent = 0;
        player->identity->heard = now;
        player->is_recovered = true;
        player->resumed_buttons = UINT32_MAX;
    }
}

void room_number_events_by_date(Room *room, double date) {
    room->events.last = (uint64_t)from_seconds(greater(date, 0));
    list_each (player, &room->players)
        player->events_acked = room->events.last;
}
