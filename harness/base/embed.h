/* Files that the program holds a copy of. The assembler reads them, so a makefile must name them as
 * prerequisites. */
#pragma once

/* Defines `symbol`, a string with the bytes that the directives in `bytes` give, such as .incbin. */
#define EMBED(symbol, bytes)                                                                                 \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" bytes            \
            ".byte 0\n.popsection");                                                                         \
    extern const char symbol[] /* NOLINT(bugprone-macro-parentheses): a name */
