/* A reader of OpenCL C that knows the type of every expression, as far as the promotion needs it, and notes
 * how each token is to be rewritten. It assumes a source that compiles. Shared by the files of this
 * directory. */
#pragma once

#include "harness/source/preprocess.h"
#include "harness/source/signature.h"

enum form {
    FORM_UNKNOWN, /* also void, images and other opaque types */
    FORM_NUMBER,
    FORM_POINTER,
    FORM_ARRAY,
    FORM_FUNCTION,
    FORM_RECORD,
};

struct ctype {
    enum form form;
    enum type scalar;
    int width;
    const struct ctype *target; /* what is pointed to, held or returned */
    struct members *members;    /* of a record; a function's parameters */
    const char *name;           /* of a record or an unknown type; may be NULL */
    enum address_space space;
    bool is_const;
};

struct member {
    const struct token *token; /* its name; NULL if it has none */
    struct ctype type;
    struct member *next;
};

struct members {
    struct member *first, *last;
    size_t count;
    bool has_narrow;  /* a half or a float lies within */
    enum type common; /* of all scalars within, if the layout follows from them alone; else TYPE_COUNT */
};

/* What is known of a value from the literals that it is made of. */
struct constant {
    bool is_known;
    bool is_zero;
    bool is_inexact; /* as a double it is another number */
    bool is_shifter; /* adding it and taking it away again rounds a float to a whole number */
};

struct symbol {
    struct name *name;
    struct ctype type;
    struct constant initial;
    bool is_typedef, is_global;
    const char *renamed;
    struct symbol *hidden; /* the one that had this name before */
    struct symbol *older;  /* the one declared before */
};

/* One declaration or function at file scope. */
struct item {
    size_t first, end; /* tokens */
    struct name **uses;
    size_t use_count;
    const char *refusal; /* the first reason that it cannot be promoted, with its place */
    bool changed, needed, unreadable;
    bool adds_shifter, subtracts_shifter;
    const struct token *kernel; /* the name, if it defines a kernel */
    struct ctype type;
    size_t group_size[3];
};

struct item_link {
    size_t index;
    struct item_link *next;
};

struct parser {
    struct unit *unit;
    struct preprocessed input;
    const struct token *tokens;
    const char **rewritten; /* by token; NULL leaves it as it is */
    size_t place;
    int depth;
    bool reads_bodies;
    struct item *items; /* the last is being read */
    size_t item_count;
    struct symbol *newest;
    int scope;                /* 0 at file scope */
    size_t attribute_count;   /* so far */
    struct ctype return_type; /* of the function being read */
};

/* An expression: the tokens from `first` up to `end`. */
struct value {
    struct ctype type;
    struct constant constant;
    size_t first, end;
};

/* parser.c: the cursor, symbols, edits and refusals. */
struct parser parse_source(struct unit *unit, bool reads_bodies);
void parser_free(struct parser *parser);
/* TOKEN_END past the end, and after a failure. */
const struct token *ahead(const struct parser *parser, size_t distance);
const struct token *advance(struct parser *parser);
bool accept_token(struct parser *parser, const char *text);
void expect_token(struct parser *parser, const char *text);
bool at_end(const struct parser *parser);
void report_unexpected(struct parser *parser);
/* From an opening bracket to just after its partner. */
void skip_brackets(struct parser *parser);
/* Every recursion passes between these two. */
void descend(struct parser *parser);
void ascend(struct parser *parser);

struct item *current_item(const struct parser *parser);
struct symbol *declare(struct parser *parser, struct name *name, struct ctype type);
/* NULL if the name is not declared. Notes that the current item needs it. */
struct symbol *use_symbol(struct parser *parser, struct name *name);
/* Returns what close_scope takes. */
struct symbol *open_scope(struct parser *parser);
void close_scope(struct parser *parser, const struct symbol *mark);

void replace_token(struct parser *parser, size_t place, const char *text);
/* Replaces the tokens of `whole` with `pattern`, in which $1 to $9 are `parts` as they have been rewritten.
 */
void rewrite(struct parser *parser, const struct value *whole, const char *pattern,
             const struct value *parts);
/* Puts text around a value. */
void wrap(struct parser *parser, const struct value *value, const char *before, const char *after);
void refuse(struct parser *parser, const struct token *at, const char *pattern, ...) PRINTF_LIKE(3, 4);
/* A string that lasts as long as the parser. */
#define KEPT(parser, ...) unit_keep((parser)->unit, format(__VA_ARGS__))

/* ctype.c */
struct ctype number_type(enum type scalar, int width);
struct ctype derived_type(struct parser *parser, enum form form, struct ctype target);
/* Reads a name such as float4 from the start of `text`. Returns what follows it, or NULL. */
const char *read_number_type(const char *text, struct ctype *type);
/* "" for 1. */
const char *width_suffix(int width);
/* Whether it is a half or a float, or a vector of them. */
bool is_narrow(const struct ctype *type);
/* Whether one lies within it or, for `reaches_narrow`, behind it. */
bool holds_narrow(const struct ctype *type);
bool reaches_narrow(const struct ctype *type);
bool is_address(const struct ctype *type);
/* The one type of all scalars within; TYPE_COUNT if there is none. */
enum type common_scalar(const struct ctype *type);
void add_member(struct parser *parser, struct members *members, const struct token *token, struct ctype type);
/* NULL if the type is no record, or has no such member. */
const struct member *member_named(const struct ctype *type, const struct name *name);
/* Of arithmetic on the two. */
struct ctype common_type(const struct ctype *a, const struct ctype *b);
/* Refuses a conversion, written or implied, that lets memory be read as another type. */
void check_conversion(struct parser *parser, const struct ctype *to, const struct value *from);

/* declaration.c */
bool starts_declaration(const struct parser *parser, size_t distance);
void parse_declaration(struct parser *parser);
struct ctype parse_type_name(struct parser *parser);
struct constant parse_initializer(struct parser *parser, const struct ctype *type);
void skip_attributes(struct parser *parser);

/* statement.c. Returns the type of the last statement, if that is an expression. */
struct ctype parse_block(struct parser *parser);

/* expression.c */
struct value parse_expression(struct parser *parser);
struct value parse_assignment(struct parser *parser);
/* A comparison of `compared` vectors gives lanes as wide as theirs. Keeps them as they were before the
 * promotion, and returns the type of `result`. */
struct ctype keep_truth_width(struct parser *parser, const struct value *result,
                              const struct ctype *compared);
/* Widens the lanes of a mask that chooses between `chosen` values. */
void widen_mask(struct parser *parser, const struct value *mask, const struct ctype *chosen);

/* builtin.c: the type of a call of a function that the source does not declare. */
struct ctype call_builtin(struct parser *parser, const struct value *whole, const struct value *arguments,
                          size_t count);
/* Whether the promotion may put a call of this name into the source. */
bool is_rewrite_target(const char *name);
