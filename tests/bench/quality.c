#include "tests/bench/quality.h"

#include "physics/kernels.h"

static uint32_t piece_count(const BodyDef *body) {
    return body->shape ? body->shape->pieces.count : 1;
}

static Convex piece_of(const BodyDef *body, uint32_t index, const Pose *pose, ConvexStore *store) {
    return body->shape ? convex_place(&body->shape->pieces.items[index],
                                      body->radius / body->shape->radius, pose, store)
                       : convex_circle(pose->at, body->radius, store);
}

static void add_overlaps(Quality *quality, const BenchScene *scene, const Pose *poses, Pair pair) {
    const BodyDef *a = &scene->bodies.items[pair.a], *b = &scene->bodies.items[pair.b];
    for (uint32_t i = 0; i < piece_count(a) && filters_meet(a->filter, b->filter); i++) {
        for (uint32_t j = 0; j < piece_count(b); j++) {
            ConvexStore stores[2];
            Convex first = piece_of(a, i, &poses[pair.a], &stores[0]),
                   second = piece_of(b, j, &poses[pair.b], &stores[1]);
            double depth = -convex_separate(&first, &second).separation;
            quality->overlap_sum += greater(depth, 0);
            quality->overlap_count += depth > 0;
        }
    }
}

static void sample_overlaps(Quality *quality, const BenchScene *scene, const Pose *poses) {
    CircleList circles = {0};
    for (uint32_t i = 0; i < scene->bodies.count; i++)
        list_push(&circles, circle_around(poses[i].at, scene->bodies.items[i].radius, i));
    Grid grid = {0};
    PairList pairs = {0};
    grid_build(&grid, &circles);
    kernels_portable.search->pairs(&grid, &pairs, NULL);
    list_each (pair, &pairs)
        add_overlaps(quality, scene, poses, *pair);
    grid_free(&grid);
    list_free(&pairs);
    list_free(&circles);
}

static void sample_links(Quality *quality, const BenchScene *scene, const Pose *poses) {
    list_each (link, &scene->links) {
        Vec a = pose_to_world(&poses[link->a - 1], link->point_a),
            b = link->b ? pose_to_world(&poses[link->b - 1], link->point_b) : link->anchor;
        quality->error_sum +=
            fabs(vec_distance(a, b) - (link->type == LINK_ROD ? link->length : 0));
        quality->error_count++;
    }
}

void quality_sample(Quality *quality, const BenchScene *scene, const BenchEngine *engine,
                    void *handle) {
    Pose *poses = memory_zeroed(scene->bodies.count, sizeof *poses);
    double kinetic = 0, potential = 0;
    for (uint32_t i = 0; i < scene->bodies.count; i++) {
        const BodyDef *body = &scene->bodies.items[i];
        Twist v;
        engine->read(handle, i, &poses[i], &v);
        kinetic += (body->mass * vec_length2(v.linear) +
                    body_inertia(&body->parameters, body->shape) * square(v.angular)) /
                   2;
        potential -= body->mass * vec_dot(scene->gravity, vec_sub(poses[i].at, body->at));
        quality->drift = greater(quality->drift, vec_distance(poses[i].at, body->at));
    }
    quality->energy = kinetic + potential;
    quality->most_kinetic = greater(quality->most_kinetic, kinetic);
    if (quality->samples++) {
        sample_overlaps(quality, scene, poses);
        sample_links(quality, scene, poses);
    } else {
        quality->first_energy = quality->energy;
    }
    free(poses);
}
