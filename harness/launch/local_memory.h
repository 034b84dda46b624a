/* Leaves chosen bits in the device's local memory, for a kernel that reads there before it writes. */
#pragma once

#include "harness/process/task.h"

/* It takes local memory, the number of its words, the word, a buffer that holds 0, and the number of threads
 * that a CPU driver has, or 0. */
#define LOCAL_FILL_KERNEL "clgauge_fill_local"
extern const char local_fill_source[];

/* Nothing obliges a driver to keep them until the next kernel, but most do. */
void local_memory_fill(struct task *task, uint32_t word);
