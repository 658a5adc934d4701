#include "core/lang/edit/literal.h"
#include "core/lang/edit/seal.h"
#include "core/lang/edit/state_edit.h"
#include "core/lang/parse/parse.h"

struct esc_str esc_rotator_at(const struct esc_document *document, struct esc_str path) {
	const struct esc_rotation_site *site = esc_document_site(document, path);
	if (!site || !site->arguments->first)
		return (struct esc_str){ 0 };
	struct esc_str key = site->arguments->key->text;
	struct esc_str tail = esc_str_from(key, esc_function_stem(key).len);
	const struct esc_node *named = esc_node_member(site->arguments, "provider");
	if (tail.len)
		return esc_str_from(tail, strlen("::"));
	return named ? named->text : ESC_STR("");
}

int esc_write_back(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		   const struct esc_cipher *cipher, const struct esc_result *result,
		   struct esc_str *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_state_edits edits = { .scratch = &scratch,
					 .document = esc_document_parse(&scratch, name, text) };
	if (!edits.document)
		return esc_fail_exhausted(err);
	for (size_t i = 0; i < result->rotation_count; i++) {
		const struct esc_rotation *rotation = &result->rotations[i];
		if (rotation->status != ESC_ROTATION_SUCCEEDED)
			continue;
		if (!esc_rotator_at(edits.document, rotation->path).ptr)
			return esc_fail(err, -EINVAL, "there is no fn::rotate at %s",
					ESC_QUOTE(rotation->path));
		ESC_BUF(literal);
		int rc = esc_literal_write_object(&literal, cipher, rotation->state, err);
		if (rc < 0)
			return esc_fail(err, rc, "the new state of %s", ESC_QUOTE(rotation->path));
		esc_state_edits_add(&edits, rotation->path, &literal);
	}
	return esc_state_edits_apply(&edits, arena, text, ret, err);
}

int esc_write_back_rehearse(const struct esc_document *document, const struct esc_result *result,
			    struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_BUF(literal);
	esc_buf_puts(&literal, "{}");
	struct esc_state_edits edits = { .scratch = &scratch, .document = document };
	for (size_t i = 0; i < result->rotation_count; i++)
		esc_state_edits_add(&edits, result->rotations[i].path, &literal);
	struct esc_str edited;
	int rc = esc_state_edits_apply(&edits, &scratch, document->source.text, &edited,
				       &(struct esc_err){ 0 });
	if (rc == -EINVAL)
		return esc_fail(
			err, rc,
			"a new state could not be saved, so nothing was rotated; write the keys "
			"of each fn::rotate as `inputs:` and `state:`, without YAML's `?`");
	return rc < 0 ? esc_fail_exhausted(err) : 0;
}
