/* NumPy's .npy format: a magic string, a version, a Python dictionary as a header, and the elements. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/data.h"

#define HAS_FIELDS                                                                                           \
    "the array has named fields; save one of them as an array of its own, or give a struct an array with "   \
    "its size in bytes"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

struct npy_form {
    enum type type; /* of a scalar, unless `extended` */
    bool extended;  /* NumPy's longdouble */
    bool boolean;
    bool has_fields;
    size_t size;  /* bytes of a scalar */
    size_t parts; /* scalars in an element: 2 if it is complex */
    bool swapped, fortran_order;
    size_t shape[DATA_MAX_DIMENSIONS];
    int dimensions;
};

struct cursor {
    const char *at, *end;
};

static bool take(struct cursor *cursor, const char *word) {
    while (cursor->at < cursor->end && isspace((unsigned char)*cursor->at))
        cursor->at++;
    size_t length = strlen(word);
    bool found = (size_t)(cursor->end - cursor->at) >= length && memcmp(cursor->at, word, length) == 0;
    cursor->at += found ? length : 0;
    return found;
}

enum { STRING_SIZE = 32 };

static bool take_string(struct cursor *cursor, char string[STRING_SIZE]) {
    if (!take(cursor, "'") && !take(cursor, "\""))
        return false;
    char quote = cursor->at[-1];
    size_t length = 0;
    for (; cursor->at < cursor->end && *cursor->at != quote; cursor->at++) {
        if (length + 1 == STRING_SIZE || !isprint((unsigned char)*cursor->at))
            return false;
        string[length++] = *cursor->at;
    }
    string[length] = '\0';
    return take(cursor, (char[]){quote, '\0'});
}

static bool take_shape(struct cursor *cursor, struct npy_form *form) {
    if (!take(cursor, "("))
        return false;
    for (form->dimensions = 0; !take(cursor, ")");) {
        const char *start = cursor->at;
        size_t extent = 0;
        for (; cursor->at < cursor->end && isdigit((unsigned char)*cursor->at); cursor->at++)
            extent = smaller(extent * 10 + (size_t)(*cursor->at - '0'), SIZE_MAX / 16);
        if (cursor->at == start || form->dimensions == DATA_MAX_DIMENSIONS)
            return false;
        form->shape[form->dimensions++] = extent;
        take(cursor, "L"); /* Python 2 */
        if (!take(cursor, ","))
            return take(cursor, ")");
    }
    return true;
}

static bool read_dtype(const char *dtype, struct npy_form *form, struct error *error) {
    const char *kind = dtype + (*dtype && strchr("<>|=", *dtype));
    char *end = NULL;
    size_t size = *kind && isdigit((unsigned char)kind[1]) ? strtoul(kind + 1, &end, 10) : 0;
    form->swapped = *dtype == (HOST_IS_BIG_ENDIAN ? '<' : '>');
    form->parts = *kind == 'c' && size % 8 == 0 ? 2 : 1;
    form->size = size /= form->parts;
    bool is_float = *kind == 'f' || form->parts == 2,
         usual = size == 1 || size == 2 || size == 4 || size == 8;
    form->boolean = *kind == 'b' && size == 1;
    form->extended = is_float && size == 16;
    if (end && !*end && is_float && size > 1 && (usual || form->extended))
        form->type = size == 2 ? F16 : size == 4 ? F32 : F64;
    else if (end && !*end && usual && (*kind == 'i' || *kind == 'u' || form->boolean))
        form->type = integer_type((int)size, *kind == 'i');
    else
        return fail(error, "dtype '%s' does not hold numbers; convert the array with astype()", dtype);
    return true;
}

/* From the inside of the list of fields to its end. False unless their bytes can be used as they are. */
static bool take_fields(struct cursor *cursor) {
    for (int depth = 1; cursor->at < cursor->end;) {
        const char sign = *cursor->at++;
        depth += (sign == '[') - (sign == ']');
        if (depth == 0 || sign == (HOST_IS_BIG_ENDIAN ? '<' : '>') || (sign == '|' && take(cursor, "O")))
            return depth == 0;
    }
    return false;
}

static bool read_header(struct cursor cursor, struct npy_form *form, struct error *error) {
    char key[STRING_SIZE], dtype[STRING_SIZE] = "";
    bool has_order = false, has_shape = false, ok = take(&cursor, "{");
    while (ok && !take(&cursor, "}")) {
        ok = take_string(&cursor, key) && take(&cursor, ":");
        if (ok && strcmp(key, "descr") == 0 && take(&cursor, "[")) {
            form->has_fields = true;
            strcpy(dtype, "u1");
            if (!take_fields(&cursor))
                return fail(error, HAS_FIELDS);
        } else if (ok && strcmp(key, "descr") == 0) {
            ok = take_string(&cursor, dtype);
        } else if (ok && strcmp(key, "fortran_order") == 0) {
            form->fortran_order = take(&cursor, "True");
            ok = has_order = form->fortran_order || take(&cursor, "False");
        } else {
            ok = has_shape = ok && strcmp(key, "shape") == 0 && take_shape(&cursor, form);
        }
        take(&cursor, ",");
    }
    if (!ok || !*dtype || !has_order || !has_shape)
        return fail(
            error,
            "the header is damaged: it should give descr, fortran_order and a shape of up to %d dimensions",
            DATA_MAX_DIMENSIONS);
    return read_dtype(dtype, form, error);
}

/* Returns the offset of the elements, or 0. */
static size_t read_form(const uint8_t *bytes, size_t size, struct npy_form *form, struct error *error) {
    if (size < MAGIC_SIZE + 2 || memcmp(bytes, magic, MAGIC_SIZE) != 0)
        return fail(error, "this is not a .npy file; write one with numpy.save, or name raw bytes .bin");
    int major = bytes[MAGIC_SIZE], minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return fail(error, ".npy version %d.%d is not known; 1.0, 2.0 and 3.0 are", major, minor);
    size_t start = MAGIC_SIZE + 2 + (major == 1 ? 2 : 4), length = 0;
    for (size_t i = start; size >= start && i > MAGIC_SIZE + 2; i--)
        length = length << 8 | bytes[i - 1];
    if (size < start || size - start < length)
        return fail(error, "the file ends inside its header");
    const char *header = (const char *)bytes + start;
    return read_header((struct cursor){header, header + length}, form, error) ? start + length : 0;
}

/* Of scalars; SIZE_MAX if it overflows. */
static size_t scalar_count(const struct npy_form *form) {
    size_t count = form->parts;
    for (int i = 0; i < form->dimensions; i++)
        if (__builtin_mul_overflow(count, form->shape[i], &count))
            count = SIZE_MAX;
    return count;
}

/* The file does not say which long double it holds. x86 has 80 bits, the top one of its significand set in
 * every number but zero and subnormals, then padding. Other machines have IEEE's 128 bits. */
static bool extended_value(const uint8_t bytes[16], real *value) {
    uint64_t significand = 0;
    for (int i = 7; i >= 0; i--)
        significand = significand << 8 | bytes[i];
    int exponent = (bytes[9] & 0x7f) << 8 | bytes[8];
    *value = exponent == 0x7fff ? (significand << 1 ? NAN : INFINITY)
                                : ldexpl((real)significand, (exponent ? exponent : 1) - 16383 - 63);
    *value = bytes[9] & 0x80 ? -*value : *value;
    return LDBL_MANT_DIG == 64 && (exponent != 0) == (significand >> 63);
}

static bool convert_scalar(const struct npy_form *form, const uint8_t *from, enum type type, uint64_t *bits,
                           struct error *error) {
    union {
        uint8_t bytes[16];
        real extended;
    } scalar = {{0}};
    for (size_t i = 0; i < form->size; i++)
        scalar.bytes[i] = from[form->swapped ? form->size - 1 - i : i];
    *bits = load_bits(form->type, scalar.bytes, 0);
    if (form->type == type && !form->extended && !form->boolean)
        return true; /* a NaN keeps its payload */
    real value = form->boolean ? *bits != 0 : value_of(form->type, *bits);
    if (form->extended && LDBL_MANT_DIG != 64)
        value = scalar.extended;
    else if (form->extended && !extended_value(scalar.bytes, &value))
        return fail(error, "this is another kind of machine's longdouble; save the array as float64");
    return number_convert(value, type, bits, error) == NUMBER_OK;
}

static bool convert_all(const struct npy_form *form, const uint8_t *from, struct array *array,
                        struct error *error) {
    size_t index[DATA_MAX_DIMENSIONS] = {0}, stride[DATA_MAX_DIMENSIONS] = {0}, place = 0;
    for (int i = 0; i < form->dimensions; i++)
        stride[i] = i ? stride[i - 1] * form->shape[i - 1] : form->parts;
    for (size_t done = 0; done < array->count;) {
        for (size_t part = 0; part < form->parts; part++, done++) {
            uint64_t bits;
            const uint8_t *scalar = from + (form->fortran_order ? place + part : done) * form->size;
            if (!convert_scalar(form, scalar, array->type, &bits, error))
                return fail(error, "element %zu: %s", done / form->parts, error->text);
            store_bits(array->type, array->values, done, bits);
        }
        for (int i = form->dimensions - 1; form->fortran_order && i >= 0; i--) {
            place += stride[i];
            if (++index[i] < form->shape[i])
                break;
            place -= stride[i] * form->shape[i];
            index[i] = 0;
        }
    }
    return true;
}

static bool parse(const uint8_t *bytes, size_t size, struct array *array, struct error *error) {
    struct npy_form form = {.size = 1};
    size_t start = read_form(bytes, size, &form, error);
    if (start == 0)
        return false;
    if (form.has_fields && (array->type != U8 || (form.fortran_order && form.dimensions > 1)))
        return fail(error, HAS_FIELDS);
    if (form.has_fields)
        form = (struct npy_form){U8, .size = 1, .parts = 1, .shape = {size - start}, .dimensions = 1};
    size_t count = scalar_count(&form), wanted_size = (size_t)type_info[array->type].size;
    if (count == 0)
        return fail(error, "the array is empty");
    if (count > DATA_MAX_BYTES / wanted_size)
        return fail(error, "the array is past the limit of %zu GiB", DATA_MAX_BYTES >> 30);
    if (size - start != count * form.size)
        return fail(error, "the header promises %zu bytes of data, but %zu follow: %s", count * form.size,
                    size - start,
                    size - start < count * form.size ? "the file is cut short" : "save one array a file");
    array->count = count;
    array->values = allocate(count, wanted_size);
    return convert_all(&form, bytes + start, array, error);
}

bool npy_parse(const char *name, const void *bytes, size_t size, enum type type, struct array *array,
               struct error *error) {
    *array = (struct array){.type = type};
    if (parse(bytes, size, array, error))
        return true;
    free(array->values);
    *array = (struct array){.type = type};
    return fail(error, "%s: %s", name, error->text);
}

bool npy_write(const char *path, const struct array *array, size_t columns, struct error *error) {
    enum { ALIGNMENT = 64, PREFIX_SIZE = MAGIC_SIZE + 4 };
    const struct type_info *info = &type_info[array->type];
    if (columns > 1 && array->count % columns != 0)
        return fail(error, "cannot write %s: %zu values do not fill rows of %zu", path, array->count,
                    columns);
    struct replacement file;
    if (!replacement_open(&file, path, error))
        return false;
    char *shape =
        columns > 1 ? format("%zu, %zu", array->count / columns, columns) : format("%zu,", array->count);
    char *header = format("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }",
                          info->size == 1      ? '|'
                          : HOST_IS_BIG_ENDIAN ? '>'
                                               : '<',
                          info->name[0], info->size, shape);
    int length = ((PREFIX_SIZE + (int)strlen(header)) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_SIZE;
    fprintf(file.stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 255, length >> 8, length - 1, header);
    if (array->count > 0)
        fwrite(array->values, (size_t)info->size, array->count, file.stream);
    free(header);
    free(shape);
    return replacement_commit(&file, error);
}
