#include "queue/submit.h"
#include "cli/command.h"
#include "cli/which_plan.h"
#include "core/notice.h"
#include "core/text.h"
#include "store/json.h"

static void print_submission(struct arena *arena, const struct submission *submission) {
    if (submission->sent)
        printf("Submitted %zu task%s as job%s %s.\n", submission->sent,
               text_plural(submission->sent), text_plural(submission->jobs.count),
               words_join(arena, &submission->jobs, ", "));
    else if (!submission->waiting && !submission->failed_in_queue)
        puts("Nothing is left to submit.");
    if (submission->queued)
        printf("Tasks that were in the queue already: %zu.\n", submission->queued);
    if (submission->waiting)
        printf("Tasks not submitted: %zu%s%s. Submit again later to send them.\n",
               submission->waiting, submission->obstacle ? ", waiting for " : "",
               submission->obstacle ? submission->obstacle : "");
    if (submission->failed)
        printf("Failed runs, which --retry would send again: %zu.\n", submission->failed);
}

int command_submit(int argc, char **argv, struct error *err) {
    struct campaign_key key = {0};
    const char *account = NULL;
    bool retry = false, json = false;
    const struct usage usage = {
        .synopsis = "submit [options]",
        .summary = "Hand Slurm what is left of the latest plan, within the queue's limits. Call it "
                   "as often as you\n"
                   "like: it never sends a run that is queued or done.",
        .example = "perfcamp submit --account e05",
        .flags = (const struct flag[]){
            WHICH_PLAN_FLAGS(key),
            {"account", "A", "the Slurm account, in place of the plan's", .text = &account},
            {"retry", NULL, "also send failed and skipped runs again", .on = &retry},
            {"json", NULL, "print JSON", .on = &json},
            {0}}};
    struct plan *plan = options_parse(&usage, argc, argv, err) < 0 ? NULL : which_plan(key, err);
    if (!plan) return -1;
    struct submission submission;
    int result = plan_submit(&plan->arena, plan, account, retry, &submission, err);
    bool reached_slurm = result == 0 || submission.sent || submission.waiting;
    if (reached_slurm && json)
        json_write_line(stdout, json_pack("{s:o,s:I}", "jobs", json_from_words(&submission.jobs),
                                          "waiting", (json_int_t)submission.waiting));
    else if (reached_slurm)
        print_submission(&plan->arena, &submission);
    if (submission.failed_in_queue)
        notice("Failed runs whose tasks are still in the queue: %zu. Unless those tasks are "
               "retries, submit --retry again when they end.",
               submission.failed_in_queue);
    if (result < 0 && submission.sent)
        error_set_context(err, "after Slurm had accepted %s",
                          words_join(&plan->arena, &submission.jobs, ", "));
    plan_free(plan);
    return result;
}
