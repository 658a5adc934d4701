#include "core/lang/edit/splice.h"

#include "core/base/encoding.h"
#include "core/base/utf8.h"

void esc_splice_cut(struct esc_splice *splice, size_t begin, size_t end) {
	esc_buf_add(&splice->out, splice->comment);
	esc_buf_add(&splice->out, esc_str_slice(splice->source->text, splice->copied, begin));
	splice->comment = ESC_STR("");
	splice->copied = end;
	splice->changed = true;
}

const struct esc_node *esc_node_tail(const struct esc_node *node) {
	while (node->first && !node->is_flow)
		for (node = node->first; node->next;)
			node = node->next;
	return node;
}

/* The length of the space or the line break that ends there, or 0. */
static size_t blank_before(struct esc_str text, size_t end) {
	size_t begin = end - 1;
	while (begin && esc_utf8_is_continuation(text.ptr[begin]))
		begin--;
	return text.ptr[begin] == ' ' ? 1 : esc_line_break(esc_str_slice(text, begin, end));
}

size_t esc_node_end(const struct esc_node *node) {
	struct esc_str text = node->place.source->text;
	node = esc_node_tail(node);
	size_t end = node->place.end.byte;
	if (!node->is_block_scalar)
		return end;
	for (size_t len; (len = blank_before(text, end));)
		end -= len;
	while (end < node->place.end.byte && text.ptr[end] == ' ')
		end++;
	return end;
}

struct esc_str esc_node_header_comment(const struct esc_node *scalar) {
	struct esc_str text = scalar->place.source->text;
	struct esc_str header =
		esc_str_slice(text, scalar->place.begin.byte, scalar->place.end.byte);
	size_t end = 0;
	while (end < header.len && !esc_line_break(esc_str_from(header, end)))
		end++;
	header.len = end;
	return esc_str_from(header, esc_str_find(header, ESC_STR(" #")));
}

static void replace_from(struct esc_splice *splice, size_t begin, const struct esc_node *node) {
	esc_splice_cut(splice, begin, esc_node_end(node));
	if (node->is_block_scalar)
		splice->comment = esc_node_header_comment(node);
}

void esc_splice_replace(struct esc_splice *splice, const struct esc_node *node) {
	replace_from(splice, node->place.begin.byte, node);
}

void esc_splice_replace_value(struct esc_splice *splice, const struct esc_node *value) {
	size_t begin = value->key->place.end.byte;
	bool bare = true;
	for (size_t at = begin; bare && at < value->place.begin.byte; at++) {
		char c = splice->source->text.ptr[at];
		bare = at == begin ? c == ':' : esc_is_space(c);
	}
	replace_from(splice, bare ? begin : value->place.begin.byte, value);
	if (bare)
		esc_buf_puts(&splice->out, ": ");
	else if (value->place.begin.byte == value->place.end.byte)
		esc_buf_putc(&splice->out, ' ');
}

struct esc_str esc_splice_finish(struct esc_splice *splice, struct esc_arena *arena,
				 struct esc_str original) {
	if (!splice->changed)
		return original;
	esc_splice_cut(splice, splice->source->text.len, splice->source->text.len);
	ESC_BUF(encoded);
	esc_text_encode(&encoded, esc_buf_str(&splice->out), esc_encoding_of(original));
	encoded.failed |= splice->out.failed;
	return esc_buf_to_arena(&encoded, arena);
}

void esc_splice_done(struct esc_splice *splice) {
	esc_buf_done(&splice->out);
}
