/* Standing in for a library's function, and passing the call on.
 *
 * The functions that we wrap take only integers and pointers. x86-64 and aarch64 give each of
 * those a register or stack slot of its own, so a wrapper can pass them on as plain words, and
 * needs no header of the library. */
#pragma once

#include <stdint.h>

typedef uintptr_t word;

#define EXPORTED __attribute__((visibility("default")))
#define CALLER ((word)__builtin_return_address(0))

/* Begins the definition of a function of words, which programs see as SYMBOL. */
#define WRAPPER(symbol, ...)                                                                       \
    EXPORTED word wrapped_##symbol(EACH(AS_WORD, __VA_ARGS__)) __asm__(#symbol);                   \
    word wrapped_##symbol(EACH(AS_WORD, __VA_ARGS__))

/* Calls the address FUNCTION with words. */
#define FORWARD(function, ...) ((word(*)(EACH(A_WORD, __VA_ARGS__)))(function))(__VA_ARGS__)

#define AS_WORD(name) word name
#define A_WORD(name) word

/* EACH(F, a, b) is F(a), F(b). */
#define EACH(F, ...)                                                                               \
    EACH_PICK(__VA_ARGS__, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(F, __VA_ARGS__)
#define EACH_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, count, ...) EACH_##count
#define EACH_1(F, a) F(a)
#define EACH_2(F, a, ...) F(a), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, a, ...) F(a), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, a, ...) F(a), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, a, ...) F(a), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, a, ...) F(a), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, a, ...) F(a), EACH_6(F, __VA_ARGS__)
#define EACH_8(F, a, ...) F(a), EACH_7(F, __VA_ARGS__)
#define EACH_9(F, a, ...) F(a), EACH_8(F, __VA_ARGS__)
#define EACH_10(F, a, ...) F(a), EACH_9(F, __VA_ARGS__)
#define EACH_11(F, a, ...) F(a), EACH_10(F, __VA_ARGS__)
#define EACH_12(F, a, ...) F(a), EACH_11(F, __VA_ARGS__)
#define EACH_13(F, a, ...) F(a), EACH_12(F, __VA_ARGS__)
#define EACH_14(F, a, ...) F(a), EACH_13(F, __VA_ARGS__)
#define EACH_15(F, a, ...) F(a), EACH_14(F, __VA_ARGS__)
