#include "physics/kernels/columns.h"

const Kernels KERNEL(kernels) = {
    .name = KERNEL_NAME,
    .search = &KERNEL(search),
    .enclose = KERNEL(enclose),
    .sort_pairs = KERNEL(sort_pairs),
    .drop_kept = KERNEL(drop_kept),
    .review_kept = KERNEL(review_kept),
    .cache_impulses = KERNEL(cache_impulses),
    .cull = KERNEL(cull),
    .collide = KERNEL(collide),
    .assess = KERNEL(assess),
    .recall = KERNEL(recall),
    .remember = KERNEL(remember),
    .bodies = &KERNEL(bodies),
    .solve = &KERNEL(solve),
    .rigid = &KERNEL(rigid),
    .joint = &KERNEL(joint),
};
