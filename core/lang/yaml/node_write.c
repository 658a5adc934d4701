/* Writes nodes as YAML, in their own order and in the style of the text around them. */

#include "core/base/utf8.h"
#include "core/lang/yaml/scalar.h"
#include "core/lang/yaml/yaml_write.h"

void esc_write_comment(struct esc_node_writer *writer) {
	esc_buf_add(writer->buf, writer->comment);
	writer->comment = ESC_STR("");
}

void esc_write_new_line(struct esc_node_writer *writer, size_t column) {
	esc_write_comment(writer);
	esc_buf_add(writer->buf, writer->newline);
	esc_buf_repeat(writer->buf, ' ', column);
}

static bool is_plain_in_flow(struct esc_str text) {
	return esc_str_is_word(text, "_-./+=") && esc_is_alnum(text.ptr[0]) &&
	       !esc_scalar_looks_typed(text);
}

void esc_write_flow_entry(struct esc_node_writer *writer, const struct esc_node *entry) {
	if (entry->key) {
		esc_write_flow(writer, entry->key);
		esc_buf_puts(writer->buf, ": ");
	}
	esc_write_flow(writer, entry);
}

void esc_write_flow(struct esc_node_writer *writer, const struct esc_node *node) {
	struct esc_buf *buf = writer->buf;
	if (esc_node_is_collection(node)) {
		esc_buf_putc(buf, node->kind == ESC_OBJECT ? '{' : '[');
		for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
			esc_write_flow_entry(writer, entry);
			esc_buf_puts(buf, entry->next ? ", " : "");
		}
		esc_buf_putc(buf, node->kind == ESC_OBJECT ? '}' : ']');
	} else if (node->kind == ESC_STRING &&
		   (writer->quotes_all || !is_plain_in_flow(node->text))) {
		esc_yaml_write_quoted(buf, node->text);
	} else {
		esc_buf_add(buf,
			    node->kind == ESC_NULL ? ESC_STR("null") : esc_node_spelling(node));
	}
}

static void write_lines(struct esc_node_writer *writer, struct esc_str text, size_t column) {
	esc_buf_puts(writer->buf, text.ptr[text.len - 1] == '\n' ? "|" : "|-");
	for (struct esc_str line; text.len;) {
		esc_str_cut(text, '\n', &line, &text);
		esc_write_new_line(writer, line.len ? column : 0);
		esc_buf_add(writer->buf, line);
	}
}

static bool suits_single_quotes(struct esc_str text) {
	return esc_utf8_plain_length(text) != SIZE_MAX && !esc_str_has(text, "'");
}

static void write_string(struct esc_node_writer *writer, struct esc_str text,
			 struct esc_slot slot) {
	if (writer->avoids_blocks || slot.quote == '"') {
		esc_yaml_write_quoted(writer->buf, text);
	} else if (esc_yaml_suits_block(text)) {
		write_lines(writer, text, slot.column + writer->indent);
	} else if (slot.quote && suits_single_quotes(text)) {
		esc_buf_putc(writer->buf, slot.quote);
		esc_buf_add(writer->buf, text);
		esc_buf_putc(writer->buf, slot.quote);
	} else {
		esc_yaml_write_inline(writer->buf, text);
	}
}

void esc_write_block_value(struct esc_node_writer *writer, const struct esc_node *node,
			   struct esc_slot slot) {
	bool has_entries = node->first && !node->is_flow;
	if (has_entries && !slot.is_item) {
		esc_write_new_line(writer, slot.column + writer->indent);
		esc_write_entries(writer, node, slot.column + writer->indent);
		return;
	}
	esc_buf_add(writer->buf, slot.gap.len && !has_entries ? slot.gap : ESC_STR(" "));
	if (has_entries)
		esc_write_entries(writer, node, slot.column + strlen("- "));
	else if (node->kind == ESC_STRING)
		write_string(writer, node->text, slot);
	else
		esc_write_flow(writer, node);
}

void esc_write_entries(struct esc_node_writer *writer, const struct esc_node *collection,
		       size_t column) {
	for (const struct esc_node *entry = collection->first; entry; entry = entry->next) {
		if (entry->key)
			esc_yaml_write_inline(writer->buf, entry->key->text);
		esc_buf_putc(writer->buf, entry->key ? ':' : '-');
		esc_write_block_value(
			writer, entry,
			(struct esc_slot){ .column = column, .is_item = !entry->key });
		if (entry->next)
			esc_write_new_line(writer, column);
	}
}
