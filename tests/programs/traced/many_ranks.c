/* Writes the raw files of a simulated ring into the working folder: many_ranks RANKS ROUNDS.
 * There are 50 ranks to a node, and each node's wall clock is wrong by up to a millisecond. */
#include <string.h>

#include "trace/record/raw.h"
#include "trace/vocabulary.h"
#include "work.h"

enum { ROUND_NS = 100000, LATENCY_NS = 2000, RANKS_PER_NODE = 50 };

static struct raw_block block;
static FILE *file;

static void end_block(void) {
    long offset = RAW_HEADER_BYTES + (long)block.header.sequence * RAW_BLOCK_BYTES;
    CHECK(fseek(file, offset, SEEK_SET) == 0);
    CHECK(fwrite(&block, sizeof block.header + 8 * block.header.used, 1, file) == 1);
    block.header.sequence++;
    block.header.used = 0;
}

static void put(uint64_t tick, enum raw_kind kind, const void *payload, size_t size) {
    if (block.header.used + 1 + size / 8 > RAW_BLOCK_WORDS) end_block();
    block.words[block.header.used++] = raw_head(tick, kind, size / 8);
    memcpy(&block.words[block.header.used], payload, size);
    block.header.used += size / 8;
}

static void exchange(int rank, int ranks, uint64_t round) {
    uint64_t begin = (round + 1) * ROUND_NS, end = begin + LATENCY_NS;
    put(begin, RAW_ENTER,
        &(struct raw_call){PRV_MPI_POINT_TO_POINT, CALL_MPI_Sendrecv, STATE_SEND_RECEIVE, 0},
        sizeof(struct raw_call));
    put(end, RAW_LEAVE, "", 0);
    /* Rounds go clockwise and anticlockwise in turn. */
    int source = (rank + (round % 2 ? 1 : ranks - 1)) % ranks, tag = (int)(round % 2);
    struct raw_message sent = {
        2u * (unsigned)rank + round % 2, round, begin, begin, 8, tag, RAW_SENT, 0};
    struct raw_message got = {
        2u * (unsigned)source + round % 2, round, begin, end, 8, tag, RAW_RECEIVED, 0};
    put(end, RAW_MESSAGE, &sent, sizeof sent);
    put(end, RAW_MESSAGE, &got, sizeof got);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    int ranks = atoi(argv[1]);
    uint64_t rounds = (uint64_t)atol(argv[2]), end = (rounds + 2) * ROUND_NS;
    for (int rank = 0; rank < ranks; rank++) {
        int node = rank / RANKS_PER_NODE;
        struct raw_header header = {RAW_MAGIC,
                                    RAW_VERSION,
                                    rank + 1,
                                    rank,
                                    ranks,
                                    .finalized = 1,
                                    .recent = {{end, (int64_t)end}},
                                    .ended = end,
                                    .wall_clock_ns = (int64_t)(raw_mix(1, (uint64_t)node) >> 44)};
        char name[32];
        snprintf(header.host, sizeof header.host, "node%d", node);
        snprintf(name, sizeof name, "%d" RAW_ENDING, rank);
        CHECK((file = fopen(name, "w")) != NULL && fwrite(&header, sizeof header, 1, file) == 1);
        block.header = (struct raw_block_header){.magic = RAW_MAGIC};
        put(0, RAW_BEGIN, &(uint64_t){STATE_RUNNING}, 8);
        for (uint64_t round = 0; round < rounds; round++) exchange(rank, ranks, round);
        end_block();
        CHECK(fclose(file) == 0);
    }
    return 0;
}
