/* The form in which results are published: a baseline, and the little more that plots and speeds need. */
#pragma once

#include "harness/record/results.h"

/* `results` is sorted. The new ones name no host, no card and no other driver. */
struct results results_published(const struct results *results);
