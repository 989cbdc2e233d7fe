/* Numbers as spreadsheets in different countries write them: 1234.5, 1234,5, 1,234.5, 1.234,5. */
#pragma once

enum decimal_mark { DECIMAL_POINT = 1, DECIMAL_COMMA = 2 };
enum numeral_result { NUMERAL_READ, NUMERAL_AMBIGUOUS, NUMERAL_INVALID };

/* The one decimal mark with which TEXT is a number, or 0 if it is one with both or neither. */
unsigned numeral_proven_mark(const char *text);

/* MARKS, the decimal marks that the file is known to use, decide a case such as 1,234. */
enum numeral_result numeral_read(const char *text, unsigned marks, double *number);
