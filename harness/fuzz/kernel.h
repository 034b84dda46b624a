/* A generated kernel: a tree of parts, its variables, its inputs and its launch. It holds no pointer, so it
 * is copied by assignment and handed to a worker as bytes. */
#pragma once

#include "harness/base/types.h"

enum {
    MOST_PARTS = 4096,
    MOST_VARIABLES = 128,
    MOST_FUNCTIONS = 4,
    MOST_MEMBERS = 5,
    MOST_DATA = 1 << 14,
    MOST_LANES = 16,
    MOST_GROUP_ITEMS = 64, /* a set of work-items is the bits of a uint64_t */
};

struct fuzz_type {
    enum type scalar;
    int width;
};

#define INT_TYPE ((struct fuzz_type){I32, 1})
#define UINT_TYPE ((struct fuzz_type){U32, 1})

/* As bits, zero-extended. */
struct fuzz_value {
    uint64_t lanes[MOST_LANES];
};

/* The comments name the children. Only a call and an atomic have effects, and those stand alone or as the
 * value of an assignment to a whole variable. So the order of evaluation never matters. */
enum part_kind {
    PART_NOTHING, /* what is left of a deleted statement */
    PART_BLOCK,   /* statements */
    PART_CASE,    /* statements. `value` is its label, and `op` has the CASE_ bits */
    PART_ASSIGN,  /* a place or a swizzle of one; a value */
    PART_IF,      /* a condition; two blocks */
    PART_LOOP, /* the start of `variable`; a condition; its next value; a block. `op` is an enum loop_form */
    PART_SWITCH,  /* a selector; cases */
    PART_JUMP,    /* `op` is an enum jump; a helper's return has a value */
    PART_BARRIER, /* `op` has the FENCE_ bits */
    PART_ATOMIC,  /* a place; operands. `op` is an enum atomic */
    PART_CALL,    /* an argument for each parameter of the function number `op` */
    PART_ADDRESS, /* a place. A whole array stands for its first element */
    PART_LIST,    /* the first values of an array, or a value for each member of a struct */
    /* Expressions. */
    PART_LITERAL,   /* `value` in every lane */
    PART_VECTOR,    /* pieces, or one scalar for all lanes */
    PART_PLACE,     /* `variable`, or its `member`; an index, if it is an element */
    PART_SWIZZLE,   /* a vector. `value` has four bits for each lane that is taken */
    PART_POSITION,  /* `op` is an enum position */
    PART_OPERATION, /* operands. `op` is an enum fuzz_op; a conversion has its mode in `value` */
};

enum { CASE_FALLS_THROUGH = 1, CASE_DEFAULT = 2 };
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2 };
enum loop_form { LOOP_FOR, LOOP_DO };
enum jump { JUMP_BREAK, JUMP_CONTINUE, JUMP_GOTO /* past the outermost loop */, JUMP_RETURN, JUMP_COUNT };
/* All count through the dimensions in one row. Work-items are numbered group by group. */
enum position { AT_ITEM, AT_GROUP, AT_SIZE, AT_ID, AT_X, AT_Y, POSITION_COUNT };
/* Up to ATOMIC_XCHG, several of one kind give the same in any order. */
enum atomic {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_INC,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_XCHG,
    ATOMIC_CMPXCHG,
    ATOMIC_COUNT
};

enum { WHOLE_STRUCT = -1 };

/* Parts are named by their numbers. Number 0 is none. */
struct part {
    enum part_kind kind;
    int op, variable, member;
    struct fuzz_type type;
    uint64_t value;
    int first, next; /* child, sibling */
};

enum storage { IN_PRIVATE, IN_LOCAL, IN_OUTPUT, IN_INPUT, IN_ARGUMENT };
enum role { ROLE_PLAIN, ROLE_COUNTER, ROLE_PARAMETER, ROLE_POINTER /* a parameter too */ };
enum { PER_ITEM = -1 }; /* a length: the work-items of a group in local memory, and else of the launch */

/* Of a pointer, all but the role describe what it points to. */
struct variable {
    enum storage storage;
    enum role role;
    struct fuzz_type type;
    int length; /* 0 unless it is an array */
    bool is_struct, is_volatile;
    bool uniform; /* the generator means it to be the same in a whole group */
    int function;
    int start;      /* the part that initializes a private one, if any does. An output starts as zeros */
    int data, rows; /* of an input or argument: its values, which repeat, in the kernel's `data` */
};

struct fuzz_function {
    int body, result; /* the kernel, which is function 0, has no result */
    bool synchronizes, is_opaque /* noinline */;
};

struct fuzz_kernel {
    unsigned flags; /* in force: see enum flag */
    unsigned dimensions;
    int local[3], groups[3];
    bool requires_size; /* by an attribute */
    struct fuzz_function functions[MOST_FUNCTIONS];
    struct variable members[MOST_MEMBERS]; /* of its one struct type */
    struct variable variables[MOST_VARIABLES];
    struct part parts[MOST_PARTS];
    uint64_t data[MOST_DATA];
    int function_count, member_count, variable_count, part_count, data_count;
};

#define EACH_PART(child, kernel, parent)                                                                     \
    for (int(child) = (kernel)->parts[parent].first; (child); (child) = (kernel)->parts[child].next)

static inline bool same_type(struct fuzz_type a, struct fuzz_type b) {
    return a.scalar == b.scalar && a.width == b.width;
}

static inline bool is_expression(const struct part *part) {
    return part->kind >= PART_LITERAL;
}

static inline int group_items(const struct fuzz_kernel *kernel) {
    return kernel->local[0] * kernel->local[1] * kernel->local[2];
}

static inline int launch_items(const struct fuzz_kernel *kernel) {
    return group_items(kernel) * kernel->groups[0] * kernel->groups[1] * kernel->groups[2];
}

static inline bool is_kernel_parameter(const struct variable *variable) {
    return variable->storage >= IN_OUTPUT;
}

/* 1 for what is no array. */
int elements_of(const struct fuzz_kernel *kernel, const struct variable *variable);
/* The variable or the member that a place names. */
const struct variable *place_target(const struct fuzz_kernel *kernel, const struct part *place);
int child_of(const struct fuzz_kernel *kernel, int parent, int place);

/* These return the new number. The caller sees to it that there is room. `child` may be 0. */
int add_part(struct fuzz_kernel *kernel, struct part part, int child);
int add_literal(struct fuzz_kernel *kernel, struct fuzz_type type, real value);
int add_position(struct fuzz_kernel *kernel, enum position position);
/* Of a whole variable if `index` is 0. */
int add_place(struct fuzz_kernel *kernel, int variable, int index);
int add_assignment(struct fuzz_kernel *kernel, int target, int value);
/* A statement that stores the value in a new output. */
int add_observation(struct fuzz_kernel *kernel, int value);
int add_variable(struct fuzz_kernel *kernel, struct variable variable);
int copy_part(struct fuzz_kernel *kernel, int part);
/* Returns `parent`. */
int append_child(struct fuzz_kernel *kernel, int parent, int child);
/* `old` keeps its number and its place among its siblings. By 0, it deletes a statement. */
void replace_part(struct fuzz_kernel *kernel, int old, int by);

/* What the kernel still reaches. All else is neither printed nor run. */
struct census {
    int order[MOST_PARTS], count; /* parents before children */
    int parent[MOST_PARTS], function[MOST_PARTS];
    bool live[MOST_PARTS];
    bool used[MOST_VARIABLES], used_members[MOST_MEMBERS], called[MOST_FUNCTIONS];
    bool positions[MOST_FUNCTIONS][POSITION_COUNT];
};

/* The caller frees it. */
struct census *census_of(const struct fuzz_kernel *kernel);
/* The nearest part of this kind around `part` in its function, or 0. */
int enclosing(const struct fuzz_kernel *kernel, const struct census *census, int part, enum part_kind kind);
/* The first parameter of a function after the variable `after`, which may be -1; else -1. */
int next_parameter(const struct fuzz_kernel *kernel, int function, int after);
/* Whether the part is written to or pointed at, and so cannot give way to a mere value. */
bool is_target(const struct fuzz_kernel *kernel, const struct census *census, int part);
