/* The text of a kernel's printf, which a driver writes to the worker's standard output. */
#pragma once

enum { MOST_PRINTED = 64 << 20 }; /* bytes; the rest is dropped */

/* What OpenCL promises about a text. The calls of different work-items come in any order. */
enum printing {
    PRINTS_NOTHING,
    PRINTS_IN_ORDER, /* there is one work-item */
    PRINTS_LINES,    /* each call ends its line */
    PRINTS_PIECES,   /* so only the characters are certain */
};

/* Starts to catch it. Returns what printed_end needs. */
int printed_begin(void);
/* The text since then, for the caller to free. A NUL in it reads \0. */
char *printed_end(int former);
/* A copy that is the same for every order in which the text may come. */
char *printed_sorted(const char *text, enum printing printing);
