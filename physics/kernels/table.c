#include "physics/kernels/columns.h"

const Kernels KERNEL(kernels) = {
    .name = KERNEL_NAME,
    .search = &KERNEL(search),
    .enclose = KERNEL(enclose),
    .sort_pairs = KERNEL(sort_pairs),
    .find_lasting = KERNEL(find_lasting),
    .collide = KERNEL(collide),
    .assess = KERNEL(assess),
    .recall = KERNEL(recall),
    .remember = KERNEL(remember),
    .solve = &KERNEL(solve),
    .rigid = &KERNEL(rigid),
    .joint = &KERNEL(joint),
};
