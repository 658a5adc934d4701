/* Writes values and nodes as YAML that reads back the same. Secrets are revealed. The caller owns
 * the buffer. The functions are thread-safe. */
#pragma once

#include "core/lang/yaml/node.h"

enum esc_yaml_style {
	ESC_YAML_FUNCTION, /* fn::toYAML: indent 2, keys in byte order */
	ESC_YAML_COMMAND,  /* `open -f yaml`: indent 3, keys in natural order */
};

/* Block style, with a final newline. A string that is not UTF-8 is written as !!binary. */
void esc_yaml_write(struct esc_buf *buf, const struct esc_value *value, enum esc_yaml_style style);
/* Writes UTF-8 text in double quotes, on one line, which is valid anywhere in a document. */
void esc_yaml_write_quoted(struct esc_buf *buf, struct esc_str text);
/* Writes text on one line, in quotes only if it needs them. Not for use inside brackets. */
void esc_yaml_write_inline(struct esc_buf *buf, struct esc_str text);
/* Whether the text can be a block scalar: it needs no indentation indicator or `|+`, and has no
 * trailing blanks. */
bool esc_yaml_suits_block(struct esc_str text);

/* Writes nodes in their own order, and in the style of the text around them. */
struct esc_node_writer {
	struct esc_buf *buf;
	struct esc_str newline;
	size_t indent;          /* of one level */
	bool quotes_all;        /* quote keys too, as in JSON */
	bool avoids_blocks;     /* no `|`, which could take in the lines that follow */
	struct esc_str comment; /* written at the end of the first line, then emptied */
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
