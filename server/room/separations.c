#include "server/room/separations.h"

static int by_pair(const void *left, const void *right) {
    const TouchingPair *a = left, *b = right;
    const uint32_t firsts[] = {a->mover, a->other.kind, a->other.id},
                   seconds[] = {b->mover, b->other.kind, b->other.id};
    for (size_t i = 0; i < COUNT_OF(firsts); i++)
        if (firsts[i] != seconds[i])
            return firsts[i] < seconds[i] ? -1 : 1;
    return 0;
}

static const TouchingPair *find(const TouchingPairs *pairs, TouchingPair pair) {
    return pairs->count ? bsearch(&pair, pairs->items, pairs->count, sizeof pair, by_pair) : NULL;
}

static void list_touching(Room *room) {
    room->touching.count = 0;
    world_list_touching(room->instance->world, &room->touching);
    list_sort_uniquely(&room->touching, by_pair);
}

void separations_prepare(Room *room) {
    bool is_wanted = room_wants(room, EVENT_SEPARATE);
    if (is_wanted && !room->knows_touching)
        list_touching(room);
    room->knows_touching = is_wanted;
}

static Report separation_of(TouchingPair pair) {
    return (Report){REPORT_SEPARATE, pair.mover, .other = pair.other};
}

// Copies the reports, with a separation before each contact of two things that touch already.
// `all` has every pair that they name.
static ReportList alternate(const ReportList *reports, const TouchingPairs *before,
                            const TouchingPairs *all) {
    ReportList out = {0};
    bool *has_met = memory_zeroed(all->count + 1, sizeof *has_met);
    list_each (report, reports) {
        TouchingPair pair = {report->mover, report->other};
        if (report->kind == REPORT_CONTACT) {
            bool *met = &has_met[find(all, pair) - all->items];
            if (*met || find(before, pair))
                list_push(&out, separation_of(pair));
            *met = true;
        }
        list_push(&out, *report);
    }
    free(has_met);
    return out;
}

void separations_end_tick(Room *room) {
    if (!room->knows_touching)
        return;
    ReportList *reports = world_reports(room->instance->world);
    TouchingPairs all = {0};
    list_each (pair, &room->touching)
        list_push(&all, *pair);
    list_each (report, reports)
        if (report->kind == REPORT_CONTACT)
            list_push(&all, (TouchingPair){report->mover, report->other});
    list_sort_uniquely(&all, by_pair);
    ReportList out = alternate(reports, &room->touching, &all);
    list_free(reports);
    *reports = out;

    list_touching(room);
    list_each (pair, &all)
        if (!find(&room->touching, *pair))
            list_push(reports, separation_of(*pair));
    list_free(&all);
}
