/* Distance between a device's result and the exact one. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/base/types.h"

/* The ulp of a finite `exact`. At a power of two the smaller gap counts; beyond the largest number, the
 * largest gap. */
real ulp_of(enum type type, real exact);
/* Signed error in ulps of a finite `exact`. An infinity counts as the next number after the largest, and
 * as no error at all where `exact` lies beyond that. */
real ulp_error(enum type type, real got, real exact);
