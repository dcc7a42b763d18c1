// Which daemon of a cluster a client dials next: the one that it has been sent to or, if its own
// has gone, another that it knows of.
#pragma once

#include "base/address.h"
#include "base/clock.h"
#include "proto/schema/json.h"

// Zero it to start. Each place is an object with a `server`, and perhaps a `url`.
typedef struct {
    json_t *bound_for; // NULL unless it has been sent on, and has yet to dial
    Micros not_before, not_after;
    uint32_t hops;      // since a command last succeeded
    bool is_on_its_way; // it has dialled, and is not connected yet

    bool is_in_cluster;
    json_t *fallbacks; // a list, from its latest join or `nodes`; or NULL
    uint32_t turn;
} Itinerary;

void itinerary_free(Itinerary *itinerary);

// An earlier place stands, if it has yet to dial that.
void itinerary_send_to(Itinerary *itinerary, json_t *place, Micros now);
void itinerary_note_fallbacks(Itinerary *itinerary, json_t *nodes);
// The next in turn, or NULL for the address that the client began with.
json_t *itinerary_next_fallback(Itinerary *itinerary);

// Its address for that scheme. With no `place`, or one without such an address, it is `home`.
Address place_address(const json_t *place, const Address *home);
