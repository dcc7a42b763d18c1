// Sparse symmetric systems, solved by the factors L D Lᵀ. The rows are ordered by minimum degree,
// which factors a chain or a tree in linear time.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

typedef struct {
    uint32_t size;
    IndexList starts; // where each column's entries begin, and after the last where they end
    IndexList rows;   // of the entries below the diagonal, in rising order within a column
    LIST(double) values, diagonal;
} Sparse;

// `neighbours` lists, for each row, the other rows with which it has an entry, in rising order. It
// is used up. The rows from `border` on may be dense: they stay last, and their own lists start
// empty. `order` is set to the rows in the order that the matrix gives them. Returns false if
// factoring would take more than `budget` steps.
bool sparse_analyse(Sparse *matrix, IndexList *neighbours, uint32_t size, uint32_t border,
                    uint64_t budget, uint32_t *order);

// Replaces the values with their factors. No pivot is nearer to 0 than its row's `least`, which
// has its sign, and is a bound that only rounding could break. A row whose diagonal is 0 drops out.
void sparse_factor(Sparse *matrix, const double *least);

// Replaces the right-hand side with the solution.
void sparse_solve(const Sparse *matrix, double *x);

void sparse_free(Sparse *matrix);
