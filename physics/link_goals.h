// What each row of a linkage must do in a kick: its target, its softness and its bounds.
#pragma once

#include "physics/link_rows.h"
#include "physics/linkage_solver.h"

#define AT_LIMIT 1e-5 // m or rad: a row this near its limit has reached it

// How far a row is from where it must be.
double row_error(const World *world, const Row *row, double position);

// Leaves it no choice of impulse.
void row_hold_at(Row *row, double impulse);

// Sets what each row must do. An impulse outside its new bounds is cut, in `velocities` too.
void link_goals_set(World *world, Linkage *linkage, Phase phase, Twist *velocities);
