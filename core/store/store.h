/* The interface of a key-value store: ordered keys, compare-and-swap and a change feed. It knows
 * nothing of what the keys mean. A write that is "announced" enters the feed.
 * Ownership: arguments are borrowed for the call. Results live in the arena, and end with a NUL.
 * Threads: a store may be shared, by threads and by processes. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

/* Keep a commit's values under this, so that it fits in one request to a networked store. */
enum {
	ESC_STORE_VALUE_BYTES_MAX = 512 * 1024
};

struct esc_item {
	struct esc_str key, value;
	uint64_t version; /* differs after every write; 0 when the key is absent */
	bool is_damaged;  /* the store can tell that this is not what was written */
};

struct esc_items {
	struct esc_item *items;
	size_t count;
};

/* The keys that start with `prefix`, are longer than it, and sort after `after`, in order. */
struct esc_scan {
	struct esc_str prefix, after;
	size_t limit; /* 0 for all */
	bool keys_only;
};

/* A commit goes ahead only while the key is still at this version. In a store that is not shared,
 * the empty key stands for the feed, and its version is the feed's position. */
struct esc_guard {
	struct esc_str key;
	uint64_t version;
};

struct esc_write {
	enum esc_write_kind {
		ESC_PUT,
		ESC_REMOVE,
		ESC_REMOVE_PREFIX
	} kind;
	struct esc_str key, value;
	bool announced; /* the key enters the change feed */
};

struct esc_commit {
	struct esc_guard *guards;
	size_t guard_count;
	struct esc_write *writes;
	size_t write_count;
};

/* What was announced after some position in the feed. */
struct esc_changed_keys {
	uint64_t position;
	bool everything; /* the feed does not reach back that far */
	struct esc_str *keys;
	size_t count;
};

struct esc_store {
	const struct esc_store_ops *ops;
	bool is_shared; /* by several hosts, whose numbers for users may differ */
};

/* The size in bytes of the whole server that holds the store. */
struct esc_space {
	uint64_t used, quota;
};

struct esc_store_ops {
	/* An absent key is no error: its version is 0. */
	int (*get)(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
		   struct esc_item *ret, struct esc_err *err);
	int (*scan)(struct esc_store *store, const struct esc_scan *scan, struct esc_arena *arena,
		    struct esc_items *ret, struct esc_err *err);
	/* Atomic, and durable on return. ESC_CAS_FAILED, with no message, if a guard failed;
	 * `ret_guard` is then the first that did. -EFBIG if the commit is too large. After any
	 * other failure it may have happened, which the next successful read shows. */
	int (*commit)(struct esc_store *store, const struct esc_commit *commit, size_t *ret_guard,
		      struct esc_err *err);
	/* Whether anything may have been announced after `position`. Never waits. A shared store
	 * learns of another process's commit a moment after it returns. */
	bool (*has_changed)(struct esc_store *store, uint64_t position);
	/* Position 0 comes before the feed, so it yields `everything`. */
	int (*changes)(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		       struct esc_changed_keys *ret, struct esc_err *err);
	/* A new non-blocking descriptor with something to read after each announced commit. */
	int (*watch)(struct esc_store *store, struct esc_err *err);
	void (*destroy)(struct esc_store *store);
	/* Freezes what this handle's gets and scans show, whatever others commit. The handle can be
	 * used for nothing else afterwards. */
	int (*snapshot)(struct esc_store *store, struct esc_err *err);
	/* -ENOTSUP unless the store has a quota. */
	int (*space)(struct esc_store *store, struct esc_space *ret, struct esc_err *err);
	/* Frees the space of old versions of keys. -ENOTSUP unless the store has a quota. */
	int (*compact)(struct esc_store *store, struct esc_err *err);
};

/* Operations for a store that lacks them. Both give -ENOTSUP. */
int esc_store_unsupported(struct esc_store *store, struct esc_err *err);
int esc_store_no_quota(struct esc_store *store, struct esc_space *ret, struct esc_err *err);

static inline void esc_store_free(struct esc_store *store) {
	if (store)
		store->ops->destroy(store);
}

bool esc_commit_announces(const struct esc_commit *commit);

/* These build a commit. They fail only by exhausting the arena. */
void esc_commit_guard(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		      uint64_t version);
void esc_commit_write(struct esc_commit *commit, struct esc_arena *arena, struct esc_write write);
void esc_commit_put(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key,
		    struct esc_str value);
/* Puts a key that is never stored into the change feed. */
void esc_commit_announce(struct esc_commit *commit, struct esc_arena *arena, struct esc_str key);

/* These first check that the arena, in which the caller built the key, is not exhausted. */
int esc_store_get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
		  struct esc_item *ret, struct esc_err *err);
int esc_store_scan(struct esc_store *store, struct esc_scan scan, struct esc_arena *arena,
		   struct esc_items *ret, struct esc_err *err);
/* For a caller that need not know which guard failed. */
int esc_store_commit(struct esc_store *store, const struct esc_commit *commit, struct esc_err *err);
/* Any result but 0 ends the visit, which returns it. The item is borrowed. */
typedef int esc_item_visitor(void *context, const struct esc_item *item, struct esc_err *err);
/* Visits every item in the scan's range, damaged ones too, reading `scan.limit` at a time. */
int esc_store_each(struct esc_store *store, struct esc_scan scan, esc_item_visitor *visit,
		   void *context, struct esc_err *err);
