/* A kernel that writes nothing agrees with its own oracle. This finds it. For workers only. */
#pragma once

#include "harness/check/test_launch.h"

/* Without words unless all outputs are held against the oracle, and the kernel leaves all of them alone. */
struct launch_fault idle_kernel_fault(const struct chain *chain, size_t place,
                                      const struct test_launch *launch, const struct launch_outcome *found);
