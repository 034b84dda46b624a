/* The smallest form of a built-in's failure: one call, in one work-item. */
#include "harness/base/memory.h"
#include "harness/casefile/builder.h"
#include "harness/launch/poison.h"
#include "harness/process/task.h"
#include "harness/repro/call.h"
#include "harness/source/source.h"

static void add_type(struct text *text, enum type type, int width) {
    text_add(text, "%s%.0d", type_info[type].cl_name, width > 1 ? width : 0);
}

static void add_literal(struct text *text, const struct call_argument *argument) {
    if (argument->width > 1)
        text_add(text, "(%s%d)(", type_info[argument->type].cl_name, argument->width);
    for (int i = 0; i < argument->width; i++) {
        char *literal = value_literal(argument->type, load_bits(argument->type, argument->values, (size_t)i));
        text_add(text, "%s%s", literal, i + 1 < argument->width ? ", " : i ? ")" : "");
        free(literal);
    }
}

/* Adds each argument to the kernel's parameters, the call and the test. */
static void add_arguments(const struct builtin_call *call, struct text *parameters, struct text *arguments,
                          struct case_test *test) {
    for (int k = 0; k < call->argument_count; k++) {
        const struct call_argument *argument = &call->arguments[k];
        text_add(arguments, "%s", k ? ", " : "");
        if (argument->is_literal) {
            add_literal(arguments, argument);
            continue;
        }
        const struct shape shape = call->loads_half
                                       ? (struct shape){argument->type, 1, .length = (size_t)argument->width}
                                       : (struct shape){argument->type, argument->width, .length = 1};
        text_add(parameters, ", global const ");
        add_type(parameters, shape.type, shape.width);
        text_add(parameters, " *%c", "xyzw"[k]);
        text_add(arguments, call->loads_half ? "0, %c" : "%c[0]", "xyzw"[k]);
        case_append_argument(test, ARGUMENT_BUFFER)->in =
            contents_listed(shape, argument->values, (size_t)argument->width);
    }
}

/* The statements that leave the value in question in `out`. */
static void add_body(struct text *kernel, const struct builtin_call *call, const char *arguments) {
    if (call->stores_half) {
        text_add(kernel, "%s(%s, 0, out);", call->spelling, arguments);
        return;
    }
    if (call->result_count > 1) {
        add_type(kernel, call->results[1], call->result_width);
        text_add(kernel, " second;");
    }
    add_type(kernel, call->results[0], call->result_width);
    text_add(kernel, " result = %s(%s%s); out[0] = %s", call->spelling, arguments,
             call->result_count > 1 ? ", &second" : "", call->result ? "second" : "result");
    if (call->result_width > 1)
        text_add(kernel, ".s%x", call->lane);
    if (call->range.modulus)
        text_add(kernel, " %% %d", call->range.modulus);
    text_add(kernel, ";");
}

/* With the macros that spell the function expanded. NULL without clang or the suite's files. */
static char *program_of(const struct failing_cell *failure, const struct builtin_call *call,
                        const char *needs, const char *kernel, struct error *error) {
    char *suffix = format("#define SUFFIX %.0d\n", call->width > 1 ? call->width : 0);
    char *macros = kernel_source(suffix, "sweep/operators.cl"), *whole = format("%s\n%s\n", macros, kernel);
    const struct source source = {"repro.cl", whole, call->flags, failure->device->extensions};
    char *expanded = source_expanded(&source, error);
    struct strings extensions = strings_split(needs, " ");
    struct text program = {0};
    for (size_t i = 0; expanded && i < extensions.count; i++)
        text_add(&program, "#pragma OPENCL EXTENSION %s : enable\n\n", extensions.items[i]);
    if (expanded)
        text_add(&program, "%s", expanded);
    strings_free(&extensions);
    free(expanded);
    free(whole);
    free(macros);
    free(suffix);
    return program.data;
}

/* An output that is not judged as a whole needs values to start from. */
static void add_output(struct case_test *test, const struct builtin_call *call) {
    const enum type type = call->results[call->result];
    struct contents *contents = &case_append_argument(test, ARGUMENT_BUFFER)->in;
    const size_t length = call->stores_half ? (size_t)call->width : 1;
    if (length > 1 || !call->has_range)
        *contents = contents_repeated((struct shape){type, 1, .length = 1}, poison_bits(type, POISON_HUGE));
    contents->shape = (struct shape){type, 1, .length = length};
}

bool minimal_case(const struct failing_cell *failure, struct case_file *file, struct error *error) {
    struct builtin_call call;
    call_read(failure, &call);
    *file = (struct case_file){.build_options = call.flags, .device_extensions = needed_extensions(failure)};
    struct case_test *test = case_append_test(file, "one call", "repro");
    struct text kernel = {0}, arguments = {0};
    text_add(&kernel, "kernel void repro(global %s *out", type_info[call.results[call.result]].cl_name);
    add_output(test, &call);
    add_arguments(&call, &kernel, &arguments, test);
    text_add(&kernel, ") {");
    add_body(&kernel, &call, arguments.data);
    text_add(&kernel, "}");
    file->source = program_of(failure, &call, file->device_extensions, kernel.data, error);
    free(kernel.data);
    free(arguments.data);
    if (!file->source)
        case_free(file);
    else if (call.has_range)
        case_expect_element(file, 0, 0, (size_t)call.lane, call.range);
    return file->source != NULL;
}
