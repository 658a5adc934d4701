#include "core/lang/edit/state_edit.h"

#include <stdlib.h>

#include "core/lang/edit/splice.h"
#include "core/lang/parse/parse.h"
#include "core/lang/yaml/node_write.h"

struct esc_state_edit {
	const struct esc_node *arguments;
	const struct esc_node *old_state; /* or NULL */
	size_t byte;                      /* where the edit starts */
	struct esc_str literal;
};

const struct esc_node *esc_site_state(const struct esc_rotation_site *site) {
	const struct esc_node *state = esc_node_member(site->arguments, ESC_STATE_KEY);
	return state && state->kind != ESC_NULL ? state : NULL;
}

void esc_state_write(struct esc_buf *buf, const struct esc_node *state) {
	const struct esc_place *place = &state->place;
	if (state->is_flow && place->begin.line == place->end.line)
		esc_buf_add(buf,
			    esc_str_slice(place->source->text, place->begin.byte, place->end.byte));
	else
		esc_write_flow(&(struct esc_node_writer){ .buf = buf }, state);
}

void esc_state_edits_add(struct esc_state_edits *edits, struct esc_str path,
			 const struct esc_buf *literal) {
	const struct esc_node *arguments = esc_document_site(edits->document, path)->arguments;
	const struct esc_node *state = esc_node_member(arguments, ESC_STATE_KEY);
	const struct esc_node *entry = state ? state : arguments->first;
	ESC_APPEND(edits->scratch, edits->items, edits->count,
		   (struct esc_state_edit){ .arguments = arguments,
					    .old_state = state,
					    .byte = entry->key->place.begin.byte,
					    .literal = esc_buf_keep(literal, edits->scratch) });
}

static int compare_edits(const void *left, const void *right) {
	const struct esc_state_edit *a = left, *b = right;
	return (a->byte > b->byte) - (a->byte < b->byte);
}

/* What goes between a new first entry and the old one. */
static void write_separator(struct esc_splice *splice, const struct esc_node *mapping) {
	struct esc_position first = mapping->first->key->place.begin;
	if (mapping->is_flow) {
		esc_buf_puts(&splice->out, ", ");
		return;
	}
	size_t line_start = first.byte - (first.column - 1);
	struct esc_str before = esc_str_slice(splice->source->text, 0, line_start);
	bool crlf = before.len >= 2 && before.ptr[before.len - 2] == '\r';
	esc_buf_puts(&splice->out, crlf ? "\r\n" : "\n");
	esc_buf_repeat(&splice->out, ' ', first.column - 1);
}

static void apply(struct esc_splice *splice, const struct esc_state_edit *edit) {
	/* A rotator inside a state that has just been replaced is gone. */
	if (edit->byte < splice->copied)
		return;
	if (edit->old_state) {
		esc_splice_replace_value(splice, edit->old_state);
	} else {
		/* Before the first key: after the last, it could end up inside a block scalar. */
		esc_splice_insert(splice, edit->byte);
		esc_buf_puts(&splice->out, ESC_STATE_KEY ": ");
	}
	esc_buf_add(&splice->out, edit->literal);
	if (!edit->old_state)
		write_separator(splice, edit->arguments);
}

int esc_state_edits_apply(const struct esc_state_edits *edits, struct esc_arena *arena,
			  struct esc_str text, struct esc_str *ret, struct esc_err *err) {
	const struct esc_document *before = edits->document;
	if (edits->scratch->exhausted)
		return esc_fail_exhausted(err);
	if (!edits->count) {
		*ret = text;
		return 0;
	}
	qsort(edits->items, edits->count, sizeof(*edits->items), compare_edits);
	ESC_AUTO(esc_splice_done) struct esc_splice splice = { .source = &before->source };
	for (size_t i = 0; i < edits->count; i++)
		apply(&splice, &edits->items[i]);

	struct esc_str edited = esc_splice_finish(&splice, arena, text);
	const struct esc_document *after =
		esc_document_parse(edits->scratch, before->source.name, edited);
	if (!after || arena->exhausted)
		return esc_fail_exhausted(err);
	if (!after->values || after->diagnostics.errors > before->diagnostics.errors) {
		(void)esc_diagnostics_fail(&after->diagnostics, err);
		return esc_fail(err, -EINVAL,
				"the definition does not read back with its new state");
	}
	*ret = edited;
	return 0;
}
