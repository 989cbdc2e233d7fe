#include "models/formula.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { PUSH_NUMBER = 'n', PUSH_VALUE = 'v', DEEPEST = 16 };

/* Steps are in postfix order. */
struct formula_step {
    char operation; /* an operator, or a push */
    double number;
    size_t place;
};

static int binding(char operation) {
    return operation == '(' ? 0 : operation == '+' || operation == '-' ? 1 : 2;
}

static bool add_operand(struct arena *arena, struct formula *formula, const char *text,
                        formula_lookup *find, const void *context) {
    struct formula_step *step = ARENA_APPEND(arena, formula);
    if (*text >= '0' && *text <= '9') {
        *step = (struct formula_step){PUSH_NUMBER, .number = strtod(text, NULL)};
        return true;
    }
    *step = (struct formula_step){PUSH_VALUE, .place = find(context, text)};
    return step->place != SIZE_MAX;
}

bool formula_compile(struct arena *arena, struct formula *formula, const char *text,
                     formula_lookup *find, const void *context) {
    char waiting[DEEPEST] = {'('};
    size_t depth = 1;
    *formula = (struct formula){0};
    while (depth) {
        text += strspn(text, " ");
        size_t length = strcspn(text, " ()+-*/");
        if (length) {
            if (!add_operand(arena, formula, arena_text_n(arena, text, length), find, context))
                return false;
            text += length;
            continue;
        }
        char symbol = (char)(*text ? *text++ : ')');
        int least = symbol == ')' ? 1 : binding(symbol);
        while (symbol != '(' && depth > 1 && binding(waiting[depth - 1]) >= least)
            ARENA_APPEND(arena, formula)->operation = waiting[--depth];
        assert(depth < DEEPEST);
        if (symbol == ')')
            depth--;
        else
            waiting[depth++] = symbol;
    }
    return true;
}

double formula_evaluate(const struct formula *formula, const double *values) {
    double stack[DEEPEST] = {0}, top = 0;
    size_t depth = 0;
    for (size_t i = 0; i < formula->count; i++) {
        const struct formula_step *step = &formula->at[i];
        if (step->operation == PUSH_NUMBER || step->operation == PUSH_VALUE) {
            stack[depth++] = top;
            top = step->operation == PUSH_NUMBER ? step->number : values[step->place];
            continue;
        }
        assert(depth > 1);
        double left = stack[--depth];
        switch (step->operation) {
        case '+': top = left + top; break;
        case '-': top = left - top; break;
        case '*': top = left * top; break;
        default: top = left / top;
        }
    }
    return top;
}
