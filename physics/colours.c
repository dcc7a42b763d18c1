#include "physics/colours.h"

void colour_close_batches(Colour *colour) {
    for (; colour->lanes % BATCH_WIDTH; colour->lanes++)
        batch_set(&colour->batches.items[colour->lanes / BATCH_WIDTH], colour->lanes % BATCH_WIDTH,
                  0, 0, &(ContactConstraint){0});
    for (; colour->manifold_lanes % BATCH_WIDTH; colour->manifold_lanes++)
        manifold_batch_set(&colour->manifolds.items[colour->manifold_lanes / BATCH_WIDTH],
                           colour->manifold_lanes % BATCH_WIDTH, 0, 0, &(ManifoldConstraint){0});
}
