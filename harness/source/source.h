/* A user's OpenCL C as text: with its included files in place, and preprocessed. No OpenCL. */
#pragma once

#include "harness/base/text.h"

enum {
    SOURCE_MAX_INCLUDE_DEPTH = 64,
    SOURCE_MAX_BYTES = 64 << 20, /* with all that it includes */
};

struct source {
    const char *path;    /* for messages, and the place from which #include looks */
    const char *text;    /* the whole file, so that lines count right; a byte-order mark and CRLF are fine */
    const char *options; /* build options, of which -D, -U, -I and -cl-std matter; may be NULL */
    /* The device's extensions, between blanks, for an #if that the device has not answered (see branches.h).
     * NULL stands for a usual CPU device with f64. */
    const char *extensions;
};

/* The text for a driver to build, with #line directives that keep the user's file names and line numbers.
 * "x.h" is looked for beside the file that includes it, then like <x.h>: in each -I directory (a relative one
 * from source->path's directory, then from the current one), then beside source->path. Conditionals and
 * macros stay as they are. So does an #include that is not found: the driver reports it, if it is reached.
 * Adds the paths of the files to `included`. NULL past a limit, or if a file cannot be read. */
char *source_with_includes(const struct source *source, struct strings *included, struct error *error);

/* What clang's preprocessor leaves of a text whose included files are in place: no comments and directives,
 * and a statement on each line. NULL on an error, or without clang. */
char *source_expanded(const struct source *source, struct error *error);
