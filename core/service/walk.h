/* One search of the tree, as tree.c and meta.c share it. */
#pragma once

#include "core/service/snapshot.h"
#include "core/service/tree.h"
#include "core/view/format.h"

struct esc_walk;

typedef int esc_walk_writer(const struct esc_walk *walk, struct esc_buf *buf, struct esc_err *err);

struct esc_walk {
	struct esc_service *service;
	const struct esc_search *search;
	struct esc_str rest; /* of the path */
	struct esc_file *file;
	struct esc_err *err;

	bool beside_tags;              /* it is at ENV itself, not under a tag or a key */
	enum esc_depth depth;          /* of the next key */
	const struct esc_value *value; /* how far it has come, once the revision is evaluated */
	const struct esc_format *format;
	struct esc_str link;
	esc_walk_writer *write;
};

bool esc_walk_next(struct esc_walk *walk, struct esc_str *ret_part);
/* These end the walk, at a file unless more of the path is left. The first has `write` make the
 * bytes from what the file holds, once for all readers. */
int esc_walk_arrive(struct esc_walk *walk, enum esc_file_type type, esc_walk_writer *write);
int esc_walk_arrive_at_bytes(struct esc_walk *walk, struct esc_str bytes);

struct esc_revision esc_walk_revision(const struct esc_walk *walk);
int esc_walk_snapshot(struct esc_walk *walk, const struct esc_snapshot **ret);
/* Sets the value, if it is not set. */
int esc_walk_evaluate(struct esc_walk *walk);
/* Sets the file's revision from what follows an `@`. False if there is none that can be read. */
bool esc_walk_choose_revision(struct esc_walk *walk, struct esc_str text);
void esc_walk_list_tags(const struct esc_walk *walk, enum esc_file_type type, const char *prefix,
			struct esc_buf *buf);

/* Goes on from a `.esc`. */
int esc_walk_meta(struct esc_walk *walk);
