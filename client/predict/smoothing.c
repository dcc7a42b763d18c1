#include "client/predict/smoothing.h"

#define CORRECTION_TIME 0.06 // s in which an offset falls to 1/e

// How long a mover takes to become predicted.
#define OWN_CATCHING_UP 0.1 // s
#define CATCHING_UP 0.25    // s

// One that goes back does so at this share of its speed.
#define SLOWEST_PACE 0.5

// The interpolated world shows a mover for a moment after the snapshots have lost it.
#define LINGERING 0.5 // s

void smoothing_correct(Smoothing *smoothing, const Rollback *rollback) {
    list_each (track, &smoothing->tracks) {
        const Neighbour *mover = list_find_id(&rollback->movers, track->id);
        if (!mover)
            continue;
        if (mover->sample->teleports != track->teleports) {
            *track = (Track){track->id, mover->sample->teleports, .weight = 1};
        } else if (track->tick >= (double)rollback->first_tick || track->weight == 1) {
            Motion motion = rollback_motion(rollback, mover, track->tick);
            track->offset = vec_add(track->offset, vec_sub(track->last.at, motion.at));
            track->angle_offset += angle_wrapped(track->last.angle - motion.angle);
        }
    }
}

static void add_tracks(Smoothing *smoothing, const Rollback *rollback) {
    uint32_t old = smoothing->tracks.count;
    list_each (mover, &rollback->movers)
        if (mover->role >= ROLE_NEAR && !list_find_id(&smoothing->shown, mover->id))
            list_push(&smoothing->tracks,
                      (Track){mover->id, .teleports = mover->sample->teleports});
    if (smoothing->tracks.count > old)
        list_sort(&smoothing->tracks, compare_indices);
}

// In shares of the way, each second. `lag` is the seconds between the two ends.
static double pace_of(const Neighbour *mover, double lag) {
    if (mover->role >= ROLE_NEAR)
        return 1 / (mover->role == ROLE_OWN ? OWN_CATCHING_UP : CATCHING_UP);
    return -(1 - SLOWEST_PACE) / lag;
}

// Before the snapshot there is no path, so there it goes straight from where it is interpolated.
static double share_of(const Track *track, double seen, double first_tick) {
    double share = track->tick >= first_tick ? 1 : (track->tick - seen) / (first_tick - seen);
    return clamp(lesser(share, 10 * track->weight), 0, 1);
}

static PredictedMover describe(const Track *track, double share, bool is_predicted) {
    Vec at = vec_add(track->last.at, track->offset);
    return (PredictedMover){track->id,
                            track->teleports,
                            at.x,
                            at.y,
                            track->last.velocity.x,
                            track->last.velocity.y,
                            angle_wrapped(track->last.angle + track->angle_offset),
                            track->last.omega,
                            share,
                            is_predicted};
}

void smoothing_draw(Smoothing *smoothing, const Rollback *rollback, double seen, double rate,
                    double now, Prediction *prediction) {
    double elapsed = greater(now - smoothing->drawn, 0),
           kept_share = decay(elapsed / CORRECTION_TIME),
           lag = greater(prediction->tick - seen, 1) / rate;
    smoothing->drawn = now;
    add_tracks(smoothing, rollback);
    uint32_t kept = 0;
    smoothing->shown.count = 0;
    list_each (track, &smoothing->tracks) {
        const Neighbour *mover = list_find_id(&rollback->movers, track->id);
        track->weight =
            clamp(track->weight + elapsed * (mover ? pace_of(mover, lag) : -1 / LINGERING), 0, 1);
        if (track->weight == 0 && (!mover || mover->role < ROLE_NEAR))
            continue;
        track->offset = vec_scale(track->offset, kept_share);
        track->angle_offset *= kept_share;
        if (mover) {
            track->tick = seen + (prediction->tick - seen) * track->weight;
            track->last = rollback_motion(rollback, mover, track->tick);
        }
        list_push(
            &prediction->movers,
            describe(track,
                     mover ? share_of(track, seen, (double)rollback->first_tick) : track->weight,
                     mover && track->weight > 0.5));
        list_push(&smoothing->shown, track->id);
        smoothing->tracks.items[kept++] = *track;
    }
    smoothing->tracks.count = kept;
}

void smoothing_free(Smoothing *smoothing) {
    list_free(&smoothing->tracks);
    list_free(&smoothing->shown);
}
