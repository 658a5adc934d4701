/* A revision as every reader of the tree shares it: evaluated once, until it or an import changes.
 */
#pragma once

#include "core/service/catalog.h"

struct esc_snapshot {
	const struct esc_value *root; /* NULL if the evaluation failed */
	struct esc_str errors;        /* why; empty otherwise */
	struct esc_ids subjects;
	int64_t modified;
};

struct esc_revision {
	struct esc_service *service;
	const struct esc_record *record;
	uint32_t number;
};

/* The content is a `struct esc_snapshot`. */
int esc_revision_snapshot(struct esc_revision revision, enum esc_patience patience,
			  struct esc_cached **ret, struct esc_err *err);
/* The content is the text, a `struct esc_str`. Nothing is evaluated. */
int esc_revision_definition(struct esc_revision revision, enum esc_patience patience,
			    struct esc_cached **ret, struct esc_err *err);
