// Zones: the medium at a point, and reports of movers that go in and out.
#pragma once

#include "physics/state.h"

// Builds the zones' indexes again, if the zones have changed.
void zones_refresh(World *world);
void zones_free(World *world);

Medium zones_medium_at(World *world, Vec point);

// Reports `kind` for each zone that holds `point`, unless it holds `unless_at` too, which may be
// NULL.
void zones_report_at(World *world, uint32_t mover, ReportKind kind, Vec point,
                     const Vec *unless_at);

// Marks the movers that could reach an outline in this tick. The others skip zones_follow_leg.
void zones_mark_near(World *world);

// Reports each entry and exit along a straight piece of a mover's path, in order.
void zones_follow_leg(World *world, uint32_t mover, Vec from, Vec to);
