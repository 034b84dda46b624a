/* Whether printf has converted one number as the specification says. The host's printf gives the answer. */
#pragma once

#include "harness/base/types.h"

/* `conversion` is without % and length, such as +8.2f. The caller frees the text. */
char *field_text(const char *conversion, enum type type, real value);
/* That text is right, and so are the other forms that the specification leaves to the implementation. */
bool field_is_right(const char *got, const char *conversion, enum type type, real value);
