/* Tells the kinds of data file apart, and reads the raw kind. */
#include "harness/casefile/data.h"

#include <string.h>
#include <strings.h>

#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool data_is_raw(const char *path) {
    return has_extension(path, ".bin") || has_extension(path, ".raw");
}

static bool begins_with(const char *bytes, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool raw_parse(const char *name, const void *bytes, size_t size, enum type type, struct array *array,
                      struct error *error) {
    const struct type_info *info = &type_info[type];
    if (size % (size_t)info->size != 0)
        return fail(error, "%s: its %zu bytes are no whole number of %s values, which have %d bytes each",
                    name, size, info->cl_name, info->size);
    *array = (struct array){type, size / (size_t)info->size, allocate(size, 1)};
    memcpy(array->values, bytes, size);
    return true;
}

static bool parse(const char *path, const char *bytes, size_t size, enum type type, size_t expected,
                  struct array *array, struct error *error) {
    if (size == 0)
        return fail(error, "%s: the file is empty", path);
    if (begins_with(bytes, size, "\x93NUMPY"))
        return npy_parse(path, bytes, size, type, array, error);
    if (data_is_raw(path))
        return raw_parse(path, bytes, size, type, array, error);
    if (begins_with(bytes, size, "PK\3\4"))
        return fail(error, "%s: this is a zip archive, such as .npz or .xlsx; save one array as .npy or .csv",
                    path);
    if (begins_with(bytes, size, "\x1f\x8b"))
        return fail(error, "%s: the file is compressed; unpack it with gunzip", path);
    if (begins_with(bytes, size, "version https://git-lfs"))
        return fail(error, "%s: this is a Git LFS pointer, not the data; run git lfs pull", path);
    if (has_extension(path, ".npy"))
        return npy_parse(path, bytes, size, type, array, error);
    return text_parse(path, bytes, size, type, expected, array, error);
}

bool data_read(const char *path, enum type type, size_t expected, struct array *array, struct error *error) {
    *array = (struct array){.type = type};
    *error->text = '\0';
    size_t size;
    char *bytes =
        read_limited(path, DATA_MAX_BYTES, "it is past the limit of 4 GiB for a data file", &size, error);
    bool ok = bytes && parse(path, bytes, size, type, expected, array, error);
    free(bytes);
    return ok;
}
