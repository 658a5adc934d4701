/* The chains of the audit log, for use inside core/repo/log. Each host is a writer, which signs its
 * entries into a chain of its own, so that hosts never contend. A chain runs from its anchor, the
 * last entry that has expired, to its head.
 * Results live in the arena that is passed, or in the walk's. A walk has one user at a time. */
#pragma once

#include "core/repo/items/layout.h"

/* One reading of the measured time (see clock.c), and of the host's clocks with it. */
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
	json_int_t bytes;               /* of the entries so far that have a measured time */
};

/* Reads a head, an anchor or a bridge. -EBADMSG if its signature is wrong. */
int esc_chain_point_read(struct esc_repo *repo, struct esc_str key, struct esc_arena *arena,
			 struct esc_chain_point *ret, struct esc_err *err);
/* Adds the point to a commit, guarded by the version that was read. */
int esc_chain_point_write(struct esc_repo *repo, const struct esc_chain_point *point,
			  struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err);
/* Moves the point past one entry, which gives that entry's signature. */
int esc_chain_point_advance(struct esc_repo *repo, struct esc_chain_point *point,
			    struct esc_str key, struct esc_str entry, struct esc_err *err);

/* This host's head. If that is damaged, it is one that starts the chain anew. */
int esc_chain_own_head(struct esc_repo *repo, struct esc_arena *arena, struct esc_chain_point *ret,
		       struct esc_err *err);
/* Visits the heads that verify. */
int esc_chain_each_head(struct esc_repo *repo,
			void (*visit)(void *context, const struct esc_chain_point *head),
			void *context, struct esc_err *err);

/* Returns 1 if the store holds records but no writer's head, which only tampering leaves. */
int esc_chain_all_missing(struct esc_repo *repo, struct esc_arena *arena, struct esc_err *err);

/* clock.c: the store's measured time. */

/* Stores a new reading in `head`, which is this host's head as it was read from the store. */
int esc_log_clock_advance(struct esc_repo *repo, struct esc_chain_point *head, struct esc_err *err);
int esc_log_clock_read(struct esc_repo *repo, int64_t *ret, struct esc_err *err);

/* walk.c: following the chains from their anchors, checking the signature of each entry. */

enum {
	ESC_LOG_PAGE_ENTRIES = 1000,
	ESC_LOG_KEY_BYTES = 128,
};

struct esc_log_chain {
	struct esc_str writer;
	struct esc_chain_point head;      /* as it was before the entries were read */
	struct esc_chain_point at;        /* starts at the anchor, and follows the entries */
	char last_key[ESC_LOG_KEY_BYTES]; /* of the last entry that was tried */
};

struct esc_log_walk {
	struct esc_repo *repo;
	struct esc_arena arena;
	struct esc_log_chain *chains;
	size_t count;
};

void esc_log_walk_done(struct esc_log_walk *walk);

/* The parts of an entry's key. */
struct esc_log_key {
	int64_t time;
	struct esc_str writer;
	json_int_t sequence;
};

struct esc_log_key esc_log_key_of(const struct esc_item *entry);

/* Fails with -EBADMSG. */
int esc_log_tampered(struct esc_err *err, const char *what, struct esc_str where);

/* Reads the writer's head and anchor on first use. The result lasts until the next call. */
int esc_log_find_chain(struct esc_log_walk *walk, struct esc_str writer, struct esc_log_chain **ret,
		       struct esc_err *err);

/* Moves the point past the entry and returns 1 if that is its successor. Otherwise returns 0. */
int esc_log_try_entry(struct esc_repo *repo, struct esc_chain_point *point,
		      const struct esc_item *entry, struct esc_err *err);
/* The key of the bridge after `at`: the signed point at which a repair resumed a broken chain. */
struct esc_str esc_log_bridge_key(const struct esc_log_chain *chain, struct esc_arena *arena);
/* Moves the chain across a bridge and returns 1, or returns 0 if there is none. */
int esc_log_cross_bridge(struct esc_repo *repo, struct esc_log_chain *chain, struct esc_err *err);
/* Moves the chain past the entry. -EBADMSG, with the chain unmoved, if the entry is not its
 * next. */
int esc_log_verify_next(struct esc_repo *repo, struct esc_log_chain *chain,
			const struct esc_item *entry, struct esc_err *err);
