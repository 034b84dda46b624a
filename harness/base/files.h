/* The one reader and the one writer of files. The reader notes what it opens, and the writer refuses to
 * replace any of that. A file is replaced whole or not at all. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "harness/base/text.h"

/* A stream for fclose, or NULL. */
FILE *open_input(const char *path, struct error *error);
/* The contents with a NUL after them, or NULL. `size` may be NULL. */
char *read_file(const char *path, size_t *size, struct error *error);
/* For a file that a library or another process reads for this command. */
void note_input(const char *path);
/* For a file that was read in order to write its successor, such as a baseline under --update-baseline. */
void forget_input(const char *path);
/* False, with a message, if writing `path` would replace an input, however it is spelt or linked. */
bool is_no_input(const char *path, struct error *error);
/* Changes with the contents of any file that has been read so far. */
uint64_t hash_of_inputs(void);
/* However the two are spelt or linked. False if either does not exist. */
bool is_same_file(const char *a, const char *b);

/* /dev/stdout, a pipe or the like: it is written directly, and cannot be read back. */
bool is_stream(const char *path);

/* A file being written beside `path`, which takes its place only when complete. */
struct replacement {
    FILE *stream;
    char *path, *temporary;
};

bool replacement_open(struct replacement *file, const char *path, struct error *error);
/* On failure the earlier file is intact. Either way `file` is closed. */
bool replacement_commit(struct replacement *file, struct error *error);
void replacement_discard(struct replacement *file);
/* Whether replacement_open would succeed: for refusing before the work. It also sweeps the file's folder. */
bool can_replace(const char *path, struct error *error);

/* For scratch files, which may be read and written by turns: it does replace an input. Ask can_replace
 * first if the path is the user's. */
bool write_file(const char *path, const void *bytes, size_t size, struct error *error);

/* Creates the file if need be and locks it, until the descriptor is closed; -1 on failure. Without `wait`,
 * a lock that another process holds is a failure. The holder may remove or replace the file. */
int lock_file(const char *path, bool wait, struct error *error);
