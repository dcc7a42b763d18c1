// Checks what a bot decoded against the daemon's JSON snapshot of the same tick.
#include "client/load/audit.h"

// Half a unit of the binary stream, and half of JSON's last digit.
#define POSITION_TOLERANCE (0.5 / POSITION_UNITS + 0.6e-4)
#define VELOCITY_TOLERANCE (0.5 / VELOCITY_UNITS + 0.6e-4)

static bool is_near(Vec decoded, json_t *stated, double tolerance) {
    Vec error = vec_sub(decoded, json_to_vec(stated));
    return fabs(error.x) <= tolerance && fabs(error.y) <= tolerance;
}

// Returns what is wrong, or NULL.
static const char *compare(Crew *crew, StreamMovers *decoded, json_t *json_snapshot) {
    Box box = crew->run->audited_box;
    size_t index, unmatched = 0;
    list_sort(decoded, compare_indices);
    list_each (mover, decoded)
        unmatched += !is_set(box.low.x) || box_contains(box, stream_position(mover));
    json_t *stated;
    json_array_foreach (json_object_get(json_snapshot, "movers"), index, stated) {
        const StreamMover *mover =
            list_find_id(decoded, (uint32_t)json_integer_value(json_object_get(stated, "id")));
        if (!mover && is_set(box.low.x) &&
            !box_contains(box, json_to_vec(json_object_get(stated, "at"))))
            continue;
        if (!mover)
            return "a bot lacks a mover that the daemon has";
        if (!is_near(stream_position(mover), json_object_get(stated, "at"), POSITION_TOLERANCE) ||
            !is_near(stream_velocity(mover), json_object_get(stated, "velocity"),
                     VELOCITY_TOLERANCE))
            return "a bot decoded a mover's motion differently from the daemon";
        unmatched -= !is_set(box.low.x) || box_contains(box, stream_position(mover));
        crew->tally.audited_movers++;
    }
    return unmatched && !json_object_get(json_snapshot, "partial")
               ? "a bot has a mover that the daemon lacks"
               : NULL;
}

void audit_check(Bot *bot) {
    json_t *json_snapshot = bot->crew->orders.json_snapshot;
    // A paused world can change without a tick, so two snapshots of the same tick may rightly
    // differ.
    if (json_is_true(json_object_get(json_snapshot, "paused")))
        return;
    // Nor need a bot know the same, in a room that has secrets.
    if (json_object_get(json_snapshot, "secrets"))
        return;
    for (DecodedFrame *decoded = bot->frames; decoded < bot->frames + FRAMES_KEPT; decoded++) {
        if (!decoded->tick || (double)decoded->tick != json_number_at(json_snapshot, "tick"))
            continue;
        const char *wrong = compare(bot->crew, &decoded->movers, json_snapshot);
        if (wrong)
            tally_error(&bot->crew->tally, wrong);
        bot->crew->tally.audits++;
        decoded->tick = 0;
    }
}

// The JSON snapshot may arrive before or after the bot's, so the bot's last few are kept.
void audit_note_snapshot(Bot *bot) {
    const Replica *replica = &bot->session.replica;
    DecodedFrame *decoded = &bot->frames[bot->frame_count++ % FRAMES_KEPT];
    // The room is judged now, since the bot may be in another when the frame is checked.
    bool is_elsewhere = strcmp(bot->session.room, bot->crew->run->room) != 0;
    decoded->tick = replica->context.paused || is_elsewhere ? 0 : replica->tick;
    decoded->movers.count = 0;
    list_each (tile, &replica->tiles)
        list_each (mover, &tile->movers)
            list_push(&decoded->movers, *mover);
    audit_check(bot);
}
