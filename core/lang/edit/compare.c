/* Compares a text with a stored revision, to tell whether its save took place. */

#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/update.h"
#include "core/lang/parse/parse.h"

static bool is_same_plaintext(struct esc_arena *arena, const struct esc_node *a,
			      const struct esc_node *b) {
	struct esc_diagnostics ignored = { .arena = arena };
	struct esc_secret first, second;
	return esc_secret_read(&ignored, a, &first) && esc_secret_read(&ignored, b, &second) &&
	       first.is_sealed == second.is_sealed && esc_str_eq(first.bytes, second.bytes);
}

/* Compares three lists of siblings. */
static bool matches(struct esc_arena *arena, const struct esc_node *node,
		    const struct esc_node *sealed, const struct esc_node *clear) {
	for (; node && sealed && clear;
	     node = node->next, sealed = sealed->next, clear = clear->next) {
		bool is_same = esc_node_eq(node->key, sealed->key);
		if (esc_node_has_key(node, ESC_SECRET_KEY))
			is_same &=
				esc_node_eq(node, sealed) || is_same_plaintext(arena, node, clear);
		else if (node->first && node->kind == sealed->kind)
			is_same &= matches(arena, node->first, sealed->first, clear->first);
		else
			is_same &= esc_node_eq(node, sealed);
		if (!is_same)
			return false;
	}
	return !node && !sealed && !clear;
}

bool esc_definition_matches(struct esc_str text, struct esc_str sealed, struct esc_str clear) {
	ESC_ARENA(arena);
	struct esc_err ignored = { 0 };
	const struct esc_str name = ESC_STR("");
	/* A save would have kept secrets and rotators' states, so the text gets them here too. */
	if (esc_keep_secrets_in_text(&arena, &(struct esc_keep_secrets_args){ .stored = sealed },
				     &text, &ignored) < 0 ||
	    esc_keep_states(&arena,
			    &(struct esc_keep_states_args){ .name = name, .stored = sealed }, &text,
			    &ignored) < 0)
		return false;
	const struct esc_str texts[] = { text, sealed, clear };
	struct esc_text sources[ESC_COUNT(texts)];
	const struct esc_node *roots[ESC_COUNT(texts)];
	struct esc_diagnostics diagnostics = { .arena = &arena };
	for (size_t i = 0; i < ESC_COUNT(texts); i++) {
		sources[i] = (struct esc_text){ .name = name };
		roots[i] = esc_yaml_read(&sources[i], texts[i], &diagnostics).documents;
	}
	return !diagnostics.errors && matches(&arena, roots[0], roots[1], roots[2]) &&
	       !arena.exhausted;
}
