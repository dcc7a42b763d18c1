// The narrow phase: the separating axis test and the clipping of convex.c, without branches. It
// works in the frame of a.
#include "physics/kernels/stances.h"

// Of two axes whose gaps differ by less than this share of the pieces' size, the earlier is taken,
// so that rounding does not choose.
#define TIE 1e-6F

typedef struct {
    VecLanes points[MAX_HULL_CORNERS], normals[MAX_HULL_CORNERS], centre;
    Lanes gaps[MAX_HULL_CORNERS]; // at each face
    Lanes radius, extent, depth, bound;
} HullLanes;

// The best axis so far. The normal points out of the reference piece.
typedef struct {
    VecLanes normal, from, to; // the ends of its face
    Lanes gap;
    Mask is_of_a;
} Reference;

typedef struct {
    VecLanes cores[2];
    Lanes separations[2], curvature;
} Points;

#define SIZES(lane) (&hulls[lane]->radius)
#define CENTRE(lane) (&hulls[lane]->centre.x)
#define CORNER(lane) (&hulls[lane]->corners[i].at.x)

INLINE void hulls_gather(const Hull *const *hulls, uint32_t count, Lanes scale, HullLanes *hull) {
    QuadLanes sizes = QUADS_GATHER(SIZES), centre = QUADS_GATHER(CENTRE);
    hull->radius = sizes.first * scale;
    hull->extent = sizes.second * scale;
    hull->depth = sizes.third * scale;
    hull->bound = sizes.fourth * scale;
    hull->centre = scaled((VecLanes){centre.first, centre.second}, scale);
    for (uint32_t i = 0; i < count; i++) {
        QuadLanes corner = QUADS_GATHER(CORNER);
        hull->points[i] = scaled((VecLanes){corner.first, corner.second}, scale);
        hull->normals[i] = (VecLanes){corner.third, corner.fourth};
    }
}

INLINE void hull_place(HullLanes *hull, uint32_t count, VecLanes rotation, VecLanes offset) {
    hull->centre = sum(offset, rotated(rotation, hull->centre));
    for (uint32_t i = 0; i < count; i++) {
        hull->points[i] = sum(offset, rotated(rotation, hull->points[i]));
        hull->normals[i] = rotated(rotation, hull->normals[i]);
    }
}

INLINE uint32_t face_count(uint32_t corners) {
    return corners > 1 ? corners : 0;
}

// The least that a core reaches in a direction.
INLINE Lanes lowest(const HullLanes *hull, uint32_t count, VecLanes direction) {
    Lanes least = dot(hull->points[0], direction);
    for (uint32_t i = 1; i < count; i++)
        least = lanes_min(least, dot(hull->points[i], direction));
    return least;
}

INLINE void try_faces(HullLanes *own, uint32_t count, const HullLanes *other, uint32_t other_count,
                      Lanes tie, Reference *best) {
    for (uint32_t i = 0; i < face_count(count); i++) {
        VecLanes normal = own->normals[i];
        Lanes gap = lowest(other, other_count, normal) - dot(own->points[i], normal) -
                    (own->radius + other->radius);
        Mask wins = gap > best->gap + tie;
        own->gaps[i] = gap;
        best->gap = lanes_pick(wins, gap, best->gap);
        best->normal = vec_pick(wins, normal, best->normal);
        best->from = vec_pick(wins, own->points[i], best->from);
        best->to = vec_pick(wins, own->points[(i + 1) & (count - 1)], best->to);
    }
}

// Keeps, in the lanes of `mask`, the ends of the face that most nearly opposes a normal.
INLINE void find_incident(const HullLanes *hull, uint32_t count, VecLanes normal, Mask mask,
                          VecLanes ends[2]) {
    Lanes least = lanes_pick(mask, lanes_of(2), lanes_of(-2));
    for (uint32_t i = 0; i < count; i++) {
        Lanes facing = dot(hull->normals[i], normal);
        Mask wins = facing < least;
        least = lanes_min(facing, least);
        ends[0] = vec_pick(wins, hull->points[i], ends[0]);
        ends[1] = vec_pick(wins, hull->points[(i + 1) & (count - 1)], ends[1]);
    }
}

// The points are the ends of the incident face, cut to the length of the reference face.
INLINE Points clip(const Reference *face, const VecLanes ends[2], Lanes radii, Lanes tie) {
    Lanes zero = lanes_of(0), length = cross(face->normal, difference(face->to, face->from)), at[2],
          cut[2];
    for (int i = 0; i < 2; i++) {
        at[i] = cross(face->normal, difference(ends[i], face->from));
        cut[i] = lanes_min(lanes_max(at[i], zero), length) - at[i];
    }
    VecLanes side = difference(ends[1], ends[0]);
    Lanes run = at[1] - at[0], per_run = lanes_keep(lanes_abs(run) > tie, 1.0F / run);
    Lanes shares[2] = {lanes_min(cut[0] * per_run, lanes_of(1)),
                       lanes_max(cut[1] * per_run, lanes_of(-1))};
    Mask misses = (dot(side, side) > zero) &
                  ((lanes_max(at[0], at[1]) < -tie) | (lanes_min(at[0], at[1]) > length + tie));
    Points points = {.curvature = zero};
    for (int i = 0; i < 2; i++) {
        points.cores[i] = sum(ends[i], scaled(side, shares[i]));
        points.separations[i] =
            lanes_pick(misses, lanes_of(ABSENT),
                       dot(difference(points.cores[i], face->from), face->normal) - radii);
    }
    VecLanes apart = difference(points.cores[1], points.cores[0]);
    points.separations[1] =
        lanes_pick(dot(apart, apart) > tie * tie, points.separations[1], lanes_of(ABSENT));
    return points;
}

// For round pieces, the line between the nearest corners of their cores is an axis too.
INLINE void try_corners(const HullLanes *a, uint32_t count_a, const HullLanes *b, uint32_t count_b,
                        Lanes tie, Reference *best, Points *points) {
    Lanes least = lanes_of(INFINITY), zero = lanes_of(0);
    VecLanes core = {zero, zero}, line = core;
    for (uint32_t i = 0; i < count_a; i++) {
        for (uint32_t j = 0; j < count_b; j++) {
            VecLanes offset = difference(a->points[i], b->points[j]);
            Lanes distance2 = dot(offset, offset);
            core = vec_pick(distance2 < least, a->points[i], core);
            line = vec_pick(distance2 < least, offset, line);
            least = lanes_min(distance2, least);
        }
    }
    Lanes inverse = 1.0F / lanes_max(lanes_sqrt(least), TINY);
    VecLanes normal =
        vec_pick(least > TINY * TINY, scaled(line, inverse), (VecLanes){zero, lanes_of(-1)});
    Lanes gap =
        lowest(a, count_a, normal) + lowest(b, count_b, reversed(normal)) - (a->radius + b->radius);
    Mask wins = gap > best->gap + tie;
    best->gap = lanes_pick(wins, gap, best->gap);
    best->normal = vec_pick(wins, normal, best->normal);
    best->is_of_a &= ~wins;
    points->cores[0] = vec_pick(wins, core, points->cores[0]);
    points->separations[0] = lanes_pick(wins, gap, points->separations[0]);
    points->separations[1] = lanes_pick(wins, lanes_of(ABSENT), points->separations[1]);
    points->curvature = lanes_keep(wins, lanes_min(inverse, lanes_of((float)(1 / MIN_RADIUS))));
}

// As is_grazing in convex.c. `normal` is the best axis, pointing out of this hull. `approach` is
// the motion against it, less a trace, and `speed` the whole motion's.
INLINE Mask find_grazing(const HullLanes *hull, uint32_t count, VecLanes normal, VecLanes motion,
                         Lanes speed, Lanes approach, Lanes graze) {
    Lanes most_drift = lanes_min(speed * 0.1F, approach * 0.5F);
    Mask grazes = {0};
    for (uint32_t i = 0; i < face_count(count); i++)
        grazes |=
            (hull->gaps[i] > -graze) & ((dot(normal, hull->normals[i]) < 0.5F) |
                                        (lanes_abs(dot(hull->normals[i], motion)) < most_drift));
    return grazes;
}

INLINE void collide_lanes(const HullPairs *pairs, uint32_t lane, uint32_t count_a, uint32_t count_b,
                          ManifoldLanes *out) {
    StanceLanes stance_a = stances_gather(pairs->stances[0] + lane),
                stance_b = stances_gather(pairs->stances[1] + lane);
    VecLanes rotation = stance_a.rotation, offset = unrotated(rotation, GET_VEC(pairs->offset));
    HullLanes a, b;
    hulls_gather(pairs->hulls[0] + lane, count_a, stance_a.scale, &a);
    hulls_gather(pairs->hulls[1] + lane, count_b, stance_b.scale, &b);
    hull_place(&b, count_b, unrotated(rotation, stance_b.rotation), offset);

    // The second piece's faces go first and so win ties, since walls come second.
    Lanes tie = TIE * (lanes_min(a.bound, b.bound) + lanes_abs(offset.x) + lanes_abs(offset.y));
    Reference best = {.gap = lanes_of(-INFINITY)};
    try_faces(&b, count_b, &a, count_a, tie, &best);
    Lanes gap_of_b = best.gap;
    try_faces(&a, count_a, &b, count_b, tie, &best);
    best.is_of_a = best.gap > gap_of_b;

    VecLanes ends[2] = {offset, offset};
    find_incident(&a, count_a, best.normal, ~best.is_of_a, ends);
    find_incident(&b, count_b, best.normal, best.is_of_a, ends);
    Points points = clip(&best, ends, a.radius + b.radius, tie);
    if (count_a <= 2 || count_b <= 2)
        try_corners(&a, count_a, &b, count_b, tie, &best, &points);
    VecLanes normal = vec_pick(best.is_of_a, best.normal, reversed(best.normal));

    Lanes extent = lanes_max(lanes_min(a.extent, b.extent), lanes_of((float)MIN_THICKNESS / 2)),
          least = extent * (float)GRAZE,
          graze = lanes_min(lanes_max(lanes_of((float)LEAST_GRAZE), least), least * 10.0F);
    VecLanes motion = relative_at(unrotated(rotation, difference(stance_b.travel, stance_a.travel)),
                                  stance_a.turn, stance_b.turn, offset,
                                  vec_pick(b.bound < a.bound, b.centre, a.centre));
    Lanes speed = length_of(motion.x, motion.y), approach = -dot(normal, motion) - speed * 1e-3F;
    Mask grazes = find_grazing(&a, count_a, normal, motion, speed, approach, graze) |
                  find_grazing(&b, count_b, reversed(normal), motion, speed, approach, graze);

    // A point that is not there lies on the other, which keeps its row harmless.
    points.cores[1] = vec_pick(points.separations[1] < ABSENT, points.cores[1], points.cores[0]);
    for (int i = 0; i < 2; i++) {
        VecLanes core = rotated(rotation, points.cores[i]);
        PUT(out->core_x[i], core.x);
        PUT(out->core_y[i], core.y);
        PUT(out->separation[i], points.separations[i]);
    }
    PUT_VEC(out->normal, rotated(rotation, normal));
    PUT(out->gap, best.gap);
    PUT(out->radius, lanes_pick(best.is_of_a, b.radius, a.radius));
    PUT(out->curvature, points.curvature);
    PUT(out->extent, extent);
    PUT(out->depth, a.depth + b.depth);
    out->a_is_reference |= mask_bits(best.is_of_a) << lane;
    out->grazes |= mask_bits(grazes) << lane;
}

void KERNEL(collide)(const HullPairs *pairs, ManifoldLanes *manifolds) {
    uint32_t count_a = 1U << pairs->hulls[0][0]->rank, count_b = 1U << pairs->hulls[1][0]->rank;
    manifolds->a_is_reference = manifolds->grazes = 0;
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        // The commonest case gets a copy with its loops unrolled.
        if (count_a == 4 && count_b == 4)
            collide_lanes(pairs, lane, 4, 4, manifolds);
        else
            collide_lanes(pairs, lane, count_a, count_b, manifolds);
    }
}
