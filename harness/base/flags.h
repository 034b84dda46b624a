/* Flag sets: build options as clBuildProgram takes them, plus the words contract-off and spirv. "" is none.
 */
#pragma once

#include "harness/base/text.h"

enum flag {
    FLAG_MAD_ENABLE = 1 << 0,
    FLAG_OPT_DISABLE = 1 << 1,
    FLAG_ROUNDED_DIVIDE_SQRT = 1 << 2,
    FLAG_DENORMS_ARE_ZERO = 1 << 3,
    FLAG_NO_SIGNED_ZEROS = 1 << 4,
    FLAG_FINITE_MATH = 1 << 5,
    FLAG_UNSAFE_MATH = 1 << 6,
    FLAG_CONTRACT_OFF = 1 << 7,
    FLAG_SINGLE_CONSTANTS = 1 << 8,
    FLAG_ANY = (1 << 9) - 1, /* of those that a default set may have */
    FLAG_SPIRV = 1 << 9,
};

/* The flags in force under `set`, implied ones included. */
unsigned flags_in_force(const char *set);
/* The options of a set, one an item: `-D X` is one, and quotes hold blanks together. */
struct strings flags_split(const char *set);
/* The set with single blanks, and without `none` and repeats. */
char *flags_tidy(const char *set);
/* The same string for every order of the same flags. */
char *flags_key(const char *set);
/* A few characters for a column heading, such as mad+O0; NULL if the set holds an unknown option. */
char *flags_label(const char *set, bool shortest);
/* The set without the options that put only these flags in force. */
char *flags_without(const char *set, unsigned flags);
/* #define and #undef lines for the -D and -U among the options, which may be NULL. The caller frees them. */
char *option_macros(const char *options);

/* Adds a set unless the list has it, in any order of its flags. */
void flag_sets_add(struct strings *sets, const char *set);
/* Adds every combination of the options in `flags`. */
void flag_sets_add_matrix(struct strings *sets, const char *flags);
