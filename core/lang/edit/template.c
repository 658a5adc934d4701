/* Parses and writes strings with `${references}` and `$$`. */

#include "core/lang/edit/literal.h"
#include "core/lang/parse/parse.h"

bool esc_template_parse(struct esc_arena *arena, struct esc_str spelling,
			struct esc_template *ret) {
	ESC_BUF(text);
	*ret = (struct esc_template){ 0 };
	while (spelling.len && !arena->exhausted) {
		struct esc_template_part part = { ESC_STR("") };
		if (esc_str_starts(spelling, "${")) {
			spelling = esc_str_from(spelling, strlen("${"));
			if (esc_path_parse_reference(arena, &spelling, &part.path))
				return false;
			ret->has_references = true;
		} else {
			part.text = esc_take_text(arena, &spelling);
			esc_buf_add(&text, part.text);
		}
		ESC_APPEND(arena, ret->parts, ret->count, part);
	}
	ret->text = esc_buf_to_arena(&text, arena);
	return true;
}

static void write_reference(struct esc_buf *buf, struct esc_path prefix, struct esc_path path) {
	ESC_BUF(steps);
	esc_path_write(&steps, prefix);
	esc_path_write(&steps, path);
	esc_buf_puts(buf, "${");
	esc_buf_add(buf, esc_buf_str(&steps));
	esc_buf_putc(buf, '}');
	buf->failed |= steps.failed;
}

static const struct esc_node *string_of(struct esc_arena *arena, const struct esc_buf *spelling) {
	return esc_node_scalar(arena, ESC_STRING, esc_buf_to_arena(spelling, arena));
}

static const struct esc_node *call(struct esc_arena *arena, enum esc_function function,
				   const struct esc_node *argument) {
	return esc_node_pair(arena, esc_function_name(function), argument);
}

const struct esc_node *esc_template_to_expression(struct esc_arena *arena,
						  const struct esc_template *template,
						  struct esc_path prefix,
						  esc_secret_builder *make_secret, void *context) {
	ESC_BUF(spelling);
	if (make_secret && !template->has_references)
		return make_secret(context, template->text);
	struct esc_node_builder pieces = { .arena = arena, .node = { .kind = ESC_ARRAY } },
				arguments = pieces;
	for (size_t i = 0; i < template->count; i++) {
		const struct esc_template_part *part = &template->parts[i];
		if (part->path.count)
			write_reference(&spelling, prefix, part->path);
		if (!make_secret) {
			esc_buf_add(&spelling, esc_literal_escape(arena, part->text));
			continue;
		}
		/* fn::join takes only strings, and a reference may give a number. */
		esc_node_builder_add(&pieces, NULL,
				     part->path.count ? call(arena, ESC_FN_TO_STRING,
							     string_of(arena, &spelling))
						      : make_secret(context, part->text));
		esc_buf_clear(&spelling);
	}
	if (!make_secret)
		return string_of(arena, &spelling);
	esc_node_builder_add(&arguments, NULL, esc_node_scalar(arena, ESC_STRING, ESC_STR("")));
	esc_node_builder_add(&arguments, NULL, esc_node_builder_finish(&pieces));
	return call(arena, ESC_FN_JOIN, esc_node_builder_finish(&arguments));
}
