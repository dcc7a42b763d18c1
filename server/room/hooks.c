#include "server/room/hooks.h"

#include "server/room/journal_write.h"

void room_set_rules(Room *room, RoomRules *rules, const char *reason) {
    if (room->rules)
        room->rules->destroy(room->rules);
    room->rules = rules;
    room->rules_due = NULL;
    json_object_clear(room->unknown_kinds);
    room_emit(room, EVENT_START, FOR_EVERYONE, json_pack("{ss}", "reason", reason));
}

Random *room_dice(Room *room) {
    return &room->dice;
}

Clock room_clock(const Room *room) {
    return room->clock;
}

void room_count_rule_error(Room *room) {
    room->output.rule_errors++;
}

bool room_has_integer_keys(const Room *room) {
    return room->has_integer_keys;
}

void room_note_integer_keys(Room *room) {
    if (room->has_integer_keys)
        return;
    room->has_integer_keys = true;
    journal_integer_keys(room);
}

void room_set_observer(Room *room, RoomObserver *observer) {
    assert(!room->observer || !observer);
    room->observer = observer;
}

void room_set_tap(Room *room, EventTap *tap) {
    room->tap = tap;
}
