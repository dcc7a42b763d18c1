#include "tests/bench/rigid_scenes.h"

#include "physics/polygon.h"

// Building

static BodyDef disc_of(double radius, double density) {
    BodyDef body = body_defaults();
    body.radius = radius;
    body.mass = density * PI * square(radius);
    body.bounce = 0;
    body.friction = 0.6;
    body.spin = true;
    return body;
}

static double area_of(const Convex *piece) {
    if (piece->count > 2)
        return polygon_area(piece->points, piece->count);
    return piece->radius *
           (PI * piece->radius + 2 * vec_distance(piece->points[0], piece->points[1]));
}

// The parts must not overlap.
static BodyDef body_of(BenchScene *scene, const Part *parts, uint32_t count, double density) {
    BodyDef body = disc_of(1, 1);
    body.shape = compound_create(parts, count);
    body.radius = body.shape->radius;
    body.mass = 0;
    list_each (piece, &body.shape->pieces)
        body.mass += density * area_of(piece);
    list_push(&scene->shapes, body.shape);
    return body;
}

static Part box_at(double x, double y, double width, double height) {
    return (Part){PART_BOX, .at = {x, y}, .size = {width, height}};
}

static BodyDef box_of(BenchScene *scene, double width, double height, double density) {
    return body_of(scene, (Part[]){box_at(0, 0, width, height)}, 1, density);
}

static BodyDef capsule_of(BenchScene *scene, double length, double radius, double density) {
    return body_of(scene, &(Part){PART_CAPSULE, .size = {length, radius}}, 1, density);
}

static BodyDef scaled(BodyDef body, double factor) {
    body.radius *= factor;
    body.mass *= square(factor);
    return body;
}

// Returns its mover's id.
static uint32_t place(BenchScene *scene, BodyDef body, double x, double y) {
    body.at = vec_add(scene->origin, (Vec){x, y});
    list_push(&scene->bodies, body);
    return scene->bodies.count;
}

static void add_wall(BenchScene *scene, const Vec *points, uint32_t count) {
    WallDef wall = WALL_DEFAULTS;
    wall.shape = (Shape){SHAPE_POINTS, count, .points = memory_copy(points, count * sizeof(Vec))};
    for (uint32_t i = 0; i < count; i++)
        wall.shape.points[i] = vec_add(points[i], scene->origin);
    list_push(&scene->walls, wall);
}

static Vec own_point(const BenchScene *scene, uint32_t id, Vec at) {
    const BodyDef *body = &scene->bodies.items[id - 1];
    return unrotate(rotation_of(body->angle), vec_sub(at, body->at));
}

// `b` may be 0. The result lasts until the next link is added.
static LinkDef *add_hinge(BenchScene *scene, uint32_t a, uint32_t b, double x, double y) {
    Vec at = vec_add(scene->origin, (Vec){x, y});
    LinkDef link = LINK_DEFAULTS;
    link.type = LINK_HINGE;
    link.a = a;
    link.b = b;
    link.point_a = own_point(scene, a, at);
    *(b ? &link.point_b : &link.anchor) = b ? own_point(scene, b, at) : at;
    link.collide = false;
    list_push(&scene->links, link);
    return &scene->links.items[scene->links.count - 1];
}

static void add_rod(BenchScene *scene, uint32_t a, uint32_t b) {
    LinkDef link = LINK_DEFAULTS;
    link.a = a;
    link.b = b;
    link.length = vec_distance(scene->bodies.items[a - 1].at, scene->bodies.items[b - 1].at);
    link.collide = false;
    list_push(&scene->links, link);
}

// Box2D's scenes, from their figures

static void add_pyramid(BenchScene *scene, BodyDef box, int base, double left, double bottom) {
    for (int row = 0; row < base; row++)
        for (int i = 0; i < base - row; i++)
            place(scene, box, left + 0.5 + row / 2.0 + i, bottom + 0.5 + row);
}

static void large_pyramid(BenchScene *scene) {
    scene->is_still = true;
    add_wall(scene, (Vec[]){{-100, 0}, {100, 0}}, 2);
    add_pyramid(scene, box_of(scene, 1, 1, 1), 100, -50, 0);
}

static void many_pyramids(BenchScene *scene) {
    scene->is_still = true;
    BodyDef box = box_of(scene, 1, 1, 1);
    for (int shelf = 0; shelf < 20; shelf++) {
        add_wall(scene, (Vec[]){{-110, 11 * shelf}, {110, 11 * shelf}}, 2);
        for (int i = 0; i < 20; i++)
            add_pyramid(scene, box, 10, 11 * i - 109.5, 11 * shelf);
    }
}

static void joint_grid(BenchScene *scene) {
    enum { SIDE = 100 };

    BodyDef disc = disc_of(0.4, 1);
    disc.filter = (Filter){2, ~2U};
    for (int column = 0; column < SIDE; column++) {
        for (int row = 0; row < SIDE; row++) {
            disc.fixed = row == 0 && abs(column - SIDE / 2) <= 3;
            uint32_t id = place(scene, disc, column, -row);
            if (row)
                add_hinge(scene, id, id - 1, column, 0.5 - row);
            if (column)
                add_hinge(scene, id, id - SIDE, column - 0.5, -row);
        }
    }
}

static void tumbler(BenchScene *scene) {
    scene->may_sleep = scene->is_driven = true;
    const Part sides[] = {box_at(-10, 0, 1, 21), box_at(10, 0, 1, 21), box_at(0, -10, 19, 1),
                          box_at(0, 10, 19, 1)};
    LinkDef *axle = add_hinge(scene, place(scene, body_of(scene, sides, 4, 50), 0, 10), 0, 0, 10);
    axle->motor = 25 * PI / 180;
    axle->strength = 1e8;
    BodyDef box = box_of(scene, 0.25, 0.25, 1);
    for (int row = 0; row < 45; row++)
        for (int column = 0; column < 45; column++)
            place(scene, box, 0.4 * column - 9, 0.4 * row + 1);
}

static void smash(BenchScene *scene) {
    scene->may_sleep = true;
    scene->gravity = (Vec){0, 0};
    BodyDef ram = box_of(scene, 8, 8, 8), box = box_of(scene, 0.4, 0.4, 1);
    ram.velocity.x = 40;
    place(scene, ram, -20, 0);
    for (int column = 0; column < 120; column++)
        for (int row = 0; row < 80; row++)
            place(scene, box, 30 + 0.4 * column, 0.4 * (row - 40));
}

// The bodies begin inside each other. The bar passes through the ring.
static void spinner(BenchScene *scene) {
    scene->may_sleep = scene->is_driven = true;
    Vec ring[361];
    for (int i = 0; i <= 360; i++)
        ring[i] = vec_add_scaled((Vec){0, 32}, vec_at_angle(i % 360 * -PI / 180), 40);
    add_wall(scene, ring, COUNT_OF(ring));
    scene->walls.items[0].filter.hits = DEFAULT_LAYER;

    BodyDef bar = box_of(scene, 1.2, 40.4, 1),
            kinds[] = {capsule_of(scene, 0.5, 0.25, 0.25), disc_of(0.35, 0.25),
                       box_of(scene, 0.7, 0.7, 0.25)};
    bar.friction = 0;
    bar.bounce = 0.1;
    bar.filter.layer = 2;
    add_hinge(scene, place(scene, bar, 0, 12), 0, 0, 12)->motor = 5;
    for (int i = 0; i < 6076; i++) {
        int row = i / 92;
        kinds[i % 3].friction = kinds[i % 3].bounce = 0.1;
        place(scene, kinds[i % 3], 0.5 * (i % 92) - 23, 0.5 * row + 2);
    }
}

// Our own

static void fence_in(BenchScene *scene, double width, double height) {
    scene->is_open = false;
    scene->origin = (Vec){0, 0};
    scene->size = (Vec){width, height};
}

// Seen from above: crates, pallets and barrels, of which every tenth is driven about.
static void warehouse(BenchScene *scene) {
    fence_in(scene, 105, 105);
    scene->gravity = (Vec){0, 0};
    scene->is_pushed = true;
    BodyDef kinds[] = {box_of(scene, 0.9, 0.9, 1), box_of(scene, 1.2, 0.7, 1), disc_of(0.45, 1),
                       capsule_of(scene, 0.7, 0.3, 1)};
    for (int row = 0; row < 70; row++) {
        for (int column = 0; column < 70; column++) {
            BodyDef body = kinds[(int)(4 * bench_uniform(scene))];
            body.angle = 2 * PI * bench_uniform(scene);
            body.damping = 2;
            body.friction = 0.3;
            place(scene, body, 1.5 * column + 0.75, 1.5 * row + 0.75);
        }
    }
}

// Scrap of six shapes, from 0.3 to 3 m across, falls into a pit.
static void scrapheap(BenchScene *scene) {
    fence_in(scene, 80, 150);
    Vec pentagon[5];
    for (int i = 0; i < 5; i++)
        pentagon[i] = vec_at_angle(2 * PI * i / 5);
    BodyDef kinds[] = {
        disc_of(1, 1),
        box_of(scene, 2, 1, 1),
        capsule_of(scene, 1.4, 0.4, 1),
        body_of(scene, &(Part){PART_POLYGON, 5, .points = pentagon}, 1, 1),
        body_of(scene, (Part[]){box_at(0, 0, 2, 0.6), box_at(0.7, 0.8, 0.6, 1)}, 2, 1),
        body_of(scene, (Part[]){box_at(0, 0, 2, 0.6), box_at(0, 1, 0.6, 1.4)}, 2, 1)};
    for (double y = 0; scene->bodies.count < 3000;) {
        double radius = 0.15 * pow(10, square(bench_uniform(scene)));
        for (int i = 0; i < (int)(80 / (2.1 * radius)); i++) {
            BodyDef body = kinds[(int)(6 * bench_uniform(scene))];
            body.angle = 2 * PI * bench_uniform(scene);
            place(scene, scaled(body, radius / body.radius), 2.1 * radius * (i + 0.5),
                  y + 1.05 * radius);
        }
        y += 2.1 * radius;
    }
}

// Let go from level. It does not collide with itself.
static void rope(BenchScene *scene) {
    BodyDef link = capsule_of(scene, 0.2, 0.04, 20);
    link.filter = (Filter){2, ~2U};
    for (uint32_t i = 0; i < 1000; i++)
        add_hinge(scene, place(scene, link, 0.2 * i + 0.1, 0), i, 0.2 * i, 0);
}

static uint32_t add_limb(BenchScene *scene, BodyDef limb, uint32_t parent, Vec joint, double rise,
                         Range limits) {
    uint32_t id = place(scene, limb, joint.x, joint.y + rise);
    add_hinge(scene, id, parent, joint.x, joint.y)->limits = limits;
    return id;
}

// Eleven bones each, which collide with other dolls', and are thrown in a heap.
static void ragdolls(BenchScene *scene) {
    fence_in(scene, 40, 40);
    BodyDef trunk = capsule_of(scene, 0.15, 0.1, 100), limb = capsule_of(scene, 0.25, 0.055, 100),
            head = disc_of(0.1, 100);
    trunk.angle = limb.angle = PI / 2;
    for (int i = 0; i < 200; i++) {
        int row = i / 25;
        Vec at = {1.5 * (i % 25) + 1.5 + bench_uniform(scene) / 2, 2.5 * row + 2};
        uint32_t layer = 2U << i % 31;
        trunk.filter = limb.filter = head.filter = (Filter){layer, ~layer};
        trunk.velocity = limb.velocity = head.velocity = (Vec){4 * bench_uniform(scene) - 2, 0};
        uint32_t hips = place(scene, trunk, at.x, at.y),
                 chest = add_limb(scene, trunk, hips, (Vec){at.x, at.y + 0.15}, 0.15,
                                  (Range){-0.8, 0.2});
        add_limb(scene, head, chest, (Vec){at.x, at.y + 0.48}, 0.1, (Range){-0.8, 0.4});
        for (int k = 0; k < 4; k++) {
            Vec joint = {at.x + (k % 2 ? 0.03 : -0.03), at.y + (k < 2 ? -0.12 : 0.4)};
            uint32_t upper =
                add_limb(scene, limb, k < 2 ? hips : chest, joint, -0.17, (Range){-0.4, 1.6});
            add_limb(scene, limb, upper, (Vec){joint.x, joint.y - 0.34}, -0.17,
                     k < 2 ? (Range){-1.8, 0} : (Range){0, 1.8});
        }
    }
}

// A net of rods, pinned at every sixth knot of its top, and set swinging.
static void cloth(BenchScene *scene) {
    enum { SIDE = 61 };

    BodyDef knot = disc_of(0.05, 10);
    knot.spin = false;
    knot.filter = (Filter){2, ~2U};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            knot.fixed = row == 0 && column % 6 == 0;
            knot.velocity.x = 0.05 * row;
            uint32_t id = place(scene, knot, 0.25 * column, -0.25 * row);
            if (column)
                add_rod(scene, id, id - 1);
            if (row)
                add_rod(scene, id, id - SIDE);
        }
    }
}

void lay_rigid_scene(BenchScene *scene) {
    static const struct {
        const char *name;
        void (*lay)(BenchScene *scene);
        int steps;
    } scenes[] = {{"large_pyramid", large_pyramid, 500},
                  {"many_pyramids", many_pyramids, 200},
                  {"joint_grid", joint_grid, 500},
                  {"tumbler", tumbler, 750},
                  {"smash", smash, 300},
                  {"spinner", spinner, 500},
                  {"warehouse", warehouse, 500},
                  {"scrapheap", scrapheap, 500},
                  {"rope", rope, 600},
                  {"ragdolls", ragdolls, 500},
                  {"cloth", cloth, 500}};

    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        if (strcmp(scene->name, scenes[i].name) != 0)
            continue;
        scene->size = (Vec){2000, 2000};
        scene->origin = (Vec){1000, 1000};
        scene->gravity = (Vec){0, -10};
        scene->is_open = true;
        scene->steps = scenes[i].steps;
        scenes[i].lay(scene);
    }
}
