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

static bool stands_at(const TouchingPairs *pairs, uint32_t position, TouchingPair pair) {
    return position < pairs->count && by_pair(&pairs->items[position], &pair) == 0;
}

static bool has(const TouchingPairs *pairs, TouchingPair pair) {
    return stands_at(pairs, list_seek(pairs, &pair, by_pair), pair);
}

static bool is_followed(const Vision *vision) {
    uint32_t both = 1U << EVENT_CONTACT | 1U << EVENT_SEPARATE;
    return !vision->sees_all && (vision->player->listener.kinds & both) == both;
}

static bool is_known(const Vision *vision, TouchingPair pair) {
    return vision_knows(vision, pair.mover) &&
           (pair.other.kind != OBJECT_MOVER || vision_knows(vision, pair.other.id));
}

// For players who may have been told of them on another daemon, or before anything was hidden.
static void share_touching(Room *room, bool were_public) {
    list_each (player, &room->players) {
        Vision vision = vision_of_player(room, player);
        player->contacts.count = 0;
        for (uint32_t i = 0; is_followed(&vision) && i < room->touching.count; i++)
            if (were_public || is_known(&vision, room->touching.items[i]))
                list_push(&player->contacts, room->touching.items[i]);
    }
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
    bool is_shared = is_wanted && room->instance->hides_movers;
    if (is_shared && !(room->knows_touching && room->players_know_touching))
        share_touching(room, room->knows_touching);
    room->knows_touching = is_wanted;
    room->players_know_touching = is_shared;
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
            bool *met = &has_met[list_seek(all, &pair, by_pair)];
            if (*met || has(before, pair))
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
        if (!has(&room->touching, *pair))
            list_push(reports, separation_of(*pair));
    list_free(&all);
}

bool separations_admit(const Vision *vision, const Report *report) {
    if (!is_followed(vision) || (report->kind != REPORT_CONTACT && report->kind != REPORT_SEPARATE))
        return true;
    TouchingPairs *told = &vision->player->contacts;
    TouchingPair pair = {report->mover, report->other};
    uint32_t position = list_seek(told, &pair, by_pair);
    bool was_told = stands_at(told, position, pair);
    if (report->kind == REPORT_CONTACT && !was_told)
        list_insert(told, position, pair);
    else if (report->kind == REPORT_SEPARATE && was_told)
        list_remove(told, position);
    return report->kind == REPORT_CONTACT || was_told;
}

void separations_of_unknown(const Vision *vision, ReportList *reports) {
    TouchingPairs *told = &vision->player->contacts;
    uint32_t kept = 0;
    for (uint32_t i = 0; is_followed(vision) && i < told->count; i++) {
        if (is_known(vision, told->items[i]))
            told->items[kept++] = told->items[i];
        else
            list_push(reports, separation_of(told->items[i]));
    }
    told->count = kept;
}
