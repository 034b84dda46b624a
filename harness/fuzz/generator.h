/* What the parts of the generator share.
 *
 * No two draws may stand in one expression: C leaves their order open, and every compiler of clgauge must
 * give the same kernels. */
#pragma once

#include "harness/fuzz/generate.h"
#include "harness/fuzz/operations.h"
#include "harness/inputs/random.h"

enum { MOST_TYPES = 4, REMEMBERED = 8 };

/* Where code is being made. */
struct spot {
    int function, depth;
    bool uniform; /* all work-items of a group get here, or none */
    bool in_loop;
    bool may_leave; /* the innermost loop has no barrier, so work-items may leave it one by one */
    bool may_skip;  /* the same for the outermost */
    uint64_t counters[MOST_VARIABLES / 64]; /* bits: those of the loops around */
};

struct generator {
    struct fuzz_kernel *kernel;
    const struct kernel_kind *kind;
    struct random random;
    /* This kernel's mix. Leaving most things out makes the rest meet often enough to be optimized. */
    struct fuzz_type types[MOST_TYPES];
    int type_count;
    int operation_weights[DO_COUNT], statement_weights[STATEMENT_KINDS];
    int literal_share, repeat_share;
    int small_share, whole_share,
        special_share; /* of integers, of floats and of floats. All shares are in percent */
    /* Recent constants, and expressions, which are used again. */
    uint64_t constants[REMEMBERED];
    int expressions[REMEMBERED];
    int statements_left;
};

static inline bool chance(struct generator *generator, int percent) {
    return random_between(&generator->random, 0, 99) < percent;
}

static inline int below(struct generator *generator, int count) {
    return random_between(&generator->random, 0, count - 1);
}

/* For the end of a scope, whose counters they may name. */
static inline void forget_expressions(struct generator *generator) {
    memset(generator->expressions, 0, sizeof generator->expressions);
}

/* An index, as likely as its weight; -1 if all are 0. */
int pick_weighted(struct generator *generator, const int *weights, int count);
struct fuzz_type pick_type(struct generator *generator);
uint64_t pick_bits(struct generator *generator, enum type type);

/* Asks for an expression. */
struct wish {
    struct fuzz_type type;
    int depth;
    bool uniform; /* the same for all work-items of a group */
};

int make_expression(struct generator *generator, const struct spot *site, struct wish wish);
int make_condition(struct generator *generator, const struct spot *site, bool uniform);
int make_literal(struct generator *generator, struct fuzz_type type);
/* An element or member of the variable that holds a number or a vector. */
int make_place(struct generator *generator, const struct spot *site, int variable, bool uniform);
/* `count` lanes of a vector; distinct ones, if it is to be assigned to. */
int make_swizzle(struct generator *generator, int vector, int count, bool distinct);
int convert_to(struct generator *generator, int expression, struct fuzz_type type);
/* Combines two values of one type by an operation of the mix. */
int combine(struct generator *generator, int a, int b);
/* The result has the first operand's type, or is an int for a comparison. */
int add_binary(struct fuzz_kernel *kernel, enum fuzz_op op, int a, int b);
/* The same with a whole number. */
int add_with_number(struct fuzz_kernel *kernel, enum fuzz_op op, int a, int number);
bool is_in_scope(const struct generator *generator, const struct spot *site, int variable);

/* A block of about `count` statements. */
int make_block(struct generator *generator, struct spot site, int count);
/* An assignment to some private variable that takes in `value`, which may be 0. */
int make_assignment(struct generator *generator, const struct spot *site, int value);
/* Returns the number of a new counter, which is in scope at `site` from here on. */
int add_counter(struct generator *generator, struct spot *site, enum type type, bool uniform);
int add_loop(struct fuzz_kernel *kernel, int counter, int start, int condition, int next, int body);
int add_if(struct fuzz_kernel *kernel, int condition, int statement);
int add_block(struct fuzz_kernel *kernel, int statement);

/* These two return 0 where they cannot stand. */
int make_exchange(struct generator *generator, struct spot site);
int make_atomics(struct generator *generator, struct spot site);
/* Sets all local memory, and in the end shows what atomics have made of it. */
int make_first_stores(struct generator *generator, const struct spot *site);
int make_last_loads(struct generator *generator, const struct spot *site);
