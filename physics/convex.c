#include "physics/convex.h"

// Of two axes whose gaps are this close, the earlier is taken, so that rounding does not choose.
#define TIE 1e-9 // m

static uint32_t face_count(const Convex *piece) {
    return piece->count > 1 ? piece->count : 0;
}

static uint32_t after(const Convex *piece, uint32_t index) {
    return index + 1 < piece->count ? index + 1 : 0;
}

static double core_support(const Convex *piece, Vec direction) {
    double most = vec_dot(piece->points[0], direction);
    for (uint32_t i = 1; i < piece->count; i++)
        most = greater(most, vec_dot(piece->points[i], direction));
    return most;
}

double convex_support(const Convex *piece, Vec direction) {
    return core_support(piece, direction) + piece->radius;
}

Convex convex_of(Vec *points, Vec *normals, uint32_t count, double radius) {
    Convex piece = {count, points, normals, radius, .extent = count > 2 ? INFINITY : radius};
    for (uint32_t i = 0; i < count; i++) {
        normals[i] = vec_left(vec_unit(vec_sub(points[i], points[after(&piece, i)])));
        piece.centre = vec_add_scaled(piece.centre, points[i], 1.0 / count);
    }
    for (uint32_t i = 0; i < count; i++) {
        piece.bound = greater(piece.bound, vec_distance(points[i], piece.centre) + radius);
        double width =
            vec_dot(points[i], normals[i]) + core_support(&piece, vec_scale(normals[i], -1));
        piece.extent = lesser(piece.extent, width / 2 + radius);
    }
    return piece;
}

Convex convex_circle(Vec centre, double radius, ConvexStore *store) {
    store->points[0] = centre;
    return (Convex){1, store->points, store->normals, radius, centre, radius, radius};
}

Convex convex_segment(Vec from, Vec to, ConvexStore *store) {
    if (vec_equal(from, to))
        return convex_circle(from, 0, store);
    store->points[0] = from;
    store->points[1] = to;
    return convex_of(store->points, store->normals, 2, 0);
}

Convex convex_place(const Convex *piece, double scale, const Pose *pose, ConvexStore *store) {
    for (uint32_t i = 0; i < piece->count; i++) {
        store->points[i] = pose_to_world(pose, vec_scale(piece->points[i], scale));
        store->normals[i] = rotate(pose->rotation, piece->normals[i]);
    }
    return (Convex){piece->count,
                    store->points,
                    store->normals,
                    piece->radius * scale,
                    pose_to_world(pose, vec_scale(piece->centre, scale)),
                    piece->bound * scale,
                    piece->extent * scale};
}

// The disc's centre is cast against the piece grown by its radius: the faces moved outwards, and a
// circle at each corner.
double convex_cast(const Convex *piece, Vec from, Vec move, double radius, Vec *normal) {
    double first = INFINITY, reach = piece->radius + radius;
    for (uint32_t i = 0; i < face_count(piece); i++) {
        Vec offset = vec_sub(from, piece->points[i]),
            face = vec_sub(piece->points[after(piece, i)], piece->points[i]);
        double height = vec_dot(offset, piece->normals[i]) - reach,
               approach = -vec_dot(move, piece->normals[i]);
        if (height < 0 || approach <= 0 || height > approach)
            continue;
        double share = height / approach,
               along = vec_dot(vec_add_scaled(offset, move, share), face) / vec_length2(face);
        if (share < first && along >= -1e-9 && along <= 1 + 1e-9) {
            first = share;
            *normal = piece->normals[i];
        }
    }
    for (uint32_t i = 0; i < piece->count && reach > 0; i++) {
        Vec offset = vec_sub(from, piece->points[i]);
        double share = time_to_circle(offset, move, reach);
        if (share < lesser(first, NEVER)) {
            first = share;
            *normal = vec_unit(vec_add_scaled(offset, move, share));
        }
    }
    return first;
}

// The separating axis test. The candidates are the faces of both, and for round pieces the line
// between the nearest corners of their cores.
typedef struct {
    const Convex *pieces[2];
    double gaps[2][MAX_PART_POINTS]; // at each face of each
    Axis best;
    int side;         // the piece whose face is best, or −1 if it is the line between corners
    uint32_t face;    // that face
    uint32_t near[2]; // or those corners
} AxisSearch;

static double gap_along(const Convex *a, const Convex *b, Vec normal) {
    return -convex_support(b, vec_scale(normal, -1)) - convex_support(a, normal);
}

static Vec face_axis(const AxisSearch *search, int side, uint32_t face) {
    return vec_scale(search->pieces[side]->normals[face], side ? -1 : 1);
}

static void try_faces(AxisSearch *search, int side) {
    const Convex *own = search->pieces[side], *other = search->pieces[!side];
    for (uint32_t face = 0; face < face_count(own); face++) {
        Vec normal = own->normals[face];
        double gap = -convex_support(other, vec_scale(normal, -1)) -
                     vec_dot(own->points[face], normal) - own->radius;
        search->gaps[side][face] = gap;
        if (gap > search->best.separation + TIE) {
            search->best = (Axis){face_axis(search, side, face), gap};
            search->side = side;
            search->face = face;
        }
    }
}

static void try_corners(AxisSearch *search) {
    const Convex *a = search->pieces[0], *b = search->pieces[1];
    double least = INFINITY;
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t j = 0; j < b->count; j++) {
            double distance2 = vec_length2(vec_sub(b->points[j], a->points[i]));
            if (distance2 < least) {
                least = distance2;
                search->near[0] = i;
                search->near[1] = j;
            }
        }
    }
    Vec normal = least > 0
                     ? vec_unit(vec_sub(b->points[search->near[1]], a->points[search->near[0]]))
                     : (Vec){0, 1};
    double gap = gap_along(a, b, normal);
    if (gap > search->best.separation + TIE) {
        search->best = (Axis){normal, gap};
        search->side = -1;
    }
}

// The second piece's faces go first and so win ties, since walls come second.
static void search_axes(AxisSearch *search, const Convex *a, const Convex *b) {
    search->pieces[0] = a;
    search->pieces[1] = b;
    search->best = (Axis){.separation = -INFINITY};
    search->side = -1;
    search->face = search->near[0] = search->near[1] = 0;
    try_faces(search, 1);
    try_faces(search, 0);
    if (a->radius + b->radius > 0 || a->count + b->count <= 4)
        try_corners(search);
}

Axis convex_separate(const Convex *a, const Convex *b) {
    AxisSearch search;
    search_axes(&search, a, b);
    return search.best;
}

// Two pieces graze if they hardly overlap along a second axis too. Either that is at a wide angle
// to the best one, so that only their corners meet, or they are gliding along it.
static bool is_grazing(Axis best, Axis other, Vec motion, double graze) {
    if (other.separation <= -graze)
        return false;
    double drift = fabs(vec_dot(other.normal, motion));
    return vec_dot(best.normal, other.normal) < 0.5 ||
           (square(10 * drift) < vec_length2(motion) &&
            -vec_dot(best.normal, motion) > 2 * drift + 1e-3 * vec_length(motion));
}

static Axis find_grazing(const AxisSearch *search, Vec motion, double graze) {
    for (int side = 0; side < 2; side++) {
        const Convex *piece = search->pieces[side];
        for (uint32_t face = 0; face < face_count(piece); face++) {
            Axis axis = {face_axis(search, side, face), search->gaps[side][face]};
            if (is_grazing(search->best, axis, motion, graze))
                return axis;
            if (piece->count > 2 || piece->radius > 0)
                continue;
            // The end of a wall counts as a face too.
            axis.normal = vec_left(axis.normal);
            axis.separation = gap_along(search->pieces[0], search->pieces[1], axis.normal);
            if (is_grazing(search->best, axis, motion, graze))
                return axis;
        }
    }
    return (Axis){0};
}

// The face that most nearly opposes a normal.
static uint32_t incident_face(const Convex *piece, Vec normal) {
    uint32_t best = 0;
    for (uint32_t face = 1; face < piece->count; face++)
        if (vec_dot(piece->normals[face], normal) < vec_dot(piece->normals[best], normal))
            best = face;
    return best;
}

// The points are the ends of the incident face, cut to the length of the reference face.
static void clip(const Convex *reference, uint32_t face, const Convex *incident,
                 Manifold *manifold) {
    Vec origin = reference->points[face], normal = reference->normals[face],
        along = vec_left(normal);
    uint32_t first = incident->count > 1 ? incident_face(incident, normal) : 0;
    Vec ends[2] = {incident->points[first], incident->points[after(incident, first)]};
    double length = vec_dot(vec_sub(reference->points[after(reference, face)], origin), along),
           at[2] = {vec_dot(vec_sub(ends[0], origin), along),
                    vec_dot(vec_sub(ends[1], origin), along)};
    if (incident->count > 1 &&
        (greater(at[0], at[1]) < -TIE || lesser(at[0], at[1]) > length + TIE))
        return;
    manifold->count = incident->count > 1 ? 2 : 1;
    for (uint32_t i = 0; i < manifold->count; i++) {
        double cut = clamp(at[i], 0, length) - at[i];
        Vec core = fabs(at[!i] - at[i]) > TIE
                       ? vec_lerp(ends[i], ends[!i], lesser(cut / (at[!i] - at[i]), 1))
                       : ends[i];
        manifold->points[i] = (ManifoldPoint){core, vec_dot(vec_sub(core, origin), normal) -
                                                        reference->radius - incident->radius};
    }
}

Manifold convex_collide(const Convex *a, const Convex *b, Vec motion, double graze) {
    AxisSearch search;
    search_axes(&search, a, b);
    Manifold manifold = {.axis = search.best,
                         .a_is_reference = search.side == 0,
                         .radius = search.side == 0 ? b->radius : a->radius};
    if (graze > 0)
        manifold.grazing = find_grazing(&search, motion, graze);
    if (!vec_is_zero(manifold.grazing.normal))
        return manifold;
    if (search.side >= 0) {
        clip(search.pieces[search.side], search.face, search.pieces[!search.side], &manifold);
        return manifold;
    }
    Vec core = a->points[search.near[0]];
    manifold.count = 1;
    manifold.points[0] = (ManifoldPoint){core, search.best.separation};
    manifold.curvature = 1 / greater(vec_distance(core, b->points[search.near[1]]), MIN_RADIUS);
    return manifold;
}
