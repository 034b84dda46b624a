#include "harness/repro/c_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/writer.h"

enum { MOST_WRITTEN_OUT = 1 << 16 }; /* values of an array; a longer one is read from a file */

/* The assembler reads the file; ci/repro.mk rebuilds this one when it changes. */
__asm__(
    ".pushsection .rodata\n.globl standalone_template\n.hidden standalone_template\nstandalone_template:\n"
    ".incbin \"harness/repro/standalone.c.in\"\n.byte 0\n.popsection");
extern const char standalone_template[];

static const char *const part_names[] = {
    "LAUNCHES", "REQUIRES", "CLAIM", "GUARDS", "READS",  "COPIES", "FILES",  "STEADY",  "EXPECTS", "SLACK",
    "IMAGES",   "SAMPLERS", "VIEWS", "UNSET",  "FIELDS", "NORM",   "PRINTS", "BUFFERS", "SPIRV",   "LOCAL"};

void c_add_string(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at == '\n')
            text_add(text, "%s", at[1] ? "\\n\"\n    \"" : "\\n");
        else if (*at == '"' || *at == '\\' ||
                 (*at == '?' && at > (const unsigned char *)string && at[-1] == '?'))
            text_add(text, "\\%c", *at);
        else
            text_add(text, *at < ' ' || *at > '~' ? "\\%03o" : "%c", *at);
    }
    text_add(text, "\"");
}

static void add_value(struct text *text, enum type type, uint64_t bits) {
    const real value = value_of(type, bits);
    const bool negative = bits >> (8 * type_info[type].size - 1);
    if (type == F16 || (!type_info[type].is_signed && value > 0xffff))
        text_add(text, "0x%" PRIx64, bits);
    else if (!isfinite(value))
        text_add(text, "%s%s", negative ? "-" : "", isnan(value) ? "NAN" : "INFINITY");
    else if (type_info[type].is_float)
        text_add(text, "%a%s", (double)value, type == F32 ? "f" : "");
    else if (type == I64 && value == type_info[type].lowest)
        text_add(text, "CL_LONG_MIN");
    else
        text_add(text, "%.0Lf", value);
}

/* A NaN's payload has no literal, so such an array is written as its bits. */
static void write_out(struct text *text, struct array array, size_t number) {
    const int size = type_info[array.type].size;
    const enum type type =
        has_payload(array.type, array.values, array.count) ? integer_type(size, false) : array.type;
    const size_t a_line = size == 1 ? 16 : size == 8 ? 4 : 6;
    text_add(text, "static const cl_%s data%zu[] = {", type_info[type].cl_name, number);
    for (size_t i = 0; i < array.count; i++) {
        text_add(text, "%s%s", i ? "," : "", array.count > 4 && i % a_line == 0 ? "\n    " : i ? " " : "");
        add_value(text, type, load_bits(type, array.values, i));
    }
    text_add(text, "};\n");
}

bool c_add_array(struct c_program *program, struct array array, size_t *number, struct error *error) {
    const size_t size = array.count * (size_t)type_info[array.type].size;
    char *hash = format("%" PRIx64, digest_values(U8, array.values, size, array.type));
    for (*number = 0; *number < program->arrays.count; ++*number) {
        if (strcmp(program->arrays.items[*number], hash) == 0) {
            free(hash);
            return true;
        }
    }
    strings_adopt(&program->arrays, hash);
    if (array.count <= MOST_WRITTEN_OUT) {
        write_out(&program->data, array, *number);
        return true;
    }
    char *name = write_data_file(program->directory, "repro", array.values, size, error);
    if (!name)
        return false;
    text_add(&program->data, "static const void *data%zu;\n", *number);
    text_add(&program->loads, "    data%zu = load(\"%s\", %zu);\n", *number, name, size);
    program->parts |= PART_FILES;
    free(name);
    return true;
}

static bool has_part(const struct c_program *program, const char *name) {
    size_t part = 0;
    while (part < COUNT_OF(part_names) && !starts_with(name, part_names[part]))
        part++;
    return program->parts >> part & 1;
}

char *c_program_text(const struct c_program *program) {
    struct text text = {0};
    unsigned hidden = 0; /* a bit for each open #if, the innermost lowest */
    for (const char *line = standalone_template; *line; line = strchr(line, '\n') + 1) {
        if (starts_with(line, "#if "))
            hidden = hidden << 1 | !has_part(program, line + strlen("#if "));
        else if (starts_with(line, "#else"))
            hidden ^= 1;
        else if (starts_with(line, "#endif"))
            hidden >>= 1;
        else if (*line == '@')
            text_add(&text, "%s",
                     starts_with(line, "@SUMMARY") ? program->summary.data
                     : starts_with(line, "@DATA")  ? program->data.data
                                                   : program->steps.data);
        else if (!hidden)
            text_add_bytes(&text, line, strcspn(line, "\n") + 1);
    }
    return text_take(&text);
}

void c_program_free(struct c_program *program) {
    free(program->summary.data);
    free(program->data.data);
    free(program->loads.data);
    free(program->steps.data);
    strings_free(&program->arrays);
}
