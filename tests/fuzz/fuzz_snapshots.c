// What a client is sent: the snapshot decoder, the predictor, and all that reads its results.
#include "client/lib/looks.h"
#include "client/lib/parts.h"
#include "client/lib/playback.h"
#include "client/lib/prediction.h"
#include "tests/fuzz/fuzz.h"

static Playback playback;

static bool on_send(Session *session, uint32_t request, const void *body, size_t length) {
    (void)session, (void)request, (void)body, (void)length;
    return true;
}

static void on_snapshot(Session *session, Micros now) {
    playback_add(&playback, &session->replica, now);
    const PlaybackFrame *frame = playback_at(&playback, now).to;
    list_each (mover, &frame->movers)
        look_read(mover->look);
    list_each (turn, &frame->turns)
        if (turn->shape)
            shape_text_read(turn->shape);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const SessionHooks hooks = {.send = on_send, .on_snapshot = on_snapshot};
    Session session;
    session_init(&session, &hooks, 1);
    session_join(&session, json_pack("{sb}", "shapes", true));
    session.state = SESSION_JOINED;
    playback = (Playback){0};
    Reader in = reader_of(bytes, length), piece;
    for (Micros now = SECOND; next_piece(&in, &piece); now += 30 * MILLISECOND) {
        session_receive(&session, session.join_request, piece.at, reader_left(&piece), now);
        session_predict(&session, (double)session.replica.tick - 2, now);
        session_hold(&session, HOLD_PUSH, 0, &(Vec){9, 9});
        session_press(&session, !session.input.buttons, NULL, now);
        session_work(&session, now);
    }
    playback_free(&playback);
    session_free(&session);
    return 0;
}
