/* The kinds of kernel, and the frame of each: its mix, launch, variables and functions. */
#include "harness/base/memory.h"
#include "harness/fuzz/generator.h"
#include "harness/fuzz/interpret.h"

static const struct kernel_kind
    INTEGER = {"integer", I32, .statements = 26, .depth = 4,
               .weights = {[MAKE_ASSIGNMENT] = 12, [MAKE_IF] = 2, [MAKE_LOOP] = 1}},
    VECTOR = {"vector",
              I32,
              .vector_share = 85,
              .aggregate_share = 10,
              .statements = 16,
              .depth = 3,
              .weights = {[MAKE_ASSIGNMENT] = 12, [MAKE_IF] = 1, [MAKE_LOOP] = 1, [MAKE_CALL] = 1}},
    FLOAT = {"float",
             F32,
             .float_share = 75,
             .vector_share = 35,
             .aggregate_share = 15,
             .statements = 20,
             .depth = 3,
             .weights = {[MAKE_ASSIGNMENT] = 12, [MAKE_IF] = 1, [MAKE_LOOP] = 2, [MAKE_CALL] = 1}},
    DOUBLE = {"double",
              F64,
              .float_share = 80,
              .vector_share = 30,
              .aggregate_share = 15,
              .statements = 20,
              .depth = 3,
              .weights = {[MAKE_ASSIGNMENT] = 12, [MAKE_IF] = 1, [MAKE_LOOP] = 2, [MAKE_CALL] = 1}},
    HALF = {"half",
            F16,
            .float_share = 80,
            .vector_share = 40,
            .statements = 18,
            .depth = 3,
            .weights = {[MAKE_ASSIGNMENT] = 12, [MAKE_IF] = 1, [MAKE_LOOP] = 1}},
    CONTROL = {"control",
               I32,
               .aggregate_share = 20,
               .statements = 32,
               .depth = 2,
               .weights = {[MAKE_ASSIGNMENT] = 8,
                           [MAKE_IF] = 3,
                           [MAKE_LOOP] = 4,
                           [MAKE_SWITCH] = 1,
                           [MAKE_JUMP] = 3,
                           [MAKE_CALL] = 1}},
    MEMORY = {"memory",
              I32,
              .vector_share = 25,
              .aggregate_share = 75,
              .statements = 24,
              .depth = 2,
              .weights =
                  {[MAKE_ASSIGNMENT] = 10, [MAKE_IF] = 1, [MAKE_LOOP] = 3, [MAKE_JUMP] = 1, [MAKE_CALL] = 4}},
    BARRIER = {"barrier",
               I32,
               .vector_share = 10,
               .aggregate_share = 15,
               .statements = 20,
               .depth = 2,
               .weights = {[MAKE_ASSIGNMENT] = 6,
                           [MAKE_IF] = 3,
                           [MAKE_LOOP] = 4,
                           [MAKE_SWITCH] = 1,
                           [MAKE_JUMP] = 2,
                           [MAKE_CALL] = 1,
                           [MAKE_EXCHANGE] = 7}},
    ATOMIC = {"atomic", I32, .statements = 18, .depth = 2,
              .weights = {[MAKE_ASSIGNMENT] = 5,
                          [MAKE_IF] = 3,
                          [MAKE_LOOP] = 2,
                          [MAKE_JUMP] = 1,
                          [MAKE_EXCHANGE] = 1,
                          [MAKE_ATOMICS] = 7}},
    MIXED = {"mixed",
             F32,
             .float_share = 30,
             .vector_share = 35,
             .aggregate_share = 35,
             .statements = 24,
             .depth = 3,
             .weights = {[MAKE_ASSIGNMENT] = 10,
                         [MAKE_IF] = 2,
                         [MAKE_LOOP] = 3,
                         [MAKE_SWITCH] = 1,
                         [MAKE_JUMP] = 1,
                         [MAKE_CALL] = 2,
                         [MAKE_EXCHANGE] = 3,
                         [MAKE_ATOMICS] = 1}};

const struct kernel_kind *kind_of_kernel(uint64_t number) {
    static const struct kernel_kind *const turns[KINDS_IN_TURN] = {
        &INTEGER, &BARRIER, &FLOAT, &CONTROL, &VECTOR, &MEMORY, &ATOMIC,  &DOUBLE,
        &BARRIER, &VECTOR,  &MIXED, &CONTROL, &FLOAT,  &MEMORY, &INTEGER, &HALF};
    return turns[number % COUNT_OF(turns)];
}

static struct fuzz_type draw_type(struct generator *generator, bool is_first) {
    static const int widths[] = {2, 2, 3, 3, 4, 4, 4, 8, 16};
    static const enum type integers[] = {I8, U8, I16, U16, I32, I32, I32, U32, U32, U32, I64, U64};
    const struct kernel_kind *kind = generator->kind;
    struct fuzz_type type = {integers[below(generator, COUNT_OF(integers))], 1};
    if (chance(generator, is_first && kind->float_share > 50 ? 100 : kind->float_share))
        type.scalar = is_first || chance(generator, 70) ? kind->floats : F32;
    if (chance(generator, kind->vector_share))
        type.width = !is_first && generator->types[0].width > 1 && chance(generator, 60)
                         ? generator->types[0].width
                         : widths[below(generator, COUNT_OF(widths))];
    return type;
}

static void choose_mix(struct generator *generator) {
    generator->type_count = 1 + below(generator, MOST_TYPES);
    for (int t = 0; t < generator->type_count; t++)
        generator->types[t] = draw_type(generator, t == 0);
    const int rare_share = 15 * below(generator, 4);
    for (enum fuzz_op op = DO_ADD; op < DO_COUNT; op++) {
        const bool is_in = chance(generator, fuzz_operations[op].common ? 65
                                             : op > DO_CAST             ? 50
                                                                        : rare_share);
        generator->operation_weights[op] = is_in ? 1 + below(generator, 8) : 0;
    }
    /* Every choice of an operation then has one to fall back on. */
    generator->operation_weights[DO_ADD] += 3;
    generator->operation_weights[DO_XOR] += 2;
    generator->operation_weights[DO_FADD] += 6;
    generator->operation_weights[DO_FMULTIPLY] += 4;
    generator->operation_weights[DO_LESS] += 2;
    for (enum statement_kind kind = 0; kind < STATEMENT_KINDS; kind++) {
        const int weight = generator->kind->weights[kind];
        generator->statement_weights[kind] =
            weight * (weight > 4 ? 1 + below(generator, 2) : below(generator, 3));
    }
    generator->literal_share = 10 + 15 * below(generator, 4);
    generator->small_share = 20 + 25 * below(generator, 4);
    /* Where a rounding may be skipped, only what is exact can stay. */
    generator->whole_share =
        may_contract(generator->kernel->flags) ? 40 + generator->small_share / 2 : generator->small_share / 4;
    generator->special_share = chance(generator, 35) ? 8 : 0;
    generator->repeat_share = below(generator, 5);
}

static void choose_launch(struct generator *generator) {
    static const int shapes[][3] = {{4},    {8},    {16},      {1},       {5},      {2, 2}, {2},
                                    {3},    {7},    {32},      {33},      {64},     {3, 2}, {1, 4},
                                    {4, 4}, {8, 8}, {2, 2, 2}, {3, 1, 2}, {4, 2, 3}};
    struct fuzz_kernel *kernel = generator->kernel;
    const int *shape = shapes[below(generator, cooperates(generator->kind) ? (int)COUNT_OF(shapes) : 6)];
    kernel->dimensions = shape[2] ? 3 : shape[1] ? 2 : 1;
    for (int d = 0; d < 3; d++) {
        kernel->local[d] = shape[d] ? shape[d] : 1;
        kernel->groups[d] = 1;
    }
    const int dimension = below(generator, (int)kernel->dimensions);
    kernel->groups[dimension] = 1 + below(generator, group_items(kernel) > 8 ? 2 : 3);
    kernel->requires_size = chance(generator, 10);
}

/* Work-items share a few rows of values: the more there are, the more operations overflow for one of them. */
static int add_input(struct generator *generator, struct fuzz_type type, bool uniform) {
    struct fuzz_kernel *kernel = generator->kernel;
    const bool by_value = uniform && type.scalar != F16 && chance(generator, 70);
    const struct variable input = {
        by_value ? IN_ARGUMENT : IN_INPUT, .type = type,
        .length = by_value ? 0 : PER_ITEM, .uniform = uniform,
        .data = kernel->data_count,        .rows = uniform ? 1 : 2 + below(generator, 4)};
    for (int i = 0; i < input.rows * type.width; i++)
        kernel->data[kernel->data_count++] = pick_bits(generator, type.scalar);
    return add_variable(kernel, input);
}

/* A literal, or in the kernel mostly an input. */
static int make_first_value(struct generator *generator, const struct variable *variable) {
    struct fuzz_kernel *kernel = generator->kernel;
    for (int v = 0; v < kernel->variable_count && variable->function == 0; v++) {
        const struct variable *input = &kernel->variables[v];
        if (input->storage >= IN_INPUT && same_type(input->type, variable->type) &&
            input->uniform >= variable->uniform && chance(generator, 55))
            return make_place(generator, &(struct spot){0}, v, false);
    }
    return make_literal(generator, variable->type);
}

static int make_start(struct generator *generator, const struct variable *variable) {
    struct fuzz_kernel *kernel = generator->kernel;
    if (!variable->length && !variable->is_struct)
        return make_first_value(generator, variable);
    const int list =
        add_part(kernel, (struct part){PART_LIST, .member = variable->is_struct ? WHOLE_STRUCT : 0}, 0);
    const int count =
        variable->is_struct ? kernel->member_count : 1 + below(generator, variable->length > 2 ? 3 : 2);
    for (int i = 0; i < count; i++) {
        struct variable piece =
            variable->is_struct ? kernel->members[i] : (struct variable){.type = variable->type};
        piece.function = variable->function;
        append_child(kernel, list, make_start(generator, &piece));
    }
    return list;
}

static struct variable draw_variable(struct generator *generator, bool may_be_struct) {
    static const int lengths[] = {2, 3, 4, 4, 5, 8, 9, 16, 35};
    struct variable variable = {.type = pick_type(generator)};
    if (!chance(generator, generator->kind->aggregate_share))
        return variable;
    if (may_be_struct && chance(generator, 45))
        return (struct variable){.is_struct = true};
    variable.length =
        lengths[below(generator, variable.type.width > 1 || !may_be_struct ? 4 : (int)COUNT_OF(lengths))];
    return variable;
}

static void add_private(struct generator *generator, struct variable variable, int function) {
    variable.function = function;
    variable.is_volatile = variable.type.width == 1 && chance(generator, 4);
    /* One without a first value has paths on which it is undefined, which no work-item takes. */
    variable.start = variable.is_struct || variable.uniform || chance(generator, 85)
                         ? make_start(generator, &variable)
                         : 0;
    add_variable(generator->kernel, variable);
}

static void add_kernel_variables(struct generator *generator) {
    struct fuzz_kernel *kernel = generator->kernel;
    const struct kernel_kind *kind = generator->kind;
    kernel->member_count = 2 + below(generator, MOST_MEMBERS - 1);
    for (int m = 0; m < kernel->member_count; m++)
        kernel->members[m] = draw_variable(generator, false);
    for (int t = 0; t < generator->type_count + 2; t++)
        add_input(generator, generator->types[t % generator->type_count], t > generator->type_count);
    add_input(generator, INT_TYPE, true);
    for (int count = 4 + below(generator, 3); count > 0; count--)
        add_private(generator, draw_variable(generator, true), 0);
    if (!cooperates(kind))
        return;
    const struct fuzz_type word = chance(generator, 50) ? INT_TYPE : UINT_TYPE;
    add_private(generator, (struct variable){.type = INT_TYPE, .uniform = true}, 0);
    add_variable(kernel,
                 (struct variable){IN_LOCAL, .type = kind->weights[MAKE_ATOMICS] ? word : generator->types[0],
                                   .length = PER_ITEM});
    add_variable(kernel, (struct variable){chance(generator, 50) ? IN_OUTPUT : IN_LOCAL,
                                           .type = generator->types[0], .length = PER_ITEM});
    if (generator->statement_weights[MAKE_ATOMICS]) {
        add_variable(kernel, (struct variable){IN_LOCAL, .type = word, .length = 2});
        add_variable(kernel, (struct variable){IN_OUTPUT, .type = word, .length = 3});
    }
}

/* Its pointers are to the likes of the kernel's variables, so that there is something to pass. Two may be to
 * the same. */
static void add_helper(struct generator *generator, int variables_of_kernel) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int number = kernel->function_count++;
    struct fuzz_function *function = &kernel->functions[number];
    const struct spot site = {number, .depth = 1, .uniform = true};
    function->is_opaque = chance(generator, 25);
    function->synchronizes = cooperates(generator->kind) && chance(generator, 60);
    add_variable(kernel,
                 (struct variable){IN_PRIVATE, ROLE_PARAMETER, pick_type(generator), .function = number});
    add_variable(kernel, (struct variable){IN_PRIVATE, ROLE_PARAMETER, INT_TYPE,
                                           .uniform = function->synchronizes, .function = number});
    for (int v = 0, pointers = 0; v < variables_of_kernel; v++) {
        const struct variable *like = &kernel->variables[v];
        const bool is_wanted = like->storage == IN_LOCAL
                                   ? function->synchronizes && like->length == PER_ITEM
                                   : like->storage == IN_PRIVATE && !like->uniform && !like->is_volatile &&
                                         pointers < 2 && chance(generator, 35);
        pointers += is_wanted;
        if (is_wanted)
            add_variable(kernel, (struct variable){like->storage, ROLE_POINTER, like->type, like->length,
                                                   like->is_struct, .function = number});
    }
    add_private(generator, draw_variable(generator, true), number);
    function->result = make_expression(generator, &site, (struct wish){pick_type(generator), 2, false});
    generator->statements_left = 5;
    function->body = make_block(generator, site, 2 + below(generator, 3));
}

/* Each work-item shows one element of an array, and of a struct up to three members. */
static void add_outputs(struct generator *generator, int variables_of_kernel) {
    struct fuzz_kernel *kernel = generator->kernel;
    for (int v = 0; v < variables_of_kernel; v++) {
        const struct variable *variable = &kernel->variables[v];
        const int count = variable->storage != IN_PRIVATE ? 0
                          : variable->is_struct           ? (int)smaller((size_t)kernel->member_count, 3)
                                                          : 1;
        for (int i = 0; i < count; i++) {
            const int place = add_place(kernel, v, 0);
            kernel->parts[place].member = variable->is_struct ? (v + i) % kernel->member_count : WHOLE_STRUCT;
            const struct variable *target = place_target(kernel, &kernel->parts[place]);
            kernel->parts[place].type = target->type;
            if (target->length)
                append_child(
                    kernel, place,
                    add_with_number(kernel, DO_REMAINDER, add_position(kernel, AT_ID), target->length));
            append_child(kernel, kernel->functions[0].body, add_observation(kernel, place));
        }
    }
}

struct fuzz_kernel *kernel_generate(uint64_t seed, uint64_t number, unsigned flags) {
    struct fuzz_kernel *kernel = allocate(1, sizeof *kernel);
    struct generator generator = {kernel, kind_of_kernel(number),
                                  .random = random_at(random_seed_for(seed, "fuzz"), number)};
    const struct spot site = {.uniform = true};
    kernel->flags = flags;
    kernel->function_count = 1;
    kernel->functions[0].synchronizes = cooperates(generator.kind);
    choose_mix(&generator);
    choose_launch(&generator);
    add_kernel_variables(&generator);
    const int own = kernel->variable_count;
    for (int count = generator.statement_weights[MAKE_CALL] ? 1 + below(&generator, 2) : 0; count > 0;
         count--)
        add_helper(&generator, own);
    const int body = kernel->functions[0].body = make_first_stores(&generator, &site);
    generator.statements_left = generator.kind->statements * (2 + below(&generator, 3)) / 3;
    append_child(kernel, body, make_block(&generator, site, generator.statements_left));
    append_child(kernel, body, make_last_loads(&generator, &site));
    add_outputs(&generator, own);
    make_defined(kernel);
    return kernel;
}
