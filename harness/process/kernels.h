/* Finds the kernels/ directory and reads from it. */
#pragma once

#include "harness/base/text.h"

/* $CLGAUGE_KERNELS if set; else kernels/ or share/clgauge/kernels/ beside or above the program. */
char *kernels_directory(struct error *error);
/* The text of a file such as "sweep/forms.cl", or NULL. */
char *kernels_read(const char *name, struct error *error);
