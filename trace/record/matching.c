#include "trace/record/matching.h"

#include <stdlib.h>

#include "trace/record/queue.h"

enum { BATCH = 4096 };

struct pair {
    struct message_end send, receive;
};

struct matching {
    struct queue posted;          /* all ends, in the order that each process posted them */
    struct queue sends, receives; /* then by channel, which keeps that order */
    struct queue meetings, pairs;
    struct message_end batch_sends[BATCH], batch_receives[BATCH]; /* pairs of one channel */
    size_t batched;
    struct matching_outcome outcome;
};

struct matching *matching_new(const char *folder, struct error *failure) {
    struct matching *matching = memory_new(1, sizeof *matching);
    matching->posted = queue_new(folder, sizeof(struct message_end), failure);
    matching->sends = queue_new(folder, sizeof(struct message_end), failure);
    matching->receives = queue_new(folder, sizeof(struct message_end), failure);
    matching->meetings = queue_new(folder, sizeof(struct message_end), failure);
    matching->pairs = queue_new(folder, sizeof(struct pair), failure);
    return matching;
}

void matching_free(struct matching *matching) {
    if (!matching) return;
    queue_free(&matching->posted);
    queue_free(&matching->sends);
    queue_free(&matching->receives);
    queue_free(&matching->meetings);
    queue_free(&matching->pairs);
    free(matching);
}

void matching_add(struct matching *matching, const struct message_end *end) {
    if (end->message.role == RAW_MET)
        queue_add(&matching->meetings, end->message.channel, end);
    else
        queue_add(&matching->posted, end->message.order, end);
}

static struct moment posting(const struct message_end *end) {
    return (struct moment){end->node, (int64_t)end->message.posted};
}

static struct moment completion(const struct message_end *end) {
    return (struct moment){end->node, (int64_t)end->message.completed};
}

/* Each rank is compared with the first: all pairs would cost the square of their number. */
static void order_meetings(struct matching *matching, struct clocks *clocks) {
    struct message_end first = {0}, other;
    for (uint64_t channel; queue_take(&matching->meetings, &channel, &other);) {
        if (channel != first.message.channel) first = other;
        clocks_order(clocks, posting(&first), completion(&other));
        clocks_order(clocks, posting(&other), completion(&first));
    }
    queue_free(&matching->meetings);
}

static int by_completion(const void *left, const void *right) {
    int64_t a = completion(left).local, b = completion(right).local;
    return (a > b) - (a < b);
}

static void end_batch(struct matching *matching, struct clocks *clocks) {
    struct message_end *receives = matching->batch_receives;
    bool is_contested = false;
    for (size_t i = 1; i < matching->batched; i++)
        is_contested |= receives[i].thread != receives[0].thread;
    /* MPI does not say which of several threads gets which of these equal messages. */
    if (is_contested) qsort(receives, matching->batched, sizeof *receives, by_completion);
    for (size_t i = 0; i < matching->batched; i++) {
        struct pair pair = {matching->batch_sends[i], receives[i]};
        clocks_order(clocks, posting(&pair.send), completion(&pair.receive));
        if (!pair.send.message.hidden && !pair.receive.message.hidden)
            queue_add(&matching->pairs, 0, &pair);
    }
    matching->batched = 0;
}

static void pair_channels(struct matching *matching, struct clocks *clocks) {
    struct message_end send, receive;
    uint64_t sent_on = 0, received_on = 0;
    bool has_send = queue_take(&matching->sends, &sent_on, &send);
    bool has_receive = queue_take(&matching->receives, &received_on, &receive);
    while (has_send || has_receive) {
        bool takes_send = has_send && (!has_receive || sent_on <= received_on);
        bool takes_receive = has_receive && (!has_send || received_on <= sent_on);
        if (takes_send && takes_receive) {
            if (matching->batched == BATCH || matching->batch_sends->message.channel != sent_on)
                end_batch(matching, clocks);
            matching->batch_sends[matching->batched] = send;
            matching->batch_receives[matching->batched++] = receive;
        } else if (takes_send)
            matching->outcome.lone_sends++;
        else
            matching->outcome.lone_receives++;
        if (takes_send) has_send = queue_take(&matching->sends, &sent_on, &send);
        if (takes_receive) has_receive = queue_take(&matching->receives, &received_on, &receive);
    }
    end_batch(matching, clocks);
}

void matching_pair(struct matching *matching, struct clocks *clocks) {
    order_meetings(matching, clocks);
    struct message_end end;
    for (uint64_t order; queue_take(&matching->posted, &order, &end);)
        queue_add(end.message.role == RAW_SENT ? &matching->sends : &matching->receives,
                  end.message.channel, &end);
    queue_free(&matching->posted);
    pair_channels(matching, clocks);
    queue_free(&matching->sends);
    queue_free(&matching->receives);
}

struct matching_outcome matching_write(struct matching *matching, const struct clocks *clocks,
                                       struct trace_writer *writer) {
    struct matching_outcome *outcome = &matching->outcome;
    struct pair pair;
    for (uint64_t key; queue_take(&matching->pairs, &key, &pair);) {
        struct trace_message message = {
            .from.thread = pair.send.thread,
            .to.thread = pair.receive.thread,
            .logical_send = clocks_time(clocks, posting(&pair.send)),
            .physical_send = clocks_time(clocks, completion(&pair.send)),
            .logical_receive = clocks_time(clocks, posting(&pair.receive)),
            .physical_receive = clocks_time(clocks, completion(&pair.receive)),
            .size = pair.send.message.bytes,
            .tag = pair.send.message.tag};
        int64_t delay = message.logical_send - message.physical_receive;
        if (delay > 0) {
            message.physical_receive += delay;
            outcome->delayed++;
            if (delay > outcome->longest_delay_ns) outcome->longest_delay_ns = delay;
        }
        /* A send call can return after its message has arrived. */
        if (message.physical_send > message.physical_receive)
            message.physical_send = message.physical_receive;
        trace_write_message(writer, &message);
    }
    queue_free(&matching->pairs);
    return *outcome;
}
