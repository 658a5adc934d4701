/* Writing the audit log. Each host signs its entries into a chain of its own, so none contend. */
#pragma once

#include "core/repo/items/layout.h"

/* One reading of the measured time, and of the host's clocks with it; see log_clock.h. */
struct esc_clock_reading {
	json_int_t measured; /* 0 if there is no reading */
	json_int_t first;    /* the measured time of this writer's first reading */
	json_int_t wall, uptime;
	char boot[40];
};

/* A point in one writer's chain, signed: its head, or the anchor that expiry has left. */
struct esc_chain_point {
	struct esc_str key;
	uint64_t version; /* 0 if it is not stored: the start of the chain */
	json_int_t sequence, time;
	struct esc_mac last;
	/* Older versions ignore and drop these, so they have a signature of their own. */
	struct esc_clock_reading clock; /* of a head */
	json_int_t bytes;               /* of the stamped entries up to here */
};

/* -EBADMSG if the signature is wrong. */
int esc_chain_point_read(struct esc_repo *repo, struct esc_str key, struct esc_arena *arena,
			 struct esc_chain_point *ret, struct esc_err *err);
/* Adds it to a commit, which then holds only if no one else has moved it. */
int esc_chain_point_write(struct esc_repo *repo, const struct esc_chain_point *link,
			  struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);
/* Moves it past one entry. */
int esc_chain_point_advance(struct esc_repo *repo, struct esc_chain_point *link, struct esc_str key,
			    struct esc_str entry, struct esc_err *err);

/* This host's head. If that is damaged, it is one that starts the chain anew. */
int esc_chain_own_head(struct esc_repo *repo, struct esc_arena *arena, struct esc_chain_point *ret,
		       struct esc_err *err);
/* Visits the heads that verify. */
int esc_chain_each_head(struct esc_repo *repo,
			void (*visit)(void *context, const struct esc_chain_point *head),
			void *context, struct esc_err *err);

/* Commits together with entries for the events. ESC_CAS_FAILED only if one of its own guards fails.
 */
int esc_chain_commit(struct esc_repo *repo, const struct esc_commit *commit,
		     const struct esc_event *events, size_t count, struct esc_err *err);
int esc_repo_log(struct esc_source *source, const struct esc_event *events, size_t count,
		 struct esc_err *err);

/* Returns 1 if the store holds records but no writer's head, which only tampering leaves. */
int esc_chain_all_missing(struct esc_repo *repo, struct esc_arena *arena, struct esc_err *err);
