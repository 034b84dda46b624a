/* clgauge-clang: the only code that uses clang. It is a program of its own, since drivers bring their own
 * LLVM, and since a source may crash a compiler or keep it busy for ever.
 *
 *   clgauge-clang preprocess|parse [OPTION...] <SOURCE >OUTPUT
 *
 * The output must be a file. It gets the preprocessed text, or the tree of node.h. */
#include <clang-c/Index.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/source/node.h"

#define MAIN_FILE "/clgauge/source.cl"
#define PRELUDE_FILE "/clgauge/prelude.h"

enum {
    MAX_OPTIONS = 8,
    MAX_FIELDS = 1 << 16, /* of a struct, with those of the structs in it */
    MAX_OUTPUT_BYTES = 1 << 30,
    STACK_BYTES = 120 << 20,
    MAX_WAIT_SECONDS = 20 * CLANG_MAX_SECONDS, /* for what blocks without using the processor */
};

struct builder {
    const char *text;
    CXFile file;
    struct node *nodes;
    size_t count;
    uint32_t *declared;       /* by the offset of a name: its node */
    unsigned *record_scalars; /* by the same, once they are known */
    uint32_t *record_fields;  /* by the same: a string, once it is written */
    FILE *strings;
    const char *last_file; /* clang's own string, and its offset in ours */
    uint32_t last_file_offset;
    int function_depth;
};

/* Disposes of it. */
static uint32_t add_string(struct builder *builder, CXString string) {
    const uint32_t offset = (uint32_t)ftell(builder->strings);
    fprintf(builder->strings, "%s%c", clang_getCString(string), '\0');
    clang_disposeString(string);
    return offset;
}

/* 0 outside the source, which starts with a directive. */
static uint32_t offset_of(const struct builder *builder, CXSourceLocation location) {
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file == builder->file ? offset : 0; /* clang_File_isEqual holds for any two files in memory */
}

static uint32_t add_node(struct builder *builder, struct node node, CXSourceLocation location) {
    CXString file;
    unsigned line;
    clang_getPresumedLocation(location, &file, &line, NULL);
    if (clang_getCString(file) != builder->last_file) {
        builder->last_file = clang_getCString(file);
        builder->last_file_offset = add_string(builder, file);
    }
    node.file = builder->last_file_offset;
    node.line = (int)line;
    APPEND(builder->nodes, builder->count, node);
    return (uint32_t)builder->count - 1;
}

static enum type scalar_of(CXType type) {
    static const enum CXTypeKind kinds[TYPE_COUNT] = {
        [F16] = CXType_Half, [F32] = CXType_Float, [F64] = CXType_Double, [I8] = CXType_Char_S,
        [U8] = CXType_UChar, [I16] = CXType_Short, [U16] = CXType_UShort, [I32] = CXType_Int,
        [U32] = CXType_UInt, [I64] = CXType_Long,  [U64] = CXType_ULong};
    enum type scalar = type.kind == CXType_SChar ? I8 : type.kind == CXType_Enum ? I32 : 0;
    while (type.kind != CXType_SChar && type.kind != CXType_Enum && scalar < TYPE_COUNT &&
           kinds[scalar] != type.kind)
        scalar++;
    return scalar;
}

static struct node_type describe_type(struct builder *builder, CXType type);

struct members {
    struct builder *builder;
    unsigned scalars;
};

static enum CXVisitorResult add_member(CXCursor field, CXClientData data) {
    struct members *members = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    while (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getCanonicalType(clang_getArrayElementType(type));
    members->scalars |=
        type.kind == CXType_Pointer ? 1 << TYPE_COUNT : describe_type(members->builder, type).scalars;
    members->scalars |= clang_Cursor_hasAttrs(field) << TYPE_COUNT;
    return CXVisit_Continue;
}

static void describe_record(struct builder *builder, CXType type, struct node_type *described) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    described->kind = CLASS_RECORD;
    described->record = offset_of(builder, clang_getCursorLocation(declaration));
    if (!builder->record_scalars[described->record]) {
        struct members members = {builder, clang_Cursor_hasAttrs(declaration) << TYPE_COUNT};
        clang_Type_visitFields(type, add_member, &members);
        builder->record_scalars[described->record] = members.scalars ? members.scalars : 1 << TYPE_COUNT;
    }
    described->scalars = builder->record_scalars[described->record];
}

/* Steps through pointers and arrays. An array has the qualifiers of its elements. */
static CXType innermost(CXType type, struct node_type *described) {
    static const enum address_space spaces[] = {SPACE_PRIVATE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_CONSTANT};
    for (bool outermost = true;; outermost = false) {
        type = clang_getCanonicalType(type);
        const unsigned space = type.kind == CXType_Invalid ? 0 : clang_getAddressSpace(type);
        described->space = space > 0 && space < COUNT_OF(spaces) ? spaces[space] : described->space;
        described->is_const |= clang_isConstQualifiedType(type) || described->space == SPACE_CONSTANT;
        if (type.kind == CXType_Pointer) {
            *described = (struct node_type){.indirections = described->indirections + 1};
            type = clang_getPointeeType(type);
        } else if (clang_getArrayElementType(type).kind != CXType_Invalid) {
            described->indirections += outermost;
            type = clang_getArrayElementType(type);
        } else {
            return type.kind == CXType_Atomic ? clang_Type_getValueType(type) : type;
        }
    }
}

static struct node_type describe_type(struct builder *builder, CXType type) {
    struct node_type described = {0};
    type = innermost(type, &described);
    const bool is_vector = type.kind == CXType_ExtVector || type.kind == CXType_Vector;
    described.width = is_vector ? (int)clang_getNumElements(type) : 1;
    described.scalar = scalar_of(is_vector ? clang_getCanonicalType(clang_getElementType(type)) : type);
    described.scalars = 1U << described.scalar;
    if (described.scalar < TYPE_COUNT || type.kind == CXType_Record)
        described.size = clang_Type_getSizeOf(type) > 0 ? (uint32_t)clang_Type_getSizeOf(type) : 0;
    if (described.scalar < TYPE_COUNT)
        described.kind = CLASS_NUMBER;
    else if (type.kind == CXType_Record)
        describe_record(builder, type, &described);
    else if (type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLSampler)
        described.kind = type.kind == CXType_OCLSampler ? CLASS_SAMPLER : CLASS_IMAGE;
    if (described.kind != CLASS_NUMBER && type.kind != CXType_Invalid && type.kind != CXType_FunctionProto)
        described.name = add_string(builder, clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    return described;
}

/* A struct on the way down to its numbers. */
struct nesting {
    FILE *lines;
    const char *name;
    long long offset;
    size_t *count;
};

static enum CXVisitorResult list_field(CXCursor field, CXClientData data);

static void list_numbers(struct nesting at, CXType type, long long length) {
    type = clang_getCanonicalType(type);
    const CXType element = clang_getArrayElementType(type);
    struct node_type described = {0};
    const CXType last = innermost(type, &described);
    const bool is_vector = last.kind == CXType_ExtVector || last.kind == CXType_Vector;
    const enum type scalar = scalar_of(is_vector ? clang_getCanonicalType(clang_getElementType(last)) : last);
    *at.count += type.kind == CXType_Pointer ? MAX_FIELDS : 1;
    if (*at.count > MAX_FIELDS)
        return;
    if (type.kind == CXType_Record) {
        clang_Type_visitFields(type, list_field, &at);
    } else if (element.kind != CXType_Invalid && last.kind == CXType_Record) {
        for (long long i = 0; i < clang_getArraySize(type) && *at.count <= MAX_FIELDS; i++) {
            char name[1024];
            snprintf(name, sizeof name, "%s[%lld]", at.name, i);
            list_numbers(
                (struct nesting){at.lines, name, at.offset + i * clang_Type_getSizeOf(element), at.count},
                element, 1);
        }
    } else if (element.kind != CXType_Invalid) {
        list_numbers(at, element, length * clang_getArraySize(type));
    } else if (scalar < TYPE_COUNT && length > 0) {
        fprintf(at.lines, "%s %d %lld %lld %lld\n", at.name, scalar,
                is_vector ? clang_getNumElements(last) : 1, length, at.offset);
    }
}

static enum CXVisitorResult list_field(CXCursor field, CXClientData data) {
    const struct nesting *at = data;
    const CXString spelling = clang_getCursorSpelling(field);
    const char *own = strchr(clang_getCString(spelling), ' ') ? "" : clang_getCString(spelling); /* unnamed */
    char name[1024];
    snprintf(name, sizeof name, "%s%s%s", at->name, *at->name && *own ? "." : "", own);
    clang_disposeString(spelling);
    list_numbers(
        (struct nesting){at->lines, name, at->offset + clang_Cursor_getOffsetOfField(field) / 8, at->count},
        clang_getCursorType(field), 1);
    return CXVisit_Continue;
}

/* No fields if they are too many, or if one is a pointer. */
static uint32_t add_fields(struct builder *builder, CXType type, uint32_t record) {
    if (!builder->record_fields[record]) {
        char *lines;
        size_t size, count = 0;
        FILE *stream = open_memstream(&lines, &size);
        list_numbers((struct nesting){stream, "", 0, &count}, innermost(type, &(struct node_type){0}), 1);
        fclose(stream);
        builder->record_fields[record] = (uint32_t)ftell(builder->strings);
        fprintf(builder->strings, "%s%c", count > MAX_FIELDS ? "" : lines, '\0');
        free(lines);
    }
    return builder->record_fields[record];
}

static enum node_kind kind_of(CXCursor cursor) {
    static const struct {
        enum CXCursorKind theirs;
        enum node_kind ours;
    } kinds[] = {
        {CXCursor_FunctionDecl, NODE_FUNCTION},
        {CXCursor_ParmDecl, NODE_PARAMETER},
        {CXCursor_VarDecl, NODE_VARIABLE},
        {CXCursor_FieldDecl, NODE_MEMBER},
        {CXCursor_UnionDecl, NODE_UNION},
        {CXCursor_CompoundStmt, NODE_BLOCK},
        {CXCursor_ReturnStmt, NODE_RETURN},
        {CXCursor_ArraySubscriptExpr, NODE_PART},
        {CXCursor_MemberRefExpr, NODE_PART},
        {CXCursor_InitListExpr, NODE_LIST},
        {CXCursor_CompoundLiteralExpr, NODE_COMPOUND},
        {CXCursor_GCCAsmStmt, NODE_ASSEMBLY},
        {CXCursor_DeclRefExpr, NODE_REFERENCE},
        {CXCursor_IntegerLiteral, NODE_LITERAL},
        {CXCursor_FloatingLiteral, NODE_LITERAL},
        {CXCursor_UnaryExpr, NODE_SIZE},
        {CXCursor_CallExpr, NODE_CALL},
        {CXCursor_UnaryOperator, NODE_OPERATOR},
        {CXCursor_BinaryOperator, NODE_OPERATOR},
        {CXCursor_CompoundAssignOperator, NODE_OPERATOR},
        {CXCursor_ConditionalOperator, NODE_CHOICE},
        {CXCursor_ParenExpr, NODE_PARENTHESES},
        {CXCursor_CStyleCastExpr, NODE_CAST},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].theirs == cursor.kind)
            return kinds[i].ours;
    return clang_isDeclaration(cursor.kind) ? NODE_NAME
           : clang_isAttribute(cursor.kind) ? NODE_ATTRIBUTE
           : clang_isReference(cursor.kind) ? NODE_MENTION
                                            : NODE_OTHER;
}

static double evaluated(CXCursor cursor) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    const CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
    const double value = kind == CXEval_Float ? clang_EvalResult_getAsDouble(result)
                         : kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                              : NAN;
    clang_EvalResult_dispose(result);
    return value;
}

static CXString declaration_of(CXCursor function) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
    const CXString declaration = clang_getCursorPrettyPrinted(function, policy);
    clang_PrintingPolicy_dispose(policy);
    return declaration;
}

static void add_details(struct builder *builder, CXCursor cursor, struct node *node) {
    if (node->kind == NODE_LITERAL || node->kind == NODE_MACRO || node->kind == NODE_SIZE)
        node->value = evaluated(cursor);
    else if (node->kind == NODE_VARIABLE)
        node->value = (double)clang_getArraySize(clang_getCanonicalType(clang_getCursorType(cursor)));
    else if (node->kind == NODE_FUNCTION)
        node->text = add_string(builder, declaration_of(cursor));
    else if (cursor.kind == CXCursor_UnaryOperator)
        node->text =
            add_string(builder, clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(cursor)));
    else if (node->kind == NODE_OPERATOR)
        node->text = add_string(
            builder, clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    else if (node->kind == NODE_REFERENCE || node->kind == NODE_MENTION || node->kind == NODE_CALL)
        node->declaration =
            builder->declared[offset_of(builder, clang_getCursorLocation(clang_getCursorReferenced(cursor)))];
    if (!clang_isInvalidDeclaration(cursor))
        node->type = describe_type(builder, clang_getCursorType(cursor));
    if (node->kind == NODE_PARAMETER && node->type.kind == CLASS_RECORD && node->type.size)
        node->text = add_fields(builder, clang_getCursorType(cursor), node->type.record);
}

/* clang ends (float4)(x) before its last bracket. */
static void mend_end(const struct builder *builder, struct node *node) {
    const struct node *last = &builder->nodes[node->last];
    const char *before = builder->text + last->start;
    while (before > builder->text && strchr(" \t\n", before[-1]))
        before--;
    node->end = (uint32_t)larger(node->end, last->end);
    if (node->kind == NODE_CAST && last->start > 0 && before[-1] == '(')
        node->end += (uint32_t)strcspn(builder->text + node->end, ")") + 1;
}

static bool is_macro(const struct builder *builder, CXCursor cursor, const struct node *node) {
    return clang_isExpression(cursor.kind) && node->start > 0 &&
           !clang_Location_isFromMainFile(clang_getRangeStart(clang_getCursorExtent(cursor))) &&
           node->start + strspn(builder->text + node->start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") ==
               node->end;
}

struct parent {
    struct builder *builder;
    struct node node;
    CXSourceRange extent;
    bool has_same_extent; /* as its last child */
};

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor above, CXClientData data) {
    struct parent *parent = data;
    struct builder *builder = parent->builder;
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    struct parent own = {builder,
                         {kind_of(cursor), .name = offset_of(builder, location)},
                         clang_getCursorExtent(cursor),
                         false};
    struct node *node = &own.node;
    /* A struct that is defined in a declaration comes twice. */
    const uint32_t earlier = builder->declared[node->name];
    if ((above.kind == CXCursor_TranslationUnit && !node->name) ||
        (earlier && builder->nodes[earlier].kind == node->kind))
        return CXChildVisit_Continue;
    node->start = offset_of(builder, clang_getRangeStart(own.extent));
    node->end = offset_of(builder, clang_getRangeEnd(own.extent));
    node->is_global =
        clang_isDeclaration(cursor.kind) && node->kind != NODE_MEMBER && !builder->function_depth;
    builder->function_depth += node->kind == NODE_FUNCTION;
    if (cursor.kind != CXCursor_UnexposedExpr && is_macro(builder, cursor, node))
        node->kind = NODE_MACRO;
    else
        clang_visitChildren(cursor, visit, &own);
    builder->function_depth -= node->kind == NODE_FUNCTION;
    if (cursor.kind == CXCursor_UnexposedExpr && node->first == node->last && own.has_same_extent)
        node->kind = NODE_CONVERSION;
    else if (cursor.kind == CXCursor_UnexposedExpr && node->first && node->first == node->last &&
             builder->nodes[node->first].start == node->start && builder->nodes[node->first].type.width > 1)
        node->kind = NODE_PART; /* lanes, for which the library has no name */
    mend_end(builder, node);
    add_details(builder, cursor, node);
    const uint32_t index = add_node(builder, *node, location);
    if (clang_isDeclaration(cursor.kind) && node->name)
        builder->declared[node->name] = index;
    *(parent->node.last ? &builder->nodes[parent->node.last].next : &parent->node.first) = index;
    parent->node.last = index;
    parent->has_same_extent = clang_equalRanges(parent->extent, own.extent);
    return CXChildVisit_Continue;
}

/* The as_ functions are macros in clang's header, whose expansions have no place in the text. */
static char *prelude(void) {
    static const char *const types[] = {"half",   "float", "double", "char", "uchar", "short",
                                        "ushort", "int",   "uint",   "long", "ulong"};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
          "#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n",
          stream);
    for (size_t t = 0; t < COUNT_OF(types); t++)
        for (size_t w = 0; w < COUNT_OF(widths); w++)
            fprintf(
                stream,
                "#ifdef as_%s%s\n#undef as_%s%s\n%s%s __attribute__((overloadable)) as_%s%s(...);\n#endif\n",
                types[t], widths[w], types[t], widths[w], types[t], widths[w], types[t], widths[w]);
    fclose(stream);
    return text;
}

/* Drivers take what strict OpenCL C 1.2 does not: fmax(x, 0.0) on a float where there is no double, newer
 * built-ins, and those of a vendor, which only clang's whole header has. The first dialect is the quickest.
 */
static CXTranslationUnit parse(const char *text, char **options, int option_count) {
    static const char *const dialects[][3] = {
        {"-w", "-w", "-w"},
        {"-Xclang", "-cl-ext=-cl_khr_fp64,-cl_khr_fp16,-__opencl_c_fp64", "-w"},
        {"-cl-std=CL3.0", "-cl-no-stdinc", "-includeopencl-c.h"},
    };
    char *before = prelude();
    struct CXUnsavedFile files[] = {{MAIN_FILE, text, strlen(text)}, {PRELUDE_FILE, before, strlen(before)}};
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit best = NULL;
    for (size_t d = 0; d < COUNT_OF(dialects) && (!best || clang_getNumDiagnostics(best) > 0); d++) {
        const char *arguments[MAX_OPTIONS + 16] = {
            "--target=spir64", "-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
            "-fasm",           "-isystem",        CLANG_HEADERS};
        int count = 7;
        for (int i = 0; i < option_count; i++)
            arguments[count++] = options[i];
        for (size_t i = 0; i < COUNT_OF(dialects[d]); i++)
            arguments[count++] = dialects[d][i];
        arguments[count++] = "-include" PRELUDE_FILE;
        CXTranslationUnit unit = clang_parseTranslationUnit(index, MAIN_FILE, arguments, count, files,
                                                            COUNT_OF(files), CXTranslationUnit_None);
        if (!unit)
            break;
        if (!best || clang_getNumDiagnostics(unit) < clang_getNumDiagnostics(best))
            best = unit;
    }
    free(before);
    return best;
}

static bool write_tree(CXTranslationUnit unit, const char *text) {
    char *strings;
    struct tree_header header = {.text_size = strlen(text) + 1};
    struct builder builder = {.text = text,
                              .file = clang_getFile(unit, MAIN_FILE),
                              .declared = allocate(header.text_size, sizeof *builder.declared),
                              .record_scalars = allocate(header.text_size, sizeof *builder.record_scalars),
                              .record_fields = allocate(header.text_size, sizeof *builder.record_fields),
                              .strings = open_memstream(&strings, &header.strings_size)};
    fputc('\0', builder.strings);
    APPEND(builder.nodes, builder.count, (struct node){0});
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &(struct parent){.builder = &builder});
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
        add_node(&builder,
                 (struct node){NODE_ERROR, offset_of(&builder, location),
                               .text = add_string(&builder, clang_getDiagnosticSpelling(diagnostic))},
                 location);
    }
    header.node_count = builder.count;
    const bool ok = fclose(builder.strings) == 0 && fwrite(&header, sizeof header, 1, stdout) &&
                    fwrite(builder.nodes, sizeof *builder.nodes, builder.count, stdout) &&
                    fwrite(strings, header.strings_size, 1, stdout) &&
                    fwrite(text, header.text_size, 1, stdout) && fflush(stdout) == 0;
    free(strings);
    free(builder.record_scalars);
    free(builder.record_fields);
    free(builder.declared);
    free(builder.nodes);
    return ok;
}

static void limit(int resource, rlim_t most) {
    struct rlimit limits;
    getrlimit(resource, &limits);
    limits.rlim_cur = smaller(most, limits.rlim_max);
    setrlimit(resource, &limits);
}

static void limit_this_process(size_t output_bytes) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(MAX_WAIT_SECONDS);
    limit(RLIMIT_CPU, CLANG_MAX_SECONDS);
    limit(RLIMIT_AS, (rlim_t)CLANG_MAX_GIB << 30);
    limit(RLIMIT_STACK, STACK_BYTES);
    limit(RLIMIT_FSIZE, output_bytes);
    limit(RLIMIT_CORE, 0);
}

/* The library has no way to print preprocessed text. The language's own macros stay unexpanded, since their
 * values are each driver's own. */
static int preprocess(int output, char **options, int option_count) {
    const char *arguments[MAX_OPTIONS + 16] = {CLANG_PROGRAM,
                                               "-cc1",
                                               "-triple",
                                               "spir64",
                                               "-xcl",
                                               "-E",
                                               "-undef",
                                               "-fuse-line-directives",
                                               "-Wno-everything",
                                               "-fno-show-column",
                                               "-fno-caret-diagnostics",
                                               "-ferror-limit",
                                               "1"};
    memcpy(arguments + 13, options, (size_t)option_count * sizeof *options);
    const pid_t child = fork();
    if (child == 0) {
        limit_this_process(CLANG_MAX_TEXT_MIB << 20);
        dup2(output, STDOUT_FILENO);
        execv(CLANG_PROGRAM, (char **)arguments);
        perror(CLANG_PROGRAM);
        _exit(CLANG_MISSING);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        return CLANG_PAST_LIMIT;
    return WEXITSTATUS(status);
}

int main(int count, char **arguments) {
    if (count < 2 || count - 2 > MAX_OPTIONS) {
        fputs("clgauge-clang reads OpenCL C for clgauge, which starts it when it needs it\n", stderr);
        return CLANG_REJECTS;
    }
    limit_this_process(MAX_OUTPUT_BYTES);
    if (strcmp(arguments[1], "parse") != 0)
        return preprocess(STDOUT_FILENO, arguments + 2, count - 2);
    const int file = memfd_create("preprocessed", 0), status = preprocess(file, arguments + 2, count - 2);
    if (status != CLANG_DONE)
        return status;
    const off_t size = lseek(file, 0, SEEK_END);
    char *text = allocate((size_t)size + 1, 1);
    CXTranslationUnit unit =
        pread(file, text, (size_t)size, 0) == size ? parse(text, arguments + 2, count - 2) : NULL;
    _exit(unit && write_tree(unit, text) ? CLANG_DONE : CLANG_PAST_LIMIT); /* LLVM is slow to tidy up */
}
