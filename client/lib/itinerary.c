#include "client/lib/itinerary.h"

// Two daemons may disagree for a moment about where a room is.
enum { QUICK_HOPS = 3 };

#define PAUSE_BETWEEN_HOPS (100 * MILLISECOND)
// For the replies that the old daemon still owes.
#define LONGEST_WAIT SECOND

void itinerary_free(Itinerary *itinerary) {
    json_decref(itinerary->bound_for);
    json_decref(itinerary->fallbacks);
}

void itinerary_send_to(Itinerary *itinerary, json_t *place, Micros now) {
    if (itinerary->bound_for)
        return;
    itinerary->bound_for = place ? json_incref(place) : json_object();
    itinerary->not_before = now + (++itinerary->hops > QUICK_HOPS ? PAUSE_BETWEEN_HOPS : 0);
    itinerary->not_after = now + LONGEST_WAIT;
    itinerary->is_in_cluster = true;
}

void itinerary_note_fallbacks(Itinerary *itinerary, json_t *nodes) {
    if (!json_is_array(nodes))
        return;
    json_decref(itinerary->fallbacks);
    itinerary->fallbacks = json_incref(nodes);
    itinerary->is_in_cluster = true;
    itinerary->turn = 0;
}

// The first is the daemon that gave the list, so that comes last.
json_t *itinerary_next_fallback(Itinerary *itinerary) {
    return json_array_get(itinerary->fallbacks,
                          ++itinerary->turn % (json_array_size(itinerary->fallbacks) + 1));
}

Address place_address(const json_t *place, const Address *home) {
    bool is_ws = home->scheme == SCHEME_WS;
    Address address;
    return address_parse(json_text_at(place, is_ws ? "url" : "server"), is_ws, &address,
                         &(Error){0})
               ? address
               : *home;
}
