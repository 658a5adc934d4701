/* The store's measured time, which decides what is old enough to delete. It starts at the time of
 * day and then advances by the kernel's uptime, so setting a host's clock does not move it. Each
 * writer keeps a reading in its head, and stamps it on its entries. */
#pragma once

#include "core/repo/log/chain.h"

/* Takes a new reading into this host's head, as it was read from the store. */
int esc_log_clock_advance(struct esc_repo *repo, struct esc_chain_point *head, struct esc_err *err);
int esc_log_clock_read(struct esc_repo *repo, int64_t *ret, struct esc_err *err);

int esc_repo_trusted_time(struct esc_source *source, int64_t *ret, struct esc_err *err);
