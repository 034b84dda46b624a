/* Leaves chosen bits in the device's local memory, for a kernel that reads there before it writes. */
#pragma once

#include "harness/process/task.h"

/* Nothing obliges a driver to keep them until the next kernel, but most do. */
void local_memory_fill(struct task *task, uint32_t word);
