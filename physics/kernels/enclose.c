// The circles that the broad phase is given.
#include "physics/kernels/columns.h"
#include "physics/state.h"

#define POSE(lane) (poses[lane])
#define COURSE(lane) (courses[lane])
#define SIZE(lane) (&bodies[movers[lane]].leg_start)
#define CIRCLE(lane) (&circles[lane].x)

void KERNEL(enclose)(const World *world, const uint32_t *movers, uint32_t count, Circle *circles) {
    const Body *bodies = world->bodies;
    float tick = (float)world->tick;
    for (const uint32_t *end = movers + count; movers < end; movers += LANES, circles += LANES) {
        float poses[LANES][4], courses[LANES][4];
        for (int lane = 0; lane < LANES; lane++) {
            quad_narrow(poses[lane], &bodies[movers[lane]].at);
            quad_narrow(courses[lane], &bodies[movers[lane]].velocity);
        }
        QuadLanes circle = QUADS_GATHER(POSE), course = QUADS_GATHER(COURSE);
        VecLanes stride = scaled((VecLanes){course.first, course.second}, lanes_of(tick)),
                 travel = {course.third, course.fourth};
        circle.third = QUADS_GATHER(SIZE).second * (float)(1 + CONTACT_MARGIN) +
                       lanes_sqrt(lanes_max(dot(stride, stride), dot(travel, travel))) +
                       (float)CIRCLE_SLACK;
        circle.fourth = bits_load(movers);
        QUADS_SCATTER(CIRCLE, circle);
    }
}
