/* What rounding can do on a device under a flag set: the terms that the workloads' bounds are made of.
 *
 * Every +, - and * returns (x op y)(1 + d) + e, with |d| <= unit and |e| <= underflow. A fused a*b+c has one
 * such error in place of two, so a bound for the unfused form holds for it too. */
#pragma once

#include "harness/record/device.h"

struct rounding_rules {
    real unit;         /* u, with the oracle's own roundoff added */
    real underflow;    /* absolute */
    double divide;     /* the error of a division, in units */
    bool reassociates; /* the compiler may rewrite sums */
    bool binding;      /* the specification promises all this; if not, an inexact result is only measured */
};

struct rounding_rules rounding_rules_for(const struct device *device, enum type type, const char *flag_set);

/* The most that `count` factors (1 + d) or 1 / (1 + d) can differ from 1: (1 - u)^-count - 1. That is about
 * count * u, and at most the textbook gamma = count * u / (1 - count * u), but holds for every count. */
real error_of_roundings(const struct rounding_rules *rules, double count);

/* The most roundings that a term meets in the sum of one block of `count` terms: those of its work-item's
 * loop in any order, and one for each level of the tree that has something to add. */
double roundings_in_block(size_t count);

/* A sum whose own rounding is far below that of long double, however many terms it has. Starts as {0}. */
struct wide_sum {
    real sum, lost, magnitude;
};

static inline void wide_add(struct wide_sum *wide, real term) {
    const real next = wide->sum + term, taken = next - wide->sum;
    wide->lost += (wide->sum - (next - taken)) + (term - taken);
    wide->sum = next;
    wide->magnitude += __builtin_fabsl(term);
}
