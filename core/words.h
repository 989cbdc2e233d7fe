/* Lists of strings that live in an arena: command lines, names, environments. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/arena.h"

struct words LIST_OF(const char *);

/* These keep the pointers that they are given, and copy no text. */
void words_add(struct arena *arena, struct words *words, const char *word);
void words_add_all(struct arena *arena, struct words *words, const struct words *more);

/* The list of the arguments. It lasts until the end of the enclosing block. */
#define WORDS(...)                                                                                 \
    ((struct words){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})

bool words_have(const struct words *words, const char *word);
const char *words_join(struct arena *arena, const struct words *words, const char *separator);

/* Add the parts of TEXT that lie between any of the SEPARATORS, leaving out empty ones. */
void words_add_parts(struct arena *arena, struct words *words, const char *text,
                     const char *separators);

/* Add the words of LINE, obeying quotes and backslashes as a shell does and expanding nothing.
 * Fails on an open quote. */
int words_split(struct arena *arena, struct words *words, const char *line, struct error *err);

/* WORD, or all of WORDS, quoted where needed for bash to read it back as the same text. */
const char *word_quoted(struct arena *arena, const char *word);
const char *words_quoted(struct arena *arena, const struct words *words);

/* TEXT with each OLD changed to NEW. It is TEXT itself where there is none. */
const char *text_replace(struct arena *arena, const char *text, const char *old, const char *new);

/* The array that ends in NULL, for exec. */
char **words_vector(struct arena *arena, const struct words *words);
