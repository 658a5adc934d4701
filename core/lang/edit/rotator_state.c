#include "core/lang/edit/rotator_state.h"

#include <stdlib.h>

#include "core/lang/edit/literal.h"
#include "core/lang/edit/seal.h"
#include "core/lang/edit/splice.h"
#include "core/lang/parse/expr_compare.h"
#include "core/lang/parse/parse.h"
#include "core/lang/yaml/yaml_write.h"

struct state_edit {
	const struct esc_node *arguments;
	const struct esc_node *old_state; /* or NULL */
	size_t byte;                      /* where the edit starts */
	struct esc_str literal;
};

/* A batch of states to replace or add in a document's text. */
struct state_edits {
	struct esc_arena *scratch;
	const struct esc_document *document;
	struct state_edit *items;
	size_t count;
};

/* A site's state, or NULL if it has none. */
static const struct esc_node *site_state(const struct esc_rotation_site *site) {
	const struct esc_node *state = esc_node_member(site->arguments, ESC_STATE_KEY);
	return state && state->kind != ESC_NULL ? state : NULL;
}

/* Writes a state on one line. What a write-back wrote is copied byte for byte, so that the same
 * file gives the same text. */
static void write_state(struct esc_buf *buf, const struct esc_node *state) {
	const struct esc_place *place = &state->place;
	if (state->is_flow && place->begin.line == place->end.line)
		esc_buf_add(buf,
			    esc_str_slice(place->source->text, place->begin.byte, place->end.byte));
	else
		esc_write_flow(&(struct esc_node_writer){ .buf = buf }, state);
}

/* The path is that of one of the document's sites, and the literal is on one line. */
static void add_edit(struct state_edits *edits, struct esc_str path,
		     const struct esc_buf *literal) {
	const struct esc_node *arguments = esc_document_site(edits->document, path)->arguments;
	const struct esc_node *state = esc_node_member(arguments, ESC_STATE_KEY);
	const struct esc_node *entry = state ? state : arguments->first;
	ESC_APPEND(edits->scratch, edits->items, edits->count,
		   (struct state_edit){ .arguments = arguments,
					.old_state = state,
					.byte = entry->key->place.begin.byte,
					.literal = esc_buf_to_arena(literal, edits->scratch) });
}

static int compare_edits(const void *left, const void *right) {
	const struct state_edit *a = left, *b = right;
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

static void apply(struct esc_splice *splice, const struct state_edit *edit) {
	/* A rotator inside a state that has just been replaced is gone. */
	if (edit->byte < splice->copied)
		return;
	if (edit->old_state) {
		esc_splice_replace_value(splice, edit->old_state);
	} else {
		/* The state goes before the first key. After the last, it could end up inside a
		 * block scalar. */
		esc_splice_cut(splice, edit->byte, edit->byte);
		esc_buf_puts(&splice->out, ESC_STATE_KEY ": ");
	}
	esc_buf_add(&splice->out, edit->literal);
	if (!edit->old_state)
		write_separator(splice, edit->arguments);
}

/* `text` is what the document was read from. -EINVAL if the result would not read back. */
static int apply_edits(const struct state_edits *edits, struct esc_arena *arena,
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

int esc_write_states(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		     const struct esc_cipher *cipher, const struct esc_rotation *rotations,
		     size_t count, struct esc_str *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct state_edits edits = { .scratch = &scratch,
				     .document = esc_document_parse(&scratch, name, text) };
	if (!edits.document)
		return esc_fail_exhausted(err);
	for (size_t i = 0; i < count; i++) {
		const struct esc_rotation *rotation = &rotations[i];
		if (rotation->status != ESC_ROTATION_SUCCEEDED)
			continue;
		if (!esc_rotator_at(edits.document, rotation->path).ptr)
			return esc_fail(err, -EINVAL, "there is no fn::rotate at %s",
					ESC_QUOTE(rotation->path));
		ESC_BUF(literal);
		int rc = esc_literal_write_object(&literal, cipher, rotation->state, err);
		if (rc < 0)
			return esc_fail(err, rc, "the new state of %s", ESC_QUOTE(rotation->path));
		add_edit(&edits, rotation->path, &literal);
	}
	return apply_edits(&edits, arena, text, ret, err);
}

int esc_write_states_dry_run(const struct esc_document *document,
			     const struct esc_rotation *rotations, size_t count,
			     struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_BUF(literal);
	esc_buf_puts(&literal, "{}");
	struct state_edits edits = { .scratch = &scratch, .document = document };
	for (size_t i = 0; i < count; i++)
		add_edit(&edits, rotations[i].path, &literal);
	struct esc_str edited;
	int rc = apply_edits(&edits, &scratch, document->source.text, &edited,
			     &(struct esc_err){ 0 });
	if (rc == -EINVAL)
		return esc_fail(
			err, rc,
			"a new state could not be saved, so nothing was rotated; write the keys "
			"of each fn::rotate as `inputs:` and `state:`, without YAML's `?`");
	return rc < 0 ? esc_fail_exhausted(err) : 0;
}

static const struct esc_node *state_at(const struct esc_document *document, struct esc_str path) {
	const struct esc_rotation_site *site = esc_document_site(document, path);
	return site ? site_state(site) : NULL;
}

/* Parses a text with its secrets decrypted, as far as they can be. */
static const struct esc_document *in_plaintext(struct esc_arena *arena,
					       const struct esc_keep_states_args *keeping,
					       struct esc_str text) {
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
	return node && esc_node_has_key(node, ESC_STATE_KEY) ? node->next : node;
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
		      struct state_edits *edits, struct esc_diagnostics *warnings,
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
	write_state(&literal, kept);
	add_edit(edits, site->path, &literal);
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

int esc_keep_states(struct esc_arena *arena, const struct esc_keep_states_args *keeping,
		    struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	const struct esc_document *stored =
		esc_document_parse(&scratch, keeping->name, keeping->stored);
	if (stored && !stored->rotation_site_count)
		return 0;
	const struct esc_document *given = esc_document_parse(&scratch, keeping->name, *text);
	if (given && given->diagnostics.errors)
		return 0;
	const struct esc_document *clear = in_plaintext(&scratch, keeping, keeping->stored);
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

	struct state_edits edits = { .scratch = &scratch, .document = given };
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
	return rc < 0 || !edits.count ? rc : apply_edits(&edits, arena, *text, text, err);
}

#define REMEDY ", so move the tag or the pin to a later revision"

enum {
	SEARCH_MAX = 100 /* revisions, for the one that made a state */
};

enum state_error {
	STATE_OK,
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
static bool is_state_live(const struct comparison *cmp, const struct esc_node *state) {
	for (size_t i = 0; state && i < cmp->latest->rotation_site_count; i++)
		if (esc_node_eq(state, site_state(&cmp->latest->rotation_sites[i])))
			return true;
	return false;
}

static bool has_same_inputs(const struct comparison *cmp, struct pair pair) {
	return esc_has_same_inputs(&(struct esc_comparison){ .arena = cmp->arena,
							     .earlier = cmp->earlier,
							     .latest = cmp->latest },
				   pair.earlier, pair.latest);
}

static const struct esc_node *later_state(const struct comparison *cmp, size_t site) {
	const struct esc_expr *rotator = cmp->pairs[site].latest;
	return rotator ? site_state(&cmp->latest->rotation_sites[rotator->callee->site]) : NULL;
}

/* Whether the first revision with the live state has this rotator's inputs. Later edits of the
 * inputs have changed no credential. */
static bool was_made_with_same_inputs(const struct comparison *cmp, size_t site) {
	const struct esc_later_revisions *later = cmp->later;
	const struct esc_node *live = later_state(cmp, site);
	bool same = false;
	for (uint32_t age = 1; live && age <= later->between; age++) {
		ESC_ARENA(arena);
		struct esc_str text;
		if (age > SEARCH_MAX || later->read(later->context, age, &arena, &text) != 0)
			return false;
		struct comparison then = { .arena = &arena,
					   .earlier = cmp->earlier,
					   .latest = in_plaintext(&arena, &later->latest, text),
					   .pairs = ESC_NEW(&arena, struct pair,
							    cmp->earlier->rotation_site_count) };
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

static enum state_error take_state(const struct comparison *cmp, const struct esc_document *sealed,
				   size_t site, struct state_edits *edits) {
	struct pair pair = cmp->pairs[site];
	const struct esc_node *state = site_state(&cmp->earlier->rotation_sites[site]);
	if (!pair.earlier || is_state_live(cmp, state))
		return STATE_OK;
	if (!pair.latest)
		return state ? IS_GONE : STATE_OK;
	const struct esc_node *live =
		site_state(&sealed->rotation_sites[pair.latest->callee->site]);
	if (!state && !live)
		return STATE_OK;
	if (!has_same_inputs(cmp, pair) && !was_made_with_same_inputs(cmp, site))
		return HAS_OTHER_INPUTS;
	ESC_BUF(literal);
	if (live)
		write_state(&literal, live);
	else
		esc_buf_puts(&literal, "null");
	add_edit(edits, edits->document->rotation_sites[site].path, &literal);
	return STATE_OK;
}

/* The cast is safe because the caller has just parsed the document, and owns it. Each message is a
 * whole format, since an importer is shown only what comes before the first conversion. */
static void add_error(const struct esc_document *document, size_t site,
		      enum state_error state_error) {
	struct esc_diagnostics *list = &((struct esc_document *)document)->diagnostics;
	const struct esc_place *place = &document->rotation_sites[site].arguments->key->place;
	if (state_error == IS_GONE)
		esc_error(list, place, "the latest revision no longer has this rotator" REMEDY);
	else if (state_error == HAS_OTHER_INPUTS)
		esc_error(list, place,
			  "this rotator has since been rotated with other inputs" REMEDY);
}

int esc_take_live_states(struct esc_arena *arena, const struct esc_later_revisions *later,
			 struct esc_str text, const struct esc_document **document,
			 struct esc_err *err) {
	const struct esc_keep_states_args *latest = &later->latest;
	size_t sites = (*document)->rotation_site_count;
	if (!sites || (*document)->diagnostics.errors)
		return 0;
	ESC_ARENA(scratch);
	const struct esc_document *sealed =
		esc_document_parse(&scratch, latest->name, latest->stored);
	struct comparison cmp = { .arena = &scratch,
				  .earlier = in_plaintext(&scratch, latest, text),
				  .latest = in_plaintext(&scratch, latest, latest->stored),
				  .pairs = ESC_NEW(&scratch, struct pair, sites),
				  .later = later };
	if (!sealed || !cmp.earlier || !cmp.latest || !cmp.pairs)
		return esc_fail_exhausted(err);
	if (cmp.earlier->rotation_site_count != sites ||
	    cmp.latest->rotation_site_count != sealed->rotation_site_count)
		return esc_fail(err, -EIO, "cannot read the rotators of %s",
				ESC_QUOTE(latest->name));
	pair_up(cmp.pairs, cmp.earlier->values, cmp.latest->values);

	struct state_edits edits = { .scratch = &scratch, .document = *document };
	for (size_t site = 0; site < sites; site++)
		add_error(*document, site, take_state(&cmp, sealed, site, &edits));
	if (scratch.exhausted)
		return esc_fail_exhausted(err);
	if (!edits.count || (*document)->diagnostics.errors)
		return 0;
	int rc = apply_edits(&edits, &scratch, text, &text, err);
	if (rc == 0)
		*document = esc_document_parse(arena, (*document)->source.name, text);
	return rc == 0 && !*document ? esc_fail_exhausted(err) : rc;
}
