/* Writes nodes as YAML, in their own order and in the style of the text around them. */
#pragma once

#include "core/lang/yaml/node.h"

struct esc_node_writer {
	struct esc_buf *buf;
	struct esc_str newline;
	size_t indent;          /* of one level */
	bool quotes_all;        /* keys too, as in JSON */
	bool avoids_blocks;     /* no `|`, which could take in the lines that follow */
	struct esc_str comment; /* is written at the end of the first line, and then emptied */
};

void esc_write_comment(struct esc_node_writer *writer);
void esc_write_new_line(struct esc_node_writer *writer, size_t column);

/* Writes on one line, in a form that is valid inside brackets or braces. */
void esc_write_flow(struct esc_node_writer *writer, const struct esc_node *node);
void esc_write_flow_entry(struct esc_node_writer *writer, const struct esc_node *entry);

/* Writes a collection's entries in block style. The buffer must end at `column`. */
void esc_write_entries(struct esc_node_writer *writer, const struct esc_node *collection,
		       size_t column);

/* The place of a value in a block collection. */
struct esc_slot {
	size_t column;      /* of the key or the dash */
	bool is_item;       /* after a dash rather than a colon */
	struct esc_str gap; /* the blanks before a value on the same line */
	char quote;         /* that a string should have, or 0 */
};

void esc_write_block_value(struct esc_node_writer *writer, const struct esc_node *node,
			   struct esc_slot slot);
