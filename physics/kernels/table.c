#include "physics/kernels/columns.h"

const Kernels KERNEL(kernels) = {KERNEL_NAME,    &KERNEL(search), &KERNEL(solve),
                                 &KERNEL(rigid), &KERNEL(joint),  KERNEL(collide)};
