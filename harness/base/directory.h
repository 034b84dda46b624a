/* A directory for a command's output. */
#pragma once

#include "harness/base/text.h"

/* Makes it with its parents, unless it exists. False if files cannot be written there. */
bool directory_prepare(const char *path, struct error *error);
/* False if a file there whose name matches the glob `pattern` is an input of this command. */
bool directory_can_replace(const char *path, const char *pattern, struct error *error);
