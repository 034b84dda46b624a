/* The kernel of a set of probes. It stands once for each type T, before the file that defines the forms.
 * FORMS lists FORM(function, first row of operands, operands, row of results); a row has a value for each
 * work-item. Every form has operands of its own, so the compiler can share nothing between two. */

#ifndef DEFINE_FORM
#define DEFINE_FORM(name) T JOIN(name##_, T)(global const T *x)
#endif

#define FORM(name, from, operands, to) T JOIN(name##_, T)(global const T *x);
FORMS
#undef FORM

kernel void JOIN(probe_, T)(global T *out, global const T *in) {
    size_t i = get_global_id(0), row = get_global_size(0);
#define FORM(name, from, operands, to) out[to * row + i] = JOIN(name##_, T)(in + from * row + operands * i);
    FORMS
#undef FORM
}
