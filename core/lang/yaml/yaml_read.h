/* Reads YAML into a tree of typed nodes with source positions. The nodes live in the diagnostics'
 * arena and point into the source, which must not move. Threads may share a finished tree. */
#pragma once

#include "core/lang/value/diag.h"
#include "core/lang/value/value.h"

struct esc_node {
	enum esc_kind kind : 8; /* ESC_UNKNOWN for an alias, or a scalar that has no valid type */
	bool is_flow : 1;       /* a collection in brackets or braces */
	bool is_block_scalar : 1;
	bool is_plain : 1;      /* a scalar without quotes */
	bool is_respelled : 1;  /* an untagged number whose text is not what was written */
	bool has_lost_word : 1; /* YAML dropped its first word: see the next two */
	bool has_unknown_tag : 1;
	bool has_unused_anchor : 1; /* on a scalar, where it may be the first word of the text */
	bool is_alias : 1;    /* in data: a copy of the anchored node, which shares its children */
	bool is_template : 1; /* in data: a string that is spelt as in a definition */
	uint32_t index;       /* among its parent's children */
	struct esc_place place;
	const struct esc_node *parent, *next;
	const struct esc_node *key; /* a mapping's children are its values, and each has one */
	struct esc_str text;        /* of a scalar */
	const struct esc_node *first;
	size_t count;
};

struct esc_yaml {
	const struct esc_node *documents; /* the roots, linked by `next` */
	bool first_is_whole;              /* the first document, if any, was read to its end */
	bool is_whole; /* so was the rest; if not, the trees hold what was read */
};

/* Reads a definition, and sets the text of `source`, whose name must be set. Reports errors in the
 * first document, and warns if there are others. */
struct esc_yaml esc_yaml_read(struct esc_text *source, struct esc_str bytes,
			      struct esc_diagnostics *diagnostics);

/* esc_yaml_read() for a data file, which may have aliases, and any scalar as a key. */
struct esc_yaml esc_yaml_read_data(struct esc_text *source, struct esc_str bytes,
				   struct esc_diagnostics *diagnostics);

/* Reports the no-break space at that byte. Text pasted from a web page has them, and they are
 * invisible. */
void esc_yaml_point_out_no_break_space(const struct esc_text *source, size_t byte,
				       enum esc_severity severity,
				       struct esc_diagnostics *diagnostics);
/* For a caller that shows only the first error. If a no-break space follows a colon on or before
 * that error's line, it is the likely cause, and replaces all the diagnostics. */
void esc_yaml_blame_no_break_space(const struct esc_text *source,
				   struct esc_diagnostics *diagnostics);
/* Warns of a no-break space after a colon, which silently turns a key and its value into one
 * string. */
void esc_yaml_warn_of_false_separator(const struct esc_node *node,
				      struct esc_diagnostics *diagnostics);

/* The value of the first such key, or NULL, also if the node is no mapping. */
const struct esc_node *esc_node_member(const struct esc_node *node, const char *key);
