/* The types of OpenCL C, and which of them change when half and float become double. */
#include "harness/source/parser.h"

struct ctype number_type(enum type scalar, int width) {
    return (struct ctype){.form = FORM_NUMBER, .scalar = scalar, .width = width};
}

struct ctype derived_type(struct parser *parser, enum form form, struct ctype target) {
    struct ctype *kept = unit_allocate(parser->unit, sizeof *kept);
    *kept = target;
    return (struct ctype){.form = form, .target = kept};
}

static const char *const width_suffixes[17] = {[2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};

const char *width_suffix(int width) {
    return width >= 0 && width <= 16 && width_suffixes[width] ? width_suffixes[width] : "";
}

const char *read_number_type(const char *text, struct ctype *type) {
    for (enum type scalar = 0; scalar < TYPE_COUNT; scalar++) {
        if (!starts_with(text, type_info[scalar].cl_name))
            continue;
        text += strlen(type_info[scalar].cl_name);
        int width = 16;
        while (width > 1 && !(width_suffixes[width] && starts_with(text, width_suffixes[width])))
            width--;
        *type = number_type(scalar, width);
        return text + strlen(width_suffix(width));
    }
    return NULL;
}

bool is_narrow(const struct ctype *type) {
    return type->form == FORM_NUMBER && (type->scalar == F16 || type->scalar == F32);
}

bool is_address(const struct ctype *type) {
    return type->form == FORM_POINTER || type->form == FORM_ARRAY;
}

static const struct ctype *element_of(const struct ctype *type) {
    while (type->form == FORM_ARRAY)
        type = type->target;
    return type;
}

bool holds_narrow(const struct ctype *type) {
    type = element_of(type);
    return is_narrow(type) || (type->form == FORM_RECORD && type->members->has_narrow);
}

bool reaches_narrow(const struct ctype *type) {
    while (is_address(type))
        type = type->target;
    return holds_narrow(type);
}

enum type common_scalar(const struct ctype *type) {
    type = element_of(type);
    return type->form == FORM_NUMBER                               ? type->scalar
           : type->form == FORM_RECORD && type->members->count > 0 ? type->members->common
                                                                   : TYPE_COUNT;
}

void add_member(struct parser *parser, struct members *members, const struct token *token,
                struct ctype type) {
    struct member *member = unit_allocate(parser->unit, sizeof *member);
    *member = (struct member){.token = token, .type = type};
    members->common =
        members->count == 0 || members->common == common_scalar(&type) ? common_scalar(&type) : TYPE_COUNT;
    members->has_narrow |= holds_narrow(&type);
    *(members->last ? &members->last->next : &members->first) = member;
    members->last = member;
    members->count++;
}

const struct member *member_named(const struct ctype *type, const struct name *name) {
    const struct member *member = type->form == FORM_RECORD ? type->members->first : NULL;
    while (member && !(member->token && member->token->name == name))
        member = member->next;
    return member;
}

static int rank_of(const struct ctype *type) {
    const struct type_info *info = &type_info[type->scalar];
    return (type->width > 1) * 64 + info->is_float * 32 + info->size;
}

struct ctype common_type(const struct ctype *a, const struct ctype *b) {
    if (a->form != FORM_NUMBER || b->form != FORM_NUMBER)
        return is_address(a) || (!is_address(b) && a->form != FORM_UNKNOWN) ? *a : *b;
    return rank_of(a) >= rank_of(b) ? *a : *b;
}

/* Whether memory of the one type can still be read as the other after the promotion. */
static bool same_layout(const struct ctype *a, const struct ctype *b) {
    for (;; a = a->target, b = b->target) {
        a = element_of(a);
        b = element_of(b);
        if (a->form != FORM_POINTER || b->form != FORM_POINTER)
            break;
    }
    return (a->form == FORM_RECORD && b->form == FORM_RECORD && a->members == b->members) ||
           (common_scalar(a) == common_scalar(b) && common_scalar(a) != TYPE_COUNT);
}

static const char *type_words(struct parser *parser, const struct ctype *type) {
    bool pointer = is_address(type);
    while (is_address(type))
        type = type->target;
    const char *name = type->form == FORM_NUMBER
                           ? KEPT(parser, "%s%s", type_info[type->scalar].cl_name, width_suffix(type->width))
                       : type->name ? type->name
                                    : "another type";
    return pointer ? KEPT(parser, "a pointer to %s", name) : name;
}

void check_conversion(struct parser *parser, const struct ctype *to, const struct value *from) {
    bool to_narrow = is_address(to) && reaches_narrow(to),
         from_narrow = is_address(&from->type) && reaches_narrow(&from->type);
    if ((!to_narrow && !from_narrow) || from->constant.is_zero ||
        (to->name && word_among(to->name, "void bool")))
        return;
    if (!to_narrow || !from_narrow || !same_layout(to->target, from->type.target))
        refuse(parser, &parser->tokens[from->first],
               "%s becomes %s, which depends on the size and bits of a float",
               type_words(parser, &from->type), type_words(parser, to));
}
