// Which daemon of a cluster gets a room, or a player who asks for any seat.
#pragma once

#include "server/service/state.h"

// The least loaded that could run the room, or NULL. The room counts as that one's from now on.
const Node *placement_choose_heir(const Service *service, const Listing *listing);

typedef struct {
    const Node *node; // NULL: no daemon has a place, and this one says why
    Name room;        // that the client will probably get
    uint32_t kind;    // as in a Referral
    bool opens;       // a room for it
    bool is_promised; // the other daemon must take the client
} Place;

// For a join that names a scene, or an `open`. Returns false, with the errand's error set, if the
// client should try again.
bool placement_choose_place(const Service *service, Ticket *ticket, Place *place);

// Notes that a client is on its way there. Returns false if too many are.
bool placement_refer(Service *service, const Ticket *ticket, const Place *place);
// Finds out whether another daemon has sent this client here.
void placement_take_referral(Service *service, Ticket *ticket);
// Removes those whose clients never came.
void placement_expire_referrals(Service *service, Micros now);
