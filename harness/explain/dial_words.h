/* What a search of the dials has found, in words. The caller frees them. */
#pragma once

#include "harness/source/dials.h"

/* An operation that magnifies the relative error of an operand. */
struct magnifier {
    const struct dial *dial; /* NULL if there is none */
    double factor;
};

char *magnifier_words(const struct tree *tree, struct magnifier magnifier);
/* `error` is what rounding this dial's line alone gives, and `whole` what rounding all lines does. */
char *birth_words(const struct tree *tree, const struct dial *dial, double error, double whole);
/* For the lines that the settings leave exact, which lowers the error by `gain`. "" if there are none. */
char *cure_words(const struct tree *tree, const struct dials *dials, const double *settings, double gain);
/* For a kernel that has no wider type to turn to. */
char *rewrite_words(struct magnifier magnifier, const struct dial *birth);
