/* The experiment that settles whether a kernel uses values that nothing has set: its variables without an
 * initializer, and its local memory, are filled with one byte or another, and the outputs compared. */
#pragma once

#include "harness/check/simulation.h"

enum unset_answer { UNSET_UNKNOWN, UNSET_HARMLESS, UNSET_MATTERS };

/* `order` is that of a run that came to its end. If the filling matters, `culprit` is the declaration of a
 * variable or parameter on which it does, or NULL if no single one is to blame. */
enum unset_answer try_unset_values(struct simulator *simulator, struct simulation_order order,
                                   const struct node **culprit);
