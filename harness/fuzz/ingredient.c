#include "harness/fuzz/ingredient.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/fuzz/interpret.h"
#include "harness/fuzz/operations.h"
#include "harness/fuzz/reduce.h"

/* In rising order of how much it tells. */
enum rarity { ANYWHERE, OPERATOR, CONTROL, DATA, BUILTIN, COOPERATION };

struct ingredient {
    char *name; /* NULL for none */
    int rarity; /* an enum rarity; barriers go higher, with what is around them */
};

struct kernel_survey {
    const struct fuzz_kernel *kernel;
    struct census *census;
};

static struct ingredient of_barrier(const struct kernel_survey *survey, int number) {
    static const char *const places[] = {"", " in a helper", " in a branch", " in a loop",
                                         " in a loop and a branch"};
    bool in_loop = false, in_branch = false;
    for (int up = number; up; up = survey->census->parent[up]) {
        const enum part_kind kind = survey->kernel->parts[up].kind;
        in_loop |= kind == PART_LOOP;
        in_branch |= kind == PART_IF || kind == PART_SWITCH;
    }
    const int place = in_loop ? 3 + in_branch : in_branch ? 2 : survey->census->function[number] != 0;
    return (struct ingredient){format("a barrier%s", places[place]), COOPERATION + 1 + place};
}

static const char *class_of(enum type type) {
    return type == F16 ? "halves" : type_info[type].is_float ? "floats" : "integers";
}

static struct ingredient of_operation(const struct fuzz_kernel *kernel, const struct part *part) {
    const struct fuzz_type from =
        kernel->parts[part->op == DO_CHOOSE ? kernel->parts[part->first].next : part->first].type;
    const bool of_floats = type_info[from.scalar].is_float || type_info[part->type.scalar].is_float;
    if (part->op == DO_CAST || part->op == DO_CONVERT)
        return (struct ingredient){format("a%s conversion of %s to %s",
                                          part->value & MODE_SATURATES ? " saturating" : "",
                                          class_of(from.scalar), class_of(part->type.scalar)),
                                   part->value ? BUILTIN
                                   : of_floats ? OPERATOR
                                               : ANYWHERE};
    if (!is_operator(part->op))
        return (struct ingredient){format("%s on %s", fuzz_operations[part->op].name, class_of(from.scalar)),
                                   BUILTIN};
    /* One licence that a compiler takes with floats shows in all of their operators. */
    if (part->op >= DO_FADD && part->op <= DO_FNEGATE)
        return (struct ingredient){format("arithmetic on %s", class_of(from.scalar)), DATA};
    static const char *const names[DO_COUNT] = {
        [DO_ADD] = "a sum",         [DO_SUBTRACT] = "a difference", [DO_MULTIPLY] = "a product",
        [DO_DIVIDE] = "a division", [DO_REMAINDER] = "a division",  [DO_LEFT] = "a shift",
        [DO_RIGHT] = "a shift",     [DO_NEGATE] = "a negation",     [DO_CHOOSE] = "a choice"};
    const char *name = names[part->op]       ? names[part->op]
                       : part->op >= DO_LESS ? "a comparison"
                       : part->op >= DO_BOTH ? "a logical operation"
                                             : "a bitwise operation";
    return (struct ingredient){
        format("%s of %s%s", name, from.width > 1 ? "vectors of " : "", class_of(from.scalar)),
        from.width > 1 || of_floats ? DATA : OPERATOR};
}

static struct ingredient ingredient_at(const struct kernel_survey *survey, int number) {
    static const struct {
        const char *name;
        enum rarity rarity;
    } plain[PART_OPERATION] = {
        [PART_IF] = {"a branch", OPERATOR},     [PART_LOOP] = {"a loop", CONTROL},
        [PART_SWITCH] = {"a switch", DATA},     [PART_ATOMIC] = {"an atomic", COOPERATION},
        [PART_CALL] = {"a call", DATA},         [PART_VECTOR] = {"a vector of pieces", CONTROL},
        [PART_SWIZZLE] = {"a swizzle", CONTROL}};
    const struct part *part = &survey->kernel->parts[number];
    const struct variable *variable = &survey->kernel->variables[part->variable];
    if (part->kind == PART_BARRIER)
        return of_barrier(survey, number);
    if (part->kind == PART_OPERATION)
        return of_operation(survey->kernel, part);
    if (part->kind == PART_POSITION && survey->census->function[number])
        return (struct ingredient){duplicate("a work-item function in a helper"), BUILTIN};
    if (part->kind == PART_PLACE && variable->storage == IN_ARGUMENT && part->type.width > 1)
        return (struct ingredient){duplicate("a vector as an argument"), DATA};
    if (part->kind == PART_PLACE && variable->storage <= IN_LOCAL &&
        (variable->is_struct || variable->length))
        return (struct ingredient){duplicate(variable->is_struct             ? "a struct"
                                             : variable->storage == IN_LOCAL ? "local memory"
                                                                             : "a private array"),
                                   DATA};
    return (struct ingredient){plain[part->kind].name ? duplicate(plain[part->kind].name) : NULL,
                               plain[part->kind].rarity};
}

char *chief_ingredient(const struct fuzz_kernel *kernel) {
    struct kernel_survey survey = {kernel, census_of(kernel)};
    struct ingredient chief = {0};
    for (int i = 0; i < survey.census->count; i++) {
        const struct ingredient next = ingredient_at(&survey, survey.census->order[i]);
        const bool is_rarer =
            next.name && (!chief.name || next.rarity > chief.rarity ||
                          (next.rarity == chief.rarity && strcmp(next.name, chief.name) < 0));
        free(is_rarer ? chief.name : next.name);
        chief = is_rarer ? next : chief;
    }
    free(survey.census);
    return chief.name;
}

/* What cannot give way to a value goes with the statement that it is in. */
static void remove_part(struct fuzz_kernel *kernel, const struct kernel_survey *survey, int number) {
    const struct part *parts = survey->kernel->parts;
    if (is_expression(&parts[number]) && !is_target(survey->kernel, survey->census, number)) {
        replace_by_its_values(kernel, number);
        return;
    }
    while (parts[survey->census->parent[number]].kind != PART_BLOCK &&
           parts[survey->census->parent[number]].kind != PART_CASE)
        number = survey->census->parent[number];
    replace_part(kernel, number, 0);
}

bool remove_ingredient(struct fuzz_kernel *kernel, const char *ingredient) {
    struct fuzz_kernel *before = allocate(1, sizeof *before);
    *before = *kernel;
    struct kernel_survey survey = {before, census_of(before)};
    bool found = false;
    for (int i = 0; i < survey.census->count; i++) {
        char *name = ingredient_at(&survey, survey.census->order[i]).name;
        if (name && starts_with(name, ingredient)) {
            found = true;
            remove_part(kernel, &survey, survey.census->order[i]);
        }
        free(name);
    }
    make_defined(kernel);
    free(survey.census);
    free(before);
    return found;
}
