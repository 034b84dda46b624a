/* The shrinker, and its cuts in a text. */
#include <string.h>

#include "harness/base/types.h"
#include "harness/repro/shrink.h"
#include "harness/repro/shrink_text.h"
#include "tests/support/support.h"

static const struct {
    enum text_cut cut;
    const char *text, *want;
} cuts[] = {
    {CUT_UNUSED,
     "constant int t[] = {1, 2};\nint f(int x) { return x; }\nkernel void k(global int *o) {\n    int a = 1, "
     "b;\n    float *c;\n    *o = a;\n}\n",
     "kernel void k(global int *o) {\n    int a = 1, b;\n    *o = a;\n}\n"},
    {CUT_UNUSED, "typedef struct { int a; } s;\n__attribute__((x(1))) kernel void k(s p) { f(p); }", NULL},
    {CUT_STATEMENT, "void k() { int a; a *= 2; if (a) f(a); else return; }",
     "void k() { int a;  if (a) ; else ; }"},
    {CUT_CONSTRUCT, "void k() { if (a) b(); else if (c) d(); do { e(); } while (f); g(); }",
     "void k() {   g(); }"},
    {CUT_CONDITION, "void k() { for (int i = 0; i < 2; i++) { a(); } if (b) c(); else d(); }",
     "void k() { { a(); } c();  }"},
    {CUT_INITIALIZER, "void k() { int a[2] = {1, 2}; b = c == d; e += f(g, h); }",
     "void k() { int a[2] = {0}; b = 0; e += 0; }"},
    {CUT_BRACES, "void k() { { a(); } if (b) { c(); } }", "void k() {  a();  if (b) { c(); } }"},
    {CUT_STATEMENT, "#define A ;\nvoid k() { /* ; */ printf(\";}\"); }",
     "#define A ;\nvoid k() { /* ; */  }"},
};

TEST_EACH(a_cut_takes_whole_constructs, COUNT_OF(cuts)) {
    char *got = cut_text(cuts[_i].text, "k", cuts[_i].cut, 0, count_cuts(cuts[_i].text, "k", cuts[_i].cut));
    ck_assert_str_eq(got, cuts[_i].want ? cuts[_i].want : cuts[_i].text);
    free(got);
}
END_TEST

TEST(no_broken_text_upsets_the_cuts) {
    const char *whole = "int t[]={1};void k(){do{if(a)b=1;else{case 1:;}}while(c);for(;;){{}}}}) else if";
    for (size_t start = 0; whole[start]; start++) {
        for (size_t length = 0; start + length < strlen(whole); length += 3) {
            char *text = format("%.*s", (int)length, whole + start);
            for (enum text_cut cut = CUT_UNUSED; cut <= CUT_BRACES; cut++) {
                char *got = cut_text(text, "k", cut, 0, count_cuts(text, "k", cut));
                ck_assert_uint_le(strlen(got), 3 * length);
                free(got);
            }
            free(text);
        }
    }
}
END_TEST

struct letters {
    char smallest[1001], candidate[1001];
    int trials;
};

static size_t each_letter(void *context, const struct shrink_pass *pass) {
    (void)pass;
    return strlen(((struct letters *)context)->smallest);
}

static uint64_t drop_letters(void *context, const struct shrink_pass *pass, size_t first, size_t count) {
    struct letters *letters = context;
    (void)pass;
    snprintf(letters->candidate, sizeof letters->candidate, "%.*s%s", (int)first, letters->smallest,
             letters->smallest + first + count);
    return digest_values(U8, letters->candidate, strlen(letters->candidate), 0);
}

static bool has_both(void *context) {
    struct letters *letters = context;
    letters->trials++;
    return strchr(letters->candidate, 'x') && strchr(letters->candidate, 'y') &&
           memcpy(letters->smallest, letters->candidate, sizeof letters->smallest);
}

TEST(two_of_a_thousand_are_found_in_few_trials_unless_the_time_is_up) {
    struct letters letters = {0};
    memset(letters.smallest, '.', 1000);
    letters.smallest[137] = 'x';
    letters.smallest[901] = 'y';
    struct shrinking shrinking = {&(struct shrink_pass){each_letter, drop_letters, .in_chunks = true}, 1,
                                  has_both, &letters};
    ck_assert(!shrink(&shrinking) && letters.trials == 0);
    shrinking.seconds = 60;
    ck_assert(shrink(&shrinking));
    ck_assert_str_eq(letters.smallest, "xy");
    ck_assert_int_le(letters.trials, 5 * 10); /* ten halvings, with four pieces and a remnant in each */
}
END_TEST
