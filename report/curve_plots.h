/* Pictures of scaling curves. */
#pragma once

#include "report/plot.h"
#include "store/scaling.h"

/* More cannot be told apart in one plot. */
enum { MOST_CURVES = 10 };

struct curve_list LIST_OF(const struct curve *);

/* The leading curves of all applications: a list for each of the dataset's machines. */
struct curve_list *leading_by_machine(struct page *page, const struct dataset *dataset,
                                      const struct scaling *scaling);

/* The look of one of a machine's leading curves. With few applications, it is the same everywhere.
 */
size_t look_of_application(const struct curve_list *leading, size_t place);

/* Add CURVE to PLOT, whose x axis is cores, with heights from VALUE_OF. Doubtful times are hollow.
 * A curve with no value is not added, and gives NULL. */
typedef double point_value(const struct point *point, const void *context);
struct plot_series *plot_curve(struct page *page, struct plot *plot, const char *name,
                               const struct curve *curve, point_value *value_of,
                               const void *context);

/* Time, speed-up and efficiency against cores, for CURVES that are all strong or all weak. */
void draw_scaling(struct page *page, const char *subject, const struct yardstick *yardstick,
                  const struct curves *curves);

/* The efficiency of several applications on one machine. */
void draw_efficiencies(struct page *page, const char *machine, const struct curve_list *curves);

/* Ranks against threads. False, and nothing is drawn, if no core count of CURVE has two splits. */
bool draw_splits(struct page *page, const struct yardstick *yardstick, const struct curve *curve);
