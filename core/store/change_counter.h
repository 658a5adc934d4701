/* A small file beside the database that holds the newest position of the change feed, so that a
 * reader learns, with no system call and no lock, that nothing has changed.
 *
 * A writer sets it under the database's write lock and before committing. It can therefore run
 * ahead of the database, which costs readers a query, but never lags behind a finished commit.
 * A second number, set after committing, can lag but never runs ahead: a database that is behind
 * it has lost changes. */
#pragma once

#include "core/base/err.h"

struct esc_beacon {
	char *path;
	const struct esc_beacon_file *file; /* mapped */
};

int esc_beacon_open(struct esc_beacon *beacon, const char *directory, struct esc_err *err);
void esc_beacon_close(struct esc_beacon *beacon);
bool esc_beacon_shows(const struct esc_beacon *beacon, uint64_t position);
/* Returns a descriptor to close once the commit is over: that is what wakes the watchers, and it
 * happens even if the writer is killed. */
int esc_beacon_set(const struct esc_beacon *beacon, uint64_t position, struct esc_err *err);
/* Takes the descriptor from esc_beacon_set(). */
void esc_beacon_confirm(int fd, uint64_t position);
uint64_t esc_beacon_confirmed(const struct esc_beacon *beacon);
int esc_beacon_watch(const struct esc_beacon *beacon, struct esc_err *err);
