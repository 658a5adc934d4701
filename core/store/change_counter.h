/* A small file beside the database that holds the newest position of the change feed, so that a
 * reader learns, with no system call and no lock, that nothing has changed.
 *
 * A writer sets it under the database's write lock and before committing. It can therefore run
 * ahead of the database, which costs readers a query, but never lags behind a finished commit.
 * A second number, set after committing, can lag but never runs ahead: a database that is behind
 * it has lost changes. */
#pragma once

#include "core/base/err.h"

struct esc_change_counter {
	char *path;
	const struct esc_change_counter_file *file; /* mapped */
};

int esc_change_counter_open(struct esc_change_counter *change_counter, const char *directory,
			    struct esc_err *err);
void esc_change_counter_close(struct esc_change_counter *change_counter);
bool esc_change_counter_shows(const struct esc_change_counter *change_counter, uint64_t position);
/* Returns a descriptor to close once the commit is over: that is what wakes the watchers, and it
 * happens even if the writer is killed. */
int esc_change_counter_set(const struct esc_change_counter *change_counter, uint64_t position,
			   struct esc_err *err);
/* Takes the descriptor from esc_change_counter_set(). */
void esc_change_counter_confirm(int fd, uint64_t position);
uint64_t esc_change_counter_confirmed(const struct esc_change_counter *change_counter);
int esc_change_counter_watch(const struct esc_change_counter *change_counter, struct esc_err *err);
