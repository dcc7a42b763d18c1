// The invariants that hold between commands and ticks.
#include "server/room/deferred.h"
#include "server/room/delivery.h"
#include "server/room/live.h"
#include "server/room/roster.h"

static void validate_players(const Room *room) {
    uint32_t last = 0, seated = 0, taken = 0, deferred = 0;
    list_each (player, &room->players) {
        assert(player->id > last && player->id <= room->last_player);
        last = player->id;
        assert(player->identity->player == player->id);
        assert(player->identity->hold_count <= MAX_HOLDS_PER_PLAYER);
        assert(player->deferred_count <= MAX_DEFERRED);
        deferred += player->deferred_count;
        assert(player->events_acked <= last_event_of(room, player));
        assert((player->listener.kinds & room->events_wanted) == player->listener.kinds);
        if (player->seat != NO_SEAT) {
            assert(player->seat < room->seats_taken.count && room->seats_taken.items[player->seat]);
            seated++;
        }
    }
    list_each (is_taken, &room->seats_taken)
        taken += *is_taken;
    assert(taken == seated && deferred == room->deferred.count);
    // Another driver shows the number of players that it likes.
    assert(seated == room->seated || room->driver.tick != live_driver.tick);
    assert(room->players.count <= MAX_PLAYERS);
}

static void validate_holds(const Room *room) {
    holds_validate(&room->holds);
    uint64_t players_holds = 0;
    list_each (hold, &room->holds) {
        if (!hold->identity->player)
            continue;
        const Player *player = roster_player(room, hold->identity->player);
        assert(player && player->identity == hold->identity);
        players_holds++;
    }
    list_each (player, &room->players)
        players_holds -= player->identity->hold_count;
    assert(players_holds == 0);
}

void room_validate(const Room *room) {
    instance_validate(room->instance);
    assert(!world_reports(room->instance->world)->count);
    validate_players(room);
    validate_holds(room);
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        assert(events_newest(&room->events, kind) <= room->events.last &&
               room->events.queues[kind].count <= MAX_EVENT_BACKLOG);
    assert(json_is_object(room->state) && room->state_text.count <= MAX_STATE_BYTES);
    assert(room->timers.count <= MAX_TIMERS);
    assert(!room->entry.count);
    list_each (journal, &room->journals)
        assert((*journal)->tick <= room->tick);
}
