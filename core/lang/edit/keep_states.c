#include "core/lang/edit/seal.h"
#include "core/lang/edit/state_edit.h"
#include "core/lang/parse/parse.h"
#include "core/lang/yaml/node.h"

static const struct esc_node *state_at(const struct esc_document *document, struct esc_str path) {
	const struct esc_rotation_site *site = esc_document_site(document, path);
	return site ? esc_site_state(site) : NULL;
}

/* Parses a text with its secrets decrypted, as far as they can be. */
static const struct esc_document *in_clear(struct esc_arena *arena,
					   const struct esc_keeping *keeping) {
	struct esc_str text = keeping->stored;
	(void)esc_unseal(arena, keeping->name, text, keeping->cipher, &text,
			 &(struct esc_err){ 0 });
	return esc_document_parse(arena, keeping->name, text);
}

/* The innermost item of a list that holds a site, or NULL. */
static const struct esc_node *item_of(const struct esc_document *document,
				      const struct esc_rotation_site *site) {
	const struct esc_node *item = NULL, *node = document->values_node;
	while (node && node != site->arguments) {
		bool is_list = node->kind == ESC_ARRAY;
		node = esc_node_entry_at(node, &site->arguments->place);
		item = is_list ? node : item;
	}
	return item;
}

static const struct esc_node *past_state(const struct esc_node *node) {
	return node && node->key && esc_str_is(node->key->text, ESC_STATE_KEY) ? node->next : node;
}

static bool eq_but_for_states(const struct esc_node *a, const struct esc_node *b) {
	if (!a || !b || !esc_node_is_collection(a) || a->kind != b->kind)
		return a && esc_node_eq(a, b);
	for (a = past_state(a->first), b = past_state(b->first); a && b;
	     a = past_state(a->next), b = past_state(b->next))
		if (!esc_node_eq(a->key, b->key) || !eq_but_for_states(a, b))
			return false;
	return !a && !b;
}

/* Pairs the rotators of the given text with the stored ones. An index in a list is weak evidence,
 * since items move. */
struct matching {
	const struct esc_document *given, *stored, *clear;
	const struct esc_rotation_site **was; /* for each given site: a stored one, or NULL */
	bool *is_taken;                       /* for each stored site */
};

enum evidence {
	SAME_STATE,
	SAME_ITEM,
	SAME_PATH
};

static bool is_match(const struct matching *matching, enum evidence evidence,
		     const struct esc_rotation_site *site, const struct esc_rotation_site *old) {
	const struct esc_document *given = matching->given, *stored = matching->stored;
	if (!esc_str_eq(esc_rotator_at(given, site->path), esc_rotator_at(stored, old->path)))
		return false;
	if (evidence == SAME_PATH)
		return esc_str_eq(site->path, old->path);
	const struct esc_node *state = state_at(given, site->path), *item = item_of(given, site);
	if (evidence == SAME_STATE)
		return state && (esc_node_eq(state, state_at(stored, old->path)) ||
				 esc_node_eq(state, state_at(matching->clear, old->path)));
	const struct esc_rotation_site *in_clear = esc_document_site(matching->clear, old->path);
	return eq_but_for_states(item, item_of(stored, old)) ||
	       (in_clear && eq_but_for_states(item, item_of(matching->clear, in_clear)));
}

static void match_by(struct matching *matching, enum evidence evidence, bool in_place) {
	const struct esc_document *given = matching->given, *stored = matching->stored;
	for (size_t i = 0; i < given->rotation_site_count; i++) {
		const struct esc_rotation_site *site = &given->rotation_sites[i];
		for (size_t j = 0; !matching->was[i] && j < stored->rotation_site_count; j++) {
			const struct esc_rotation_site *old = &stored->rotation_sites[j];
			if (matching->is_taken[j] ||
			    in_place != esc_str_eq(site->path, old->path) ||
			    !is_match(matching, evidence, site, old))
				continue;
			matching->was[i] = old;
			matching->is_taken[j] = true;
		}
	}
}

static int keep_state(const struct matching *matching, size_t index, bool warns_of_none,
		      struct esc_state_edits *edits, struct esc_diagnostics *warnings,
		      struct esc_err *err) {
	const struct esc_document *given = matching->given;
	const struct esc_rotation_site *site = &given->rotation_sites[index],
				       *old = matching->was[index];
	const struct esc_node *kept = old ? state_at(matching->stored, old->path) : NULL;
	if (!kept || is_match(matching, SAME_STATE, site, old))
		return 0;
	if (item_of(given, site) && !is_match(matching, SAME_ITEM, site, old) &&
	    given->rotation_site_count < matching->stored->rotation_site_count)
		return esc_fail(
			err, -EINVAL,
			"cannot tell which stored state belongs to the rotator at %s; remove "
			"one item and change another in separate saves",
			ESC_QUOTE(site->path));
	ESC_BUF(literal);
	esc_state_write(&literal, kept);
	esc_state_edits_add(edits, site->path, &literal);
	if (state_at(given, site->path) || warns_of_none)
		esc_warn(warnings, &site->arguments->key->place,
			 "this rotator keeps its stored state; to change that, pass "
			 "--replace-state");
	return 0;
}

static void warn_of_losses(const struct matching *matching, struct esc_buf *warnings) {
	const struct esc_document *stored = matching->stored;
	for (size_t i = 0; i < stored->rotation_site_count; i++)
		if (!matching->is_taken[i] && state_at(stored, stored->rotation_sites[i].path))
			esc_buf_printf(
				warnings,
				"warning: the state of the rotator at %s is dropped; it stays in "
				"the earlier revision, and its credentials stay valid\n",
				ESC_QUOTE(stored->rotation_sites[i].path));
}

int esc_keep_states(struct esc_arena *arena, const struct esc_keeping *keeping,
		    struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	const struct esc_document *stored =
		esc_document_parse(&scratch, keeping->name, keeping->stored);
	if (stored && !stored->rotation_site_count)
		return 0;
	const struct esc_document *given = esc_document_parse(&scratch, keeping->name, *text);
	if (given && given->diagnostics.errors)
		return 0;
	const struct esc_document *clear = in_clear(&scratch, keeping);
	if (!given || !stored || !clear)
		return esc_fail_exhausted(err);
	struct matching matching = { .given = given,
				     .stored = stored,
				     .clear = clear,
				     .was = ESC_NEW(&scratch, const struct esc_rotation_site *,
						    given->rotation_site_count),
				     .is_taken =
					     ESC_NEW(&scratch, bool, stored->rotation_site_count) };
	if (!matching.was || !matching.is_taken)
		return esc_fail_exhausted(err);
	for (enum evidence evidence = SAME_STATE; evidence <= SAME_PATH; evidence++) {
		match_by(&matching, evidence, true);
		match_by(&matching, evidence, false);
	}

	struct esc_state_edits edits = { .scratch = &scratch, .document = given };
	struct esc_diagnostics warnings = { .arena = &scratch };
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < given->rotation_site_count; i++)
		rc = keep_state(&matching, i, keeping->warns_of_none, &edits, &warnings, err);
	if (rc == 0 && keeping->warnings) {
		esc_diagnostics_write(keeping->warnings, &warnings, ESC_WARNING);
		warn_of_losses(&matching, keeping->warnings);
	}
	if (scratch.exhausted)
		return esc_fail_exhausted(err);
	return rc < 0 || !edits.count ? rc : esc_state_edits_apply(&edits, arena, *text, text, err);
}
