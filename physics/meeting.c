#include "physics/meeting.h"

#include "base/random.h"

Vec parting_direction(uint32_t id_a, uint32_t id_b) {
    Random random = {(uint64_t)id_a << 32 | id_b};
    return vec_unit(random_in_disc(&random));
}

// Whatever holds a supported mover up may cancel a force that draws it away.
static double pressing(const World *world, uint32_t mover, Vec towards) {
    double accel = vec_dot(world->drives[mover].accel, towards);
    return world->bodies[mover].flags & BODY_SUPPORTED ? greater(accel, 0) : accel;
}

double meeting_rest_speed(const World *world, const Meeting *meeting) {
    double accel = pressing(world, meeting->a, meeting->normal),
           give = world->bodies[meeting->a].inverse_mass;
    if (!(meeting->b & BARRIER_BIT)) {
        accel += pressing(world, meeting->b, vec_scale(meeting->normal, -1));
        give += world->bodies[meeting->b].inverse_mass;
    }
    // The load that the contact bears covers forces handed down through other movers.
    const Touches *touches = &world->touches.entries.items[world->traits[meeting->a].touches];
    uint32_t slot = touch_find(touches, touch_key(world, meeting->b));
    double load = slot == NO_SLOT ? 0 : touches->impulses[slot].push * give / world->solver.substep;
    return 2 * greater(accel, load) * world->tick;
}

// Rolling from one side of a wall on to the next is no new contact.
static bool touches_same_wall(const Touches *touches, const Barrier *barrier) {
    for (uint32_t slot = 0; slot < TOUCH_SLOTS; slot++)
        if (touches->reported >> slot & 1 &&
            touches->keys[slot] - barrier->first_key < barrier->key_count)
            return true;
    return false;
}

void meeting_report(World *world, const Meeting *meeting, double time, uint32_t slot,
                    double impulse) {
    const Barrier *barrier = meeting->b & BARRIER_BIT ? barrier_of(world, meeting->b) : NULL;
    if (slot != NO_SLOT) {
        Touches *touches = &world->touches.entries.items[world->traits[meeting->a].touches];
        bool known =
            touches->reported >> slot & 1 || (barrier && touches_same_wall(touches, barrier));
        touches->reported |= (uint16_t)(1U << slot);
        if (known)
            return;
    }
    if (!world->reports_contacts)
        return;
    const Body *body = &world->bodies[meeting->a];
    Report report = {
        .kind = REPORT_CONTACT,
        .mover = world->traits[meeting->a].id,
        .other = barrier ? barrier->thing : (Thing){THING_MOVER, world->traits[meeting->b].id},
        .at = vec_add_scaled(body_position(body, time), meeting->normal, body->radius),
        .normal = meeting->normal,
        .impulse = impulse,
    };
    if (!barrier && report.other.id < report.mover) {
        report.other.id = report.mover;
        report.mover = world->traits[meeting->b].id;
        report.normal = vec_scale(report.normal, -1);
    }
    world_report(world, report);
}
