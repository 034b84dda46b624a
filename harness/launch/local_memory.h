/* Leaves chosen bits in the device's local memory, for a kernel that reads there before it writes. */
#pragma once

#include "harness/process/task.h"

/* It takes local memory, the number of its words and the word; then a buffer and a count, which may be null
 * and 0. */
#define LOCAL_FILL_KERNEL "clgauge_fill_local"
extern const char local_fill_source[];

/* Nothing obliges a driver to keep them until the next kernel, but most do. */
void local_memory_fill(struct task *task, uint32_t word);
