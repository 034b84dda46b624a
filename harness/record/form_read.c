/* Fills values by their forms from the events of yajl, a streaming parser: no tree is built. A field that no
 * row fits is kept as text. An item of a list that does not fit stays blank. */
#include <errno.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "harness/record/form.h"

enum json_token { JSON_IS_NULL, JSON_IS_BOOL, JSON_IS_NUMBER, JSON_IS_STRING, JSON_IS_OBJECT, JSON_IS_ARRAY };

/* An object or array that is being read. */
struct open_value {
    const struct json_form *form;
    char *value;
    size_t next; /* the row that is likely to come */
};

enum { DEEPEST_FORM = 12 };

struct form_reader {
    struct form_reading *reading;
    struct open_value open[DEEPEST_FORM]; /* the first stands for the value as a whole */
    size_t depth;
    struct text key, scalar;
    struct text
        kept[DEEPEST_FORM]; /* by depth, an object's unknown fields so far; the first is for a FORM_RAW */
    /* While a value is taken as text: how deep within it, and where the text goes, if anywhere. */
    size_t raw_depth;
    struct text *raw;
    char **raw_member; /* of a FORM_RAW */
};

static size_t place_of_name(const struct json_form *form, const char *name) {
    size_t place = 0;
    while (place < form->count && strcmp(form->names[place], name) != 0)
        place++;
    return place;
}

static void add_name(const struct json_form *form, struct form_name_set *set, const char *name) {
    const size_t place = place_of_name(form, name);
    if (place < form->count)
        set->bits |= 1U << place;
    else
        strings_add(&set->others, name);
}

/* 1e3 and 1000.0 are whole too: tools that edit JSON write such numbers. */
static bool parse_integer(const struct json_form *form, const char *digits, int64_t *integer) {
    char *end;
    *integer = strtoll(digits, &end, 10);
    if (*end) {
        const double number = strtod(digits, NULL);
        if (number != floor(number) || fabs(number) >= 0x1p63)
            return false;
        *integer = (int64_t)number;
    }
    return form->size == sizeof *integer || *integer == (int)*integer;
}

static bool fits(const struct json_form *form, enum json_token token, const char *scalar) {
    switch (form->kind) {
    case FORM_RAW:
        return true;
    case FORM_TEXT:
        return token == JSON_IS_STRING;
    case FORM_NAME:
        return token == JSON_IS_STRING && place_of_name(form, scalar) < form->count;
    case FORM_BOOL:
        return token == JSON_IS_BOOL;
    case FORM_NUMBER:
        return token == JSON_IS_NUMBER;
    case FORM_INTEGER:
        return token == JSON_IS_NUMBER && parse_integer(form, scalar, &(int64_t){0});
    case FORM_POINTER:
        return fits(form->item, token, scalar);
    case FORM_OBJECT:
    case FORM_MAP:
        return token == JSON_IS_OBJECT;
    default:
        return token == JSON_IS_ARRAY;
    }
}

static char *pointee(const struct json_form *form, char *value) {
    if (form->kind != FORM_POINTER)
        return value;
    if (!*(char **)value)
        *(char **)value = form_new(form->item);
    return *(char **)value;
}

/* The row for the key just read, if its form fits; null fits all. */
static const struct json_field *find_row(const struct form_reader *reader, const struct json_form *form,
                                         size_t first, enum json_token token) {
    for (size_t tried = 0, i = first; tried < form->count; tried++, i++) {
        const struct json_field *row = &form->fields[i < form->count ? i : i - form->count];
        if (row->key && *row->key == *reader->key.data && strcmp(row->key, reader->key.data) == 0 &&
            (token == JSON_IS_NULL || fits(row->form, token, reader->scalar.data)))
            return row;
    }
    return NULL;
}

/* Where the value of an object's field goes; no form if nowhere. */
static struct open_value place_of_field(struct form_reader *reader, struct open_value *object,
                                        enum json_token token) {
    const struct json_form *form = object->form;
    const struct json_field *row = find_row(reader, form, object->next, token),
                            *last = &form->fields[form->count - 1];
    if (row) {
        object->next = (size_t)(row - form->fields) + 1;
        if (reader->depth == 2 && token != JSON_IS_NULL)
            reader->reading->rows_seen |= 1U << (object->next - 1) % 32;
        return (struct open_value){row->bulky && reader->reading->lean ? NULL : row->form,
                                   object->value + row->offset, 0};
    }
    for (const struct json_field *part = form->fields; part <= last; part++) {
        const struct json_form *inner = part->form->kind == FORM_POINTER ? part->form->item : part->form;
        if (!part->key && inner->kind == FORM_OBJECT && (row = find_row(reader, inner, 0, token)))
            return (struct open_value){row->form,
                                       pointee(part->form, object->value + part->offset) + row->offset, 0};
    }
    return (struct open_value){last->form->kind == FORM_UNKNOWN ? last->form : NULL,
                               object->value + last->offset, 0};
}

static struct open_value place_of_value(struct form_reader *reader, enum json_token token) {
    struct open_value *around = &reader->open[reader->depth - 1];
    const struct json_form *form = around->form;
    if (reader->depth == 1)
        return *around;
    if (form->kind == FORM_OBJECT)
        return place_of_field(reader, around, token);
    if (form->kind == FORM_LIST)
        return (struct open_value){form->item, form_append(form->item, around->value), 0};
    if (form->kind == FORM_MAP) {
        char *entry = form_append(form->item, around->value);
        replace_text((char **)entry, duplicate(reader->key.data));
        return (struct open_value){form->item->fields[1].form, entry + form->item->fields[1].offset, 0};
    }
    if (form->kind == FORM_TUPLE && around->next < form->count) {
        const struct json_field *row = &form->fields[around->next++];
        return (struct open_value){row->form, around->value + row->offset, 0};
    }
    if (form->kind == FORM_NAME_SET && token == JSON_IS_STRING)
        add_name(form, (struct form_name_set *)around->value, reader->scalar.data);
    return (struct open_value){0};
}

static void add_raw(struct form_reader *reader, const char *piece, bool is_string) {
    if (reader->raw && is_string)
        json_put_string(reader->raw, piece);
    else if (reader->raw)
        json_put(reader->raw, piece, strlen(piece));
    if (reader->raw_member && reader->raw_depth == 0)
        replace_text(reader->raw_member, text_take(reader->raw));
}

static void begin_raw(struct form_reader *reader, struct open_value place) {
    const bool unknown = place.form && place.form->kind == FORM_UNKNOWN;
    reader->raw_member = place.form && place.form->kind == FORM_RAW ? (char **)place.value : NULL;
    reader->raw = unknown ? &reader->kept[reader->depth - 1] : reader->raw_member ? reader->kept : NULL;
    if (unknown) {
        add_raw(reader, reader->key.data, true);
        add_raw(reader, ":", false);
    }
}

static void store(struct form_reader *reader, const struct json_form *form, char *value) {
    const char *scalar = reader->scalar.data;
    int64_t integer = *scalar == 't';
    if (form->kind == FORM_TEXT) {
        replace_text((char **)value, *scalar || form->nullable ? duplicate(scalar) : NULL);
    } else if (form->kind == FORM_NUMBER) {
        *(double *)value = strtod(scalar, NULL);
    } else if (form->kind == FORM_POINTER) {
        store(reader, form->item, pointee(form, value));
    } else if (form->kind >= FORM_NAME_SET) {
        reader->open[reader->depth++] = (struct open_value){form, value, 0};
    } else {
        if (form->kind == FORM_INTEGER)
            parse_integer(form, scalar, &integer);
        form_set_integer(form, value, form->names ? (int64_t)place_of_name(form, scalar) : integer);
    }
}

static void keep_bytes(struct text *text, const void *bytes, size_t length) {
    text->length = 0;
    text_add_bytes(text, bytes, length);
}

static int on_value(struct form_reader *reader, enum json_token token, const void *bytes, size_t length) {
    keep_bytes(&reader->scalar, bytes, length);
    if (reader->raw_depth == 0) {
        const struct open_value place = place_of_value(reader, token);
        if (place.form && place.form->kind != FORM_RAW && place.form->kind != FORM_UNKNOWN &&
            fits(place.form, token, reader->scalar.data)) {
            store(reader, place.form, place.value);
            return true;
        }
        begin_raw(reader, place);
    }
    reader->raw_depth += token >= JSON_IS_OBJECT;
    add_raw(reader, reader->scalar.data, token == JSON_IS_STRING);
    return true;
}

static int on_end(struct form_reader *reader, const char *bracket) {
    if (reader->raw_depth) {
        reader->raw_depth--;
        add_raw(reader, bracket, false);
        return true;
    }
    const struct open_value *ended = &reader->open[--reader->depth];
    struct text *unknown = &reader->kept[reader->depth];
    if (unknown->length)
        replace_text((char **)(ended->value + ended->form->fields[ended->form->count - 1].offset),
                     text_take(unknown));
    if (ended->form->derive)
        ended->form->derive(ended->value);
    return true;
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    struct form_reader *reader = context;
    keep_bytes(&reader->key, key, length);
    if (reader->raw_depth) {
        add_raw(reader, reader->key.data, true);
        add_raw(reader, ":", false);
    }
    return true;
}

static int on_null(void *reader) {
    return on_value(reader, JSON_IS_NULL, "null", 4);
}

static int on_bool(void *reader, int value) {
    return on_value(reader, JSON_IS_BOOL, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *reader, const char *digits, size_t length) {
    return on_value(reader, JSON_IS_NUMBER, digits, length);
}

static int on_string(void *reader, const unsigned char *string, size_t length) {
    return on_value(reader, JSON_IS_STRING, string, length);
}

static int on_object(void *reader) {
    return on_value(reader, JSON_IS_OBJECT, "{", 1);
}

static int on_array(void *reader) {
    return on_value(reader, JSON_IS_ARRAY, "[", 1);
}

static int on_object_end(void *reader) {
    return on_end(reader, "}");
}

static int on_array_end(void *reader) {
    return on_end(reader, "]");
}

static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                         .yajl_boolean = on_bool,
                                         .yajl_number = on_number,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_object,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_object_end,
                                         .yajl_start_array = on_array,
                                         .yajl_end_array = on_array_end};

static void finish(struct form_reader *reader, yajl_handle parser) {
    const struct open_value *outermost = &reader->open[2];
    if (reader->depth > 2 && outermost->form->kind == FORM_LIST) {
        struct form_list *list = (struct form_list *)outermost->value;
        const struct json_form *item = outermost->form->item;
        reader->reading->within = list;
        if (reader->depth > 3)
            form_free(item, list->items + --list->count * item->size);
    }
    free(reader->key.data);
    free(reader->scalar.data);
    for (size_t i = 0; i < DEEPEST_FORM; i++)
        free(reader->kept[i].data);
    yajl_free(parser);
}

bool form_read(const struct json_form *form, void *value, const char *json, size_t length) {
    struct form_reader reader = {
        .reading = &(struct form_reading){0}, .open = {{form, value, 0}}, .depth = 1};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    const bool ok = yajl_parse(parser, (const unsigned char *)json, length) == yajl_status_ok &&
                    yajl_complete_parse(parser) == yajl_status_ok;
    finish(&reader, parser);
    return ok;
}

static bool fail_to_parse(yajl_handle parser, size_t passed, struct error *error) {
    char *words = (char *)yajl_get_error(parser, false, NULL, 0);
    const char *cause =
        strstr(words, "trailing garbage") ? "more text follows the document" : strchr(words, ' ');
    cause += starts_with(cause, " error: ") ? strlen(" error: ") : 0;
    fail(error, "not valid JSON at byte %zu: %.*s", passed + yajl_get_bytes_consumed(parser),
         (int)strcspn(cause, "\n"), cause);
    yajl_free_error(parser, (unsigned char *)words);
    return false;
}

bool form_read_file(const struct json_form *form, void *value, FILE *file, struct form_reading *reading,
                    struct error *error) {
    enum { PIECE = 1 << 20 };
    struct form_reader reader = {.reading = reading, .open = {{form, value, 0}}, .depth = 1};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    unsigned char *piece = reallocate(NULL, PIECE, 1);
    size_t passed = 0;
    bool ok = true;
    for (size_t length; ok && !feof(file) && !ferror(file); passed += length) {
        length = fread(piece, 1, PIECE, file);
        if (passed == 0 && length >= 3 &&
            memcmp(piece, "\xef\xbb\xbf", 3) == 0) /* an editor's byte order mark */
            memset(piece, ' ', 3);
        ok = ferror(file) ? fail(error, "%s", strerror(errno))
                          : yajl_parse(parser, piece, length) == yajl_status_ok ||
                                fail_to_parse(parser, passed, error);
    }
    reading->truncated = ok && yajl_complete_parse(parser) != yajl_status_ok;
    if (reading->truncated && reader.scalar.data)
        fail(error, "the file is truncated: it ends after %zu bytes, in the middle of its JSON", passed);
    else if (reading->truncated)
        fail(error, "the file is empty");
    finish(&reader, parser);
    free(piece);
    return ok && !reading->truncated;
}
