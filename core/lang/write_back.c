/* Writes rotators' states into the text of a definition: new ones, or those of another text. */
#include <stdlib.h>

#include "core/lang/literal.h"
#include "core/lang/node_write.h"
#include "core/lang/parse.h"
#include "core/lang/seal.h"
#include "core/lang/splice.h"

struct update {
	const struct esc_node *arguments;
	const struct esc_node *old_state; /* or NULL */
	size_t byte;                      /* where the edit starts */
	struct esc_str literal;
};

struct updates {
	struct esc_arena *scratch;
	const struct esc_document *document;
	struct update *items;
	size_t count;
};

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

static const struct esc_node *state_at(const struct esc_document *document, struct esc_str path) {
	const struct esc_rotation_site *site = esc_document_site(document, path);
	const struct esc_node *state =
		site ? esc_node_member(site->arguments, ESC_STATE_KEY) : NULL;
	return state && state->kind != ESC_NULL ? state : NULL;
}

static void add_update(struct updates *updates, struct esc_str path,
		       const struct esc_buf *literal) {
	const struct esc_node *arguments = esc_document_site(updates->document, path)->arguments;
	const struct esc_node *state = esc_node_member(arguments, ESC_STATE_KEY);
	const struct esc_node *entry = state ? state : arguments->first;
	ESC_APPEND(updates->scratch, updates->items, updates->count,
		   (struct update){ arguments, state, entry->key->place.begin.byte,
				    esc_buf_keep(literal, updates->scratch) });
}

static int compare_updates(const void *left, const void *right) {
	const struct update *a = left, *b = right;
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

static void apply(struct esc_splice *splice, const struct update *update) {
	/* A rotator inside a state that has just been replaced is gone. */
	if (update->byte < splice->copied)
		return;
	if (update->old_state) {
		esc_splice_replace_value(splice, update->old_state);
	} else {
		/* Before the first key: after the last, it could end up inside a block scalar. */
		esc_splice_insert(splice, update->byte);
		esc_buf_puts(&splice->out, ESC_STATE_KEY ": ");
	}
	esc_buf_add(&splice->out, update->literal);
	if (!update->old_state)
		write_separator(splice, update->arguments);
}

static int apply_all(const struct updates *updates, struct esc_arena *arena, struct esc_str text,
		     struct esc_str *ret, struct esc_err *err) {
	const struct esc_document *before = updates->document;
	if (updates->scratch->exhausted)
		return esc_fail_exhausted(err);
	if (!updates->count) {
		*ret = text;
		return 0;
	}
	qsort(updates->items, updates->count, sizeof(*updates->items), compare_updates);
	ESC_AUTO(esc_splice_done) struct esc_splice splice = { &before->source };
	for (size_t i = 0; i < updates->count; i++)
		apply(&splice, &updates->items[i]);

	struct esc_str edited = esc_splice_finish(&splice, arena, text);
	const struct esc_document *after =
		esc_document_parse(updates->scratch, before->source.name, edited);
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

int esc_write_back(struct esc_arena *arena, struct esc_str name, struct esc_str text,
		   const struct esc_cipher *cipher, const struct esc_result *result,
		   struct esc_str *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct updates updates = { &scratch, esc_document_parse(&scratch, name, text) };
	if (!updates.document)
		return esc_fail_exhausted(err);
	for (size_t i = 0; i < result->rotation_count; i++) {
		const struct esc_rotation *rotation = &result->rotations[i];
		if (rotation->status != ESC_ROTATION_SUCCEEDED)
			continue;
		if (!esc_rotator_at(updates.document, rotation->path).ptr)
			return esc_fail(err, -EINVAL, "there is no fn::rotate at %s",
					ESC_QUOTE(rotation->path));
		ESC_BUF(literal);
		int rc = esc_literal_write_object(&literal, cipher, rotation->state, err);
		if (rc < 0)
			return esc_fail(err, rc, "the new state of %s", ESC_QUOTE(rotation->path));
		add_update(&updates, rotation->path, &literal);
	}
	return apply_all(&updates, arena, text, ret, err);
}

int esc_write_back_rehearse(const struct esc_document *document, const struct esc_result *result,
			    struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_BUF(literal);
	esc_buf_puts(&literal, "{}");
	struct updates updates = { &scratch, document };
	for (size_t i = 0; i < result->rotation_count; i++)
		add_update(&updates, result->rotations[i].path, &literal);
	struct esc_str edited;
	int rc = apply_all(&updates, &scratch, document->source.text, &edited,
			   &(struct esc_err){ 0 });
	if (rc == -EINVAL)
		return esc_fail(
			err, rc,
			"a new state could not be saved, so nothing was rotated; write the keys "
			"of each fn::rotate as `inputs:` and `state:`, without YAML's `?`");
	return rc < 0 ? esc_fail_exhausted(err) : 0;
}

/* What a write-back wrote is copied byte for byte, so that the same file gives the same text. */
static void write_on_one_line(struct esc_buf *buf, const struct esc_node *state) {
	const struct esc_place *place = &state->place;
	if (state->is_flow && place->begin.line == place->end.line)
		esc_buf_add(buf,
			    esc_str_slice(place->source->text, place->begin.byte, place->end.byte));
	else
		esc_write_flow(&(struct esc_node_writer){ buf }, state);
}

/* A stored text with its secrets in plaintext, as an editor may have been given it. */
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

/* Which stored rotator each given one is. An index in a list says little, since items move. */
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
		      struct updates *updates, struct esc_diagnostics *warnings,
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
	write_on_one_line(&literal, kept);
	add_update(updates, site->path, &literal);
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
	struct matching matching = { given, stored, clear,
				     ESC_NEW(&scratch, const struct esc_rotation_site *,
					     given->rotation_site_count),
				     ESC_NEW(&scratch, bool, stored->rotation_site_count) };
	if (!matching.was || !matching.is_taken)
		return esc_fail_exhausted(err);
	for (enum evidence evidence = SAME_STATE; evidence <= SAME_PATH; evidence++) {
		match_by(&matching, evidence, true);
		match_by(&matching, evidence, false);
	}

	struct updates updates = { &scratch, given };
	struct esc_diagnostics warnings = { &scratch };
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < given->rotation_site_count; i++)
		rc = keep_state(&matching, i, keeping->warns_of_none, &updates, &warnings, err);
	if (rc == 0 && keeping->warnings) {
		esc_diagnostics_write(keeping->warnings, &warnings, ESC_WARNING);
		warn_of_losses(&matching, keeping->warnings);
	}
	if (scratch.exhausted)
		return esc_fail_exhausted(err);
	return rc < 0 || !updates.count ? rc : apply_all(&updates, arena, *text, text, err);
}
