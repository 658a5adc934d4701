#include "core/lang/live_states.h"

#include "core/lang/expr.h"
#include "core/lang/node.h"
#include "core/lang/state_edit.h"

/* One rotator of the earlier revision, and the same one in the latest. Either may be NULL. */
struct pair {
	const struct esc_expr *earlier, *latest;
};

/* The documents have their secrets in plaintext, since each save seals them anew. */
struct comparison {
	struct esc_arena *arena;
	const struct esc_document *earlier, *latest;
	struct pair *pairs; /* by the site in the earlier one */
};

static bool is_rotator(const struct esc_expr *expr) {
	return expr->kind == ESC_EXPR_CALL && expr->function == ESC_FN_ROTATE;
}

static bool has_operands(const struct esc_expr *expr) {
	return expr->kind != ESC_EXPR_LITERAL && expr->kind != ESC_EXPR_REFERENCE;
}

/* Leaves out a rotator's state. */
static size_t operand_count(const struct esc_expr *expr) {
	if (!has_operands(expr))
		return 0;
	return is_rotator(expr) ? 1 : expr->count;
}

static bool is_same_path(struct esc_path a, struct esc_path b) {
	bool same = a.count == b.count;
	for (size_t i = 0; same && i < a.count; i++)
		same = a.steps[i].key.ptr
			       ? b.steps[i].key.ptr && esc_str_eq(a.steps[i].key, b.steps[i].key)
			       : !b.steps[i].key.ptr && a.steps[i].index == b.steps[i].index;
	return same;
}

static bool is_same_call(const struct esc_expr *a, const struct esc_expr *b) {
	if (a->kind != ESC_EXPR_CALL || b->kind != ESC_EXPR_CALL || a->function != b->function ||
	    a->count != b->count)
		return false;
	return (a->function != ESC_FN_OPEN && a->function != ESC_FN_ROTATE) ||
	       esc_str_eq(a->callee->name, b->callee->name);
}

/* But for states, and the order of keys. */
static bool is_same(const struct esc_expr *a, const struct esc_expr *b) {
	if (!a || !b || a->kind != b->kind)
		return a == b;
	if (a->kind == ESC_EXPR_LITERAL)
		return esc_value_compare(a->value, b->value) == 0;
	if (a->kind == ESC_EXPR_REFERENCE)
		return is_same_path(a->path, b->path);
	bool same = a->kind == ESC_EXPR_CALL ? is_same_call(a, b) : a->count == b->count;
	for (size_t i = 0; same && i < operand_count(a); i++)
		same = (a->kind != ESC_EXPR_OBJECT || esc_str_eq(a->keys[i], b->keys[i])) &&
		       is_same(&a->operands[i], &b->operands[i]);
	return same;
}

static bool holds_rotator(const struct esc_expr *expr) {
	bool holds = is_rotator(expr);
	for (size_t i = 0; !holds && i < operand_count(expr); i++)
		holds = holds_rotator(&expr->operands[i]);
	return holds;
}

static const struct esc_expr *equal_item(const struct esc_expr *list, const struct esc_expr *item) {
	for (size_t i = 0; i < list->count; i++)
		if (is_same(&list->operands[i], item))
			return &list->operands[i];
	return NULL;
}

/* An index says little, since items move. One that was edited is known by its index only if the
 * list has its old length, and no other item has taken that place. */
static const struct esc_expr *same_item(const struct esc_expr *earlier,
					const struct esc_expr *latest, size_t index) {
	const struct esc_expr *item = &earlier->operands[index],
			      *in_place = index < latest->count ? &latest->operands[index] : NULL;
	if (is_same(item, in_place))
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
	return is_same_call(earlier, latest) ? &latest->operands[index] : NULL;
}

static void pair_up(struct pair *pairs, const struct esc_expr *earlier,
		    const struct esc_expr *latest) {
	if (is_rotator(earlier))
		pairs[earlier->callee->site] =
			(struct pair){ earlier,
				       latest && is_same_call(earlier, latest) ? latest : NULL };
	for (size_t i = 0; i < operand_count(earlier); i++)
		if (holds_rotator(&earlier->operands[i]))
			pair_up(pairs, &earlier->operands[i], counterpart(earlier, latest, i));
}

/* As far along a reference as literals lead. NULL if it is not the definition's own. */
static const struct esc_expr *target_of(const struct esc_document *document, struct esc_path path) {
	const struct esc_expr *expr = document->values;
	for (size_t i = 0;
	     expr && i < path.count && expr->kind == ESC_EXPR_OBJECT && path.steps[i].key.ptr; i++)
		expr = esc_expr_member(expr, path.steps[i].key);
	return expr;
}

static bool has_same_imports(const struct comparison *it) {
	bool same = it->earlier->import_count == it->latest->import_count;
	for (size_t i = 0; same && i < it->earlier->import_count; i++)
		same = esc_str_eq(it->earlier->imports[i].name, it->latest->imports[i].name) &&
		       it->earlier->imports[i].merge == it->latest->imports[i].merge;
	return same;
}

static bool is_same_target(const struct comparison *it, struct esc_path path) {
	struct esc_str first = path.steps[0].key;
	if (esc_str_is(first, ESC_ENVIRONMENTS) || esc_str_is(first, ESC_CONTEXT) ||
	    esc_str_is(first, ESC_IMPORTS))
		return true;
	const struct esc_expr *target = target_of(it->earlier, path);
	return is_same(target, target_of(it->latest, path)) && (target || has_same_imports(it));
}

/* The inputs, and whatever of the definition they refer to. A list stands in for recursion, since
 * references can make a long chain. */
static bool has_same_inputs(const struct comparison *it, struct pair pair) {
	if (!is_same(pair.earlier, pair.latest))
		return false;
	ESC_ARENA(arena);
	bool *is_seen = ESC_NEW(&arena, bool, it->earlier->expr_count);
	const struct esc_expr **todo = NULL;
	size_t count = 0;
	ESC_APPEND(&arena, todo, count, pair.earlier);
	for (size_t next = 0; is_seen && next < count; next++) {
		const struct esc_expr *expr = todo[next];
		if (!expr || is_seen[expr->id])
			continue;
		is_seen[expr->id] = true;
		if (expr->kind == ESC_EXPR_REFERENCE && !is_same_target(it, expr->path))
			return false;
		if (expr->kind == ESC_EXPR_REFERENCE)
			ESC_APPEND(&arena, todo, count, target_of(it->earlier, expr->path));
		for (size_t i = 0; i < operand_count(expr); i++)
			ESC_APPEND(&arena, todo, count, &expr->operands[i]);
	}
	it->arena->exhausted |= arena.exhausted;
	return !arena.exhausted;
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

/* Returns what is wrong, or NULL. */
static const char *take_state(const struct comparison *it, const struct esc_document *sealed,
			      size_t site, struct esc_state_edits *edits) {
	struct pair pair = it->pairs[site];
	const struct esc_node *state = esc_site_state(&it->earlier->rotation_sites[site]);
	if (!pair.earlier || is_state_live(it, state))
		return NULL;
	if (!pair.latest)
		return state ? "no longer has it" : NULL;
	const struct esc_node *live =
		esc_site_state(&sealed->rotation_sites[pair.latest->callee->site]);
	if (!state && !live)
		return NULL;
	if (!has_same_inputs(it, pair))
		return "has rotated it, and has other inputs for it";
	ESC_BUF(literal);
	if (live)
		esc_state_write(&literal, live);
	else
		esc_buf_puts(&literal, "null");
	esc_state_edits_add(edits, edits->document->rotation_sites[site].path, &literal);
	return NULL;
}

/* The place of the message is in a document that the caller has just parsed, and so owns. */
static void add_error(const struct esc_document *document, size_t site, const char *reason) {
	esc_error(
		&((struct esc_document *)document)->diagnostics,
		&document->rotation_sites[site].arguments->key->place,
		"this revision's rotator may hold a credential that has ended, so move the tag or "
		"the pin to a later revision: the latest %s",
		reason);
}

int esc_take_live_states(struct esc_arena *arena, const struct esc_keeping *latest,
			 struct esc_str text, const struct esc_document **document,
			 struct esc_err *err) {
	size_t sites = (*document)->rotation_site_count;
	if (!sites || (*document)->diagnostics.errors)
		return 0;
	ESC_ARENA(scratch);
	const struct esc_document *sealed =
		esc_document_parse(&scratch, latest->name, latest->stored);
	struct comparison it = { &scratch, in_plaintext(&scratch, latest, text),
				 in_plaintext(&scratch, latest, latest->stored),
				 ESC_NEW(&scratch, struct pair, sites) };
	if (!sealed || !it.earlier || !it.latest || !it.pairs)
		return esc_fail_exhausted(err);
	if (it.earlier->rotation_site_count != sites ||
	    it.latest->rotation_site_count != sealed->rotation_site_count)
		return esc_fail(err, -EIO, "cannot read the rotators of %s",
				ESC_QUOTE(latest->name));
	pair_up(it.pairs, it.earlier->values, it.latest->values);

	struct esc_state_edits edits = { &scratch, *document };
	for (size_t site = 0; site < sites; site++) {
		const char *reason = take_state(&it, sealed, site, &edits);
		if (reason)
			add_error(*document, site, reason);
	}
	if (scratch.exhausted)
		return esc_fail_exhausted(err);
	if (!edits.count || (*document)->diagnostics.errors)
		return 0;
	int rc = esc_state_edits_apply(&edits, &scratch, text, &text, err);
	if (rc == 0)
		*document = esc_document_parse(arena, (*document)->source.name, text);
	return rc == 0 && !*document ? esc_fail_exhausted(err) : rc;
}
