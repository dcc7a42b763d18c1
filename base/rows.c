#include "base/rows.h"

#include "base/vec.h"

static double get(const RowColumn *column, const void *from) {
    const void *member = (const char *)from + column->offset;
    switch (column->type) {
    case AS_FLOAT: return *(const float *)member;
    case AS_UINT32: return *(const uint32_t *)member;
    case AS_UINT16: return *(const uint16_t *)member;
    case AS_BOOL: return *(const bool *)member;
    default: return *(const double *)member;
    }
}

static void put(const RowColumn *column, void *to, double value) {
    void *member = (char *)to + column->offset;
    switch (column->type) {
    case AS_FLOAT: *(float *)member = (float)value; break;
    case AS_UINT32: *(uint32_t *)member = (uint32_t)value; break;
    case AS_UINT16: *(uint16_t *)member = (uint16_t)value; break;
    case AS_BOOL: *(bool *)member = value != 0; break;
    default: *(double *)member = value; break;
    }
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

Rows rows_start_writing(const RowColumn *columns, uint32_t count, Buffer *out) {
    buffer_add_varint(out, count);
    return (Rows){.columns = columns, .count = count};
}

void rows_write(Rows *rows, const void *from, Buffer *out) {
    uint64_t changed = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        double value = get(&rows->columns[i], from);
        changed |= (uint64_t)(bits_of(value) != bits_of(rows->last[i])) << i;
        rows->last[i] = value;
    }
    buffer_add_varint(out, changed);
    for (; changed; changed &= changed - 1)
        buffer_add_double(out, rows->last[__builtin_ctzll(changed)]);
}

Rows rows_start_reading(const RowColumn *columns, uint32_t count, Reader *in) {
    uint32_t stored = read_varint32(in);
    in->failed |= stored > count;
    return (Rows){.columns = columns, .count = in->failed ? 0 : stored};
}

void rows_assume(Rows *rows, const void *from) {
    for (uint32_t i = 0; i < rows->count; i++)
        rows->last[i] = get(&rows->columns[i], from);
}

bool rows_read(Rows *rows, void *to, Reader *in) {
    uint64_t changed = read_varint(in);
    in->failed |= changed >> rows->count != 0;
    for (uint32_t i = 0; i < rows->count && !in->failed; i++) {
        const RowColumn *column = &rows->columns[i];
        double value = rows->last[i] = changed >> i & 1 ? read_double(in) : rows->last[i];
        if (is_set(value) ? value >= column->min && value <= column->max
                          : column->type == AS_DOUBLE_OR_UNSET)
            put(column, to, value);
        else
            in->failed = true;
    }
    return !in->failed;
}
