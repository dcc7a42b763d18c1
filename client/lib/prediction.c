#include "client/lib/prediction.h"

const Prediction *session_predict(Session *session, double seen, Micros now) {
    session->seen = seen;
    session->drawn = now;
    bool may_predict = session->state == SESSION_JOINED && session->replica.in_step &&
                       session->replica.context.seat != NO_SEAT && !session->shuns_prediction &&
                       json_is_true(json_object_get(session->join, "shapes"));
    if (may_predict && !session->predictor)
        session->predictor = predictor_create();
    if (!session->predictor)
        return NULL;
    const Prediction *prediction = predictor_predict(session->predictor, seen, to_seconds(now));
    session->input_is_due |= predictor_wants_input(session->predictor, to_seconds(now));
    return prediction;
}

void prediction_take_snapshot(Session *session, Micros now) {
    if (!session->predictor)
        return;
    Samples *samples = predictor_samples(session->predictor);
    samples->count = 0;
    list_each (tile, &session->replica.tiles) {
        list_each (mover, &tile->movers) {
            const Turn *turn = list_find_id(&tile->turns, mover->id);
            list_push(samples, (Sample){mover->id, mover->x, mover->y, mover->vx, mover->vy,
                                        turn ? turn->angle : 0, turn ? turn->omega : 0,
                                        mover->teleports, mover->radius});
        }
    }
    list_sort(samples, compare_indices);
    predictor_take_snapshot(session->predictor, session->replica.whole, to_seconds(now));
}

void prediction_stop(Session *session) {
    predictor_destroy(session->predictor);
    session->predictor = NULL;
    session->input.predicted.count = 0;
}
