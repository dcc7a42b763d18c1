#include "server/room/sight.h"

#include "server/room/roster.h"

Vision vision_of(Room *room, const Actor *actor) {
    Player *player = roster_player(room, actor->player);
    return (Vision){room,
                    !room->instance->hides_movers || actor->admin ||
                        (player && player->listener.is_admin),
                    player};
}

bool room_hides_movers_from(const Room *room, const PlayerInfo *player) {
    return room->instance->hides_movers && !player->listener.is_admin;
}

static bool is_in_audience(const Player *player, const Mover *mover) {
    const Identity *identity = &mover->profile->identity;
    return !identity->visible_to ||
           (player && (identity->owner == player->id ||
                       audience_has(identity->visible_to, player->id, player->team)));
}

// The scene's, or UNSET if it does not limit this client.
static double sight_of(const Vision *vision) {
    const SceneDef *def = &vision->room->instance->scene->def;
    return def->spectators_see && vision->player && vision->player->seat == NO_SEAT ? UNSET
                                                                                    : def->sight;
}

static void list_owned_movers(Room *room) {
    if (room->owned_version == room->movers_version)
        return;
    room->owned_version = room->movers_version;
    room->owned.count = 0;
    const Mover *mover = room->instance->movers.items;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(room->instance->world, &cursor, &state);) {
        mover = mover_seek_forward(mover, state.id);
        const Player *owner = mover->profile->identity.owner
                                  ? roster_player(room, mover->profile->identity.owner)
                                  : NULL;
        if (owner)
            list_push(&room->owned,
                      (Eye){state.id, (uint32_t)(owner - room->players.items), state.at});
    }
}

// A team-mate's mover that is hidden from the player lends it no sight, which would give it away.
static const Eyes *eyes_of(const Vision *vision) {
    static const Eyes none;
    Room *room = vision->room;
    Player *player = vision->player;
    if (!player)
        return &none;
    if (player->eyes_version == room->movers_version)
        return &player->eyes;
    list_owned_movers(room);
    player->eyes_version = room->movers_version;
    player->eyes.count = 0;
    list_each (eye, &room->owned) {
        const Player *owner = &room->players.items[eye->owner];
        if (owner == player || (*player->team && strcmp(owner->team, player->team) == 0 &&
                                is_in_audience(player, instance_mover(room->instance, eye->id))))
            list_push(&player->eyes, *eye);
    }
    return &player->eyes;
}

static bool sees_place(const Vision *vision, const Eyes *eyes, Vec at, double radius) {
    list_each (eye, eyes)
        if (is_in_sight(eye->at, sight_of(vision), at, radius))
            return true;
    return false;
}

bool vision_knows(const Vision *vision, uint32_t id) {
    if (vision->sees_all)
        return true;
    const SceneInstance *instance = vision->room->instance;
    const Mover *mover = instance_mover(instance, id);
    MoverState state;
    return mover && is_in_audience(vision->player, mover) &&
           (!is_set(sight_of(vision)) ||
            (world_find_mover(instance->world, id, &state) &&
             sees_place(vision, eyes_of(vision), state.at, state.radius)));
}

bool vision_knew(const Vision *vision, const Mover *mover, Vec at, float radius) {
    if (vision->sees_all ||
        (vision->player && mover->profile->identity.owner == vision->player->id))
        return true;
    return is_in_audience(vision->player, mover) &&
           (!is_set(sight_of(vision)) || sees_place(vision, eyes_of(vision), at, radius));
}

bool vision_knows_link(const Vision *vision, const LinkDef *link) {
    return vision_knows(vision, link->a) && (!link->b || vision_knows(vision, link->b));
}

static void list_all(const World *world, KnownMovers *known) {
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(world, &cursor, &state);)
        list_push(known, (KnownMover){state.id, cursor - 1});
}

static void list_in_sight(const Vision *vision, KnownMovers *known) {
    Room *room = vision->room;
    const Eyes *eyes = eyes_of(vision);
    if (eyes->count && room->grid_version != room->movers_version) {
        sight_grid_build(&room->grid, room->instance->world, sight_of(vision));
        room->grid_version = room->movers_version;
    }
    list_each (eye, eyes) {
        sight_grid_find(&room->grid, eye->at, known);
        // A crowd of eyes finds the same movers over and over.
        if (known->count > 4 * room->grid.movers.count)
            list_sort_uniquely(known, compare_indices);
    }
    list_sort_uniquely(known, compare_indices);
}

void vision_list(const Vision *vision, KnownMovers *known) {
    const SceneInstance *instance = vision->room->instance;
    assert(!vision->sees_all);
    known->count = 0;
    if (is_set(sight_of(vision)))
        list_in_sight(vision, known);
    else
        list_all(instance->world, known);
    uint32_t kept = 0;
    list_each (mover, known)
        if (is_in_audience(vision->player, instance_mover(instance, mover->id)))
            known->items[kept++] = *mover;
    known->count = kept;
}

void vision_filter_poses(const Vision *vision, PastPoses *poses) {
    Eyes then = {0};
    list_each (eye, eyes_of(vision)) {
        const PastPose *pose = list_find_id(poses, eye->id);
        if (pose)
            list_push(&then, (Eye){.at = pose->at});
    }
    uint32_t kept = 0;
    list_each (pose, poses) {
        MoverState now;
        if (vision_knows(vision, pose->id) &&
            world_find_mover(vision->room->instance->world, pose->id, &now) &&
            (!is_set(sight_of(vision)) || sees_place(vision, &then, pose->at, now.radius)))
            poses->items[kept++] = *pose;
    }
    poses->count = kept;
    list_free(&then);
}

void vision_censor_player(const Vision *vision, json_t *described) {
    if (!vision_knows(vision, (uint32_t)json_number_at(described, "mover")))
        json_object_del(described, "mover");
}

void room_list_known_movers(Room *room, uint32_t id, KnownMovers *known) {
    Player *player = roster_player(room, id);
    known->count = 0;
    if (player)
        vision_list(&(Vision){room, false, player}, known);
}

Mover *room_find_known_mover(Room *room, const Actor *actor, const Ref *ref, Error *error) {
    Vision vision = vision_of(room, actor);
    Mover *mover = instance_find(room->instance, ref, NULL);
    if (mover && vision_knows(&vision, mover->id))
        return mover;
    if (error)
        instance_refuse_mover(ref, error);
    return NULL;
}
