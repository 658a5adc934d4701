/* The audit log, as the rest of core/repo uses it. The functions named esc_repo_* implement the
 * operations of core/model/repository.h, which documents them.
 * Arguments are borrowed. Threads and processes may write, read and expire the log at once. */
#pragma once

#include "core/repo/items/layout.h"

/* Makes the commit together with an entry for each event. ESC_CAS_FAILED only if a guard of
 * `commit` fails. */
int esc_chain_commit(struct esc_repo *repo, const struct esc_commit *commit,
		     const struct esc_event *events, size_t count, struct esc_err *err);
int esc_repo_log(struct esc_repository *repository, const struct esc_event *events, size_t count,
		 struct esc_err *err);
int esc_repo_trusted_time(struct esc_repository *repository, int64_t *ret, struct esc_err *err);
int esc_repo_read_log(struct esc_repository *repository, int64_t since,
		      struct esc_log_paging *paging, esc_event_visitor *visit, void *context,
		      struct esc_err *err);
int esc_repo_verify_log(struct esc_repository *repository, uint64_t *ret_count,
			struct esc_err *err);
int esc_repo_expire_log(struct esc_repository *repository, int64_t retention, struct esc_err *err);

/* Removes one page of the oldest entries, whatever their age, and records that as a gap. */
int esc_log_trim(struct esc_repo *repo, struct esc_err *err);

/* Calls `damaged` for each entry, head or anchor that does not verify, and with an item of version
 * 0 for each place where something is missing. To repair, the visitor must remove the item. The log
 * then verifies again, and has a gap that says so. */
int esc_log_check(struct esc_repo *repo, bool repair, esc_item_visitor *damaged, void *context,
		  struct esc_err *err);
