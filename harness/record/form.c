/* Making, copying, freeing and writing values by their forms. */
#include "harness/record/form.h"

#include <inttypes.h>
#include <string.h>

const struct json_form form_text = {.kind = FORM_TEXT, .size = sizeof(char *)},
                       form_nullable_text = {.kind = FORM_TEXT, .size = sizeof(char *), .nullable = true},
                       form_raw = {.kind = FORM_RAW, .size = sizeof(char *)},
                       form_unknown = {.kind = FORM_UNKNOWN, .size = sizeof(char *)},
                       form_bool = {.kind = FORM_BOOL, .size = sizeof(bool)},
                       form_int = {.kind = FORM_INTEGER, .size = sizeof(int)},
                       form_id = {.kind = FORM_INTEGER, .size = sizeof(int), .blank = NO_INDEX},
                       form_count = {.kind = FORM_INTEGER, .size = sizeof(uint64_t)},
                       form_index = {.kind = FORM_INTEGER, .size = sizeof(int64_t), .blank = NO_INDEX},
                       form_number = {.kind = FORM_NUMBER, .size = sizeof(double), .blank = NAN},
                       form_strings = {.kind = FORM_LIST, .size = sizeof(struct strings), .item = &form_text};

static char blank_text[1];

void replace_text(char **member, char *text) {
    if (*member != blank_text)
        free(*member);
    *member = text ? text : blank_text;
}

bool always(const void *owner) {
    return owner != NULL;
}

int64_t form_integer(const struct json_form *form, const void *value) {
    return form->size == sizeof(bool)  ? *(const bool *)value
           : form->size == sizeof(int) ? *(const int *)value
                                       : *(const int64_t *)value;
}

void form_set_integer(const struct json_form *form, void *value, int64_t integer) {
    if (form->size == sizeof(bool))
        *(bool *)value = integer;
    else if (form->size == sizeof(int))
        *(int *)value = (int)integer;
    else
        *(int64_t *)value = integer;
}

static bool is_string(const struct json_form *form) {
    return form->kind <= FORM_UNKNOWN;
}

static bool is_list(const struct json_form *form) {
    return form->kind == FORM_LIST || form->kind == FORM_MAP;
}

static void each_member(const struct json_form *form, void *value,
                        void (*act)(const struct json_form *, void *)) {
    for (size_t i = 0; form->fields && i < form->count; i++)
        act(form->fields[i].form, (char *)value + form->fields[i].offset);
}

/* Of zeroed memory. */
static void set_blanks(const struct json_form *form, void *value) {
    if (is_string(form))
        *(char **)value = form->nullable ? NULL : blank_text;
    else if (form->kind == FORM_NUMBER)
        *(double *)value = form->blank;
    else if (form->blank != 0)
        form_set_integer(form, value, (int64_t)form->blank);
    else
        each_member(form, value, set_blanks);
}

void form_init(const struct json_form *form, void *value) {
    set_blanks(form, memset(value, 0, form->size));
}

void *form_new(const struct json_form *form) {
    void *value = allocate(1, form->size);
    set_blanks(form, value);
    return value;
}

void *form_append(const struct json_form *item, void *list) {
    struct form_list *to = list;
    to->items = grow(to->items, to->count, item->size);
    void *value = to->items + to->count++ * item->size;
    form_init(item, value);
    return value;
}

void form_append_copy(const struct json_form *item, void *list, const void *value) {
    form_own(item, memcpy(form_append(item, list), value, item->size));
}

void form_own(const struct json_form *form, void *value) {
    char **pointer = value;
    if (is_string(form)) {
        *pointer = !form_is_blank(form, value) ? duplicate(*pointer) : form->nullable ? NULL : blank_text;
    } else if (form->kind == FORM_POINTER && *pointer) {
        *pointer = memcpy(allocate(1, form->item->size), *pointer, form->item->size);
        form_own(form->item, *pointer);
    } else if (is_list(form)) {
        const struct form_list lent = *(struct form_list *)value;
        form_init(form, value);
        for (size_t i = 0; i < lent.count; i++)
            form_append_copy(form->item, value, lent.items + i * form->item->size);
    } else {
        each_member(form, value, form_own);
    }
}

static void release(const struct json_form *form, void *value) {
    if (is_string(form)) {
        replace_text(value, NULL);
    } else if (form->item) {
        char *items = *(char **)value;
        const size_t count = is_list(form) ? ((struct form_list *)value)->count : items != NULL;
        for (size_t i = 0; i < count; i++)
            release(form->item, items + i * form->item->size);
        free(items);
    } else {
        each_member(form, value, release);
    }
}

void form_free(const struct json_form *form, void *value) {
    release(form, value);
    form_init(form, value);
}

bool form_is_blank(const struct json_form *form, const void *value) {
    const char *const *pointer = value;
    if (is_string(form) || form->kind == FORM_POINTER)
        return !*pointer || (is_string(form) && !form->nullable && !**pointer);
    if (is_list(form))
        return ((const struct form_list *)value)->count == 0;
    if (form->kind == FORM_NUMBER)
        return isnan(*(const double *)value) || *(const double *)value == form->blank;
    if (!form->fields)
        return form_integer(form, value) == (int64_t)form->blank;
    for (size_t i = 0; i < form->count; i++)
        if (!form_is_blank(form->fields[i].form, (const char *)value + form->fields[i].offset))
            return false;
    return true;
}

void json_put(struct text *json, const char *piece, size_t length) {
    if (json->length && !strchr("{[:", json->data[json->length - 1]) && !strchr("}]:", *piece))
        text_add_bytes(json, ",", 1);
    text_add_bytes(json, piece, length);
}

static void put(struct text *json, const char *piece) {
    json_put(json, piece, strlen(piece));
}

/* Takes over `value`. */
static void put_by_jansson(struct text *json, json_t *value) {
    char *line = json_line(value);
    put(json, line);
    free(line);
    json_decref(value);
}

void json_put_string(struct text *json, const char *string) {
    const char *end = string;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        char *valid = valid_utf8(string);
        put_by_jansson(json, json_string_nocheck(valid));
        free(valid);
        return;
    }
    put(json, "\"");
    text_add_bytes(json, string, (size_t)(end - string));
    text_add_bytes(json, "\"", 1);
}

static void put_integer(struct text *json, int64_t integer) {
    char digits[24];
    json_put(json, digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, integer));
}

static void put_scalar(struct text *json, const struct json_form *form, const void *value) {
    if (form->kind == FORM_NUMBER) {
        const double number = *(const double *)value;
        if (fabs(number) < 1e9 && number == floor(number))
            put_integer(json, (int64_t)number);
        else
            put_by_jansson(json, json_real(number)); /* null unless it is finite */
    } else if (is_string(form)) {
        const char *text = form_is_blank(form, value) ? "" : *(const char *const *)value;
        if (form->kind == FORM_TEXT)
            json_put_string(json, text);
        else
            put(json, *text ? text : "null");
    } else if (form->kind == FORM_INTEGER) {
        put_integer(json, form_integer(form, value));
    } else if (form->kind == FORM_BOOL) {
        put(json, form_integer(form, value) ? "true" : "false");
    } else {
        json_put_string(json, form->names[form_integer(form, value)]);
    }
}

static void put_value(struct text *json, const struct json_form *form, const void *value);

static void put_fields(struct text *json, const struct json_form *form, const char *owner) {
    for (const struct json_field *row = form->fields; row < form->fields + form->count; row++) {
        const char *member = owner + row->offset;
        if (form->kind == FORM_OBJECT && !(row->shown && row->shown(owner)) &&
            form_is_blank(row->form, member))
            continue;
        if (row->key) {
            json_put_string(json, row->key);
            put(json, ":");
        }
        if (row->key || form->kind == FORM_TUPLE || row->form->kind == FORM_UNKNOWN)
            put_value(json, row->form, member);
        else if (row->form->kind == FORM_POINTER)
            put_fields(json, row->form->item, *(const char *const *)member);
        else if (row->form->kind == FORM_OBJECT)
            put_fields(json, row->form, member);
    }
}

static void put_items(struct text *json, const struct json_form *form, const struct form_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const char *item = list->items + i * form->item->size;
        if (form->kind == FORM_MAP) {
            put_value(json, &form_text, item);
            put(json, ":");
            put_value(json, form->item->fields[1].form, item + form->item->fields[1].offset);
        } else {
            put_value(json, form->item, item);
        }
    }
}

static void put_names(struct text *json, const struct json_form *form, const struct form_name_set *set) {
    for (size_t i = 0; i < form->count; i++)
        if (set->bits >> i & 1)
            json_put_string(json, form->names[i]);
    for (size_t i = 0; i < set->others.count; i++)
        json_put_string(json, set->others.items[i]);
}

static void put_value(struct text *json, const struct json_form *form, const void *value) {
    if (form->kind < FORM_NAME_SET) {
        put_scalar(json, form, value);
    } else if (form->kind == FORM_POINTER) {
        put_value(json, form->item, *(const void *const *)value);
    } else {
        const bool braces = form->kind == FORM_OBJECT || form->kind == FORM_MAP;
        put(json, braces ? "{" : "[");
        if (form->fields)
            put_fields(json, form, value);
        else if (is_list(form))
            put_items(json, form, value);
        else
            put_names(json, form, value);
        put(json, braces ? "}" : "]");
    }
}

char *form_write(const struct json_form *form, const void *value) {
    struct text json = {0};
    put_value(&json, form, value);
    return text_take(&json);
}

json_t *form_to_json(const struct json_form *form, const void *value) {
    char *text = form_write(form, value);
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    free(text);
    return json;
}
