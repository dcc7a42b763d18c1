// The movers' shapes as bytes. Each is stored in the frame in which it was given, so that it is
// made again to the bit.
#include "physics/image.h"
#include "physics/rigid.h"

// A mover may name one of this many shapes that were stored before its own, by their age.
enum { RECENT_SHAPES = 16 };

typedef struct {
    Compound *shapes[RECENT_SHAPES];
    uint32_t count; // stored so far
} Recent;

static Compound **recent_at(Recent *recent, uint32_t age) {
    return &recent->shapes[(recent->count - age) % RECENT_SHAPES];
}

static void write_vec(Vec v, Buffer *out) {
    buffer_add_double(out, v.x);
    buffer_add_double(out, v.y);
}

void compound_write(const Compound *shape, Buffer *out) {
    buffer_add_varint(out, shape->parts.count);
    list_each (part, &shape->parts) {
        buffer_add_byte(out, (uint8_t)part->kind);
        write_vec(part->at, out);
        buffer_add_double(out, part->angle);
        write_vec(part->size, out);
        buffer_add_varint(out, part->point_count);
        for (uint32_t i = 0; i < part->point_count; i++)
            write_vec(part->points[i], out);
    }
}

void world_write_shapes(const World *world, Buffer *out) {
    Recent recent = {0};
    uint32_t last = 0;
    for (uint32_t mover = 0; mover < world->count; mover++) {
        Compound *shape = mover_shape(world, mover);
        if (!shape || world->bodies[mover].flags & BODY_REMOVED)
            continue;
        uint32_t age = RECENT_SHAPES;
        while (age && *recent_at(&recent, age) != shape)
            age--;
        buffer_add_varint(out, world->colliders[mover].id - last);
        buffer_add_varint(out, age);
        last = world->colliders[mover].id;
        if (age)
            continue;
        compound_write(shape, out);
        *recent_at(&recent, 0) = shape;
        recent.count++;
    }
    buffer_add_varint(out, 0);
}

static double read_within(Reader *in, double limit) {
    double value = read_double(in);
    in->failed |= !(fabs(value) <= limit);
    return in->failed ? 0 : value;
}

static Vec read_vec(Reader *in) {
    double x = read_within(in, MAX_COORDINATE);
    return (Vec){x, read_within(in, MAX_COORDINATE)};
}

static void read_part(Reader *in, Part *part) {
    uint8_t kind = read_byte(in);
    part->at = read_vec(in);
    part->angle = read_within(in, 1e12);
    part->size = read_vec(in);
    part->point_count = read_varint32(in);
    in->failed |=
        kind >= PART_KIND_COUNT || part->point_count > (kind == PART_POLYGON ? MAX_PART_POINTS : 0);
    for (uint32_t i = 0; i < part->point_count && !in->failed; i++)
        part->points[i] = read_vec(in);
    part->kind = in->failed ? PART_BOX : (PartKind)kind;
    in->failed = in->failed || part_check(part);
}

Compound *compound_restore(Reader *in) {
    Part parts[MAX_PARTS_IN_SHAPE];
    Vec points[MAX_PARTS_IN_SHAPE][MAX_PART_POINTS];
    uint32_t count = read_varint32(in);
    in->failed |= !count || count > MAX_PARTS_IN_SHAPE;
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        parts[i].points = points[i];
        read_part(in, &parts[i]);
    }
    return in->failed ? NULL : compound_create(parts, count);
}

bool world_read_shapes(World *world, Reader *in) {
    Recent recent = {0};
    for (uint32_t id = 0, gap; (gap = read_varint32(in)) && !in->failed;) {
        uint32_t age = read_varint32(in), mover = mover_seek(world, id += gap);
        in->failed |= age > RECENT_SHAPES || age > recent.count || gap > INT32_MAX ||
                      mover == world->count || world->colliders[mover].id != id;
        Compound *shape = in->failed ? NULL
                          : age      ? compound_retain(*recent_at(&recent, age))
                                     : compound_restore(in);
        if (!shape)
            break;
        rigid_define(world, mover, shape);
        compound_release(shape);
        if (!age) {
            *recent_at(&recent, 0) = shape;
            recent.count++;
        }
    }
    return !in->failed;
}
