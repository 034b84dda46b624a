/* Declarations: specifiers, records, declarators, initializers and function definitions. */
#include "harness/base/memory.h"
#include "harness/source/parser.h"

static const char qualifiers[] = "const __const volatile __volatile__ restrict __restrict __restrict__ "
                                 "global __global local __local constant "
                                 "__constant private __private __generic read_only __read_only write_only "
                                 "__write_only read_write __read_write";
static const char storage_words[] =
    "typedef kernel __kernel static extern inline __inline __inline__ register auto __extension__ _Noreturn";
static const char type_words[] = "void bool _Bool signed unsigned struct union enum typeof __typeof "
                                 "__typeof__ size_t ptrdiff_t intptr_t uintptr_t "
                                 "event_t sampler_t cl_mem_fence_flags atomic_int atomic_uint atomic_long "
                                 "atomic_ulong atomic_flag atomic_half "
                                 "atomic_float atomic_double";

struct specifiers {
    struct ctype type;
    bool is_typedef, is_kernel, defines_record;
};

static struct specifiers parse_specifiers(struct parser *parser);
static struct ctype parse_declarator(struct parser *parser, struct ctype type, const struct token **name);

static bool names_number(const struct token *token, struct ctype *type) {
    const char *rest = read_number_type(token->name->text, type);
    return rest && !*rest;
}

bool starts_declaration(const struct parser *parser, size_t distance) {
    const struct token *token = ahead(parser, distance);
    struct ctype type;
    if (token->kind != TOKEN_WORD || token->name->symbol)
        return token->name->symbol && token->name->symbol->is_typedef;
    return names_number(token, &type) || is_any(token, qualifiers) || is_any(token, storage_words) ||
           is_any(token, type_words) ||
           (ahead(parser, distance + 1)->kind == TOKEN_WORD &&
            !is(token, "sizeof")) /* a type that is not known */;
}

static void read_group_size(struct parser *parser, size_t place) {
    for (int i = 0; i < 3 && is_any(&parser->tokens[place], "( ,"); i++) {
        size_t first = ++place;
        for (int depth = 0;
             place + 1 < parser->place && (depth > 0 || !is_any(&parser->tokens[place], ", )")); place++)
            depth += is(&parser->tokens[place], "(") - is(&parser->tokens[place], ")");
        int64_t size;
        if (evaluate_integer(&parser->tokens[first], place - first, &size) && size > 0)
            current_item(parser)->group_size[i] = (size_t)size;
    }
}

void skip_attributes(struct parser *parser) {
    while (is_any(ahead(parser, 0), "__attribute__ __attribute") && is(ahead(parser, 1), "(")) {
        size_t first = ++parser->place;
        parser->attribute_count++;
        skip_brackets(parser);
        for (size_t i = first; i + 2 < parser->place; i++) {
            const struct token *token = &parser->tokens[i];
            if (is(token, "reqd_work_group_size"))
                read_group_size(parser, i + 1);
            else if (is_any(token, "vector_size __vector_size__ ext_vector_type __ext_vector_type__ mode"))
                refuse(parser, token, "the attribute %s makes a type that is not OpenCL C's",
                       token->name->text);
        }
    }
}

static bool parse_qualifier(struct parser *parser, struct ctype *type) {
    skip_attributes(parser);
    if (!is_any(ahead(parser, 0), qualifiers))
        return false;
    const char *word = advance(parser)->name->text;
    word += starts_with(word, "__") ? 2 : 0;
    type->is_const |= starts_with(word, "const");
    type->space = strcmp(word, "global") == 0     ? SPACE_GLOBAL
                  : strcmp(word, "local") == 0    ? SPACE_LOCAL
                  : strcmp(word, "constant") == 0 ? SPACE_CONSTANT
                                                  : type->space;
    return true;
}

static void parse_enumerators(struct parser *parser) {
    while (ahead(parser, 0)->kind == TOKEN_WORD) {
        declare(parser, advance(parser)->name, number_type(I32, 1))->initial.is_known = true;
        skip_attributes(parser);
        if (accept_token(parser, "="))
            parse_assignment(parser);
        accept_token(parser, ",");
    }
    expect_token(parser, "}");
}

static void parse_members(struct parser *parser, struct members *members) {
    while (!at_end(parser) && !is(ahead(parser, 0), "}")) {
        if (accept_token(parser, ";"))
            continue;
        struct specifiers base = parse_specifiers(parser);
        if (is(ahead(parser, 0), ";") && base.defines_record && base.type.members != members)
            for (struct member *inner = base.type.members->first; inner; inner = inner->next)
                add_member(parser, members, inner->token, inner->type);
        for (bool more = !is(ahead(parser, 0), ";"); more; more = accept_token(parser, ",")) {
            const struct token *name = NULL;
            struct ctype type = parse_declarator(parser, base.type, &name);
            add_member(parser, members, name, type);
        }
        expect_token(parser, ";");
    }
    expect_token(parser, "}");
}

/* A struct, a union or an enum. Its tag is a symbol with a blank in its name. */
static struct ctype parse_tagged(struct parser *parser, struct specifiers *specifiers) {
    const struct token *keyword = advance(parser);
    size_t attributes = parser->attribute_count;
    skip_attributes(parser);
    const char *words = ahead(parser, 0)->kind != TOKEN_WORD
                            ? NULL
                            : KEPT(parser, "%s %s", keyword->name->text, advance(parser)->name->text);
    struct name *tag = words ? unit_name(parser->unit, words, strlen(words)) : NULL;
    bool defines = accept_token(parser, "{");
    const struct symbol *known = tag ? use_symbol(parser, tag) : NULL;
    struct ctype type = number_type(I32, 1);
    if (known && (!defines || (known->type.members && known->type.members->count == 0)))
        type = known->type;
    else if (!is(keyword, "enum"))
        type = (struct ctype){.form = FORM_RECORD,
                              .name = words,
                              .members = unit_allocate(parser->unit, sizeof(struct members))};
    if (tag && (defines || !known))
        declare(parser, tag, type);
    if (defines && type.form != FORM_RECORD)
        parse_enumerators(parser);
    if (!defines || type.form != FORM_RECORD)
        return type;
    specifiers->defines_record = true;
    parse_members(parser, type.members);
    skip_attributes(parser);
    if (parser->attribute_count != attributes) /* packed or aligned */
        type.members->common = TYPE_COUNT;
    if (is(keyword, "union") && type.members->has_narrow && type.members->common == TYPE_COUNT)
        refuse(parser, keyword,
               "this union lays a float over another type, which depends on its size and bits");
    return type;
}

static struct ctype parse_typeof(struct parser *parser) {
    advance(parser);
    expect_token(parser, "(");
    struct ctype type =
        starts_declaration(parser, 0) ? parse_type_name(parser) : parse_expression(parser).type;
    expect_token(parser, ")");
    return type;
}

/* Such as unsigned short int. */
static struct ctype parse_integer_words(struct parser *parser, struct ctype *qualified) {
    int size = 4;
    bool is_signed = true;
    while (is_any(ahead(parser, 0), "signed unsigned char short int long")) {
        const struct token *word = advance(parser);
        size = is(word, "char") ? 1 : is(word, "short") ? 2 : is(word, "long") ? 8 : size;
        is_signed &= !is(word, "unsigned");
        while (parse_qualifier(parser, qualified))
            continue;
    }
    return number_type(integer_type(size, is_signed), 1);
}

static struct ctype parse_type_word(struct parser *parser) {
    size_t place = parser->place;
    const struct token *word = advance(parser);
    const struct symbol *symbol = use_symbol(parser, word->name);
    struct ctype type;
    if (symbol && symbol->is_typedef)
        return symbol->type;
    if (names_number(word, &type)) {
        if (is_narrow(&type))
            replace_token(parser, place, KEPT(parser, "double%s", width_suffix(type.width)));
        return type;
    }
    if (is_any(word, "atomic_half atomic_float"))
        refuse(parser, word, "%s has no counterpart in double that every device offers", word->name->text);
    if (is_any(word, "atomic_int atomic_uint atomic_long atomic_ulong atomic_double") &&
        read_number_type(word->name->text + strlen("atomic_"), &type))
        return type;
    return is_any(word, "size_t ptrdiff_t intptr_t uintptr_t") ? number_type(U64, 1)
                                                               : (struct ctype){.name = word->name->text};
}

static struct specifiers parse_specifiers(struct parser *parser) {
    struct specifiers specifiers = {0};
    struct ctype qualified = {0};
    descend(parser);
    for (bool has_type = false;;) {
        if (parse_qualifier(parser, &qualified))
            continue;
        const struct token *word = ahead(parser, 0);
        if (is_any(word, storage_words)) {
            specifiers.is_typedef |= is(word, "typedef");
            specifiers.is_kernel |= is_any(advance(parser), "kernel __kernel");
            continue;
        }
        if (!has_type && word->kind != TOKEN_WORD)
            report_unexpected(parser);
        if (has_type || word->kind != TOKEN_WORD)
            break;
        specifiers.type = is_any(word, "struct union enum")            ? parse_tagged(parser, &specifiers)
                          : is_any(word, "typeof __typeof __typeof__") ? parse_typeof(parser)
                          : is_any(word, "signed unsigned char short int long")
                              ? parse_integer_words(parser, &qualified)
                              : parse_type_word(parser);
        has_type = true;
    }
    ascend(parser);
    specifiers.type.is_const |= qualified.is_const;
    specifiers.type.space = qualified.space ? qualified.space : specifiers.type.space;
    return specifiers;
}

/* A variable named like a built-in would hide it from a call that the promotion writes. */
static struct symbol *declare_token(struct parser *parser, const struct token *name, struct ctype type,
                                    bool is_typedef) {
    struct symbol *symbol = declare(parser, name->name, type);
    symbol->is_typedef = is_typedef;
    if (!is_typedef && type.form != FORM_FUNCTION && is_rewrite_target(name->name->text))
        parser->rewritten[name - parser->tokens] = symbol->renamed =
            KEPT(parser, "%s_clgauge", name->name->text);
    return symbol;
}

static struct members *parse_parameters(struct parser *parser) {
    struct members *parameters = unit_allocate(parser->unit, sizeof *parameters);
    if (is(ahead(parser, 0), "void") && is(ahead(parser, 1), ")"))
        advance(parser);
    for (bool more = !is(ahead(parser, 0), ")"); more && !accept_token(parser, "...");
         more = accept_token(parser, ",")) {
        const struct token *name = NULL;
        struct ctype type = parse_declarator(parser, parse_specifiers(parser).type, &name);
        type.form = type.form == FORM_ARRAY ? FORM_POINTER : type.form;
        add_member(parser, parameters, name, type);
    }
    expect_token(parser, ")");
    return parameters;
}

static struct ctype parse_suffixes(struct parser *parser, struct ctype type) {
    if (accept_token(parser, "(")) {
        type = derived_type(parser, FORM_FUNCTION, type);
        type.members = parse_parameters(parser);
    }
    while (accept_token(parser, "[")) {
        for (struct ctype ignored = {0}; parse_qualifier(parser, &ignored) || accept_token(parser, "static");)
            continue;
        if (!is(ahead(parser, 0), "]"))
            parse_assignment(parser);
        expect_token(parser, "]");
        type = derived_type(parser, FORM_ARRAY, type);
    }
    skip_attributes(parser);
    return type;
}

static struct ctype parse_declarator(struct parser *parser, struct ctype type, const struct token **name) {
    descend(parser);
    while (accept_token(parser, "*")) {
        type = derived_type(parser, FORM_POINTER, type);
        while (parse_qualifier(parser, &type))
            continue;
    }
    if (is(ahead(parser, 0), "(")) { /* as in float (*rows)[4]: what follows the brackets binds first */
        size_t inner = parser->place + 1;
        skip_brackets(parser);
        type = parse_suffixes(parser, type);
        size_t end = parser->place;
        parser->place = smaller(inner, end);
        type = parse_declarator(parser, type, name);
        expect_token(parser, ")");
        parser->place = end;
    } else {
        if (ahead(parser, 0)->kind == TOKEN_WORD)
            *name = advance(parser);
        type = parse_suffixes(parser, type);
    }
    ascend(parser);
    return type;
}

struct ctype parse_type_name(struct parser *parser) {
    const struct token *name = NULL;
    return parse_declarator(parser, parse_specifiers(parser).type, &name);
}

/* Follows .name and [index] in a list of initializers. Returns the member that comes next. */
static const struct member *parse_designators(struct parser *parser, struct ctype *type) {
    const struct member *next = NULL;
    for (bool outermost = true; is_any(ahead(parser, 0), ". ["); outermost = false) {
        if (is(advance(parser), "[")) {
            parse_assignment(parser);
            expect_token(parser, "]");
            *type = type->target ? *type->target : (struct ctype){0};
            continue;
        }
        const struct member *member = member_named(type, advance(parser)->name);
        *type = member ? member->type : (struct ctype){0};
        next = outermost && member ? member->next : next;
    }
    expect_token(parser, "=");
    return next;
}

struct constant parse_initializer(struct parser *parser, const struct ctype *type) {
    if (!accept_token(parser, "{")) {
        struct value value = parse_assignment(parser);
        if (type->form != FORM_ARRAY)
            check_conversion(parser, type, &value);
        return value.constant;
    }
    struct constant all = {0};
    const struct member *member = type->form == FORM_RECORD ? type->members->first : NULL;
    descend(parser);
    for (bool more = true; more && !is(ahead(parser, 0), "}"); more = accept_token(parser, ",")) {
        struct ctype inner = *type;
        if (is_any(ahead(parser, 0), ". [")) {
            member = parse_designators(parser, &inner);
        } else {
            inner = member ? member->type : type->form == FORM_ARRAY ? *type->target : *type;
            member = member ? member->next : NULL;
        }
        all.is_inexact |= parse_initializer(parser, &inner).is_inexact;
    }
    ascend(parser);
    expect_token(parser, "}");
    return all;
}

/* A body that cannot be read stands only in the way of the kernels that need it. */
static void parse_body(struct parser *parser, const struct ctype *function) {
    struct unit *unit = parser->unit;
    size_t start = parser->place;
    skip_brackets(parser);
    size_t end = parser->place;
    if (!parser->reads_bodies || unit->failed)
        return;
    parser->place = start;
    parser->return_type = *function->target;
    const struct symbol *mark = open_scope(parser);
    for (const struct member *parameter = function->members->first; parameter; parameter = parameter->next)
        if (parameter->token)
            declare_token(parser, parameter->token, parameter->type, false);
    parse_block(parser);
    close_scope(parser, mark);
    parser->place = end;
    if (unit->failed && !unit_is_exhausted(unit)) {
        struct item *item = current_item(parser);
        item->refusal = item->refusal ? item->refusal : unit_keep(unit, duplicate(unit->error->text));
        item->unreadable = true;
        unit->failed = false;
    }
}

void parse_declaration(struct parser *parser) {
    if (accept_token(parser, "_Static_assert")) { /* it held for the kernel as it was written */
        size_t first = parser->place - 1;
        skip_brackets(parser);
        for (size_t i = first; i < parser->place; i++)
            parser->rewritten[i] = "";
        return;
    }
    struct specifiers base = parse_specifiers(parser);
    for (bool more = !is(ahead(parser, 0), ";"); more; more = accept_token(parser, ",")) {
        const struct token *name = NULL;
        struct ctype type = parse_declarator(parser, base.type, &name);
        if (!name) {
            report_unexpected(parser);
            return;
        }
        type.name = base.is_typedef && type.form == FORM_RECORD && !type.name ? name->name->text : type.name;
        struct symbol *symbol = declare_token(parser, name, type, base.is_typedef);
        if (type.form == FORM_FUNCTION && parser->scope == 0 && is(ahead(parser, 0), "{")) {
            current_item(parser)->kernel = base.is_kernel ? name : NULL;
            current_item(parser)->type = type;
            parse_body(parser, &type);
            return;
        }
        if (accept_token(parser, "=")) {
            struct constant initial = parse_initializer(parser, &type);
            symbol->initial =
                (struct constant){.is_inexact = initial.is_inexact, .is_shifter = initial.is_shifter};
        }
    }
    expect_token(parser, ";");
}
