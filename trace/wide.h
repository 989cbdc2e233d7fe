/* The two steps of trace/fields.c that a processor does best many bytes at a time: once for SSE2,
 * which every x86-64 has, and once in portable C. Defining WIDE_PORTABLE chooses the latter. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));

static inline sixteen_bytes wide_load(const char *text) {
    sixteen_bytes bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

/* The values of the COUNT digits (0 to 16) before END, with zeros before them. */
static inline sixteen_bytes wide_digits(const char *end, uint32_t count) {
    static const char KEEP[32] = {[16] = 15, 15, 15, 15, 15, 15, 15, 15,
                                  15,        15, 15, 15, 15, 15, 15, 15};
    return wide_load(end - 16) & wide_load(KEEP + count);
}

#if defined __SSE2__ && !defined WIDE_PORTABLE

#include <emmintrin.h>

#define WIDE_TARGET __attribute__((target("popcnt")))

/* Bit N is set if byte N of a comparison's result is. */
static inline uint64_t wide_bits(sixteen_bytes flags) {
    return (uint64_t)_mm_movemask_epi8((__m128i)flags);
}

static inline __m128i wide_fours(sixteen_bytes digits) {
    __m128i pairs =
        _mm_srli_epi16(_mm_mullo_epi16((__m128i)digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

/* The numbers that two rows of digits spell. Neighbours are joined: in pairs, fours, and so on. */
static inline void wide_numbers(int64_t numbers[2], sixteen_bytes first, sixteen_bytes second) {
    __m128i fours = _mm_packs_epi32(wide_fours(first), wide_fours(second));
    __m128i eights = _mm_madd_epi16(fours, _mm_set1_epi32(1 << 16 | 10000));
    /* NOLINTNEXTLINE(portability-simd-intrinsics): the portable form is below */
    __m128i whole = _mm_mul_epu32(eights, _mm_set1_epi64x(100000000)) + _mm_srli_epi64(eights, 32);
    memcpy(numbers, &whole, sizeof whole);
}

#else

#define WIDE_TARGET

typedef uint64_t two_words __attribute__((vector_size(16)));

static inline uint64_t wide_bits(sixteen_bytes flags) {
    const uint64_t gather = UINT64_C(0x0102040810204080);
    two_words words = (two_words)(flags & 1);
    return le64toh(words[0]) * gather >> 56 | le64toh(words[1]) * gather >> 56 << 8;
}

static inline int64_t wide_eight(uint64_t digits) {
    uint64_t pairs = le64toh(digits) * (10 << 8 | 1) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = pairs * (100 << 16 | 1) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return (int64_t)(fours * (UINT64_C(10000) << 32 | 1) >> 32);
}

static inline void wide_numbers(int64_t numbers[2], sixteen_bytes first, sixteen_bytes second) {
    numbers[0] = wide_eight(((two_words)first)[0]) * 100000000 + wide_eight(((two_words)first)[1]);
    numbers[1] =
        wide_eight(((two_words)second)[0]) * 100000000 + wide_eight(((two_words)second)[1]);
}

#endif
