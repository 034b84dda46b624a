/* Temporary files and directories that do not outlast a kill -9 for long. The maker holds a lock on each, and
 * a later clgauge removes those that nobody holds. */
#pragma once

#include <stdbool.h>

/* Makes a file, or a private directory, in `parent`. Returns a descriptor that keeps it from being swept, or
 * -1 with errno. `*path` is for the caller to free in either case. */
int temporary_create(const char *parent, bool is_directory, char **path);
/* With all that is in it. Follows no link. */
void temporary_remove(const char *path);
/* Removes what this user's killed processes have left in `parent`. */
void temporary_sweep(const char *parent);
