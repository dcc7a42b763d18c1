// Each piece's moments have a closed form. What overlapping pieces share has none, and nor has the
// mean radius, so those are summed over thin horizontal strips.
#include "physics/moments.h"

#include "base/memory.h"

enum { BANDS = 16, BANDS_FOR_OVERLAPS = 128, MAX_CORNER_CUTS = 256, SAMPLES_ALONG_STRIP = 8 };

// The integrals of 1, of the position and of its square, over an area.
typedef struct {
    double area;
    Vec first;
    double second;
} Integrals;

// `spread` is the area's mean square distance from its own centre.
static void add_area(Integrals *sum, double area, Vec centre, double spread) {
    sum->area += area;
    sum->first = vec_add_scaled(sum->first, centre, area);
    sum->second += area * (spread + vec_length2(centre));
}

// A rectangle, and two half discs whose centroids lie 4r / 3π beyond its ends.
static void add_capsule(Integrals *sum, const Convex *piece, Vec origin) {
    double r = piece->radius, half = piece->bound - r;
    Vec centre = vec_sub(piece->centre, origin);
    add_area(sum, 4 * half * r, centre, (half * half + r * r) / 3);
    add_area(sum, PI * r * r, centre, r * r / 2 + half * half + 8 * half * r / (3 * PI));
}

// A fan of triangles. Each one's spread is the sum of the squares of its sides, over 36.
static void add_polygon(Integrals *sum, const Convex *piece, Vec origin) {
    for (uint32_t i = 2; i < piece->count; i++) {
        Vec u = vec_sub(piece->points[i - 1], piece->points[0]),
            v = vec_sub(piece->points[i], piece->points[0]);
        add_area(sum, vec_cross(u, v) / 2,
                 vec_add_scaled(vec_sub(piece->points[0], origin), vec_add(u, v), 1.0 / 3),
                 (vec_length2(u) + vec_length2(v) + vec_length2(vec_sub(u, v))) / 36);
    }
}

// A stretch of a horizontal line that lies within the same number of pieces all along.
typedef struct {
    double y, height, left, right;
    int depth;
} Strip;

typedef LIST(Strip) Strips;

// Where a horizontal line enters (+1) or leaves (−1) a piece.
typedef struct {
    double at;
    int step;
} Cut;

typedef LIST(Cut) Cuts;

static int by_place(const void *a, const void *b) {
    const Cut *first = a, *second = b;
    return (first->at > second->at) - (first->at < second->at);
}

static void cut_piece(const Convex *piece, double y, Cuts *cuts) {
    double left = INFINITY, right = -INFINITY;
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec from = vec_add_scaled(piece->points[i], piece->normals[i], piece->radius),
            to = vec_add_scaled(piece->points[(i + 1) % piece->count], piece->normals[i],
                                piece->radius);
        if ((from.y > y) != (to.y > y)) {
            double x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            left = lesser(left, x);
            right = greater(right, x);
        }
        double half2 = square(piece->radius) - square(y - piece->points[i].y);
        if (half2 > 0) {
            left = lesser(left, piece->points[i].x - sqrt(half2));
            right = greater(right, piece->points[i].x + sqrt(half2));
        }
    }
    if (left < right) {
        list_push(cuts, (Cut){left, 1});
        list_push(cuts, (Cut){right, -1});
    }
}

static void add_strips(const Convex *pieces, uint32_t count, double y, double height, Cuts *cuts,
                       Strips *strips) {
    cuts->count = 0;
    for (uint32_t i = 0; i < count; i++)
        cut_piece(&pieces[i], y, cuts);
    list_sort(cuts, by_place);
    int depth = 0;
    for (const Cut *cut = cuts->items; cut && cut + 1 < cuts->items + cuts->count; cut++) {
        depth += cut->step;
        if (depth > 0 && cut[1].at > cut->at)
            list_push(strips, (Strip){y, height, cut->at, cut[1].at, depth});
    }
}

// The bands are cut at the corners too, and each is sampled at its two Gauss points. That makes the
// sums exact for upright boxes.
static Strips scan(const Convex *pieces, uint32_t count, uint32_t bands) {
    Cuts levels = {0}, cuts = {0};
    double bottom = INFINITY, top = -INFINITY;
    for (const Convex *piece = pieces; piece < pieces + count; piece++) {
        bottom = lesser(bottom, -convex_support(piece, (Vec){0, -1}));
        top = greater(top, convex_support(piece, (Vec){0, 1}));
        for (uint32_t i = 0; i < piece->count && levels.count < MAX_CORNER_CUTS; i++) {
            list_push(&levels, (Cut){piece->points[i].y - piece->radius, 0});
            list_push(&levels, (Cut){piece->points[i].y + piece->radius, 0});
        }
    }
    for (uint32_t i = 0; i <= bands; i++)
        list_push(&levels, (Cut){bottom + (top - bottom) * i / bands, 0});
    list_sort(&levels, by_place);
    Strips strips = {0};
    for (uint32_t i = 1; i < levels.count; i++) {
        double half = (levels.items[i].at - levels.items[i - 1].at) / 2;
        for (int side = -1; side <= 1 && half > 0; side += 2)
            add_strips(pieces, count, levels.items[i].at - half + side * half / sqrt(3), half,
                       &cuts, &strips);
    }
    list_free(&levels);
    list_free(&cuts);
    return strips;
}

static double mean_radius_of(const Strips *strips, Vec centroid) {
    double area = 0, sum = 0;
    list_each (strip, strips) {
        double width = (strip->right - strip->left) / SAMPLES_ALONG_STRIP;
        for (int i = 0; i < SAMPLES_ALONG_STRIP; i++) {
            area += width * strip->height;
            sum += width * strip->height *
                   vec_distance((Vec){strip->left + (i + 0.5) * width, strip->y}, centroid);
        }
    }
    return area > 0 ? sum / area : 0;
}

static double without_rounding(double value) {
    return fabs(value) < 1e-12 ? 0 : value;
}

Moments moments_of(const Convex *pieces, uint32_t count, bool may_overlap) {
    Vec origin = pieces[0].centre;
    Integrals sum = {0};
    for (const Convex *piece = pieces; piece < pieces + count; piece++)
        (piece->count > 2 ? add_polygon : add_capsule)(&sum, piece, origin);
    Strips strips = scan(pieces, count, may_overlap ? BANDS_FOR_OVERLAPS : BANDS);
    list_each (strip, &strips) {
        double width = strip->right - strip->left;
        if (may_overlap && strip->depth > 1)
            add_area(&sum, (1 - strip->depth) * width * strip->height,
                     vec_sub((Vec){strip->left + width / 2, strip->y}, origin), width * width / 12);
    }
    Vec offset = vec_scale(sum.first, 1 / sum.area), centroid = vec_add(origin, offset);
    Moments moments = {
        {without_rounding(centroid.x), without_rounding(centroid.y)},
        greater(sum.second / sum.area - vec_length2(offset), square(MIN_THICKNESS) / 100),
        mean_radius_of(&strips, centroid)};
    list_free(&strips);
    return moments;
}
