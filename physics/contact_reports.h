// Reporting each contact once, when it begins. None of this changes the motion.
#pragma once

#include "physics/contact_geometry.h"

// Reports a contact of plain discs at `time`, unless it is known. `slot` is its place in a's
// ContactCache, which then remembers that, or NO_SLOT for a bounce.
void contact_report(World *world, const ContactGeometry *contact, double time, uint32_t slot,
                    double impulse);

// The same for a touch, whose `normal` is set. `at` is where it is.
void touch_report(World *world, Pair pair, Touch *touch, Vec at, double impulse);

// Remembers and reports a contact of plain discs that has no slot, such as a sensor's.
void contact_note(World *world, const ContactGeometry *contact, double time);

// Forgets the touches that this tick has not seen, apart from those of sleepers.
void touches_prune(World *world);

// Finds their movers again, and forgets those that were removed.
void touches_follow_movers(World *world);
