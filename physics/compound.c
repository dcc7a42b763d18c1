#include "physics/compound.h"

#include "physics/hull.h"
#include "physics/moments.h"
#include "physics/polygon.h"

static double perimeter_of(const Vec *points, uint32_t count) {
    double length = 0;
    for (uint32_t i = 0; i < count; i++)
        length += vec_distance(points[i], points[(i + 1) % count]);
    return length;
}

static const char *polygon_check(Part *part) {
    uint32_t count = part->point_count = polygon_tidy(part->points, part->point_count);
    if (count < 3)
        return "it is flat: a polygon needs three points that are not on one line";
    if (count > MAX_PART_POINTS)
        return "it has more than the limit of 64 corners";
    if (polygon_is_crossed(part->points, count))
        return "its sides cross or touch each other";
    // A strip's area is half its perimeter times its thickness, and a triangle's is a quarter.
    if (4 * polygon_area(part->points, count) < MIN_THICKNESS * perimeter_of(part->points, count))
        return "it is flat: a part must be at least 0.001 m thick";
    return NULL;
}

const char *part_check(Part *part) {
    if (part->kind == PART_POLYGON)
        return polygon_check(part);
    double thickness =
        part->kind == PART_BOX ? lesser(part->size.x, part->size.y) : 2 * part->size.y;
    if (part->size.x < 0 || part->size.y < 0)
        return "its size is negative";
    return thickness >= MIN_THICKNESS ? NULL : "it is flat: a part must be at least 0.001 m thick";
}

static void add_piece(Compound *compound, const Part *part, const Vec *points, uint32_t count,
                      double radius) {
    Pose pose = pose_of(part->at, part->angle);
    Vec *own = memory_zeroed(2 * (size_t)count, sizeof(Vec));
    for (uint32_t i = 0; i < count; i++)
        own[i] = pose_to_world(&pose, points[i]);
    list_push(&compound->pieces, convex_of(own, own + count, count, radius));
}

static void add_polygon(Compound *compound, const Part *part) {
    CornerSet sets[MAX_PART_POINTS];
    Vec points[MAX_PART_POINTS];
    // A sliver within a thick polygon is as safe from tunnelling as the whole.
    double extent = polygon_area(part->points, part->point_count) /
                    perimeter_of(part->points, part->point_count);
    for (uint32_t i = 0, sets_count = polygon_split(part->points, part->point_count, sets);
         i < sets_count; i++) {
        uint32_t count = polygon_tidy(points, polygon_select(part->points, sets[i], points));
        if (count < 3)
            continue;
        add_piece(compound, part, points, count, 0);
        Convex *piece = &compound->pieces.items[compound->pieces.count - 1];
        piece->extent = greater(piece->extent, extent);
    }
}

static void add_part(Compound *compound, Part part) {
    double x = part.size.x / 2, y = part.size.y / 2;
    if (part.kind == PART_POLYGON)
        add_polygon(compound, &part);
    else if (part.kind == PART_BOX)
        add_piece(compound, &part, (Vec[]){{-x, -y}, {x, -y}, {x, y}, {-x, y}}, 4, 0);
    else if (part.size.x > 1e-6)
        add_piece(compound, &part, (Vec[]){{-x, 0}, {x, 0}}, 2, part.size.y);
    else
        add_piece(compound, &part, &(Vec){0, 0}, 1, part.size.y);
    part.points =
        part.point_count ? memory_copy(part.points, part.point_count * sizeof(Vec)) : NULL;
    list_push(&compound->parts, part);
}

static void centre_pieces(Compound *compound) {
    compound->extent = INFINITY;
    list_each (piece, &compound->pieces) {
        piece->centre = vec_sub(piece->centre, compound->centroid);
        for (uint32_t i = 0; i < piece->count; i++) {
            piece->points[i] = vec_sub(piece->points[i], compound->centroid);
            double distance = vec_length(piece->points[i]);
            compound->core_radius = greater(compound->core_radius, distance);
            compound->radius = greater(compound->radius, distance + piece->radius);
        }
        compound->corner_count += piece->count;
        compound->extent = lesser(compound->extent, piece->extent);
    }
}

static void bound_pieces(Compound *compound) {
    const Convex *pieces = compound->pieces.items;
    uint32_t count = compound->pieces.count;
    compound->piece_bounds = memory_zeroed(count, sizeof(Bounds));
    for (uint32_t i = 0; i < count; i++)
        compound->piece_bounds[i] = bounds_of_piece(&pieces[i]);
    compound->bounds = bounds_of_all(pieces, count);
    compound->hulls = hulls_create(pieces, compound->piece_bounds, count);
}

Compound *compound_create(const Part *parts, uint32_t count) {
    assert(count >= 1 && count <= MAX_PARTS_IN_SHAPE);
    Compound *compound = memory_zeroed(1, sizeof *compound);
    compound->references = 1;
    for (uint32_t i = 0; i < count; i++)
        add_part(compound, parts[i]);
    Moments moments = moments_of(compound->pieces.items, compound->pieces.count, count > 1);
    compound->centroid = moments.centroid;
    compound->gyration2 = moments.gyration2;
    compound->mean_radius = moments.mean_radius;
    centre_pieces(compound);
    bound_pieces(compound);
    return compound;
}

Compound *compound_retain(Compound *compound) {
    if (compound)
        compound->references++;
    return compound;
}

void compound_release(Compound *compound) {
    if (!compound || --compound->references)
        return;
    list_each (part, &compound->parts)
        free(part->points);
    list_each (piece, &compound->pieces)
        free(piece->points);
    list_free(&compound->parts);
    list_free(&compound->pieces);
    free(compound->piece_bounds);
    free(compound->hulls);
    if (compound->attached)
        compound->detach(compound->attached);
    free(compound);
}

static bool parts_equal(const Part *a, const Part *b) {
    bool equal = a->kind == b->kind && vec_equal(a->at, b->at) && a->angle == b->angle &&
                 vec_equal(a->size, b->size) && a->point_count == b->point_count;
    for (uint32_t i = 0; equal && i < a->point_count; i++)
        equal = vec_equal(a->points[i], b->points[i]);
    return equal;
}

bool compound_has_parts(const Compound *compound, const Part *parts, uint32_t count) {
    bool equal = compound->parts.count == count;
    for (uint32_t i = 0; equal && i < count; i++)
        equal = parts_equal(&compound->parts.items[i], &parts[i]);
    return equal;
}
