/* A form says how a C value is kept as JSON. The form of a struct is a table with a row for each member, and
 * that one table drives its reading, writing, copying and freeing.
 *
 * A value that is absent from the JSON is blank, and a blank one is left out of it. Blank are "", false, an
 * empty list, a NULL pointer, NAN, 0 in a count, and NO_INDEX in an int64_t. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

enum { NO_INDEX = -1 };

/* Blank strings share their memory, so a member is released by this and never by free(). Takes over `text`,
 * which may be NULL for "". */
void replace_text(char **member, char *text);

enum form_kind {
    FORM_TEXT,
    FORM_RAW,     /* a string that holds a JSON value of any shape */
    FORM_UNKNOWN, /* a string that keeps the fields for which a table has no row; the table's last row */
    FORM_BOOL,
    FORM_INTEGER,
    FORM_NUMBER,
    FORM_NAME,     /* an enum */
    FORM_NAME_SET, /* see struct form_name_set */
    FORM_OBJECT,
    FORM_TUPLE,   /* a struct as an array */
    FORM_LIST,    /* a pointer that APPEND sizes, and straight after it the count */
    FORM_MAP,     /* a list of tuples (key, value) as an object */
    FORM_POINTER, /* to one value, or NULL */
};

struct json_form {
    enum form_kind kind;
    size_t size;
    double blank;  /* of a number, an integer, a bool or a name */
    bool nullable; /* of a text: NULL is blank, and "" is a value */
    const struct json_form *item;
    const struct json_field *fields;
    const char *const *names;
    size_t count;                /* of fields or names */
    void (*derive)(void *value); /* of an object: fills the members that follow from those just read */
};

struct json_field {
    /* Without one, an object's fields stand among its owner's, and any other member is not in the JSON.
     * Of two rows with one key, the one whose form fits the value reads it. */
    const char *key;
    size_t offset;
    const struct json_form *form;
    bool (*shown)(const void *owner); /* when it is written though it is blank */
    bool bulky;                       /* a lean reading leaves it blank */
};

extern const struct json_form form_text, form_nullable_text, form_raw, form_unknown, form_bool, form_int,
    form_id, form_count, form_index, form_number, form_strings;

bool always(const void *owner);

/* Rows, for a file that defines OWNER as the struct. The member's type gives the form. */
#define FORM_OF(member)                                                                                      \
    _Generic(((OWNER *)0)->member, char *: &form_text, const char *: &form_text, bool: &form_bool,           \
        int: &form_int, unsigned: &form_int, uint64_t: &form_count, int64_t: &form_index,                    \
        double: &form_number, struct strings: &form_strings)
#define ROW_AS(name, member, its_form) .key = (name), .offset = offsetof(OWNER, member), .form = (its_form)
#define ROW_NAMED(name, member) ROW_AS(name, member, FORM_OF(member))
#define ROW(member) ROW_NAMED(#member, member)
#define UNKNOWN_FIELDS ROW_AS(NULL, unknown, &form_unknown)

#define FORM(...) (&(const struct json_form){__VA_ARGS__})
#define TABLE(its_kind, rows)                                                                                \
    .kind = (its_kind), .size = sizeof(OWNER), .fields = (rows), .count = COUNT_OF(rows)
#define LIST_OF(form) FORM(.kind = FORM_LIST, .size = sizeof(struct form_list), .item = (form))
#define MAP_OF(form) FORM(.kind = FORM_MAP, .size = sizeof(struct form_list), .item = (form))
#define POINTER_TO(form) FORM(.kind = FORM_POINTER, .size = sizeof(void *), .item = (form))
#define NAMES(its_kind, list)                                                                                \
    .kind = (its_kind), .size = sizeof(int), .names = (list), .count = COUNT_OF(list)

struct form_list {
    char *items;
    size_t count;
};

/* Two members in a row. `others` needs a row of its own, without a key. */
struct form_name_set {
    unsigned bits;         /* one for each name */
    struct strings others; /* the names of a later release */
};

/* Makes uninitialized memory blank. */
void form_init(const struct json_form *form, void *value);
/* A blank value on the heap. */
void *form_new(const struct json_form *form) __attribute__((returns_nonnull));
/* Appends a blank item to a list. */
void *form_append(const struct json_form *item, void *list) __attribute__((returns_nonnull));
/* Appends an item that owns all that it points to. */
void form_append_copy(const struct json_form *item, void *list, const void *value);
/* Makes a shallow copy own all that it points to. */
void form_own(const struct json_form *form, void *value);
/* Leaves it blank. */
void form_free(const struct json_form *form, void *value);
bool form_is_blank(const struct json_form *form, const void *value);
/* A bool, an integer or an enum of the form's size. */
int64_t form_integer(const struct json_form *form, const void *value);
void form_set_integer(const struct json_form *form, void *value, int64_t integer);

/* JSON on one line, numbers to nine digits, and bytes that are not UTF-8 as \xNN. The caller frees it. */
char *form_write(const struct json_form *form, const void *value);
/* The same as a tree, to nest in other JSON. */
json_t *form_to_json(const struct json_form *form, const void *value);
/* Appends a piece of JSON, after a comma if one is due. */
void json_put(struct text *json, const char *piece, size_t length);
void json_put_string(struct text *json, const char *string);

/* How the reading of a file went. */
struct form_reading {
    bool lean;          /* given: see json_field.bulky */
    unsigned rows_seen; /* a bit for each row of the outermost table */
    const void *within; /* the outermost list in which it failed; an unfinished item is taken off it */
    bool truncated;
};

/* These read an object into a blank `value`, which holds what came before the fault if they fail. */
bool form_read(const struct json_form *form, void *value, const char *json, size_t length);
bool form_read_file(const struct json_form *form, void *value, FILE *file, struct form_reading *reading,
                    struct error *error);
