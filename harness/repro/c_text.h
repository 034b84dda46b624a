/* Strings and arrays as C source, and the fixed part of a standalone program. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"

/* The parts of standalone.c.in that a program needs. */
enum part {
    PART_LAUNCHES = 1 << 0,
    PART_REQUIRES = 1 << 1,
    PART_CLAIM = 1 << 2,
    PART_GUARDS = 1 << 3,
    PART_READS = 1 << 4,
    PART_COPIES = 1 << 5,
    PART_FILES = 1 << 6,
    PART_STEADY = 1 << 7,
    PART_EXPECTS = 1 << 8,
    PART_SLACK = 1 << 9,
    PART_IMAGES = 1 << 10,
    PART_SAMPLERS = 1 << 11,
    PART_VIEWS = 1 << 12,
    PART_UNSET = 1 << 13,
    PART_FIELDS = 1 << 14,
    PART_NORM = 1 << 15,
    PART_PRINTS = 1 << 16,
    PART_BUFFERS = 1 << 17,
    PART_SPIRV = 1 << 18,
    PART_LOCAL = 1 << 19,
};

/* Starts as {.directory = ...}. */
struct c_program {
    const char *directory; /* for arrays that are too long to write out */
    unsigned parts;
    struct text summary, data, loads, steps;
    struct strings arrays; /* the hashes of those so far, by number */
};

/* A literal, with a line for each of the string's. */
void c_add_string(struct text *text, const char *string);
/* Defines an array, unless there is an equal one. Its name is dataNUMBER. */
bool c_add_array(struct c_program *program, struct array array, size_t *number, struct error *error);
/* The whole program. The caller frees it. */
char *c_program_text(const struct c_program *program);
void c_program_free(struct c_program *program);
