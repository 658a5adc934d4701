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

/* Returns 1 if the store holds records but no writer's head, which only tampering leaves. */
int esc_chain_all_missing(struct esc_repo *repo, struct esc_arena *arena, struct esc_err *err);

/* clock.c: the store's measured time. */

/* Takes a new reading into this host's head, as it was read from the store. */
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
	struct esc_chain_point at;        /* from the anchor on */
	char last_key[ESC_LOG_KEY_BYTES]; /* of the entry that it is at */
};

struct esc_log_walk {
	struct esc_repo *repo;
	struct esc_arena arena;
	struct esc_log_chain *chains;
	size_t count;
};

#define ESC_LOG_WALK(name, repo) ESC_AUTO(esc_log_walk_done) struct esc_log_walk name = { (repo) }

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

/* Moves a link past the entry if that is its successor, and returns 1. Otherwise 0. */
int esc_log_try_entry(struct esc_repo *repo, struct esc_chain_point *link,
		      const struct esc_item *entry, struct esc_err *err);
/* The key of the signed link that a repair leaves where the chain broke off after `at`. */
struct esc_str esc_log_bridge_key(const struct esc_log_chain *chain, struct esc_arena *arena);
/* Moves the chain across such a link and returns 1, or returns 0 if there is none. */
int esc_log_cross_bridge(struct esc_repo *repo, struct esc_log_chain *chain, struct esc_err *err);
/* Moves the chain past its next entry. -EBADMSG, and it stays before it, if this is not that. */
int esc_log_follow(struct esc_repo *repo, struct esc_log_chain *chain, const struct esc_item *entry,
		   struct esc_err *err);
