/* The state of one search of the tree, private to this folder: walk.c follows names, tree_values.c
 * keys, and dot_esc.c the files of .esc/. One thread uses a walk, which borrows the search. */
#pragma once

#include "core/format/format.h"
#include "core/service/eval/snapshot.h"
#include "core/service/tree/tree.h"

struct esc_walk;

typedef int esc_walk_writer(const struct esc_walk *walk, struct esc_buf *buf);

struct esc_walk {
	struct esc_service *service;
	const struct esc_search *search;
	struct esc_str rest; /* of the path */
	struct esc_file *file;
	struct esc_err *err;

	bool beside_tags;              /* it is at ENV itself, not under a tag or a key */
	bool is_shut_out;              /* its caller may not have providers called */
	struct esc_str keys;           /* the part of the path that leads to a value */
	const struct esc_value *value; /* that value, once the revision is evaluated */
	struct esc_str variant;        /* what the bytes depend on besides the version */
	const struct esc_format *format;
	const char *dialect;
	struct esc_str link;
	esc_walk_writer *write;
};

enum esc_need {
	ESC_NEED_TYPE,
	ESC_NEED_BYTES,     /* of a file; of a directory, only the type */
	ESC_NEED_NAMES,     /* the same, and a directory's names */
	ESC_NEED_VARIABLES, /* those of a whole environment */
	ESC_NEED_ALL,       /* everything beneath it */
};

/* The depth of the keys of the walk's value. */
static inline enum esc_depth esc_walk_depth(const struct esc_walk *walk) {
	return walk->keys.len ? ESC_NESTED : ESC_TOP_LEVEL;
}

bool esc_walk_next(struct esc_walk *walk, struct esc_str *ret_part);
/* These end the walk, at a file unless more of the path is left. In the first, `write` makes the
 * bytes, which are cached for all readers. */
int esc_walk_arrive(struct esc_walk *walk, enum esc_file_type type, esc_walk_writer *write);
int esc_walk_arrive_at_bytes(struct esc_walk *walk, struct esc_str bytes);

struct esc_revision esc_walk_revision(const struct esc_walk *walk);
/* Makes the file hold the revision's snapshot. */
int esc_walk_snapshot(struct esc_walk *walk);
/* Sets the value, or leaves it NULL if there is none. Unless the search is an open, the need may be
 * left unmet, which makes the file pending. */
int esc_walk_evaluate(struct esc_walk *walk, enum esc_need need);
/* Sets the file's `secret_tail`, from as much as has been evaluated. */
void esc_walk_hide_secret_keys(struct esc_walk *walk);
/* Gives a byte for each child of the value, 1 if it has turned out to be null; or none at all. */
int esc_walk_find_nulls(const struct esc_walk *walk, struct esc_buf *ret);
/* Sets the file's revision from what follows an `@`. Returns 1, or 0 if there is none that can be
 * read. */
int esc_walk_choose_revision(struct esc_walk *walk, struct esc_str text);
void esc_walk_list_tags(const struct esc_walk *walk, enum esc_file_type type, const char *prefix,
			struct esc_buf *buf);

/* Goes on from a `.esc`. */
int esc_walk_dot_esc(struct esc_walk *walk);
