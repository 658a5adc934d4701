/* A parsed definition. It lives in the arena that it was parsed into. It is immutable, so
 * evaluations and threads may share it. */
#pragma once

#include "core/base/suggest.h"
#include "core/lang/value/diag.h"
#include "core/lang/value/value.h"

struct esc_import {
	struct esc_str name;
	const struct esc_place *place;
	bool merge;
};

/* One fn::rotate call. */
struct esc_rotation_site {
	struct esc_str path;              /* such as `values.db["read-only"]` */
	const struct esc_node *arguments; /* the mapping that holds its state, or would */
};

enum esc_rotation_status {
	ESC_ROTATION_NOT_EVALUATED,
	ESC_ROTATION_SUCCEEDED,
	ESC_ROTATION_FAILED,
};

struct esc_rotation {
	struct esc_str path; /* of its site in the root document */
	enum esc_rotation_status status;
	const struct esc_value *state; /* the new state, if it succeeded */
};

struct esc_document {
	struct esc_text source;
	struct esc_diagnostics diagnostics; /* what the text alone shows to be wrong */
	struct esc_str description;
	struct esc_import *imports;
	size_t import_count;
	/* Every `${environments.P.N}`, as the import `P/N`, whether or not a mode evaluates it. */
	struct esc_import *mentions;
	size_t mention_count;
	struct esc_rotation_site *rotation_sites;
	size_t rotation_site_count;

	/* The rest is private to core/lang. */
	const struct esc_node *root_node;   /* a mapping; NULL if the YAML could not be read */
	const struct esc_node *values_node; /* NULL if there is none */
	const struct esc_expr *values;      /* an object; NULL if the YAML could not be read */
	size_t expr_count;
};

/* Copies the name and the text. Bad text, or too much, gives a document with errors. Returns NULL
 * only if the arena is exhausted, which esc_fail_exhausted() explains. */
const struct esc_document *esc_document_parse(struct esc_arena *arena, struct esc_str name,
					      struct esc_str text);

/* The section, such as `values`, that a top-level key is or resembles. */
struct esc_suggestion esc_section_near(struct esc_str key);

/* NULL if there is none at that path. */
const struct esc_rotation_site *esc_document_site(const struct esc_document *document,
						  struct esc_str path);

/* The path, such as `values.db.login`, of the outermost call that holds a place. */
struct esc_str esc_document_path_at(const struct esc_document *document,
				    const struct esc_place *place, struct esc_arena *arena);

/* Adds the warnings shown on a save, about text that will not read back as it looks. */
void esc_document_lint(const struct esc_document *document, struct esc_diagnostics *diagnostics);
