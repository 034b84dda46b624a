/* Reading whole files, and replacing a file without ever leaving half of one. */
#pragma once

#include <stdio.h>

#include "harness/base/text.h"

/* The contents with a NUL after them, or NULL. `size` may be NULL. */
char *read_file(const char *path, size_t *size, struct error *error);

/* A file being written beside `path`, which takes its place only when complete. A path that is no
 * regular file, such as /dev/stdout, is written directly. */
struct replacement {
    FILE *stream;
    char *path, *temporary;
};

bool replacement_open(struct replacement *file, const char *path, struct error *error);
/* On failure the earlier file is intact. Either way `file` is closed. */
bool replacement_commit(struct replacement *file, struct error *error);
void replacement_discard(struct replacement *file);
/* Whether replacement_open would succeed. Changes nothing. */
bool can_replace(const char *path, struct error *error);

bool write_file(const char *path, const void *bytes, size_t size, struct error *error);
