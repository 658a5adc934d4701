/* Checks what a save adds. What the previous revision already holds is accepted, so that a stored
 * definition can always be edited. */
#include "core/lang/edit/update.h"

#include "core/lang/edit/edit.h"
#include "core/lang/parse/parse.h"

static const char *const variable_sections[] = { "environmentVariables", "files" };

struct mistake {
	/* A hash of the path to the mistake and of its text. Indexes are left out, so that an item
	 * which moves in its list is not new. */
	uint64_t identity;
	const struct esc_node *node;
	const char *advice;
};

struct findings {
	struct esc_arena *arena;
	struct mistake *mistakes;
	size_t count;
};

static uint64_t extend_hash(uint64_t hash, struct esc_str text) {
	const uint64_t pair[] = { hash, esc_str_hash(text) };
	return esc_str_hash((struct esc_str){ (const char *)pair, sizeof(pair) });
}

static void add_mistake(struct findings *findings, uint64_t path, const struct esc_node *node,
			const char *advice) {
	uint64_t identity =
		extend_hash(extend_hash(path, esc_str_of(advice)), esc_node_spelling(node));
	ESC_APPEND(findings->arena, findings->mistakes, findings->count,
		   (struct mistake){ .identity = identity, .node = node, .advice = advice });
}

/* Whether only a final `.0` is lost. That is accepted, since programs write whole numbers so. */
static bool only_loses_point_zero(const struct esc_node *number) {
	struct esc_str typed = esc_node_spelling(number);
	return typed.len > number->text.len &&
	       esc_str_eq(esc_str_slice(typed, 0, number->text.len), number->text) &&
	       esc_str_is(esc_str_from(typed, number->text.len), ".0");
}

/* What is wrong with a value, or NULL. */
static const char *advice_on(const struct esc_node *node, bool is_secret) {
	if (node->has_unknown_tag)
		return "a word that starts with ! is a YAML tag, which is dropped and makes no "
		       "secret; write {fn::secret: TEXT} for a secret, or put the whole text in "
		       "quotes";
	if (node->has_unused_anchor)
		return "a word that starts with & is a YAML anchor, which is dropped; put the "
		       "whole text in quotes, or remove the anchor";
	if (node->is_respelled && !is_secret && !only_loses_point_zero(node) &&
	    !esc_node_is_exact_fraction(node))
		return "this number will not read back as typed; put it in quotes to keep the "
		       "text, or write the number that it stands for";
	if (node->kind != ESC_STRING || !node->is_plain)
		return NULL;
	if (is_secret && esc_node_may_be_cut(node))
		return "YAML ends this secret at the #, and leaves the rest in clear as a comment; "
		       "put the secret in quotes, or a space after the #";
	if (!is_secret && esc_secret_key_length(node->text))
		return "this is text, and makes no secret; write {fn::secret: TEXT}, with a space "
		       "after the last colon, or put the text in quotes";
	if (esc_str_starts(node->text, "-----BEGIN ") &&
	    node->place.end.line > node->place.begin.line)
		return "YAML joins the lines of this PEM text; put | before it, and the text on "
		       "the lines below";
	return NULL;
}

static void scan_value(struct findings *findings, const struct esc_node *node, uint64_t path) {
	bool is_secret = esc_node_has_key(node, ESC_SECRET_KEY);
	const char *advice = advice_on(node, is_secret);
	if (advice)
		add_mistake(findings, path, node, advice);
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		const struct esc_node *key = entry->key;
		uint64_t below = key ? extend_hash(path, key->text) : path;
		if (key && key->has_unknown_tag)
			add_mistake(findings, below, key, advice_on(key, false));
		if (key && esc_secret_key_length(key->text) &&
		    !esc_str_starts_nocase(key->text, ESC_FUNCTION_PREFIX))
			add_mistake(
				findings, extend_hash(below, entry->text), key,
				"this is an ordinary key, so its value would stay in plaintext; "
				"fn::secret has two colons");
		scan_value(findings, entry, below);
	}
}

/* Finds top-level keys that are surely mistakes. Other unknown keys only get a warning. No key is
 * quoted, since it may be a line of a secret that lost its indentation. */
static void scan_sections(struct findings *findings, const struct esc_document *document) {
	bool gives_nothing = !document->values_node && !document->import_count;
	for (const struct esc_node *node = document->root_node->first; node; node = node->next) {
		struct esc_str key = node->key->text;
		struct esc_suggestion near = esc_section_near(key);
		if (near.best.ptr && !near.distance) {
			if (node != document->values_node && document->values_node &&
			    esc_str_is(near.best, ESC_VALUES))
				add_mistake(findings, 0, node->key,
					    "values is given again below, and only the last would "
					    "count; join the two");
		} else if (near.best.ptr) {
			add_mistake(findings, 0, node->key,
				    esc_arena_printf(findings->arena, "unknown top-level key%s",
						     ESC_HINT(&near))
					    .ptr);
		} else if (gives_nothing ||
			   esc_str_is_among(key, "environmentVariables files pulumiConfig")) {
			add_mistake(findings, 0, node->key,
				    "unknown top-level key, which would be ignored; move it under "
				    "\"values\"");
		}
	}
}

/* Finds a later document with values or imports, as when two definitions were concatenated. Other
 * later documents only get a warning. */
static void scan_further_documents(struct findings *findings, const struct esc_node *first) {
	for (const struct esc_node *root = first->next; root; root = root->next)
		if (esc_node_member(root, ESC_VALUES) || esc_node_member(root, ESC_IMPORTS))
			add_mistake(findings, 0, root,
				    "only the first YAML document counts, so this one would be "
				    "lost; join the two");
}

static struct findings scan_document(struct esc_arena *arena, const struct esc_document *document) {
	struct findings findings = { .arena = arena };
	if (!document || !document->root_node)
		return findings;
	scan_sections(&findings, document);
	scan_further_documents(&findings, document->root_node);
	if (document->values_node)
		scan_value(&findings, document->values_node, 0);
	return findings;
}

static struct esc_str identity_of(const struct mistake *mistake) {
	return (struct esc_str){ (const char *)&mistake->identity, sizeof(mistake->identity) };
}

static void refuse(const struct mistake *mistake, struct esc_diagnostics *diagnostics) {
	const struct esc_node *node = mistake->node;
	ESC_BUF(both_ways);
	if (node->is_respelled && !node->has_lost_word)
		esc_buf_printf(&both_ways, "%s or %.*s", ESC_QUOTE(esc_node_spelling(node)),
			       (int)node->text.len, node->text.ptr);
	esc_diagnostics_refuse(diagnostics, &node->place, mistake->advice, esc_buf_str(&both_ways));
}

void esc_document_check_added(const struct esc_document *previous,
			      const struct esc_document *document,
			      struct esc_diagnostics *diagnostics) {
	ESC_ARENA(scratch);
	ESC_AUTO(esc_map_done) struct esc_map stored = { 0 };
	struct findings now = scan_document(&scratch, document);
	struct findings before = scan_document(&scratch, now.count ? previous : NULL);
	for (size_t i = 0; i < before.count; i++)
		if (esc_map_put(&stored, identity_of(&before.mistakes[i]), &before.mistakes[i]) < 0)
			scratch.exhausted = true;
	for (size_t i = 0; i < now.count; i++)
		if (!esc_map_get(&stored, identity_of(&now.mistakes[i])))
			refuse(&now.mistakes[i], diagnostics);
	if (scratch.exhausted) {
		const struct esc_place start = esc_text_start(&document->source);
		esc_error(diagnostics, &start,
			  "there is too little memory to check the definition");
	}
}

static const struct esc_node *section_of(const struct esc_document *document, const char *name) {
	return document && document->values_node ? esc_node_member(document->values_node, name)
						 : NULL;
}

/* The kind of an expression's value, or ESC_UNKNOWN. Either may be NULL. */
static enum esc_kind kind_of(const struct esc_node *node, const struct esc_value *value) {
	if (value)
		return value->kind;
	return node && esc_node_is_collection(node) && !esc_node_is_call(node) ? node->kind
									       : ESC_UNKNOWN;
}

static void check_variable(const struct esc_place *place, const char *section, struct esc_str key,
			   enum esc_kind kind, struct esc_diagnostics *diagnostics) {
	if (kind == ESC_OBJECT || kind == ESC_ARRAY)
		esc_warn(diagnostics, place,
			 "only scalars become variables: %s in %s is %s, and is left out; "
			 "fn::toJSON makes a string of it",
			 ESC_QUOTE(key), section, esc_kind_name(kind));
}

static void check_section(const char *name, const struct esc_node *old, const struct esc_node *node,
			  const struct esc_value *value, struct esc_diagnostics *diagnostics) {
	enum esc_kind kind = kind_of(node, value);
	if (kind != ESC_OBJECT) {
		if (kind != ESC_UNKNOWN && kind != ESC_NULL)
			esc_warn(diagnostics, &node->key->place,
				 "only a mapping gives variables: %s is %s", name,
				 esc_kind_name(kind));
		return;
	}
	if (kind_of(node, NULL) !=
	    ESC_OBJECT) { /* a reference or a call; a secret's keys are secret */
		for (size_t i = 0; value && !(value->flags & ESC_HIDES_KEYS) && i < value->count;
		     i++)
			check_variable(&node->key->place, name, value->members[i].key,
				       value->members[i].value->kind, diagnostics);
		return;
	}
	ESC_AUTO(esc_map_done) struct esc_map olds = { 0 };
	esc_index_entries(diagnostics->arena, old, false, &olds);
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		struct esc_str key = esc_entry_name(diagnostics->arena, entry, false);
		if (!esc_node_eq(entry, esc_map_get(&olds, key)))
			check_variable(&entry->key->place, name, key,
				       kind_of(entry, esc_value_member(value, key)), diagnostics);
	}
}

void esc_document_check_variables(const struct esc_document *previous,
				  const struct esc_document *document,
				  const struct esc_value *values,
				  struct esc_diagnostics *diagnostics) {
	for (size_t i = 0; i < ESC_COUNT(variable_sections); i++) {
		const char *name = variable_sections[i];
		const struct esc_node *old = section_of(previous, name);
		const struct esc_node *node = section_of(document, name);
		if (node && !esc_node_eq(node, old))
			check_section(name, old, node, esc_value_member(values, esc_str_of(name)),
				      diagnostics);
	}
}
