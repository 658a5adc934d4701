/* Extracts the YAML at a path of a definition, as it was written. */
#include "core/format/lookup.h"

#include "core/lang/edit/edit.h"

static bool is_block(const struct esc_node *node) {
	return node->first && !node->is_flow;
}

static size_t line_start(struct esc_str text, size_t at) {
	while (at && text.ptr[at - 1] != '\n')
		at--;
	return at;
}

static size_t skip_blanks(struct esc_str text, size_t at) {
	while (at < text.len && esc_is_one_of(text.ptr[at], " \t"))
		at++;
	return at;
}

/* Where a node's excerpt starts. It includes the comment lines between a block and its key. */
static size_t begin_of(struct esc_str text, const struct esc_node *node) {
	size_t begin = node->place.begin.byte;
	if (!is_block(node) || !node->key)
		return begin;
	for (size_t line = line_start(text, begin); line > node->key->place.end.byte;) {
		line = line_start(text, line - 1);
		if (text.ptr[skip_blanks(text, line)] != '#')
			break;
		begin = skip_blanks(text, line);
	}
	return begin;
}

/* Where a node's excerpt ends. It includes a comment on the last line. */
static size_t end_of(struct esc_str text, const struct esc_node *node) {
	size_t end = node->place.end.byte, at = skip_blanks(text, end);
	if (at == end || at == text.len || text.ptr[at] != '#' || line_start(text, end) == end)
		return end;
	while (at < text.len && !esc_line_break(esc_str_from(text, at)))
		at++;
	return at;
}

/* The indentation of the block that the node is, or is in. After a tag or an anchor, a block's
 * place does not tell. */
static size_t margin_of(struct esc_str text, const struct esc_node *node) {
	while (node && !is_block(node))
		node = node->parent;
	if (!node || esc_is_one_of(text.ptr[node->place.begin.byte], "!&"))
		return 0;
	return node->place.begin.column - 1;
}

static void write_node(struct esc_buf *buf, struct esc_str text, const struct esc_node *node) {
	struct esc_str rest = esc_str_slice(text, begin_of(text, node), end_of(text, node)), line;
	size_t margin = margin_of(text, node);
	if (!rest.len)
		rest = ESC_STR("null");
	while (rest.len) {
		esc_str_cut(rest, '\n', &line, &rest);
		esc_buf_add(buf, line);
		esc_buf_putc(buf, '\n');
		for (size_t i = 0; i < margin && esc_str_starts(rest, " "); i++)
			rest = esc_str_from(rest, 1);
	}
}

struct esc_str esc_definition_at(struct esc_arena *arena, struct esc_str definition,
				 struct esc_path path) {
	struct esc_yaml_doc doc;
	/* A text with errors is shown as far as it could be read. */
	(void)esc_yaml_doc_read(arena, definition, &doc, &(struct esc_err){ 0 });
	if (!path.count)
		return doc.source.text;
	const struct esc_node *node = esc_yaml_doc_find(&doc, path);
	ESC_BUF(excerpt);
	if (node && !arena->exhausted)
		write_node(&excerpt, doc.source.text, node);
	return esc_buf_to_arena(&excerpt, arena);
}
