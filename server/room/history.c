#include "server/room/history.h"

// 80 MB. A larger room keeps fewer ticks.
enum { MAX_SIGHTINGS = 4000000 };

static Sighting sighting_of(const Mover *mover, const MoverState *state) {
    return (Sighting){state->id, mover->teleports,
                      mover->profile->identity.visible_to ? mover->edits | 0x8000 : 0,
                      vec_narrow(state->at), (float)remainder(state->angle, 2 * PI)};
}

void history_record(History *history, const SceneInstance *instance) {
    double kept = ceil(rewind_ticks(instance));
    if (kept == 0)
        return;
    Sightings now = {0};
    history->sightings += world_mover_count(instance->world);
    while (history->ticks.count >= kept || history->sightings > MAX_SIGHTINGS) {
        list_free(&now);
        now = history->ticks.items[0];
        history->sightings -= now.count;
        list_remove(&history->ticks, 0);
    }
    now.count = 0;
    const Mover *mover = instance->movers.items;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(instance->world, &cursor, &state);)
        list_push(&now, sighting_of(mover = mover_seek_forward(mover, state.id), &state));
    list_push(&history->ticks, now);
}

void history_free(History *history) {
    list_each (tick, &history->ticks)
        list_free(tick);
    list_free(&history->ticks);
    history->sightings = 0;
}

static const Sighting *sighting_at(const History *history, uint32_t lag, const Sighting *now) {
    return lag ? list_find_id(&history->ticks.items[history->ticks.count - lag], now->id) : now;
}

static bool was_hidden(const Sighting *then, const Sighting *now) {
    return then->secrecy && then->secrecy != now->secrecy;
}

// As on a screen, a mover appears or teleports when the later tick comes.
static void add_pose(const History *history, const Sighting *now, double lag, bool sees_all,
                     PastPoses *poses) {
    lag = lesser(lag, history->ticks.count);
    const Sighting *from = sighting_at(history, (uint32_t)ceil(lag), now),
                   *to = sighting_at(history, (uint32_t)lag, now);
    if (!from || !to || (!sees_all && (was_hidden(from, now) || was_hidden(to, now))))
        return;
    double share = from->teleports == to->teleports ? ceil(lag) - lag : 0;
    list_push(poses, (PastPose){now->id, vec_lerp(vec_widen(from->at), vec_widen(to->at), share),
                                from->angle + share * remainder(to->angle - from->angle, 2 * PI)});
}

void history_poses(const History *history, const SceneInstance *instance,
                   const Viewpoint *viewpoint, bool sees_all, PastPoses *poses) {
    const Mover *mover = instance->movers.items;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(instance->world, &cursor, &state);) {
        mover = mover_seek_forward(mover, state.id);
        Sighting now = sighting_of(mover, &state);
        bool was_predicted =
            mover->profile->identity.predict && list_find_id(&viewpoint->predicted, state.id);
        add_pose(history, &now, greater(viewpoint->lag - (was_predicted ? viewpoint->lead : 0), 0),
                 sees_all, poses);
    }
}
