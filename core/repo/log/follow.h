/* Following the audit log's chains from their anchors, an entry at a time, checking signatures. */
#pragma once

#include "core/repo/log/chain.h"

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
