// Looks a host's name up on another thread, so that no call of libjostle waits for DNS.
#pragma once

#include "base/address.h"
#include "base/memory.h"

typedef LIST(Address) Addresses;
typedef struct Lookup Lookup;

// NULL if there is no thread for it.
Lookup *lookup_start(const Address *address);

// Once it has ended, replaces `addresses` with the numeric ones that it found, and returns true.
bool lookup_finish(const Lookup *lookup, Addresses *addresses);

// It need not have ended. `lookup` may be NULL.
void lookup_release(Lookup *lookup);
