/* The faults of a run: its failing cells, grouped by cause. docs/run.md tells how. */
#pragma once

#include "reports/faults/collection.h"

/* Replaces the faults of sorted results, and the ids in their records. */
void faults_derive(struct results *results);
/* NULL if there is none. */
const struct fault *fault_find(const struct results *results, int device, const char *id);
/* The member's fault after `*fault`, or its first if that is NULL. False after the last. */
bool member_next_fault(const struct member *member, const struct fault **fault);
bool record_shows(const struct record *record, const struct fault *fault);
const struct record *fault_example(const struct results *results, const struct fault *fault);
/* A copy of that record whose `worst` is of this fault, which in a cell with several it need not be. */
struct record fault_evidence(const struct results *results, const struct fault *fault);
/* A copy of the records of one test, with the faults that they show by themselves. */
struct results faults_of_test(struct records test);
/* How a fault stands against the run's baseline: as the most alarming of its cells. */
enum mark fault_mark(const struct results *results, const struct fault *fault);
/* Whether it shows in a user's kernel, and whether that kernel is known to be the cause. */
bool is_of_case(const struct fault *fault);
bool is_the_kernels(const struct results *results, const struct fault *fault);
/* Such as "wrong for ordinary inputs". */
const char *rank_words(int rank);
/* Such as "15 faults, 2 of them grave, in 1455 of 52000 cells". The caller frees it. */
char *member_verdict(const struct member *member);
