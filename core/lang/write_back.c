#include <stdlib.h>

#include "core/lang/literal.h"
#include "core/lang/parse.h"
#include "core/lang/seal.h"
#include "core/lang/splice.h"

struct update {
	const struct esc_rotation *rotation;
	const struct esc_node *arguments;
	const struct esc_node *old_state; /* or NULL */
	size_t byte;                      /* where the edit starts */
};

static int compare_updates(const void *left, const void *right) {
	const struct update *a = left, *b = right;
	return (a->byte > b->byte) - (a->byte < b->byte);
}

static int locate(const struct esc_document *document, const struct esc_rotation *rotation,
		  struct update *ret, struct esc_err *err) {
	const struct esc_rotation_site *site = esc_document_site(document, rotation->path);
	if (!site || !site->arguments->first)
		return esc_fail(err, -EINVAL, "there is no fn::rotate at %s",
				ESC_QUOTE(rotation->path));
	const struct esc_node *state = esc_node_member(site->arguments, ESC_STATE_KEY);
	const struct esc_node *entry = state ? state : site->arguments->first;
	*ret = (struct update){ rotation, site->arguments, state, entry->key->place.begin.byte };
	return 0;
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

static int apply(struct esc_splice *splice, const struct update *update,
		 const struct esc_cipher *cipher, struct esc_err *err) {
	/* A rotator inside a state that has just been replaced is gone. */
	if (update->byte < splice->copied)
		return 0;
	if (update->old_state) {
		esc_splice_replace_value(splice, update->old_state);
	} else {
		/* Before the first key: after the last, it could end up inside a block scalar. */
		esc_splice_insert(splice, update->byte);
		esc_buf_puts(&splice->out, ESC_STATE_KEY ": ");
	}
	int rc = esc_literal_write_object(&splice->out, cipher, update->rotation->state, err);
	if (rc < 0)
		return esc_fail(err, rc, "the new state of %s", ESC_QUOTE(update->rotation->path));
	if (!update->old_state)
		write_separator(splice, update->arguments);
	return 0;
}

int esc_write_back(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		   const struct esc_cipher *cipher, const struct esc_result *result,
		   struct esc_str *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	const struct esc_document *before = esc_document_parse(&scratch, name, text);
	struct update *updates = ESC_NEW(&scratch, struct update, result->rotation_count);
	if (!before || !updates)
		return esc_fail_exhausted(err);

	int rc = 0;
	size_t count = 0;
	for (size_t i = 0; i < result->rotation_count && rc == 0; i++)
		if (result->rotations[i].status == ESC_ROTATION_SUCCEEDED)
			rc = locate(before, &result->rotations[i], &updates[count++], err);
	qsort(updates, count, sizeof(*updates), compare_updates);
	ESC_AUTO(esc_splice_done) struct esc_splice splice = { &before->source };
	for (size_t i = 0; i < count && rc == 0; i++)
		rc = apply(&splice, &updates[i], cipher, err);
	if (rc < 0)
		return rc;

	struct esc_str edited = esc_splice_finish(&splice, arena, text);
	const struct esc_document *after = esc_document_parse(&scratch, name, edited);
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
