// A frame's movers as JSON.
#include "server/stream/frames.h"

enum {
    MOVERS_BYTES = 300 * 1024, // leaves room in a message for the state and the events
    MOST_THAT_FIT = MOVERS_BYTES / 48,
    BYTES_A_CORNER = 40,
    RINGS = 1024,
};

typedef struct {
    double order;
    uint32_t position;
} Candidate;

typedef LIST(Candidate) Candidates;

static int by_order(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    if (first->order != second->order)
        return first->order < second->order ? -1 : 1;
    return compare_indices(&first->position, &second->position);
}

// Each one's order is the square of its distance from the centre.
static void gather(const Frame *frame, Box box, Candidates *candidates) {
    TileRange range = frame_range(frame, box);
    box = is_set(box.low.x) ? box : (Box){.high = frame->size};
    uint32_t tile = 0;
    do {
        MoverSpan span = frame_tile(frame, tile);
        for (uint32_t i = 0; i < span.count; i++) {
            Vec at = stream_position(&span.items[i]);
            if (vec_length2(vec_sub(box_nearest(box, at), at)) <= square(span.items[i].radius))
                list_push(candidates,
                          (Candidate){vec_length2(vec_sub(at, box_centre(box))),
                                      (uint32_t)(&span.items[i] - frame->movers.items)});
        }
        tile = tile_range_next(range, tile);
    } while (tile);
}

// Drops the outer rings that cannot possibly fit, so that a huge world need not be sorted.
static void keep_inner_rings(Candidates *candidates) {
    double farthest = 1e-9;
    list_each (candidate, candidates)
        farthest = greater(farthest, candidate->order);
    uint32_t counts[RINGS + 1] = {0}, ring = 0, kept = 0;
    list_each (candidate, candidates)
        counts[(uint32_t)(candidate->order / farthest * RINGS)]++;
    for (uint32_t inside = counts[0]; inside <= MOST_THAT_FIT && ring < RINGS;)
        inside += counts[++ring];
    list_each (candidate, candidates)
        if ((uint32_t)(candidate->order / farthest * RINGS) <= ring)
            candidates->items[kept++] = *candidate;
    candidates->count = kept;
}

static void write_pair(Buffer *out, const char *before, int32_t x, int32_t y) {
    buffer_add_text(out, before);
    json_write_rounded(out, x * 1e-4);
    buffer_add_byte(out, ',');
    json_write_rounded(out, y * 1e-4);
}

static void write_number(Buffer *out, const char *before, double number) {
    buffer_add_text(out, before);
    json_write_rounded(out, number);
}

static void write_shape(const FineMotion *fine, Buffer *out) {
    // The stream's radius is a float, so this one's rounding is no scaling.
    bool is_scaled = (float)fine->shape->radius != (float)fine->radius;
    json_t *shape = compound_describe(fine->shape, is_scaled ? fine->radius : fine->shape->radius);
    write_number(out, ",\"omega\":", fine->omega);
    buffer_add_text(out, ",\"shape\":");
    json_write(out, shape);
    json_decref(shape);
}

// Returns whether they all fitted.
static bool write_movers(const Frame *frame, const Candidates *candidates, Buffer *out) {
    out->count = 0;
    list_each (candidate, candidates) {
        const StreamMover *mover = &frame->movers.items[candidate->position];
        const FineMotion *fine = &frame->fine.items[candidate->position];
        if (out->count + (fine->shape ? BYTES_A_CORNER * fine->shape->corner_count : 0) >
            MOVERS_BYTES)
            return false;
        write_number(out, out->count ? ",{\"id\":" : "{\"id\":", mover->id);
        write_pair(out, ",\"at\":[", fine->x, fine->y);
        write_pair(out, "],\"velocity\":[", fine->vx, fine->vy);
        write_number(out, "],\"radius\":", mover->radius);
        if (fine->angle != 0)
            write_number(out, ",\"angle\":", fine->angle);
        if (fine->shape)
            write_shape(fine, out);
        if (mover->teleports)
            write_number(out, ",\"teleports\":", mover->teleports);
        buffer_add_text(out, mover->look->length > 2 ? "," : "");
        buffer_add(out, mover->look->text + 1, mover->look->length - 1);
    }
    return true;
}

static bool same_view(Box a, Box b) {
    return is_set(a.low.x) ? vec_equal(a.low, b.low) && vec_equal(a.high, b.high)
                           : !is_set(b.low.x);
}

void channel_make_json(Channel *channel, Box box) {
    if (channel->json_is_made && same_view(channel->json_box, box))
        return;
    const Frame *frame = &channel->current;
    Candidates nearest = {0}, by_id = {0};
    gather(frame, box, &nearest);
    bool complete = nearest.count <= MOST_THAT_FIT;
    if (complete) {
        list_each (candidate, &nearest)
            list_push(&by_id, (Candidate){frame->movers.items[candidate->position].id,
                                          candidate->position});
        list_sort(&by_id, by_order);
        complete = write_movers(frame, &by_id, &channel->json);
    }
    if (!complete) {
        keep_inner_rings(&nearest);
        list_sort(&nearest, by_order);
        write_movers(frame, &nearest, &channel->json);
    }
    channel->json_is_made = true;
    channel->json_is_partial = !complete;
    channel->json_box = box;
    list_free(&nearest);
    list_free(&by_id);
}
