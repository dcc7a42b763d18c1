#include "server/stream/briefing.h"

#include "server/room/drives.h"

// A section ends with the item that passes this.
enum { SECTION_BYTES = 16 * 1024, MAX_WANTED = 2 * WIRE_MAX_IDS };

void briefing_take_requests(Briefing *briefing, const Input *input) {
    briefing->has_begun &= !input->wants_scenery;
    for (uint32_t i = 0; i < input->wanted.count && briefing->wanted.count < MAX_WANTED; i++)
        list_push(&briefing->wanted, input->wanted.ids[i]);
    if (input->wanted.count)
        indices_sort_uniquely(&briefing->wanted);
}

static bool owes_scenery(const Briefing *briefing, Room *room, const PlayerInfo *player) {
    return !briefing->has_begun || !briefing->is_complete ||
           briefing->version != room_known_geometry_version(room, player);
}

static bool owes_cooldowns(const Briefing *briefing, const PlayerInfo *player) {
    return memcmp(briefing->ready, player->ready, sizeof briefing->ready) != 0;
}

bool briefing_has_news(const Briefing *briefing, Room *room, const PlayerInfo *player) {
    return briefing->wanted.count || owes_scenery(briefing, room, player) ||
           owes_cooldowns(briefing, player);
}

static void write_traits(Briefing *briefing, Room *room, const PlayerInfo *player, Buffer *out) {
    TraitsCoder coder = traits_start_writing(out);
    Actor actor = {ACTOR_PLAYER, .player = player->id};
    uint32_t kept = 0;
    list_each (id, &briefing->wanted) {
        Traits traits;
        if (out->count > SECTION_BYTES)
            briefing->wanted.items[kept++] = *id;
        else if (room_find_known_mover(room, &actor, &(Ref){.id = *id}, NULL) &&
                 room_find_traits(room, *id, &traits))
            traits_write(&coder, &traits, out);
    }
    briefing->wanted.count = kept;
}

static SceneryCoder start_page(Briefing *briefing, const SceneInstance *instance, Buffer *out) {
    Setting setting = {*world_def(instance->world), instance->scene->def.max_blow};
    bool is_first = !briefing->has_begun,
         is_same = !is_first && settings_equal(&setting, &briefing->setting);
    briefing->setting = setting;
    briefing->has_begun = true;
    out->count = 0;
    return scenery_start_page(briefing->pages + 1, is_first, is_same ? NULL : &setting, out);
}

// Returns false if they are too many, or too old to be remembered.
static bool write_changes(Briefing *briefing, Room *room, const PlayerInfo *player, Buffer *out) {
    IndexList ids = {0};
    bool fits = room_known_geometry_changes(room, player, briefing->version, &ids);
    SceneryCoder coder = start_page(briefing, room_instance(room), out);
    for (uint32_t i = 0; fits && i < ids.count; i++) {
        fits = out->count <= 4 * SECTION_BYTES;
        if (room_geometry_is_known(room, player, ids.items[i]))
            scenery_write_item(&coder, room_instance(room)->world, ids.items[i], out);
        else
            scenery_write_removal(ids.items[i], out);
    }
    list_free(&ids);
    briefing->version = room_known_geometry_version(room, player);
    return fits;
}

static void write_next_items(Briefing *briefing, Room *room, const PlayerInfo *player,
                             Buffer *out) {
    const SceneInstance *instance = room_instance(room);
    if (!briefing->has_begun) {
        briefing->after = 0;
        briefing->version = room_known_geometry_version(room, player);
    }
    SceneryCoder coder = start_page(briefing, instance, out);
    uint32_t id;
    while ((id = instance_any_geometry_after(instance, briefing->after).tag.id) &&
           out->count <= SECTION_BYTES) {
        briefing->after = id;
        if (room_geometry_is_known(room, player, id))
            scenery_write_item(&coder, instance->world, id, out);
    }
    briefing->is_complete = !id;
}

// What changes while the pages go is sent after the last of them.
static void write_scenery(Briefing *briefing, Room *room, const PlayerInfo *player, Buffer *out) {
    if (briefing->has_begun && briefing->is_complete)
        briefing->has_begun = write_changes(briefing, room, player, out);
    if (!briefing->has_begun || !briefing->is_complete)
        write_next_items(briefing, room, player, out);
    scenery_end_page(briefing->is_complete, out);
    briefing->pages++;
}

static void write_cooldowns(Briefing *briefing, const PlayerInfo *player, Buffer *out) {
    memcpy(briefing->ready, player->ready, sizeof briefing->ready);
    uint32_t count = MAX_ACTIONS;
    while (count && !player->ready[count - 1])
        count--;
    for (uint32_t i = 0; i < count; i++)
        buffer_add_varint(out, player->ready[i]);
}

static void add_section(Section section, Buffer *body, Buffer *out) {
    section_write(section, body->items, body->count, out);
    body->count = 0;
}

void briefing_write(Briefing *briefing, Room *room, const PlayerInfo *player, bool keyframe,
                    Buffer *scratch, Buffer *out) {
    scratch->count = 0;
    if (briefing->wanted.count) {
        write_traits(briefing, room, player, scratch);
        add_section(SECTION_TRAITS, scratch, out);
    }
    if (owes_scenery(briefing, room, player)) {
        write_scenery(briefing, room, player, scratch);
        add_section(SECTION_SCENERY, scratch, out);
    }
    if (keyframe || owes_cooldowns(briefing, player)) {
        write_cooldowns(briefing, player, scratch);
        add_section(SECTION_COOLDOWNS, scratch, out);
    }
}
