#include "physics/joints.h"

Coordinate joint_coordinate(const LinkDef *def) {
    if (!link_is_joint(def->type))
        return COORDINATE_DISTANCE;
    return def->type == LINK_SLIDER ? COORDINATE_ALONG : COORDINATE_ANGLE;
}

static Row row_of(uint32_t slot, Coordinate coordinate, RowKind kind) {
    return (Row){.slot = slot, .coordinate = coordinate, .kind = kind};
}

static uint32_t distance_rows(const LinkDef *def, Row *rows) {
    RowKind kind = def->type == LINK_SPRING ? ROW_SPRING : ROW_RIGID;
    if (def->length >= NO_LENGTH || (kind == ROW_SPRING && def->damping > 0)) {
        rows[0] = row_of(kind == ROW_SPRING ? SLOT_SPRING : SLOT_LIMIT, COORDINATE_DISTANCE,
                         def->type == LINK_ROPE ? ROW_LIMIT : kind);
        return 1;
    }
    rows[0] = row_of(0, COORDINATE_X, kind);
    rows[1] = row_of(1, COORDINATE_Y, kind);
    return 2;
}

uint32_t joint_rows(const LinkDef *def, Row rows[MAX_LINK_ROWS]) {
    if (!link_is_joint(def->type))
        return distance_rows(def, rows);
    uint32_t count = 0;
    bool slides = def->type == LINK_SLIDER;
    Coordinate free = joint_coordinate(def);
    rows[count++] = row_of(0, slides ? COORDINATE_ACROSS : COORDINATE_X, ROW_RIGID);
    rows[count++] = row_of(1, slides ? COORDINATE_ANGLE : COORDINATE_Y, ROW_RIGID);
    if (def->type == LINK_WELD) {
        rows[count++] = row_of(SLOT_LIMIT, free, ROW_RIGID);
        return count;
    }
    if (is_set(def->limits.low))
        rows[count++] = row_of(SLOT_LIMIT, free, ROW_LIMIT);
    if (is_set(def->motor))
        rows[count++] = row_of(SLOT_MOTOR, free, ROW_MOTOR);
    if (def->stiffness > 0 || def->damping > 0)
        rows[count++] = row_of(SLOT_SPRING, free, ROW_SPRING);
    return count;
}
