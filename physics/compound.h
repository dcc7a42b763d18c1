// The shape of a mover: the parts that a user gave, and the convex pieces and the mass that follow
// from them. It never changes, so movers share one, each at its own scale.
#pragma once

#include "base/memory.h"
#include "physics/bounds.h"

// Checkpoints store these numbers.
typedef enum { PART_BOX, PART_CAPSULE, PART_CIRCLE, PART_POLYGON, PART_KIND_COUNT } PartKind;

typedef struct {
    PartKind kind;
    uint32_t point_count;
    Vec *points; // a polygon's
    Vec at;
    double angle;
    Vec size; // a box's width and height; or the length, 0 for a circle, and the radius
} Part;

typedef struct {
    uint32_t references;
    LIST(Part) parts;      // in the frame in which they were given
    Vec centroid;          // in that frame
    LIST(Convex) pieces;   // about the centroid, as is all that follows
    Bounds *piece_bounds;  // one for each piece
    Bounds bounds;         // of them all
    struct Hull *hulls;    // one for each piece; NULL if any has too many corners
    double radius;         // that bounds it
    double core_radius;    // that bounds the pieces' cores: turning moves nothing beyond this
    double extent;         // the least of its pieces'
    double gyration2;      // its inertia for each kilogram, in m²
    double mean_radius;    // the lever of the floor's friction
    uint32_t corner_count; // of all its pieces' cores

    // What its user may attach, and how that is let go with it.
    void *attached;
    void (*detach)(void *attached);
} Compound;

// Tidies a polygon's points in place. Returns what is wrong with the part, or NULL.
const char *part_check(Part *part);

// From parts that have passed part_check. The caller checks the radius.
Compound *compound_create(const Part *parts, uint32_t count);

// Both take NULL.
Compound *compound_retain(Compound *compound);
void compound_release(Compound *compound);

// Whether it was made from these parts.
bool compound_has_parts(const Compound *compound, const Part *parts, uint32_t count);
