/* Whatever changes the text of a definition. */
#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/format/lookup.h"
#include "core/lang/edit/edit.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/seal.h"
#include "tests/fuzz/evaluate.h"
#include "tests/fuzz/target.h"

#define NAME ESC_STR("root")

/* A definition. Sealing and unsealing change neither its value nor what is secret in it. */
TARGET(seal) {
	struct esc_str sealed, again, unsealed;
	struct esc_err err = { 0 };
	if (esc_seal(arena, NAME, input, &toy_cipher, &sealed, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		REQUIRE(!strstr(err.msg, "does not read back") || !value_of(arena, input));
		return;
	}
	REQUIRE(esc_seal(arena, NAME, sealed, &toy_cipher, &again, NO_ERR) == 0);
	REQUIRE_SAME(again, sealed);
	REQUIRE(esc_reseal(arena, NAME, sealed, &toy_cipher, &toy_cipher, &again, NO_ERR) == 0);
	bool unseals = esc_unseal(arena, NAME, sealed, &toy_cipher, &unsealed, NO_ERR) == 0;
	const struct esc_value *value = value_of(arena, input);
	if (!value)
		return;
	require_same_value(value, value_of(arena, sealed));
	require_same_value(value, value_of(arena, again));
	if (unseals)
		require_same_value(value, value_of(arena, unsealed));
}

/* A definition with rotators, and a later one that is to keep their states. */
TARGET(rotation) {
	struct esc_str text = next_part(arena, &input), later = next_part(arena, &input), stored;
	struct esc_result result;
	if (!evaluate(arena, ESC_MODE_ROTATE, text, ESC_STR(""), &result))
		return;
	/* The service refuses any other state from a rotator. */
	for (size_t i = 0; i < result.rotation_count; i++)
		if (result.rotations[i].state && result.rotations[i].state->kind != ESC_OBJECT)
			return;
	/* A rotation cannot be undone, so its state must find a place. */
	REQUIRE(esc_write_states(arena, NAME, text, &toy_cipher, result.rotations,
				 result.rotation_count, &stored, NO_ERR) == 0);
	const struct esc_document *after = esc_document_parse(arena, NAME, stored);
	REQUIRE(after && !after->diagnostics.errors);
	for (size_t i = 0; i < result.rotation_count; i++) {
		/* One that was inside a state is gone with it. */
		const struct esc_rotation_site *site =
			esc_document_site(after, result.rotations[i].path);
		const struct esc_node *state =
			site ? esc_node_member(site->arguments, "state") : NULL;
		REQUIRE(!site || !result.rotations[i].state || (state && state->is_flow));
	}

	const struct esc_keep_states_args keeping = { NAME, stored, &toy_cipher };
	bool was_sound = !esc_document_parse(arena, NAME, later)->diagnostics.errors;
	if (esc_keep_states(arena, &keeping, &later, NO_ERR) == 0 && was_sound)
		REQUIRE(!esc_document_parse(arena, NAME, later)->diagnostics.errors);
}

/* All before an entry's key, and all after the line on which the entry ends, is as it was. */
static void require_rest_kept(const struct esc_node *entry, struct esc_str after) {
	struct esc_str before = entry->place.source->text;
	size_t head = entry->key->place.begin.byte, end = entry->place.end.byte;
	while (end < before.len && !esc_line_break(esc_str_from(before, end)))
		end++;
	size_t tail = before.len - end;
	REQUIRE(after.len >= head + tail);
	REQUIRE_SAME(esc_str_slice(after, 0, head), esc_str_slice(before, 0, head));
	REQUIRE_SAME(esc_str_from(after, after.len - tail), esc_str_from(before, end));
}

static void check_set(const struct esc_yaml_doc *doc, struct esc_path path,
		      const struct esc_node *value) {
	struct esc_str text;
	struct esc_yaml_doc edited;
	if (esc_yaml_doc_set(doc, path, value, doc->arena, &text, NO_ERR) < 0)
		return;
	REQUIRE(esc_encoding_of(text) == esc_encoding_of(doc->bytes));
	REQUIRE(esc_yaml_doc_read(doc->arena, text, &edited, NO_ERR) == 0);
	REQUIRE(esc_node_eq(esc_yaml_doc_find(&edited, path), value));
	const struct esc_node *old = esc_yaml_doc_find(doc, path);
	if (old && old->key)
		require_rest_kept(old, edited.source.text);
}

/* A definition, a path, and a value, which is set both as a string and as YAML. */
TARGET(edit) {
	struct esc_str text = next_part(arena, &input), where = next_part(arena, &input);
	struct esc_yaml_doc doc, edited, given;
	struct esc_path path;
	if (esc_path_parse(arena, where, &path, NO_ERR) < 0 ||
	    esc_yaml_doc_read(arena, text, &doc, NO_ERR) < 0)
		return;
	REQUIRE(esc_utf8_is_valid(esc_definition_at(arena, text, path)));
	if (esc_utf8_is_valid(input))
		check_set(&doc, path, esc_node_scalar(arena, ESC_STRING, input));
	if (esc_yaml_doc_read(arena, input, &given, NO_ERR) == 0) {
		check_set(&doc, path, given.root);
		if (esc_yaml_doc_merge(&doc, path, given.root, arena, &text, NO_ERR) == 0)
			REQUIRE(esc_yaml_doc_read(arena, text, &edited, NO_ERR) == 0);
	}
	if (esc_yaml_doc_remove(&doc, path, arena, &text, NO_ERR) == 1)
		REQUIRE(esc_yaml_doc_read(arena, text, &edited, NO_ERR) == 0);
}
