/* Random statements. */
#include "harness/base/memory.h"
#include "harness/fuzz/generator.h"

enum { MOST_NESTING = 3, SPARE_VARIABLES = 40 /* for outputs, and for what shrinking adds */ };

int add_block(struct fuzz_kernel *kernel, int statement) {
    return add_part(kernel, (struct part){.kind = PART_BLOCK}, statement);
}

int add_if(struct fuzz_kernel *kernel, int condition, int statement) {
    const int branch = add_part(kernel, (struct part){.kind = PART_IF}, condition);
    append_child(kernel, branch, add_block(kernel, statement));
    return append_child(kernel, branch, add_block(kernel, 0));
}

int add_loop(struct fuzz_kernel *kernel, int counter, int start, int condition, int next, int body) {
    const int loop = add_part(kernel, (struct part){PART_LOOP, .variable = counter}, start);
    append_child(kernel, loop, condition);
    append_child(kernel, loop, next);
    return append_child(kernel, loop, body);
}

int add_counter(struct generator *generator, struct spot *site, enum type type, bool uniform) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int counter =
        add_variable(kernel, (struct variable){IN_PRIVATE,
                                               ROLE_COUNTER,
                                               {type, 1},
                                               .uniform = uniform,
                                               .function = site->function,
                                               .start = add_literal(kernel, (struct fuzz_type){type, 1}, 0)});
    site->counters[counter / 64] |= UINT64_C(1) << counter % 64;
    site->in_loop = true;
    return counter;
}

static bool is_assignable(const struct generator *generator, const struct spot *site, int variable) {
    const struct variable *candidate = &generator->kernel->variables[variable];
    return is_in_scope(generator, site, variable) && candidate->storage == IN_PRIVATE &&
           candidate->role != ROLE_COUNTER;
}

static int pick_assignable(struct generator *generator, const struct spot *site, bool uniform_too) {
    int weights[MOST_VARIABLES] = {0};
    for (int v = 0; v < generator->kernel->variable_count; v++) {
        const struct variable *variable = &generator->kernel->variables[v];
        if (is_assignable(generator, site, v))
            weights[v] = variable->uniform ? uniform_too : variable->length || variable->is_struct ? 4 : 3;
    }
    return pick_weighted(generator, weights, generator->kernel->variable_count);
}

/* One that can stand for `like`, behind a pointer or in a copy; -1 if there is none. */
static int pick_alike(struct generator *generator, const struct spot *site, const struct variable *like) {
    int weights[MOST_VARIABLES] = {0};
    for (int v = 0; v < generator->kernel->variable_count; v++) {
        const struct variable *variable = &generator->kernel->variables[v];
        weights[v] = is_in_scope(generator, site, v) && variable->storage == like->storage &&
                     variable->role != ROLE_COUNTER && !variable->uniform && !variable->is_volatile &&
                     variable->is_struct == like->is_struct && same_type(variable->type, like->type) &&
                     (!like->length || variable->length == like->length);
    }
    return pick_weighted(generator, weights, generator->kernel->variable_count);
}

static int add_address(struct fuzz_kernel *kernel, int place) {
    return add_part(kernel, (struct part){.kind = PART_ADDRESS}, place);
}

/* Most assignments keep something of the old value, or the code before them would be dead. */
int make_assignment(struct generator *generator, const struct spot *site, int value) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int variable = pick_assignable(generator, site, site->uniform && !value);
    const bool uniform = kernel->variables[variable].uniform;
    if (kernel->variables[variable].is_struct && !value && chance(generator, 12)) {
        const int source = add_address(
            kernel, add_place(kernel, pick_alike(generator, site, &kernel->variables[variable]), 0));
        return add_assignment(kernel, add_place(kernel, variable, 0), source);
    }
    int target = make_place(generator, site, variable, uniform);
    const int width = kernel->parts[target].type.width;
    if (width > 1 && chance(generator, 25))
        target = make_swizzle(generator, target, width > 2 ? 1 + below(generator, 3) : 1, true);
    const struct fuzz_type type = kernel->parts[target].type;
    const int depth = 1 + below(generator, generator->kind->depth);
    const bool keeps = value || chance(generator, 65);
    value = value ? convert_to(generator, value, type)
                  : make_expression(generator, site, (struct wish){type, depth, uniform});
    return add_assignment(kernel, target,
                          keeps ? combine(generator, copy_part(kernel, target), value) : value);
}

static struct spot within(struct spot site, bool uniform) {
    site.depth++;
    site.uniform &= uniform;
    return site;
}

static bool prefers_uniform(struct generator *generator, const struct spot *site) {
    return site->uniform && chance(generator, cooperates(generator->kind) ? 65 : 15);
}

static int make_if(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const bool uniform = prefers_uniform(generator, &site);
    const int branch =
        add_part(kernel, (struct part){.kind = PART_IF}, make_condition(generator, &site, uniform));
    append_child(kernel, branch, make_block(generator, within(site, uniform), 1 + below(generator, 3)));
    return append_child(kernel, branch, make_block(generator, within(site, uniform), below(generator, 3)));
}

static int make_bound(struct generator *generator, const struct spot *site, struct wish wish) {
    static const int counts[] = {1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 16, 19, 33};
    if (chance(generator, 45))
        return add_literal(generator->kernel, wish.type,
                           counts[below(generator, site->in_loop ? 8 : (int)COUNT_OF(counts))]);
    const int value = make_expression(generator, site, wish);
    return add_with_number(generator->kernel, DO_AND, value, chance(generator, 60) ? 3 : 7);
}

static int make_loop(struct generator *generator, struct spot outside) {
    static const enum type types[] = {I32, I32, I32, I32, U32, U32, I8, U16, I64, U64};
    static const struct {
        enum fuzz_op test, step;
        int from, by; /* counting down, it ends at `from` */
    } forms[] = {{DO_LESS, DO_ADD, 0, 1},         {DO_LESS, DO_ADD, 0, 1},     {DO_LESS, DO_ADD, 0, 1},
                 {DO_AT_MOST, DO_ADD, 1, 1},      {DO_LESS, DO_ADD, 1, 2},     {DO_AT_MOST, DO_LEFT, 1, 1},
                 {DO_GREATER, DO_SUBTRACT, 0, 1}, {DO_UNEQUAL, DO_RIGHT, 0, 1}};
    struct fuzz_kernel *kernel = generator->kernel;
    const bool uniform = prefers_uniform(generator, &outside);
    const struct fuzz_type type = {types[below(generator, COUNT_OF(types))], 1};
    const int form = below(generator, COUNT_OF(forms));
    const bool down = forms[form].test == DO_GREATER || forms[form].test == DO_UNEQUAL;
    const int near = add_literal(kernel, type, forms[form].from),
              far = make_bound(generator, &outside, (struct wish){type, 1, uniform});
    struct spot site = within(outside, uniform);
    const int counter = add_counter(generator, &site, type.scalar, site.uniform);
    site.may_leave = !site.uniform || !cooperates(generator->kind);
    site.may_skip = outside.in_loop ? outside.may_skip : site.may_leave;
    const int condition =
        add_binary(kernel, forms[form].test, add_place(kernel, counter, 0), down ? near : far);
    const int next = add_with_number(kernel, forms[form].step, add_place(kernel, counter, 0), forms[form].by);
    const int loop = add_loop(kernel, counter, down ? far : near, condition, next,
                              make_block(generator, site, 1 + below(generator, 4)));
    kernel->parts[loop].op = !down && chance(generator, 15) ? LOOP_DO : LOOP_FOR;
    return loop;
}

static int make_switch(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const bool uniform = prefers_uniform(generator, &site);
    const int arms = 2 + below(generator, 3),
              selector = make_expression(generator, &site, (struct wish){INT_TYPE, 1, uniform});
    const int choice =
        add_part(kernel, (struct part){.kind = PART_SWITCH}, add_with_number(kernel, DO_AND, selector, 3));
    for (int a = 0, first = below(generator, 4); a < arms; a++) {
        const int arm = make_block(generator, within(site, uniform), 1);
        kernel->parts[arm].kind = PART_CASE;
        kernel->parts[arm].value = (uint64_t)((first + a) % 4);
        kernel->parts[arm].op = chance(generator, 25) ? CASE_FALLS_THROUGH : 0;
        kernel->parts[arm].op |= a + 1 == arms && chance(generator, 60) ? CASE_DEFAULT : 0;
        append_child(kernel, choice, arm);
    }
    return choice;
}

/* An endless loop behind a condition that seldom holds. Where it does, the interpreter has the loop deleted.
 */
static int make_trap(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int value = make_expression(generator, &site, (struct wish){INT_TYPE, 1, false});
    const int counter = add_counter(generator, &site, U32, false), start = add_literal(kernel, UINT_TYPE, 0);
    const int next = add_with_number(kernel, DO_ADD, add_place(kernel, counter, 0), 1);
    const int loop =
        add_loop(kernel, counter, start, add_literal(kernel, INT_TYPE, 1), next, add_block(kernel, 0));
    return add_if(kernel, add_with_number(kernel, DO_EQUAL, value, 1234), loop);
}

/* A jump over a barrier is for all work-items or none. */
static int make_jump(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const struct fuzz_function *function = &kernel->functions[site.function];
    if (chance(generator, 4))
        return make_trap(generator, site);
    const enum jump jump = pick_weighted(
        generator, (int[]){5 * site.in_loop, 4 * site.in_loop, 2 * site.in_loop, 1}, JUMP_COUNT);
    const bool one_by_one = jump == JUMP_RETURN ? !function->synchronizes
                            : jump == JUMP_GOTO ? site.may_skip
                                                : site.may_leave;
    if ((!one_by_one && !site.uniform) ||
        (jump == JUMP_RETURN && site.function == 0 && chance(generator, 60)))
        return 0;
    const int condition = make_condition(generator, &site, !one_by_one);
    const int value =
        jump == JUMP_RETURN && site.function
            ? make_expression(generator, &site, (struct wish){kernel->parts[function->result].type, 1, false})
            : 0;
    /* A kernel that returns early would show nothing, so it first says so. */
    const int block = add_block(
        kernel, jump == JUMP_RETURN && !site.function
                    ? add_observation(kernel, make_expression(generator, &site,
                                                              (struct wish){generator->types[0], 2, false}))
                    : 0);
    return add_if(kernel, condition,
                  append_child(kernel, block, add_part(kernel, (struct part){PART_JUMP, .op = jump}, value)));
}

static int make_argument(struct generator *generator, const struct spot *site,
                         const struct variable *parameter) {
    if (parameter->role != ROLE_POINTER)
        return make_expression(generator, site, (struct wish){parameter->type, 1, parameter->uniform});
    const int variable = pick_alike(generator, site, parameter);
    if (variable < 0)
        return 0;
    return add_address(generator->kernel, parameter->length || parameter->is_struct
                                              ? add_place(generator->kernel, variable, 0)
                                              : make_place(generator, site, variable, false));
}

/* A function calls only those before it, and the kernel is the last. */
static int make_call(struct generator *generator, struct spot site) {
    struct fuzz_kernel *kernel = generator->kernel;
    const int callable = (site.function ? site.function : kernel->function_count) - 1;
    const int function = callable ? 1 + below(generator, callable) : 0;
    if (!function || (kernel->functions[function].synchronizes &&
                      (!site.uniform || !kernel->functions[site.function].synchronizes)))
        return 0;
    const struct fuzz_type type = kernel->parts[kernel->functions[function].result].type;
    const int call = add_part(kernel, (struct part){PART_CALL, function, .type = type}, 0);
    for (int p = -1; (p = next_parameter(kernel, function, p)) >= 0;) {
        const int argument = make_argument(generator, &site, &kernel->variables[p]);
        if (!argument)
            return 0;
        append_child(kernel, call, argument);
    }
    const int result = add_variable(kernel, (struct variable){.type = type, .function = site.function});
    const int block = add_block(kernel, add_assignment(kernel, add_place(kernel, result, 0), call));
    return append_child(kernel, block, make_assignment(generator, &site, add_place(kernel, result, 0)));
}

static int make_plain(struct generator *generator, struct spot site) {
    return make_assignment(generator, &site, 0);
}

int make_block(struct generator *generator, struct spot site, int count) {
    static int (*const makers[STATEMENT_KINDS])(struct generator *, struct spot) = {
        [MAKE_ASSIGNMENT] = make_plain,  [MAKE_IF] = make_if,          [MAKE_LOOP] = make_loop,
        [MAKE_SWITCH] = make_switch,     [MAKE_JUMP] = make_jump,      [MAKE_CALL] = make_call,
        [MAKE_EXCHANGE] = make_exchange, [MAKE_ATOMICS] = make_atomics};
    struct fuzz_kernel *kernel = generator->kernel;
    const int block = add_block(kernel, 0);
    for (int made = 0; made < count && (made == 0 || generator->statements_left > 0);) {
        const bool is_full =
            generator->statements_left <= 0 || kernel->variable_count > MOST_VARIABLES - SPARE_VARIABLES;
        const enum statement_kind kind =
            is_full ? MAKE_ASSIGNMENT
                    : pick_weighted(generator, generator->statement_weights, STATEMENT_KINDS);
        if (site.depth >= MOST_NESTING && kind >= MAKE_IF && kind <= MAKE_SWITCH)
            continue;
        generator->statements_left--;
        const int statement = makers[kind](generator, site);
        generator->statements_left += !statement;
        made += statement != 0;
        append_child(kernel, block, statement);
    }
    forget_expressions(generator);
    return block;
}
