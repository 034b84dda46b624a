#include "harness/fuzz/kernel.h"

#include "harness/base/memory.h"

int elements_of(const struct fuzz_kernel *kernel, const struct variable *variable) {
    if (variable->length == PER_ITEM)
        return variable->storage == IN_LOCAL ? group_items(kernel) : launch_items(kernel);
    return variable->length ? variable->length : 1;
}

const struct variable *place_target(const struct fuzz_kernel *kernel, const struct part *place) {
    const struct variable *variable = &kernel->variables[place->variable];
    return variable->is_struct && place->member != WHOLE_STRUCT ? &kernel->members[place->member] : variable;
}

int child_of(const struct fuzz_kernel *kernel, int parent, int place) {
    int child = kernel->parts[parent].first;
    while (child && place-- > 0)
        child = kernel->parts[child].next;
    return child;
}

int add_part(struct fuzz_kernel *kernel, struct part part, int child) {
    part.first = child;
    part.next = 0;
    kernel->parts[++kernel->part_count] = part;
    return kernel->part_count;
}

int add_literal(struct fuzz_kernel *kernel, struct fuzz_type type, real value) {
    return add_part(kernel, (struct part){PART_LITERAL, .type = type, .value = bits_of(type.scalar, value)},
                    0);
}

int add_position(struct fuzz_kernel *kernel, enum position position) {
    return add_part(kernel, (struct part){PART_POSITION, position, .type = UINT_TYPE}, 0);
}

int add_place(struct fuzz_kernel *kernel, int variable, int index) {
    return add_part(kernel,
                    (struct part){PART_PLACE, .variable = variable, .member = WHOLE_STRUCT,
                                  .type = kernel->variables[variable].type},
                    index);
}

int add_assignment(struct fuzz_kernel *kernel, int target, int value) {
    return append_child(kernel, add_part(kernel, (struct part){.kind = PART_ASSIGN}, target), value);
}

int add_observation(struct fuzz_kernel *kernel, int value) {
    const int output = add_variable(
        kernel, (struct variable){IN_OUTPUT, .type = kernel->parts[value].type, .length = PER_ITEM});
    return add_assignment(kernel, add_place(kernel, output, add_position(kernel, AT_ID)), value);
}

int add_variable(struct fuzz_kernel *kernel, struct variable variable) {
    kernel->variables[kernel->variable_count] = variable;
    return kernel->variable_count++;
}

int copy_part(struct fuzz_kernel *kernel, int part) {
    const int copy = add_part(kernel, kernel->parts[part], 0);
    EACH_PART (child, kernel, part)
        append_child(kernel, copy, copy_part(kernel, child));
    return copy;
}

int append_child(struct fuzz_kernel *kernel, int parent, int child) {
    int *link = &kernel->parts[parent].first;
    while (*link)
        link = &kernel->parts[*link].next;
    *link = child;
    return parent;
}

void replace_part(struct fuzz_kernel *kernel, int old, int by) {
    const int next = kernel->parts[old].next;
    kernel->parts[old] = kernel->parts[by];
    kernel->parts[old].next = next;
}

int next_parameter(const struct fuzz_kernel *kernel, int function, int after) {
    for (int v = after + 1; v < kernel->variable_count; v++)
        if (kernel->variables[v].function == function && kernel->variables[v].role >= ROLE_PARAMETER)
            return v;
    return -1;
}

static void visit(const struct fuzz_kernel *kernel, struct census *census, int number, int parent,
                  int function);

static void visit_function(const struct fuzz_kernel *kernel, struct census *census, int function) {
    if (census->called[function])
        return;
    census->called[function] = true;
    visit(kernel, census, kernel->functions[function].body, 0, function);
    visit(kernel, census, kernel->functions[function].result, 0, function);
}

/* An argument counts only if its parameter is used, and a member's first value only if the member is. */
static void visit(const struct fuzz_kernel *kernel, struct census *census, int number, int parent,
                  int function) {
    const struct part *part = &kernel->parts[number];
    if (part->kind == PART_NOTHING)
        return;
    census->order[census->count++] = number;
    census->live[number] = true;
    census->parent[number] = parent;
    census->function[number] = function;
    if (part->kind == PART_PLACE || part->kind == PART_LOOP)
        census->used[part->variable] = true;
    if (part->kind == PART_PLACE && part->member != WHOLE_STRUCT)
        census->used_members[part->member] = true;
    if (part->kind == PART_POSITION)
        census->positions[function][part->op] = true;
    if (part->kind == PART_CALL)
        visit_function(kernel, census, part->op);
    int parameter = -1, member = 0;
    EACH_PART (child, kernel, number) {
        const bool counts =
            part->kind == PART_CALL ? census->used[parameter = next_parameter(kernel, part->op, parameter)]
            : part->kind == PART_LIST && part->member == WHOLE_STRUCT ? census->used_members[member++]
                                                                      : true;
        if (counts)
            visit(kernel, census, child, number, function);
    }
}

struct census *census_of(const struct fuzz_kernel *kernel) {
    struct census *census = allocate(1, sizeof *census);
    visit_function(kernel, census, 0);
    bool any_member = false;
    for (int m = 0; m < kernel->member_count; m++)
        any_member |= census->used_members[m];
    census->used_members[0] |= !any_member; /* a struct cannot be empty */
    for (int v = 0; v < kernel->variable_count; v++)
        if (census->used[v])
            visit(kernel, census, kernel->variables[v].start, 0, kernel->variables[v].function);
    return census;
}

int enclosing(const struct fuzz_kernel *kernel, const struct census *census, int part, enum part_kind kind) {
    do
        part = census->parent[part];
    while (part && kernel->parts[part].kind != kind);
    return part;
}

bool is_target(const struct fuzz_kernel *kernel, const struct census *census, int part) {
    const struct part *parent = &kernel->parts[census->parent[part]];
    if (parent->kind == PART_SWIZZLE)
        return is_target(kernel, census, census->parent[part]);
    return parent->first == part &&
           (parent->kind == PART_ASSIGN || parent->kind == PART_ATOMIC || parent->kind == PART_ADDRESS);
}
