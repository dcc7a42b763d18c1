// Solves lasting contacts and links together, in substeps. Only movers that have one take part.
//
// Contacts are sorted into colours, within which no two share a body. The colours are solved in
// turn, so the eight contacts of a batch can be solved at once, or one by one, with one result.
#pragma once

#include "physics/batch.h"
#include "physics/world.h"

enum { COLOURS = 32, OVERFLOW_COLOUR = COLOURS - 1 };

typedef struct {
    uint32_t cache; // the entry in the ContactCachePool that remembers it
    uint32_t position : 24, colour : 5, slot : 3;
} ContactSource;

typedef struct {
    LIST(ContactBatch) batches;
    uint32_t lanes; // in use
} Colour;

typedef struct {
    uint32_t link; // its position
    uint32_t a, b; // bodies
    LinkType type;
    Vec span; // from a to b
    Vec direction;
    double length, stretch;
    double inverse_mass_sum; // the sum of the inverse masses
    double stiffness;        // the part of a spring that is applied as a plain force
    double bias_rate, softness;
    double impulse;
    Vec total;
} Joint;

typedef struct {
    const SolveKernels *kernels;
    uint32_t substeps;
    double substep; // s

    IndexList movers; // for each body; body 0 is the ground
    IndexList colours_taken;
    LIST(bool) acted_on;
    LIST(SolverBody) motions;
    LIST(Displacement) displacements;
    LIST(BodyBatch) bodies;
    LIST(MediumBatch) media;
    Colour colours[COLOURS];
    LIST(ContactSource) sources; // in the order found, which keeps neighbours together
    LIST(Joint) joints;
} Solver;

void solver_init(Solver *solver, const SolveKernels *kernels, uint32_t rate);
void solver_free(Solver *solver);

// Forgets the last tick's bodies and contacts.
void solver_begin(Solver *solver, uint32_t most_movers);

// Gives the movers in contacts and links their paths and end velocities for the tick.
void solver_run(World *world);

// Fills the spare lanes of the last batch.
void colour_close_batch(Colour *colour);
