#include "physics/polygon.h"

#include <assert.h>
#include <string.h>

// A corner that turns by less than this many radians is straight.
#define STRAIGHT 1e-9

// 1 for a turn to the left at `b`, −1 for one to the right, and 0 for none.
static int turn_at(Vec a, Vec b, Vec c) {
    Vec in = vec_sub(b, a), out = vec_sub(c, b);
    double cross = vec_cross(in, out), least = STRAIGHT * (vec_length2(in) + vec_length2(out));
    return (cross > least) - (cross < -least);
}

double polygon_area(const Vec *points, uint32_t count) {
    double twice = 0;
    for (uint32_t i = 2; i < count; i++)
        twice += vec_cross(vec_sub(points[i - 1], points[0]), vec_sub(points[i], points[0]));
    return twice / 2;
}

uint32_t polygon_tidy(Vec *points, uint32_t count) {
    // Dropping a point can straighten its neighbours, so this goes on until a whole lap drops none.
    for (uint32_t i = 0, sound = 0; count >= 3 && sound < count; i %= count) {
        if (turn_at(points[(i + count - 1) % count], points[i], points[(i + 1) % count])) {
            i++;
            sound++;
        } else {
            memmove(points + i, points + i + 1, (--count - i) * sizeof *points);
            sound = 0;
        }
    }
    if (polygon_area(points, count) >= 0)
        return count;
    for (uint32_t low = 1, high = count - 1; low < high; low++, high--) {
        Vec swapped = points[low];
        points[low] = points[high];
        points[high] = swapped;
    }
    return count;
}

static bool lies_on(Vec a, Vec b, Vec point) {
    return !turn_at(a, b, point) && vec_dot(vec_sub(point, a), vec_sub(point, b)) <= 0;
}

static bool sides_meet(Vec a, Vec b, Vec c, Vec d) {
    if (turn_at(a, b, c) * turn_at(a, b, d) < 0 && turn_at(c, d, a) * turn_at(c, d, b) < 0)
        return true;
    return lies_on(a, b, c) || lies_on(a, b, d) || lies_on(c, d, a) || lies_on(c, d, b);
}

bool polygon_is_crossed(const Vec *points, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = i + 2; j < count - (i == 0); j++)
            if (sides_meet(points[i], points[i + 1], points[j], points[(j + 1) % count]))
                return true;
    return false;
}

uint32_t polygon_select(const Vec *points, CornerSet corners, Vec *selected) {
    uint32_t count = 0;
    for (; corners; corners &= corners - 1)
        selected[count++] = points[__builtin_ctzll(corners)];
    return count;
}

static bool is_convex(const Vec *all, CornerSet corners) {
    Vec points[MAX_PART_POINTS];
    uint32_t count = polygon_select(all, corners, points);
    for (uint32_t i = 0; i < count; i++)
        if (turn_at(points[i], points[(i + 1) % count], points[(i + 2) % count]) < 0)
            return false;
    return true;
}

// The corner with its two neighbours in the set.
static CornerSet ear_at(CornerSet corners, int corner) {
    CornerSet own = 1ULL << corner, below = corners & (own - 1), above = corners & ~below & ~own;
    CornerSet after = above ? above : below;
    return own | 1ULL << (63 - __builtin_clzll(below ? below : above)) | (after & -after);
}

typedef struct {
    // How far from a sliver it is. Negative if it cannot be cut off, because it turns inwards or
    // holds another corner.
    double merit;
    CornerSet rests_on; // that holds for as long as all these corners are left
} Ear;

static Ear judge_ear(const Vec *all, CornerSet corners, CornerSet ear) {
    Vec p[3] = {0};
    polygon_select(all, ear, p);
    if (turn_at(p[0], p[1], p[2]) <= 0)
        return (Ear){-1, ear};
    for (CornerSet others = corners & ~ear; others; others &= others - 1) {
        Vec other = all[__builtin_ctzll(others)];
        if (turn_at(p[0], p[1], other) >= 0 && turn_at(p[1], p[2], other) >= 0 &&
            turn_at(p[2], p[0], other) >= 0)
            return (Ear){-2, ear | (others & -others)};
    }
    double perimeter =
        vec_distance(p[0], p[1]) + vec_distance(p[1], p[2]) + vec_distance(p[2], p[0]);
    return (Ear){polygon_area(p, 3) / square(perimeter), ear};
}

// Ear clipping, until what is left is convex.
static uint32_t clip_ears(const Vec *points, CornerSet corners, CornerSet *pieces) {
    Ear ears[MAX_PART_POINTS] = {0};
    uint32_t count = 0;
    while (__builtin_popcountll(corners) > 3 && !is_convex(points, corners)) {
        int best = 0;
        double most = -INFINITY;
        for (CornerSet rest = corners; rest; rest &= rest - 1) {
            int corner = __builtin_ctzll(rest);
            Ear *ear = &ears[corner];
            if (!ear->rests_on || ear->rests_on & ~corners)
                *ear = judge_ear(points, corners, ear_at(corners, corner));
            best = ear->merit > most ? corner : best;
            most = greater(most, ear->merit);
        }
        if (most > 0)
            pieces[count++] = ear_at(corners, best);
        corners &= ~(1ULL << best);
    }
    pieces[count] = corners;
    return count + 1;
}

// Then, as Hertel and Mehlhorn do, it removes each diagonal whose two sides are convex together.
uint32_t polygon_split(const Vec *points, uint32_t count, CornerSet pieces[MAX_PART_POINTS]) {
    assert(count >= 3 && count <= MAX_PART_POINTS);
    uint32_t piece_count = clip_ears(points, UINT64_MAX >> (64 - count), pieces);
    for (uint32_t i = 0; i < piece_count; i++) {
        for (uint32_t j = i + 1; j < piece_count; j++) {
            if (__builtin_popcountll(pieces[i] & pieces[j]) != 2 ||
                !is_convex(points, pieces[i] | pieces[j]))
                continue;
            pieces[i] |= pieces[j];
            pieces[j] = pieces[--piece_count];
            j = i;
        }
    }
    return piece_count;
}
