#include "core/lang/edit/live_states.h"

#include "core/lang/edit/state_edit.h"
#include "core/lang/parse/expr_compare.h"
#include "core/lang/yaml/node.h"

#define REMEDY ", so move the tag or the pin to a later revision"

enum {
	SEARCH_MAX = 100 /* revisions, for the one that made a state */
};

enum flaw {
	NO_FLAW,
	IS_GONE,
	HAS_OTHER_INPUTS
};

/* One rotator of the earlier revision, and the same one in the latest. Either may be NULL. */
struct pair {
	const struct esc_expr *earlier, *latest;
};

/* The documents have their secrets in plaintext, since each save seals them anew. */
struct comparison {
	struct esc_arena *arena;
	const struct esc_document *earlier, *latest;
	struct pair *pairs; /* by the site in the earlier one */
	const struct esc_later_revisions *later;
};

static bool holds_rotator(const struct esc_expr *expr) {
	bool holds = esc_expr_is_rotator(expr);
	for (size_t i = 0; !holds && i < esc_expr_input_count(expr); i++)
		holds = holds_rotator(&expr->operands[i]);
	return holds;
}

static const struct esc_expr *equal_item(const struct esc_expr *list, const struct esc_expr *item) {
	for (size_t i = 0; i < list->count; i++)
		if (esc_expr_is_same(&list->operands[i], item))
			return &list->operands[i];
	return NULL;
}

/* Finds the item of `latest` that corresponds to one of `earlier`. Items move, so an edited item is
 * matched by index only if the list has its old length and no other item has taken that place. */
static const struct esc_expr *same_item(const struct esc_expr *earlier,
					const struct esc_expr *latest, size_t index) {
	const struct esc_expr *item = &earlier->operands[index],
			      *in_place = index < latest->count ? &latest->operands[index] : NULL;
	if (esc_expr_is_same(item, in_place))
		return in_place;
	const struct esc_expr *moved = equal_item(latest, item);
	if (moved)
		return moved;
	return earlier->count == latest->count && !equal_item(earlier, in_place) ? in_place : NULL;
}

static const struct esc_expr *counterpart(const struct esc_expr *earlier,
					  const struct esc_expr *latest, size_t index) {
	if (!latest || latest->kind != earlier->kind)
		return NULL;
	if (earlier->kind == ESC_EXPR_OBJECT)
		return esc_expr_member(latest, earlier->keys[index]);
	if (earlier->kind == ESC_EXPR_ARRAY)
		return same_item(earlier, latest, index);
	return esc_expr_is_same_call(earlier, latest) ? &latest->operands[index] : NULL;
}

static void pair_up(struct pair *pairs, const struct esc_expr *earlier,
		    const struct esc_expr *latest) {
	if (esc_expr_is_rotator(earlier))
		pairs[earlier->callee->site] = (struct pair){
			earlier, latest && esc_expr_is_same_call(earlier, latest) ? latest : NULL
		};
	for (size_t i = 0; i < esc_expr_input_count(earlier); i++)
		if (holds_rotator(&earlier->operands[i]))
			pair_up(pairs, &earlier->operands[i], counterpart(earlier, latest, i));
}

/* Whether some rotator of the latest revision still has this one's state. */
static bool is_state_live(const struct comparison *it, const struct esc_node *state) {
	for (size_t i = 0; state && i < it->latest->rotation_site_count; i++)
		if (esc_node_eq(state, esc_site_state(&it->latest->rotation_sites[i])))
			return true;
	return false;
}

static const struct esc_document *
in_plaintext(struct esc_arena *arena, const struct esc_keeping *keeping, struct esc_str text) {
	(void)esc_unseal(arena, keeping->name, text, keeping->cipher, &text,
			 &(struct esc_err){ 0 });
	return esc_document_parse(arena, keeping->name, text);
}

static bool has_same_inputs(const struct comparison *it, struct pair pair) {
	return esc_has_same_inputs(&(struct esc_comparison){ .arena = it->arena,
							     .earlier = it->earlier,
							     .latest = it->latest },
				   pair.earlier, pair.latest);
}

static const struct esc_node *later_state(const struct comparison *it, size_t site) {
	const struct esc_expr *rotator = it->pairs[site].latest;
	return rotator ? esc_site_state(&it->latest->rotation_sites[rotator->callee->site]) : NULL;
}

/* Whether the first revision with the live state has this rotator's inputs. Later edits of the
 * inputs have changed no credential. */
static bool was_made_with_same_inputs(const struct comparison *it, size_t site) {
	const struct esc_later_revisions *later = it->later;
	const struct esc_node *live = later_state(it, site);
	bool same = false;
	for (uint32_t age = 1; live && age <= later->between; age++) {
		ESC_ARENA(arena);
		struct esc_str text;
		if (age > SEARCH_MAX || later->read(later->context, age, &arena, &text) != 0)
			return false;
		struct comparison then = { .arena = &arena,
					   .earlier = it->earlier,
					   .latest = in_plaintext(&arena, &later->latest, text),
					   .pairs = ESC_NEW(&arena, struct pair,
							    it->earlier->rotation_site_count) };
		if (!then.latest || !then.pairs || then.latest->diagnostics.errors)
			return false;
		pair_up(then.pairs, then.earlier->values, then.latest->values);
		if (!then.pairs[site].latest)
			return false;
		if (!esc_node_eq(live, later_state(&then, site)))
			break;
		same = has_same_inputs(&then, then.pairs[site]);
	}
	return same;
}

static enum flaw take_state(const struct comparison *it, const struct esc_document *sealed,
			    size_t site, struct esc_state_edits *edits) {
	struct pair pair = it->pairs[site];
	const struct esc_node *state = esc_site_state(&it->earlier->rotation_sites[site]);
	if (!pair.earlier || is_state_live(it, state))
		return NO_FLAW;
	if (!pair.latest)
		return state ? IS_GONE : NO_FLAW;
	const struct esc_node *live =
		esc_site_state(&sealed->rotation_sites[pair.latest->callee->site]);
	if (!state && !live)
		return NO_FLAW;
	if (!has_same_inputs(it, pair) && !was_made_with_same_inputs(it, site))
		return HAS_OTHER_INPUTS;
	ESC_BUF(literal);
	if (live)
		esc_state_write(&literal, live);
	else
		esc_buf_puts(&literal, "null");
	esc_state_edits_add(edits, edits->document->rotation_sites[site].path, &literal);
	return NO_FLAW;
}

/* The document is one that the caller has just parsed, and so owns. Each message is a whole format,
 * since an importer is shown only what comes before the first conversion. */
static void add_error(const struct esc_document *document, size_t site, enum flaw flaw) {
	struct esc_diagnostics *list = &((struct esc_document *)document)->diagnostics;
	const struct esc_place *place = &document->rotation_sites[site].arguments->key->place;
	if (flaw == IS_GONE)
		esc_error(list, place, "the latest revision no longer has this rotator" REMEDY);
	else if (flaw == HAS_OTHER_INPUTS)
		esc_error(list, place,
			  "this rotator has since been rotated with other inputs" REMEDY);
}

int esc_take_live_states(struct esc_arena *arena, const struct esc_later_revisions *later,
			 struct esc_str text, const struct esc_document **document,
			 struct esc_err *err) {
	const struct esc_keeping *latest = &later->latest;
	size_t sites = (*document)->rotation_site_count;
	if (!sites || (*document)->diagnostics.errors)
		return 0;
	ESC_ARENA(scratch);
	const struct esc_document *sealed =
		esc_document_parse(&scratch, latest->name, latest->stored);
	struct comparison it = { .arena = &scratch,
				 .earlier = in_plaintext(&scratch, latest, text),
				 .latest = in_plaintext(&scratch, latest, latest->stored),
				 .pairs = ESC_NEW(&scratch, struct pair, sites),
				 .later = later };
	if (!sealed || !it.earlier || !it.latest || !it.pairs)
		return esc_fail_exhausted(err);
	if (it.earlier->rotation_site_count != sites ||
	    it.latest->rotation_site_count != sealed->rotation_site_count)
		return esc_fail(err, -EIO, "cannot read the rotators of %s",
				ESC_QUOTE(latest->name));
	pair_up(it.pairs, it.earlier->values, it.latest->values);

	struct esc_state_edits edits = { .scratch = &scratch, .document = *document };
	for (size_t site = 0; site < sites; site++)
		add_error(*document, site, take_state(&it, sealed, site, &edits));
	if (scratch.exhausted)
		return esc_fail_exhausted(err);
	if (!edits.count || (*document)->diagnostics.errors)
		return 0;
	int rc = esc_state_edits_apply(&edits, &scratch, text, &text, err);
	if (rc == 0)
		*document = esc_document_parse(arena, (*document)->source.name, text);
	return rc == 0 && !*document ? esc_fail_exhausted(err) : rc;
}
