/* Patterns that are looked for in a program's output: POSIX extended expressions, plus \d. */
#pragma once

#include <regex.h>

#include "core/arena.h"

/* The caller ends REGEX with regfree(), unless this fails. No match crosses a line end. */
int pattern_compile(regex_t *regex, const char *pattern, struct error *err);

/* The longest plain text that every match of PATTERN holds; it may be empty. */
const char *pattern_landmark(struct arena *arena, const char *pattern);

/* A pattern that matches just TEXT. */
const char *pattern_literal(struct arena *arena, const char *text);
