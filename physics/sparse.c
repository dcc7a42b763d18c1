#include "physics/sparse.h"

// The rows that remain, in a stack for each degree. An entry whose degree has changed is passed
// over.
typedef struct {
    LIST(IndexList) stacks;
    uint32_t lowest;
} Degrees;

static void file_row(Degrees *degrees, uint32_t row, uint32_t degree) {
    while (degrees->stacks.count <= degree)
        list_push(&degrees->stacks, (IndexList){0});
    list_push(&degrees->stacks.items[degree], row);
    degrees->lowest = degree < degrees->lowest ? degree : degrees->lowest;
}

static uint32_t take_row(Degrees *degrees, const IndexList *neighbours, const uint32_t *places) {
    for (;;) {
        IndexList *stack = &degrees->stacks.items[degrees->lowest];
        if (!stack->count) {
            degrees->lowest++;
            continue;
        }
        uint32_t row = stack->items[--stack->count];
        if (!places[row] && neighbours[row].count == degrees->lowest)
            return row;
    }
}

// Eliminating `gone` makes its other neighbours, from `first` on, those of `row`.
static void absorb(IndexList *neighbours, uint32_t row, uint32_t gone, uint32_t first,
                   IndexList *merged) {
    const IndexList *a = &neighbours[row], *b = &neighbours[gone];
    merged->count = 0;
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint32_t from_a = i < a->count ? a->items[i] : UINT32_MAX,
                 from_b = j < b->count ? b->items[j] : UINT32_MAX,
                 next = from_a < from_b ? from_a : from_b;
        i += from_a == next;
        j += from_b == next;
        if (next != row && next != gone && next >= first)
            list_push(merged, next);
    }
    IndexList old = *a;
    neighbours[row] = *merged;
    *merged = old;
}

// A row's neighbours when it was eliminated are its column of L. `places` counts from 1.
static void lay_out(Sparse *matrix, IndexList *neighbours, const uint32_t *order,
                    const uint32_t *places) {
    for (uint32_t column = 0; column < matrix->size; column++) {
        IndexList *below = &neighbours[order[column]];
        list_push(&matrix->starts, matrix->rows.count);
        list_each (row, below)
            *row = places[*row] - 1;
        list_sort(below, compare_indices);
        list_each (row, below)
            list_push(&matrix->rows, *row);
    }
    list_push(&matrix->starts, matrix->rows.count);
    list_resize(&matrix->values, matrix->rows.count);
    list_resize(&matrix->diagonal, matrix->size);
}

bool sparse_analyse(Sparse *matrix, IndexList *neighbours, uint32_t size, uint32_t border,
                    uint64_t budget, uint32_t *order) {
    uint32_t *places = memory_zeroed(size, sizeof *places);
    Degrees degrees = {0};
    IndexList merged = {0};
    uint64_t work = 0;
    for (uint32_t row = 0; row < border; row++)
        file_row(&degrees, row, neighbours[row].count);
    for (uint32_t column = 0; column < size && work <= budget; column++) {
        for (uint32_t row = border; column == border && row < size; row++)
            file_row(&degrees, row, neighbours[row].count);
        uint32_t gone = order[column] = take_row(&degrees, neighbours, places);
        places[gone] = column + 1;
        work += (uint64_t)neighbours[gone].count * neighbours[gone].count;
        list_each (row, &neighbours[gone]) {
            absorb(neighbours, *row, gone, *row < border ? 0 : border, &merged);
            if (*row < border || column >= border)
                file_row(&degrees, *row, neighbours[*row].count);
        }
    }
    *matrix = (Sparse){.size = size};
    if (work <= budget)
        lay_out(matrix, neighbours, order, places);
    list_each (stack, &degrees.stacks)
        list_free(stack);
    list_free(&degrees.stacks);
    list_free(&merged);
    free(places);
    return work <= budget;
}

void sparse_factor(Sparse *matrix, const double *least) {
    const uint32_t *starts = matrix->starts.items, *rows = matrix->rows.items;
    double *values = matrix->values.items, *diagonal = matrix->diagonal.items;
    for (uint32_t column = 0; column < matrix->size; column++) {
        bool is_clear =
            least[column] < 0 ? diagonal[column] < least[column] : diagonal[column] > least[column];
        double pivot = is_clear ? diagonal[column] : least[column],
               inverse = pivot != 0 ? 1 / pivot : 0;
        diagonal[column] = inverse;
        for (uint32_t i = starts[column], end = starts[column + 1]; i < end; i++) {
            double factor = values[i] * inverse;
            diagonal[rows[i]] -= factor * values[i];
            for (uint32_t j = i + 1, at = starts[rows[i]]; j < end && factor != 0; j++) {
                while (rows[at] != rows[j])
                    at++;
                values[at] -= factor * values[j];
            }
            values[i] = factor;
        }
    }
}

void sparse_solve(const Sparse *matrix, double *x) {
    const uint32_t *starts = matrix->starts.items, *rows = matrix->rows.items;
    const double *values = matrix->values.items;
    for (uint32_t column = 0; column < matrix->size; column++)
        for (uint32_t i = starts[column]; i < starts[column + 1]; i++)
            x[rows[i]] -= values[i] * x[column];
    for (uint32_t column = matrix->size; column-- > 0;) {
        double value = x[column] * matrix->diagonal.items[column];
        for (uint32_t i = starts[column]; i < starts[column + 1]; i++)
            value -= values[i] * x[rows[i]];
        x[column] = value;
    }
}

void sparse_free(Sparse *matrix) {
    list_free(&matrix->starts);
    list_free(&matrix->rows);
    list_free(&matrix->values);
    list_free(&matrix->diagonal);
}
