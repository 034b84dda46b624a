#include "harness/fuzz/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/fuzz/operations.h"

struct printer {
    const struct fuzz_kernel *kernel;
    struct census *census;
    const char *suffix;
    struct text text;
    int depth;
};

#define PUT(...) text_add(&printer->text, __VA_ARGS__)

static const char *const position_names[] = {
    [AT_ITEM] = "item", [AT_GROUP] = "group", [AT_SIZE] = "size", [AT_ID] = "id", [AT_X] = "x", [AT_Y] = "y"};

static const char *stem_of(const struct variable *variable) {
    static const char *const by_storage[] = {
        [IN_LOCAL] = "box", [IN_OUTPUT] = "out", [IN_INPUT] = "in", [IN_ARGUMENT] = "arg"};
    return variable->storage != IN_PRIVATE  ? by_storage[variable->storage]
           : variable->role == ROLE_COUNTER ? "i"
           : variable->role != ROLE_PLAIN   ? "p"
                                            : "v";
}

char *variable_name(const struct fuzz_kernel *kernel, const struct census *census, int variable) {
    const char *stem = stem_of(&kernel->variables[variable]);
    int earlier = 0;
    for (int v = 0; v < variable; v++)
        earlier += census->used[v] && strcmp(stem_of(&kernel->variables[v]), stem) == 0;
    return format("%s%d", stem, earlier);
}

static void put_name(struct printer *printer, int variable) {
    char *name = variable_name(printer->kernel, printer->census, variable);
    PUT("%s", name);
    free(name);
}

static void put_type(struct printer *printer, struct fuzz_type type) {
    PUT("%s%.0d", type_info[type.scalar].cl_name, type.width > 1 ? type.width : 0);
}

static void put_scalar(struct printer *printer, enum type type, uint64_t bits) {
    static const char *const suffixes[TYPE_COUNT] = {
        [I32] = "", [U32] = "u", [I64] = "L", [U64] = "UL", [F32] = "f", [F64] = ""};
    const real value = value_of(type, bits);
    const bool is_float = type_info[type].is_float;
    if (type == F64 && (printer->kernel->flags & FLAG_SINGLE_CONSTANTS)) {
        PUT("as_double(0x%" PRIx64 "UL)", bits);
    } else if (suffixes[type] && is_float && fabsl(value) < 1e6 && 4 * value == truncl(4 * value)) {
        PUT("%.*Lf%s", 2 * value == truncl(2 * value) ? 1 : 2, value, suffixes[type]);
    } else if (!is_float && (value == 0 || value != type_info[type].lowest || !suffixes[type])) {
        PUT(suffixes[type] ? "%.0s%.0Lf%s" : "(%s)%.0Lf%s", type_info[type].cl_name, value,
            suffixes[type] ? suffixes[type] : "");
    } else {
        char *literal = value_literal(type, bits);
        PUT("%s", literal);
        free(literal);
    }
}

static void put_expression(struct printer *printer, int number);

static bool is_narrow_scalar(struct fuzz_type type) {
    return type.width == 1 && type_info[type.scalar].size < 4 && type.scalar != F16;
}

static void put_operand(struct printer *printer, int number, bool before_dot) {
    const struct part *part = &printer->kernel->parts[number];
    const bool is_cast = part->op == DO_CAST || is_narrow_scalar(part->type);
    const bool bare = part->kind == PART_OPERATION ? !is_operator(part->op) || is_cast
                      : part->kind == PART_LITERAL || part->kind == PART_VECTOR
                          ? part->type.width == 1 && !signbit(value_of(part->type.scalar, part->value))
                          : true;
    const bool wrapped = !bare && (before_dot || part->kind == PART_OPERATION || part->type.width == 1);
    PUT("%s", wrapped ? "(" : "");
    put_expression(printer, number);
    PUT("%s", wrapped ? ")" : "");
}

static void put_children(struct printer *printer, int number, const char *open, const char *close) {
    const char *separator = "";
    PUT("%s", open);
    EACH_PART (child, printer->kernel, number) {
        if (!printer->census->live[child])
            continue;
        PUT("%s", separator);
        put_expression(printer, child);
        separator = ", ";
    }
    PUT("%s", close);
}

static void put_function_call(struct printer *printer, int number) {
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    const struct part *part = &printer->kernel->parts[number];
    PUT("%s", part->op == DO_AS        ? "as_"
              : part->op == DO_CONVERT ? "convert_"
                                       : fuzz_operations[part->op].name);
    if (part->op == DO_AS || part->op == DO_CONVERT) {
        put_type(printer, part->type);
        PUT("%s%s", part->value & MODE_SATURATES ? "_sat" : "", roundings[part->value % MODE_SATURATES]);
    }
    put_children(printer, number, "(", ")");
}

/* Every expression has its part's type, so what C has promoted to int is cast back. */
static void put_operator(struct printer *printer, int number) {
    const struct part *part = &printer->kernel->parts[number];
    const bool narrowed = part->op != DO_CAST && is_narrow_scalar(part->type);
    if (part->op == DO_CAST || narrowed)
        PUT("(%s)%s", type_info[part->type.scalar].cl_name, narrowed ? "(" : "");
    if (part->op != DO_CAST && fuzz_operations[part->op].arity == 1)
        PUT("%s", fuzz_operations[part->op].name);
    int place = 0;
    EACH_PART (child, printer->kernel, number) {
        if (place++)
            PUT(" %s ", part->op != DO_CHOOSE ? fuzz_operations[part->op].name : place == 2 ? "?" : ":");
        put_operand(printer, child, false);
    }
    PUT("%s", narrowed ? ")" : "");
}

static void put_place(struct printer *printer, const struct part *place) {
    const struct variable *variable = &printer->kernel->variables[place->variable];
    const bool is_pointer = variable->role == ROLE_POINTER;
    const bool starred = is_pointer && !variable->length && place->member == WHOLE_STRUCT;
    PUT("%s", starred ? "(*" : "");
    put_name(printer, place->variable);
    PUT("%s", starred ? ")" : "");
    if (place->member != WHOLE_STRUCT)
        PUT("%sm%d", is_pointer ? "->" : ".", place->member);
    if (place->first) {
        PUT("[");
        put_expression(printer, place->first);
        PUT("]");
    }
}

static void put_address(struct printer *printer, int number) {
    const struct fuzz_kernel *kernel = printer->kernel;
    const struct part *place = &kernel->parts[kernel->parts[number].first];
    const bool is_copied = kernel->parts[printer->census->parent[number]].kind == PART_ASSIGN;
    PUT("%s", is_copied || (place_target(kernel, place)->length && !place->first) ? "" : "&");
    put_place(printer, place);
}

static void put_atomic(struct printer *printer, int number) {
    static const char *const names[] = {"add", "sub", "inc", "min",  "max",
                                        "and", "or",  "xor", "xchg", "cmpxchg"};
    PUT("atomic_%s", names[printer->kernel->parts[number].op]);
    put_children(printer, number, "(&", ")");
}

static void put_expression(struct printer *printer, int number) {
    const struct part *part = &printer->kernel->parts[number];
    const bool builds_vector =
        part->kind == PART_VECTOR || (part->kind == PART_LITERAL && part->type.width > 1);
    if (builds_vector)
        PUT("(%s%d)", type_info[part->type.scalar].cl_name, part->type.width);
    switch (part->kind) {
    case PART_LITERAL:
        PUT("%s", builds_vector ? "(" : "");
        put_scalar(printer, part->type.scalar, part->value);
        PUT("%s", builds_vector ? ")" : "");
        break;
    case PART_SWIZZLE:
        put_operand(printer, part->first, true);
        for (int l = 0; l < part->type.width; l++)
            PUT("%s%x", l ? "" : ".s", (unsigned)(part->value >> 4 * l & 15));
        break;
    case PART_CALL:
        PUT("helper%d%s", part->op, printer->suffix);
        put_children(printer, number, "(", ")");
        break;
    case PART_VECTOR:
        put_children(printer, number, "(", ")");
        break;
    case PART_LIST:
        put_children(printer, number, "{", "}");
        break;
    case PART_PLACE:
        put_place(printer, part);
        break;
    case PART_ADDRESS:
        put_address(printer, number);
        break;
    case PART_ATOMIC:
        put_atomic(printer, number);
        break;
    case PART_POSITION:
        PUT("%s", position_names[part->op]);
        break;
    default:
        (is_operator(part->op) ? put_operator : put_function_call)(printer, number);
    }
}

/* What follows a variable's name: v += x for v = v + x. */
static void put_update(struct printer *printer, int variable, int number) {
    const struct part *value = &printer->kernel->parts[number],
                      *first = &printer->kernel->parts[value->first];
    const bool compound = value->kind == PART_OPERATION && is_operator(value->op) &&
                          fuzz_operations[value->op].arity == 2 &&
                          fuzz_operations[value->op].typing == TYPING_SAME && first->kind == PART_PLACE &&
                          first->variable == variable && !first->first && first->member == WHOLE_STRUCT;
    PUT(" %s= ", compound ? fuzz_operations[value->op].name : "");
    put_expression(printer, compound ? first->next : number);
}

static void start_line(struct printer *printer) {
    PUT("\n%*s", 4 * printer->depth, "");
}

static void put_statement(struct printer *printer, int number);

/* Lines count where a kernel is read, so a lone simple statement has no braces. */
static int weight_of(const struct fuzz_kernel *kernel, int number) {
    const enum part_kind kind = kernel->parts[number].kind;
    if (kind != PART_BLOCK)
        return kind == PART_NOTHING ? 0 : kind == PART_IF || kind == PART_LOOP || kind == PART_SWITCH ? 2 : 1;
    int weight = 0;
    EACH_PART (child, kernel, number)
        weight += weight_of(kernel, child);
    return weight;
}

/* `more` is a word that goes on with the statement, or NULL. */
static void put_body(struct printer *printer, int number, const char *more) {
    const int weight = weight_of(printer->kernel, number);
    PUT("%s", weight == 1 ? "" : " {");
    printer->depth++;
    put_statement(printer, number);
    printer->depth--;
    if (weight > 1 || (weight == 1 && more))
        start_line(printer);
    PUT("%s%s%s", weight == 1 ? "" : "}", weight != 1 && more ? " " : "", more ? more : "");
}

static int outermost_loop(const struct printer *printer, int number) {
    for (int loop; (loop = enclosing(printer->kernel, printer->census, number, PART_LOOP));)
        number = loop;
    return number;
}

static bool is_left_by_goto(const struct printer *printer, int loop) {
    for (int i = 0; i < printer->census->count; i++) {
        const struct part *part = &printer->kernel->parts[printer->census->order[i]];
        if (part->kind == PART_JUMP && part->op == JUMP_GOTO &&
            outermost_loop(printer, printer->census->order[i]) == loop)
            return true;
    }
    return false;
}

static void put_loop(struct printer *printer, int number) {
    const struct fuzz_kernel *kernel = printer->kernel;
    const struct part *loop = &kernel->parts[number];
    if (loop->op == LOOP_FOR)
        PUT("for (%s ", type_info[kernel->variables[loop->variable].type.scalar].cl_name);
    put_name(printer, loop->variable);
    put_update(printer, -1, loop->first);
    PUT("; ");
    if (loop->op == LOOP_FOR) {
        put_expression(printer, child_of(kernel, number, 1));
        PUT("; ");
    } else {
        PUT("do");
        put_body(printer, child_of(kernel, number, 3), "while (");
    }
    put_name(printer, loop->variable);
    put_update(printer, loop->variable, child_of(kernel, number, 2));
    if (loop->op == LOOP_FOR) {
        PUT(")");
        put_body(printer, child_of(kernel, number, 3), NULL);
    } else {
        PUT(", ");
        put_expression(printer, child_of(kernel, number, 1));
        PUT(");");
    }
    if (is_left_by_goto(printer, number))
        PUT("\nafter%d:;", loop->variable);
}

static void put_case(struct printer *printer, int number) {
    const struct part *arm = &printer->kernel->parts[number];
    if (arm->op & CASE_DEFAULT)
        PUT("default:");
    else
        PUT("case %" PRIu64 ":", arm->value);
    printer->depth++;
    const size_t before = printer->text.length;
    EACH_PART (child, printer->kernel, number)
        put_statement(printer, child);
    if (!(arm->op & CASE_FALLS_THROUGH)) {
        start_line(printer);
        PUT("break;");
    }
    PUT("%s", printer->text.length == before ? ";" : "");
    printer->depth--;
}

static void put_branches(struct printer *printer, int number) {
    const struct fuzz_kernel *kernel = printer->kernel;
    const bool is_if = kernel->parts[number].kind == PART_IF;
    PUT("%s (", is_if ? "if" : "switch");
    put_expression(printer, kernel->parts[number].first);
    PUT(")%s", is_if ? "" : " {");
    if (is_if) {
        const bool has_else = weight_of(kernel, child_of(kernel, number, 2)) > 0;
        put_body(printer, child_of(kernel, number, 1), has_else ? "else" : NULL);
        if (has_else)
            put_body(printer, child_of(kernel, number, 2), NULL);
        return;
    }
    for (int arm = child_of(kernel, number, 1); arm; arm = kernel->parts[arm].next)
        put_statement(printer, arm);
    start_line(printer);
    PUT("}");
}

static void put_simple(struct printer *printer, int number) {
    static const char *const jumps[] = {"break", "continue", "goto", "return"};
    static const char *const fences[] = {"", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                         "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"};
    const struct part *part = &printer->kernel->parts[number], *first = &printer->kernel->parts[part->first];
    if (part->kind == PART_BARRIER) {
        PUT("barrier(%s)", fences[part->op]);
    } else if (part->kind == PART_JUMP) {
        PUT("%s%s", jumps[part->op], part->first ? " " : "");
        if (part->op == JUMP_GOTO)
            PUT(" after%d", printer->kernel->parts[outermost_loop(printer, number)].variable);
        if (part->first)
            put_expression(printer, part->first);
    } else if (part->kind == PART_ATOMIC) {
        put_atomic(printer, number);
    } else {
        put_expression(printer, part->first);
        put_update(printer, first->kind == PART_PLACE ? first->variable : -1, first->next);
    }
    PUT(";");
}

static void put_statement(struct printer *printer, int number) {
    const enum part_kind kind = printer->kernel->parts[number].kind;
    if (kind == PART_NOTHING || kind == PART_BLOCK) {
        EACH_PART (child, printer->kernel, number)
            put_statement(printer, child);
        return;
    }
    start_line(printer);
    (kind == PART_LOOP                        ? put_loop
     : kind == PART_CASE                      ? put_case
     : kind == PART_IF || kind == PART_SWITCH ? put_branches
                                              : put_simple)(printer, number);
}

static void put_declaration(struct printer *printer, int number) {
    static const char *const spaces[] = {[IN_PRIVATE] = "private ",
                                         [IN_LOCAL] = "local ",
                                         [IN_OUTPUT] = "global ",
                                         [IN_INPUT] = "global const ",
                                         [IN_ARGUMENT] = ""};
    const struct variable *variable = &printer->kernel->variables[number];
    const bool is_pointer =
        variable->role == ROLE_POINTER || (is_kernel_parameter(variable) && variable->length);
    PUT("%s%s", is_pointer || variable->storage == IN_LOCAL ? spaces[variable->storage] : "",
        variable->is_volatile ? "volatile " : "");
    if (variable->is_struct)
        PUT("struct record%s", printer->suffix);
    else
        put_type(printer, variable->type);
    PUT(" %s", is_pointer ? "*" : "");
    put_name(printer, number);
    if (variable->length && !is_pointer)
        PUT("[%d]", elements_of(printer->kernel, variable));
    if (variable->start)
        put_update(printer, -1, variable->start);
}

/* get_X_id(0) + get_Y(0) * (get_X_id(1) + ...) */
static void put_in_one_row(struct printer *printer, const char *id, const char *size) {
    const unsigned last = printer->kernel->dimensions - 1;
    for (unsigned d = 0; d < last; d++)
        PUT("%s(%u) + %s(%u) * %s", id, d, size, d, d + 1 < last ? "(" : "");
    PUT("%s(%u)%s", id, last, last > 1 ? ")" : "");
}

static void put_positions(struct printer *printer, int function) {
    const unsigned dimensions = printer->kernel->dimensions;
    const bool *used = printer->census->positions[function];
    const char *separator = "\n    uint ";
    for (enum position position = 0; position < POSITION_COUNT; position++) {
        if (!used[position] && !(position < AT_ID && used[AT_ID] && dimensions > 1))
            continue;
        PUT("%s%s = ", separator, position_names[position]);
        separator = dimensions > 1 ? ";\n    uint " : ", ";
        if (position == AT_ITEM || position == AT_GROUP)
            put_in_one_row(printer, position == AT_ITEM ? "get_local_id" : "get_group_id",
                           position == AT_ITEM ? "get_local_size" : "get_num_groups");
        for (unsigned d = 0; position == AT_SIZE && d < dimensions; d++)
            PUT("%sget_local_size(%u)", d ? " * " : "", d);
        if (position == AT_ID)
            PUT("%s", dimensions > 1 ? "group * size + item" : "get_global_id(0)");
        if (position > AT_ID)
            PUT("get_local_id(%d)", position == AT_Y);
    }
    PUT("%s", *separator == '\n' ? "" : ";");
}

static bool is_declared_by_loop(const struct printer *printer, int variable) {
    for (int i = 0; i < printer->census->count; i++) {
        const struct part *part = &printer->kernel->parts[printer->census->order[i]];
        if (part->kind == PART_LOOP && part->variable == variable)
            return part->op == LOOP_FOR;
    }
    return false;
}

static void put_variables(struct printer *printer, int function, bool parameters) {
    const char *separator = "";
    for (int v = 0; v < printer->kernel->variable_count; v++) {
        const struct variable *variable = &printer->kernel->variables[v];
        if (!printer->census->used[v] || variable->function != function || is_declared_by_loop(printer, v) ||
            (variable->role >= ROLE_PARAMETER || is_kernel_parameter(variable)) != parameters)
            continue;
        PUT("%s", parameters ? separator : "\n    ");
        put_declaration(printer, v);
        PUT("%s", parameters ? "" : ";");
        separator = ", ";
    }
    PUT("%s", parameters && !*separator ? "void" : "");
}

static void put_function(struct printer *printer, int number) {
    const struct fuzz_kernel *kernel = printer->kernel;
    const struct fuzz_function *function = &kernel->functions[number];
    if (number) {
        PUT("%s", function->is_opaque ? "__attribute__((noinline)) " : "");
        put_type(printer, kernel->parts[function->result].type);
        PUT(" helper%d%s(", number, printer->suffix);
    } else {
        if (kernel->requires_size)
            PUT("__attribute__((reqd_work_group_size(%d, %d, %d)))\n", kernel->local[0], kernel->local[1],
                kernel->local[2]);
        PUT("kernel void " FUZZ_KERNEL "%s(", printer->suffix);
    }
    put_variables(printer, number, true);
    PUT(") {");
    put_positions(printer, number);
    put_variables(printer, number, false);
    put_statement(printer, function->body);
    if (number) {
        PUT("\n    return ");
        put_expression(printer, function->result);
        PUT(";");
    }
    PUT("\n}\n");
}

static void put_preamble(struct printer *printer) {
    const struct fuzz_kernel *kernel = printer->kernel;
    unsigned types = 0;
    bool has_struct = false;
    for (int i = 0; i < printer->census->count; i++) {
        const struct part *part = &kernel->parts[printer->census->order[i]];
        const bool is_struct = part->kind == PART_PLACE && kernel->variables[part->variable].is_struct;
        types |= part->type.width ? 1U << part->type.scalar : 0;
        has_struct |= is_struct;
    }
    for (enum type type = F16; type <= F64; type++)
        if (type != F32 && (types >> type & 1))
            PUT("#pragma OPENCL EXTENSION cl_khr_fp%d : enable\n", 8 * type_info[type].size);
    if (!has_struct)
        return;
    PUT("struct record%s {", printer->suffix);
    for (int m = 0; m < kernel->member_count; m++) {
        if (!printer->census->used_members[m])
            continue;
        PUT(" ");
        put_type(printer, kernel->members[m].type);
        PUT(kernel->members[m].length ? " m%d[%d];" : " m%d%.0d;", m, kernel->members[m].length);
    }
    PUT(" };\n");
}

char *kernel_text(const struct fuzz_kernel *kernel, const char *suffix) {
    struct printer printer = {kernel, census_of(kernel), suffix, .depth = 1};
    put_preamble(&printer);
    for (int f = 1; f <= kernel->function_count; f++)
        if (printer.census->called[f % kernel->function_count])
            put_function(&printer, f % kernel->function_count);
    free(printer.census);
    return text_take(&printer.text);
}
