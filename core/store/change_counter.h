/* A small mapped file beside the database that holds the latest position of the change feed. A
 * reader learns from it, with no system call and no lock, that nothing has changed.
 *
 * A writer sets `latest` under the database's write lock, before committing. It can therefore run
 * ahead of the database, which costs readers a query, but never lags behind a finished commit.
 * `confirmed` is set after committing, so it can lag but never runs ahead: a database that is
 * behind it has lost changes.
 *
 * The caller owns the structure and the descriptors. Any thread may read the counter. */
#pragma once

#include "core/base/err.h"

struct esc_change_counter {
	char *path;
	const struct esc_change_counter_file *file; /* mapped */
};

int esc_change_counter_open(struct esc_change_counter *counter, const char *directory,
			    struct esc_err *err);
void esc_change_counter_close(struct esc_change_counter *counter);
bool esc_change_counter_shows(const struct esc_change_counter *counter, uint64_t position);
/* Returns a descriptor to close after the commit. Closing it wakes the watchers, which therefore
 * happens even if the writer is killed. */
int esc_change_counter_set(const struct esc_change_counter *counter, uint64_t position,
			   struct esc_err *err);
/* Takes the descriptor from esc_change_counter_set(). */
void esc_change_counter_confirm(int fd, uint64_t position);
uint64_t esc_change_counter_confirmed(const struct esc_change_counter *counter);
int esc_change_counter_watch(const struct esc_change_counter *counter, struct esc_err *err);
