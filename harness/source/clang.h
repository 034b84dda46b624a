/* Starts clgauge-clang, which lies beside this program. */
#pragma once

#include "harness/source/node.h"
#include "harness/source/source.h"

struct clang_output {
    enum clang_status status;
    char *bytes; /* with a NUL after them; NULL on an error */
    size_t size;
};

/* Tells it to "preprocess" or to "parse" a text whose included files are in place. If clang is missing, the
 * error says what to install. */
struct clang_output run_clang(const char *mode, const struct source *source, struct error *error);
