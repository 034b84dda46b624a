/* The shrinker's passes for a tree. None has to care for races or overflows: make_defined mends what it
 * breaks. */
#include "harness/fuzz/reduce.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/fuzz/interpret.h"
#include "harness/fuzz/job.h"
#include "harness/fuzz/operations.h"
#include "harness/repro/shrink.h"

/* A loop or a call weighs so much that a few more statements are a fair price for losing it. */
enum { FEW_PARTS = 60, HEAVY = 9 * FEW_PARTS };

struct reducer {
    struct kernel_reduction *reduction;
    struct fuzz_kernel *candidate;
    struct census *census; /* of the smallest kernel */
    bool sweeps;           /* dead code has been seen not to matter, so each candidate is rid of it */
    bool swept;            /* the candidate */
};

/* A pass either applies to some parts, or has a number of ways to change the kernel as a whole. */
struct tree_pass {
    bool (*applies)(const struct reducer *reducer, int part);
    int ways;
    void (*change)(struct reducer *reducer, int part_or_way);
};

static bool has_room(const struct fuzz_kernel *kernel) {
    return kernel->part_count + 8 < MOST_PARTS && kernel->variable_count + 1 < MOST_VARIABLES &&
           kernel->data_count + launch_items(kernel) * MOST_LANES <= MOST_DATA;
}

static void replace_by_literal(struct fuzz_kernel *kernel, int expression, uint64_t bits) {
    struct part *part = &kernel->parts[expression];
    *part = (struct part){PART_LITERAL, .type = part->type, .value = bits, .next = part->next};
}

void replace_by_its_values(struct fuzz_kernel *kernel, int expression) {
    struct interpretation *found = interpret(kernel, expression);
    struct census *census = census_of(kernel);
    const struct fuzz_type type = kernel->parts[expression].type;
    if (census->function[expression] == 0 && found->reached[expression] && has_room(kernel)) {
        const int input =
            add_variable(kernel, (struct variable){IN_INPUT, .type = type, .length = PER_ITEM,
                                                   .data = kernel->data_count, .rows = launch_items(kernel)});
        for (int i = 0; i < launch_items(kernel) * type.width; i++)
            kernel->data[kernel->data_count++] = found->watched[i / type.width].lanes[i % type.width];
        replace_part(kernel, expression, add_place(kernel, input, add_position(kernel, AT_ID)));
    } else {
        replace_by_literal(kernel, expression, found->watched[0].lanes[0]);
    }
    free(census);
    interpretation_free(found);
}

/* The variable that an assignment or an atomic changes; else -1. */
static int changed_by(const struct fuzz_kernel *kernel, int statement) {
    const struct part *part = &kernel->parts[statement];
    if (part->kind != PART_ASSIGN && part->kind != PART_ATOMIC)
        return -1;
    while (part->kind != PART_PLACE)
        part = &kernel->parts[part->first];
    return part->variable;
}

static bool is_compound(enum part_kind kind) {
    return kind == PART_IF || kind == PART_LOOP || kind == PART_SWITCH || kind == PART_CASE;
}

static bool is_simple(const struct fuzz_kernel *kernel, const struct census *census, int number) {
    const enum part_kind kind = kernel->parts[number].kind;
    return kind == PART_ASSIGN || kind == PART_JUMP || kind == PART_BARRIER ||
           (kind == PART_ATOMIC && kernel->parts[census->parent[number]].kind != PART_ASSIGN);
}

static int statement_around(const struct fuzz_kernel *kernel, const struct census *census, int number) {
    while (number && !is_simple(kernel, census, number) && !is_compound(kernel->parts[number].kind))
        number = census->parent[number];
    return number;
}

/* Deletes what no output, barrier or jump can depend on, by variables and regardless of order. */
static void sweep(struct fuzz_kernel *kernel) {
    struct census *census = census_of(kernel);
    bool needed[MOST_PARTS] = {[0] = true}, read[MOST_VARIABLES] = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < census->count; i++) {
            const int number = census->order[i], changed = changed_by(kernel, number);
            const struct part *part = &kernel->parts[number];
            const bool matters =
                part->kind == PART_BARRIER || part->kind == PART_JUMP || part->kind == PART_CALL ||
                (changed >= 0 && (read[changed] || kernel->variables[changed].storage == IN_OUTPUT ||
                                  kernel->variables[changed].role == ROLE_POINTER));
            for (int up = number; matters && !needed[up]; up = census->parent[up])
                grew = needed[up] = true;
            if (part->kind == PART_PLACE && !read[part->variable] &&
                needed[statement_around(kernel, census, number)])
                grew = read[part->variable] = true;
        }
    }
    for (int i = 0; i < census->count; i++) {
        const int number = census->order[i];
        if (!needed[number] &&
            (is_simple(kernel, census, number) ||
             (is_compound(kernel->parts[number].kind) && kernel->parts[number].kind != PART_CASE)))
            replace_part(kernel, number, 0);
    }
    free(census);
}

/* Shrinking ends because this only ever falls. */
static int weight_of(const struct fuzz_kernel *kernel) {
    struct census *census = census_of(kernel);
    int weight = launch_items(kernel) + (int)kernel->dimensions + kernel->requires_size;
    for (int i = 0; i < census->count; i++) {
        const struct part *part = &kernel->parts[census->order[i]];
        weight += part->kind == PART_LOOP || part->kind == PART_CALL ? HEAVY
                  : part->kind == PART_BLOCK                         ? 0
                  : part->kind == PART_LITERAL                       ? 1
                  : part->kind == PART_POSITION                      ? 2
                  : part->kind == PART_PLACE                         ? 3
                                                                     : 9;
    }
    for (int v = 0; v < kernel->variable_count; v++)
        weight +=
            census->used[v] * (2 + kernel->variables[v].is_volatile + 4 * kernel->variables[v].is_struct);
    for (int f = 0; f < kernel->function_count; f++)
        weight += census->called[f] && kernel->functions[f].is_opaque;
    free(census);
    return weight;
}

static const struct fuzz_kernel *smallest(const struct reducer *reducer) {
    return reducer->reduction->kernel;
}

/* The passes over the whole kernel. */

static void drop_outputs(struct reducer *reducer, int but) {
    for (int i = 0; i < reducer->census->count; i++) {
        const int number = reducer->census->order[i], changed = changed_by(smallest(reducer), number);
        if (changed >= 0 && changed != but && smallest(reducer)->variables[changed].storage == IN_OUTPUT &&
            is_simple(smallest(reducer), reducer->census, number))
            replace_part(reducer->candidate, number, 0);
    }
}

/* First with only the wrong output left. */
static void drop_dead_code(struct reducer *reducer, int way) {
    const struct worst *worst = reducer->reduction->outcome.worst;
    if (way == 0 && worst)
        drop_outputs(reducer, (int)worst->result);
    reducer->swept = true;
}

static void drop_unreached(struct reducer *reducer, int way) {
    struct interpretation *found = interpret(reducer->candidate, 0);
    (void)way;
    for (int i = 0; i < reducer->census->count; i++) {
        const int number = reducer->census->order[i];
        if (!found->reached[number] && statement_around(smallest(reducer), reducer->census, number) == number)
            replace_part(reducer->candidate, number, 0);
    }
    interpretation_free(found);
}

enum { ONLY_WRONG_ITEM, ONE_GROUP = 6, ONE_DIMENSION, LAUNCH_WAYS };

/* Between ONLY_WRONG_ITEM and ONE_GROUP, the ways are to one small group. */
static void narrow_launch(struct reducer *reducer, int way) {
    static const int sizes[] = {1, 2, 3, 4, 8, 16};
    struct fuzz_kernel *kernel = reducer->candidate;
    const struct worst *worst = reducer->reduction->outcome.worst;
    const int items = group_items(kernel), groups = launch_items(kernel) / items;
    for (struct variable *input = kernel->variables;
         way == ONLY_WRONG_ITEM && worst && input < kernel->variables + kernel->variable_count; input++) {
        input->data += input->rows ? (int)(worst->index % input->rows) * input->type.width : 0;
        input->rows = input->rows > 0;
    }
    for (int d = 0; d < 3; d++) {
        kernel->groups[d] = way == ONE_DIMENSION && d == 0 ? groups : 1;
        kernel->local[d] = way == ONE_GROUP       ? kernel->local[d]
                           : d > 0                ? 1
                           : way == ONE_DIMENSION ? items
                                                  : sizes[way];
    }
    kernel->dimensions = way == ONE_GROUP ? kernel->dimensions : 1;
}

static void drop_qualifiers(struct reducer *reducer, int way) {
    struct fuzz_kernel *kernel = reducer->candidate;
    kernel->requires_size &= way != 0;
    for (int v = 0; way == 1 && v < kernel->variable_count; v++)
        kernel->variables[v].is_volatile = false;
    for (int f = 0; way == 2 && f < kernel->function_count; f++)
        kernel->functions[f].is_opaque = false;
}

/* The passes over statements. */

static bool is_simple_statement(const struct reducer *reducer, int number) {
    return is_simple(smallest(reducer), reducer->census, number);
}

static bool is_compound_statement(const struct reducer *reducer, int number) {
    return is_compound(smallest(reducer)->parts[number].kind);
}

static void delete (struct reducer *reducer, int number) {
    replace_part(reducer->candidate, number, 0);
}

static bool is_body(const struct reducer *reducer, int number) {
    const struct part *parts = smallest(reducer)->parts;
    const enum part_kind around = parts[reducer->census->parent[number]].kind;
    return parts[number].first &&
           (parts[number].kind == PART_CASE ||
            (parts[number].kind == PART_BLOCK && (around == PART_IF || around == PART_LOOP)));
}

static void unwrap(struct reducer *reducer, int body) {
    replace_part(reducer->candidate, reducer->census->parent[body], body);
    reducer->candidate->parts[reducer->census->parent[body]].kind = PART_BLOCK;
}

static int count_within(const struct fuzz_kernel *kernel, int number, unsigned kinds) {
    int count = kinds >> kernel->parts[number].kind & 1;
    EACH_PART (child, kernel, number)
        count += count_within(kernel, child, kinds);
    return count;
}

static bool is_plain_loop(const struct reducer *reducer, int number) {
    const struct fuzz_kernel *kernel = smallest(reducer);
    return kernel->parts[number].kind == PART_LOOP &&
           count_within(kernel, number, 1U << PART_LOOP | 1U << PART_JUMP) == 1 &&
           count_within(kernel, number, ~(1U << PART_NOTHING)) < FEW_PARTS;
}

/* To two turns. A fault that needs no loop then is one with those that never had one. */
static void unroll(struct reducer *reducer, int loop) {
    struct fuzz_kernel *kernel = reducer->candidate;
    if (kernel->part_count + 2 * count_within(kernel, loop, ~0U) + 8 >= MOST_PARTS)
        return;
    const int block = add_part(kernel, (struct part){.kind = PART_BLOCK}, 0);
    for (int value = 0; value <= 2; value += 2) {
        const int counter = add_place(kernel, kernel->parts[loop].variable, 0);
        append_child(kernel, block,
                     add_assignment(kernel, counter, copy_part(kernel, child_of(kernel, loop, value))));
        append_child(kernel, block, copy_part(kernel, child_of(kernel, loop, 3)));
    }
    replace_part(kernel, loop, block);
}

static bool is_only_call(const struct reducer *reducer, int number) {
    const struct part *parts = smallest(reducer)->parts;
    int calls = 0;
    for (int i = 0; parts[number].kind == PART_CALL && i < reducer->census->count; i++)
        calls += parts[reducer->census->order[i]].kind == PART_CALL &&
                 parts[reducer->census->order[i]].op == parts[number].op;
    return calls == 1;
}

/* A pointer to an element becomes the array's first. */
static void see_through(struct reducer *reducer, int pointer, const struct part *target) {
    struct fuzz_kernel *kernel = reducer->candidate;
    for (int i = 0; i < reducer->census->count; i++) {
        struct part *part = &kernel->parts[reducer->census->order[i]];
        if (part->kind != PART_PLACE || part->variable != pointer)
            continue;
        part->variable = target->variable;
        part->first = target->first ? add_literal(kernel, INT_TYPE, 0) : part->first;
    }
}

static void inline_call(struct reducer *reducer, int call) {
    struct fuzz_kernel *kernel = reducer->candidate;
    if (kernel->part_count + reducer->census->count + 4 * MOST_VARIABLES >= MOST_PARTS)
        return;
    const int function = kernel->parts[call].op, statement = reducer->census->parent[call];
    const int block = add_part(kernel, (struct part){.kind = PART_BLOCK}, 0);
    int parameter = -1;
    EACH_PART (argument, smallest(reducer), call) {
        struct variable *variable =
            &kernel->variables[parameter = next_parameter(smallest(reducer), function, parameter)];
        if (variable->role == ROLE_POINTER) {
            see_through(reducer, parameter, &kernel->parts[kernel->parts[argument].first]);
            continue;
        }
        variable->role = ROLE_PLAIN;
        const int target = add_place(kernel, parameter, 0);
        kernel->parts[argument].next = 0;
        append_child(kernel, block, add_assignment(kernel, target, argument));
    }
    for (struct variable *variable = kernel->variables; variable < kernel->variables + kernel->variable_count;
         variable++)
        if (variable->function == function && variable->role != ROLE_POINTER)
            variable->function = reducer->census->function[call];
    for (const int *number = reducer->census->order; number < reducer->census->order + reducer->census->count;
         number++)
        if (reducer->census->function[*number] == function && kernel->parts[*number].kind == PART_JUMP &&
            kernel->parts[*number].op != JUMP_BREAK)
            replace_part(kernel, *number, 0);
    replace_part(kernel, call, kernel->functions[function].result);
    append_child(kernel, block, kernel->functions[function].body);
    replace_part(kernel, statement,
                 append_child(kernel, block,
                              add_part(kernel, kernel->parts[statement], kernel->parts[statement].first)));
}

/* The passes over expressions. */

static bool is_value(const struct reducer *reducer, int number) {
    return is_expression(&smallest(reducer)->parts[number]) &&
           !is_target(smallest(reducer), reducer->census, number);
}

/* Without its own index, an element would be every work-item's. */
static bool is_replaceable(const struct reducer *reducer, int number) {
    const struct part *parts = smallest(reducer)->parts;
    return is_value(reducer, number) && parts[number].kind != PART_LITERAL &&
           !(parts[number].kind == PART_POSITION &&
             parts[reducer->census->parent[number]].kind == PART_PLACE);
}

static bool is_whole_value(const struct reducer *reducer, int number) {
    const struct part *parts = smallest(reducer)->parts;
    const enum part_kind around = parts[reducer->census->parent[number]].kind;
    return is_value(reducer, number) && parts[number].kind == PART_OPERATION && around < PART_LITERAL &&
           around != PART_LOOP;
}

static void to_values(struct reducer *reducer, int number) {
    replace_by_its_values(reducer->candidate, number);
}

static void to_literal(struct reducer *reducer, int number) {
    struct interpretation *found = interpret(reducer->candidate, number);
    const struct worst *worst = reducer->reduction->outcome.worst;
    replace_by_literal(reducer->candidate, number,
                       found->watched[worst ? worst->index % launch_items(reducer->candidate) : 0].lanes[0]);
    interpretation_free(found);
}

static bool is_like_parent(const struct reducer *reducer, int number) {
    const int parent = reducer->census->parent[number];
    return is_value(reducer, number) && is_value(reducer, parent) &&
           same_type(smallest(reducer)->parts[number].type, smallest(reducer)->parts[parent].type);
}

static void hoist(struct reducer *reducer, int number) {
    replace_part(reducer->candidate, reducer->census->parent[number], number);
}

/* An operation that a wrong value may come from, at the top of a statement of the kernel or just below. */
static bool may_be_wrong(const struct reducer *reducer, int number) {
    const struct fuzz_kernel *kernel = smallest(reducer);
    const int statement = statement_around(kernel, reducer->census, number),
              parent = reducer->census->parent[number];
    return reducer->reduction->outcome.worst && kernel->parts[number].kind == PART_OPERATION && statement &&
           reducer->census->function[number] == 0 && kernel->parts[statement].kind != PART_LOOP &&
           (parent == statement || reducer->census->parent[parent] == statement);
}

static void show_alone(struct reducer *reducer, int number) {
    struct fuzz_kernel *kernel = reducer->candidate;
    if (!has_room(kernel))
        return;
    drop_outputs(reducer, -1);
    kernel->parts[number].next = 0;
    replace_part(kernel, statement_around(smallest(reducer), reducer->census, number),
                 add_observation(kernel, number));
    reducer->swept = true;
}

static size_t places_of(void *context, const struct shrink_pass *pass) {
    const struct reducer *reducer = context;
    const struct tree_pass *tree = pass->detail;
    size_t count = (size_t)tree->ways;
    for (int i = 0; tree->applies && i < reducer->census->count; i++)
        count += tree->applies(reducer, reducer->census->order[i]);
    return count;
}

static uint64_t make_candidate(void *context, const struct shrink_pass *pass, size_t first, size_t count) {
    struct reducer *reducer = context;
    const struct tree_pass *tree = pass->detail;
    *reducer->candidate = *smallest(reducer);
    reducer->swept = reducer->sweeps;
    if (!tree->applies)
        tree->change(reducer, (int)first);
    size_t place = 0;
    for (int i = 0; tree->applies && i < reducer->census->count; i++)
        if (tree->applies(reducer, reducer->census->order[i]) && place++ - first < count)
            tree->change(reducer, reducer->census->order[i]);
    make_defined(reducer->candidate);
    if (reducer->swept) {
        sweep(reducer->candidate);
        make_defined(reducer->candidate);
    }
    bool has_output = false;
    struct census *census = census_of(reducer->candidate);
    for (int v = 0; v < reducer->candidate->variable_count; v++)
        has_output |= census->used[v] && reducer->candidate->variables[v].storage == IN_OUTPUT;
    free(census);
    /* With an output, a case has something to get right once the driver is mended. */
    return has_output && weight_of(reducer->candidate) < weight_of(smallest(reducer))
               ? kernel_hash(reducer->candidate)
               : 0;
}

static bool keep_if_failing(void *context) {
    struct reducer *reducer = context;
    if (!reducer->reduction->fails_alike(reducer->reduction, reducer->candidate))
        return false;
    *reducer->reduction->kernel = *reducer->candidate;
    reducer->sweeps |= reducer->swept;
    free(reducer->census);
    reducer->census = census_of(smallest(reducer));
    return true;
}

#define PASS(...)                                                                                            \
    places_of, make_candidate, .detail = &(struct tree_pass) {                                               \
        __VA_ARGS__                                                                                          \
    }

bool kernel_reduce(struct kernel_reduction *reduction, double seconds) {
    const struct shrink_pass passes[] = {
        {PASS(.ways = 2, .change = drop_dead_code)},
        {PASS(.ways = LAUNCH_WAYS, .change = narrow_launch)},
        {PASS(.ways = 1, .change = drop_unreached)},
        {PASS(is_simple_statement, .change = delete), .in_chunks = true},
        {PASS(is_body, .change = unwrap)},
        {PASS(may_be_wrong, .change = show_alone)},
        {PASS(is_whole_value, .change = to_values), .in_chunks = true},
        {PASS(is_compound_statement, .change = delete)},
        {PASS(.ways = 3, .change = drop_qualifiers)},
        {PASS(is_replaceable, .change = to_literal)},
        {PASS(is_like_parent, .change = hoist)},
        {PASS(is_replaceable, .change = to_values)},
        {PASS(is_only_call, .change = inline_call)},
        {PASS(is_plain_loop, .change = unroll)},
    };
    struct reducer reducer = {reduction, allocate(1, sizeof *reducer.candidate),
                              .census = census_of(reduction->kernel)};
    const bool finished =
        shrink(&(struct shrinking){passes, COUNT_OF(passes), keep_if_failing, &reducer, seconds});
    free(reducer.census);
    free(reducer.candidate);
    return finished;
}
