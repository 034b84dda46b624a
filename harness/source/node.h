/* The syntax tree as clgauge-clang hands it over: a tree_header, the nodes, their strings, and the text. */
#pragma once

#include "harness/base/types.h"

/* Its exit status. For all but the first, the cause is on standard error. */
enum clang_status {
    CLANG_DONE = 0,
    CLANG_REJECTS = 1,
    CLANG_PAST_LIMIT = 2,
    CLANG_MISSING = 127 /* the loader's too */
};

enum { CLANG_MAX_SECONDS = 10, CLANG_MAX_GIB = 4, CLANG_MAX_TEXT_MIB = 16 /* after preprocessing */ };

enum address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL };

enum type_class { CLASS_OTHER, CLASS_NUMBER, CLASS_RECORD, CLASS_IMAGE, CLASS_SAMPLER };

/* Without typedefs. Of a pointer or an array, all but `indirections` describe what is at the end of it. */
struct node_type {
    enum type_class kind;
    enum type scalar;
    int width;        /* 1 for a scalar */
    int indirections; /* pointers, and an array if it is outermost */
    enum address_space space;
    bool is_const;
    unsigned scalars; /* 1 << type for each type within; 1 << TYPE_COUNT if more than those sets the layout */
    uint32_t name;    /* a string, for all but numbers */
    uint32_t record;  /* the same for one struct or union, else 0 */
    uint32_t size;    /* bytes; 0 if it is not known */
};

enum node_kind {
    NODE_OTHER,
    NODE_FUNCTION,  /* `text` is its declaration, with the arguments of attributes worked out */
    NODE_PARAMETER, /* of a struct, `text` has a line for each field: name, type, width, length, offset */
    NODE_VARIABLE,  /* of an array, `value` is its length */
    NODE_MEMBER,
    NODE_NAME, /* declares a typedef, a tag or an enumerator */
    NODE_UNION,
    NODE_ATTRIBUTE,
    NODE_BLOCK,
    NODE_RETURN,
    NODE_ASSEMBLY,
    NODE_MENTION,   /* of a typedef or a tag, or of a member in an initializer */
    NODE_REFERENCE, /* to a variable, a function or an enumerator */
    NODE_LITERAL,   /* a number, with its `value` */
    NODE_MACRO,     /* one of the language's, such as FLT_MAX, with its `value` */
    NODE_SIZE,      /* sizeof, _Alignof or vec_step, with its `value` */
    NODE_CALL,      /* the children are the function and the arguments */
    NODE_OPERATOR,  /* unary or binary; `text` is its sign */
    NODE_CHOICE,    /* ?: */
    NODE_PART,      /* an element, a member or lanes: a[i], s.x, v.xy */
    NODE_LIST,      /* of initializers */
    NODE_COMPOUND,  /* a type and a list: (float2)(x, y) */
    NODE_PARENTHESES,
    NODE_CAST,
    NODE_CONVERSION, /* a cast that is not written */
    NODE_ERROR,      /* `text` is clang's message */
};

/* Children come before their parent, and a declaration before its uses. Errors come last. Node 0 is none. */
struct node {
    enum node_kind kind;
    uint32_t start, end, name; /* offsets into the preprocessed text */
    uint32_t first, last;      /* children */
    uint32_t next;             /* sibling */
    uint32_t declaration;      /* of what a reference, a mention or a call names; 0 for a built-in */
    uint32_t text, file;       /* strings, by their offsets */
    int line;                  /* the user's own */
    bool is_global;            /* declares a name outside of functions */
    struct node_type type;
    double value;
};

struct tree_header {
    size_t node_count, strings_size, text_size; /* the sizes count the last NUL */
};
