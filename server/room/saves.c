#include "server/room/saves.h"

#include "base/text.h"
#include "server/room/hold_format.h"
#include "server/room/journal_write.h"
#include "server/room/memory.h"
#include "server/room/private_state.h"
#include "server/room/roster.h"
#include "server/room/seats.h"
#include "server/room/timers.h"
#include "server/scene/instance_image.h"
#include "server/store/records.h"

enum { MAX_SAVES = 256 };

static Save *find(const Room *room, const char *name) {
    list_each (save, &room->saves)
        if (strcmp(save->name, name) == 0)
            return save;
    return NULL;
}

static void free_save(Save *save) {
    scene_release(save->level);
    list_free(&save->bytes);
    json_decref(save->private_state);
}

static void write_players(const Room *room, Buffer *out) {
    list_each (player, &room->players) {
        buffer_add_varint(out, player->id);
        buffer_add_varint(out, player->mover);
        for (uint32_t action = 0; action < MAX_ACTIONS; action++)
            buffer_add_varint(out, player->ready[action]);
    }
    buffer_add_varint(out, 0);
    list_each (hold, &room->holds)
        if (hold->identity->player && hold->mover)
            buffer_add_varint(out, hold->mover);
    buffer_add_varint(out, 0);
}

static void write_save(const Room *room, Buffer *out) {
    Buffer head = {0};
    buffer_add_varint(&head, room->tick);
    buffer_add_varint(&head, room->last_ticked_id);
    json_write_sized(&head, room->state);
    holds_write(room, false, &head);
    timers_write(room, &head);
    write_players(room, &head);
    buffer_add_sized_text(out, room->instance->scene->name);
    buffer_add_sized(out, head.items, head.count);
    list_free(&head);
    instance_write(room->instance, out);
}

bool saves_put(Room *room, const char *name, Error *error) {
    Save *old = find(room, name);
    if (!old && room->saves.count == MAX_SAVES)
        return fail(error, ERROR_FULL, "the room is at its limit of %d saves; use a name again",
                    MAX_SAVES);
    Save save = {.level = scene_retain(room->instance->scene),
                 .private_state = json_copy(room->private_state),
                 .dice = room->dice};
    text_copy(save.name, sizeof save.name, name);
    write_save(room, &save.bytes);
    save.memory = list_bytes(&save.bytes) + json_memory(save.private_state);
    size_t freed = old ? old->memory : 0;
    if (save.memory > freed && !memory_admit(room, save.memory - freed, error)) {
        free_save(&save);
        return false;
    }
    if (old) {
        free_save(old);
        *old = save;
    } else {
        list_push(&room->saves, save);
    }
    return true;
}

// Those who have joined since get a mover, and those who have left lose theirs.
static void read_players(Room *room, Reader *in, uint64_t ticks_since) {
    uint32_t last = 0;
    for (uint32_t id; (id = read_varint32(in)); last = id) {
        Player gone, *player = roster_player(room, id) ? roster_player(room, id) : &gone;
        player->mover = read_varint32(in);
        for (uint32_t action = 0; action < MAX_ACTIONS; action++) {
            uint64_t ready = read_varint(in);
            player->ready[action] = ready ? ready + ticks_since : 0;
        }
        if (player == &gone) {
            private_state_forget_player(room, id);
            room->driver.on_leave(room->driver.context, room, id);
        }
    }
    list_each (player, &room->players) {
        player->identity->has_lost_forces = true;
        if (player->id > last)
            seats_spawn_mover(room, player, &(Error){0});
    }
    // The world still has the players' pushes, which have ended.
    for (uint32_t id; (id = read_varint32(in));)
        instance_clear_push(room->instance, id);
}

static bool read_head(Room *room, Reader *in, uint32_t format, Micros now) {
    uint64_t ticks_since = room->tick - read_varint(in);
    room->last_ticked_id = read_varint32(in);
    in->failed |= !room_replace_state(room, json_read_sized(in), &(Error){0});
    holds_read(room, in, format, now);
    list_each (hold, &room->holds)
        hold->until += hold->until == UNTIL_REPLACED ? 0 : ticks_since;
    timers_read(room, in, format);
    list_each (timer, &room->timers)
        timer->due += (double)ticks_since;
    read_players(room, in, ticks_since);
    return !in->failed;
}

bool saves_apply(Room *room, Reader *in, uint32_t format, json_t *private_state, Micros now) {
    Name name;
    read_sized_text(in, name, sizeof name);
    Reader head = read_sized(in);
    Scene *level = scene_level(room->scene, name);
    SceneInstance *instance = level ? instance_read(level, in, format, &(uint32_t){0}) : NULL;
    if (!instance) {
        json_decref(private_state);
        return false;
    }
    holds_drop_where(&room->holds, room->instance, NULL, NULL);
    timers_clear(room);
    private_state_clear(room);
    room_replace_instance(room, instance);
    room->state_version++;
    room->roster_version++;
    room->time_jumped = true;
    room->rules_due = "recover";
    bool is_sound =
        private_state_restore(room, private_state) && read_head(room, &head, format, now);
    world_reports(instance->world)->count = 0;
    return is_sound;
}

bool saves_restore(Room *room, const char *name, Micros now, Error *error) {
    const Save *save = find(room, name);
    if (!save)
        return fail(error, ERROR_NOT_FOUND,
                    "nothing has been saved as \"%s\" since the daemon started", name);
    const Scene *level = scene_level(room->scene, save->level->name);
    if (!level || !buffers_equal(&level->text, &save->level->text))
        return fail(error, ERROR_BAD_REQUEST, "the scene has changed since \"%s\" was saved", name);
    Reader in = reader_of(save->bytes.items, save->bytes.count);
    bool is_sound = saves_apply(room, &in, FORMAT_VERSION, json_incref(save->private_state), now);
    assert(is_sound);
    room->dice = save->dice;
    journal_restore(room, save);
    return true;
}

void saves_clear(Room *room) {
    list_each (save, &room->saves)
        free_save(save);
    list_free(&room->saves);
}
