// Many structs of numbers, stored whatever their layout. Every value is a double, and a row holds
// only those that differ from the row before. docs/formats.md gives the bytes.
#pragma once

#include "base/buffer.h"

enum { MAX_ROW_COLUMNS = 56 };

typedef enum { AS_DOUBLE, AS_DOUBLE_OR_UNSET, AS_FLOAT, AS_UINT32, AS_UINT16, AS_BOOL } ColumnType;

// Reading refuses a value outside the range.
typedef struct {
    size_t offset;
    ColumnType type;
    double min, max;
} RowColumn;

// A new column goes at the end of its table: rows that were stored without it leave its member
// alone.
typedef struct {
    const RowColumn *columns;
    uint32_t count;
    double last[MAX_ROW_COLUMNS];
} Rows;

Rows rows_start_writing(const RowColumn *columns, uint32_t count, Buffer *out);
void rows_write(Rows *rows, const void *from, Buffer *out);

Rows rows_start_reading(const RowColumn *columns, uint32_t count, Reader *in);

// Makes the first row differ from this one, and not from zeros. Writer and reader must both call
// it.
void rows_assume(Rows *rows, const void *from);

// Returns false, as the reader does from then on, if a value is bad.
bool rows_read(Rows *rows, void *to, Reader *in);
