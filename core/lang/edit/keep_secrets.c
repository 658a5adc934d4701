/* Keeps a value secret when a new definition replaces it by plain text. */
#include "core/lang/edit/update.h"

#include "core/base/map.h"
#include "core/lang/edit/literal.h"
#include "core/lang/edit/splice.h"
#include "core/lang/parse/parse.h"
#include "core/lang/parse/secret_detect.h"
#include "core/lang/yaml/yaml_write.h"

struct pass {
	const struct esc_keep_secrets_args *keeping;
	struct esc_arena *arena;
	const struct esc_node *values; /* of the new definition */
	struct esc_splice splice;
	size_t warning_count;
	bool has_evaluated;
	bool is_incomplete; /* the stored definition has errors, so `before` may lack secrets */
	const struct esc_value *before;
	struct esc_err *err;
};

static const struct esc_node *read_values(struct esc_text *source, struct esc_str text,
					  struct esc_arena *arena) {
	struct esc_diagnostics ignored = { .arena = arena };
	return esc_node_member(esc_yaml_read(source, text, &ignored).documents, "values");
}

static struct esc_path path_of(const struct pass *pass, const struct esc_node *node) {
	size_t count = 0;
	for (const struct esc_node *at = node; at != pass->values; at = at->parent)
		count++;
	struct esc_path path = { ESC_NEW(pass->arena, struct esc_step, count) };
	path.count = path.steps ? count : 0;
	for (size_t i = path.count; i-- > 0; node = node->parent)
		path.steps[i] = esc_node_step(node);
	return path;
}

static struct esc_str path_text(const struct pass *pass, const struct esc_node *node) {
	return esc_path_text(pass->arena, path_of(pass, node));
}

/* Writes a plain warning, because a diagnostic would quote the line that holds the secret. */
static void warn(struct pass *pass, const struct esc_node *node, const char *text) {
	if (pass->keeping->warnings && pass->warning_count++ < ESC_DIAGNOSTICS_MAX)
		esc_buf_printf(pass->keeping->warnings, "warning: %s %s\n",
			       ESC_QUOTE(path_text(pass, node)), text);
}

/* The stored definition's value at a node's path. */
struct given {
	const struct esc_value *value; /* or NULL */
	bool is_secret;
};

static bool is_in_call(const struct pass *pass, const struct esc_node *node) {
	for (node = node->parent; node != pass->values; node = node->parent)
		if (esc_node_is_call(node))
			return true;
	return false;
}

static int look_up(struct pass *pass, const struct esc_node *node, struct given *ret) {
	const struct esc_keep_secrets_args *keeping = pass->keeping;
	*ret = (struct given){ 0 };
	if (!keeping->values || is_in_call(pass, node))
		return 0;
	if (!pass->has_evaluated) {
		int rc = keeping->values(keeping->context, pass->arena, &pass->before, pass->err);
		if (rc < 0)
			return rc;
		pass->has_evaluated = true;
		pass->is_incomplete = rc;
	}
	if (pass->before)
		ret->value = esc_path_lookup(pass->before, path_of(pass, node), &ret->is_secret);
	return 0;
}

static enum esc_key_class naming_of(const struct pass *pass, const struct esc_node *node) {
	if (node == pass->values)
		return ESC_NAME_ORDINARY;
	enum esc_key_class outer = naming_of(pass, node->parent);
	return node->key ? esc_key_class_in(outer, node->parent, node->key->text) : outer;
}

/* Whether the node is `""` or has no text, which is what a template makes of an unset variable. */
static bool is_blank(const struct esc_node *node) {
	if (node->has_lost_word)
		return false;
	if (node->kind == ESC_NULL)
		return node->place.begin.byte == node->place.end.byte;
	return node->kind == ESC_STRING &&
	       esc_refuse_empty_secret(node->text, &(struct esc_err){ 0 }) < 0;
}

/* Refuses a blank node in place of a secret, unless the secret was already empty. */
static int refuse_blank(struct pass *pass, const struct esc_node *node) {
	const struct esc_node *text = node;
	while (esc_node_is_call(text))
		text = text->first;
	if (!pass->keeping->values || !is_blank(text))
		return 0;
	struct given given;
	int rc = look_up(pass, node, &given);
	if (rc < 0 || (given.value && given.value->kind == ESC_STRING &&
		       esc_refuse_empty_secret(given.value->text, &(struct esc_err){ 0 }) < 0))
		return rc;
	return esc_fail(pass->err, -EBADMSG,
			"the secret %s would be emptied, so nothing was saved; if that is meant, "
			"use `escfs env set --secret --allow-empty`",
			ESC_QUOTE(path_text(pass, node)));
}

static struct esc_buf *replace(struct pass *pass, const struct esc_node *node) {
	if (node->key)
		esc_splice_replace_value(&pass->splice, node);
	else
		esc_splice_replace(&pass->splice, node);
	warn(pass, node,
	     "was a secret, so it stays one; `escfs env set --plaintext` makes it plain");
	return &pass->splice.out;
}

static const struct esc_node *unsealed_secret(void *arena, struct esc_str text) {
	return esc_node_pair(arena, ESC_SECRET_KEY,
			     esc_node_scalar(arena, ESC_STRING, esc_literal_escape(arena, text)));
}

/* Marks the text around a string's references, unless neither it nor its name suggests a secret. */
static void mark_fragments(struct pass *pass, const struct esc_node *node) {
	struct esc_template template;
	enum esc_key_class key_class = naming_of(pass, node);
	if (!esc_template_parse(pass->arena, node->text, &template) || !template.text.len ||
	    (key_class < ESC_NAME_MAYBE_SECRET &&
	     esc_classify_fragments(key_class, template.text) == ESC_LOOKS_PLAIN))
		return;
	struct esc_node_writer writer = { .buf = replace(pass, node), .newline = ESC_STR("\n") };
	esc_write_flow(&writer,
		       esc_template_to_expression(pass->arena, &template, (struct esc_path){ 0 },
						  unsealed_secret, pass->arena));
}

static int mark_scalar(struct pass *pass, const struct esc_node *node, bool keeps_type) {
	if (node->kind == ESC_NULL && !node->has_lost_word)
		return 0;
	if (node->has_lost_word || esc_node_may_be_cut(node))
		return esc_fail(pass->err, -EBADMSG,
				"%s is a secret, and YAML would leave part of its new value in "
				"clear, from a !, & or # on; put the value in quotes",
				ESC_QUOTE(path_text(pass, node)));
	struct esc_str text = keeps_type ? node->text : esc_node_spelling(node);
	if (node->kind == ESC_STRING && !esc_constant_string(pass->arena, node, &text)) {
		mark_fragments(pass, node);
		return 0;
	}
	keeps_type &= node->kind != ESC_STRING;
	struct esc_buf *out = replace(pass, node);
	if (keeps_type)
		esc_buf_printf(out, "{%s: ", esc_function_name(ESC_FN_FROM_JSON));
	esc_buf_puts(out, "{" ESC_SECRET_KEY ": ");
	esc_literal_write_text(out, text);
	esc_buf_puts(out, keeps_type ? "}}" : "}");
	return 0;
}

/* Marks the plain text in a node that takes a secret's place. A call that takes a mapping or a
 * list, such as a provider's, computes its value, and its arguments are not that secret. */
static int mark(struct pass *pass, const struct esc_node *node, bool keeps_type) {
	if (!esc_node_is_collection(node))
		return mark_scalar(pass, node, keeps_type);
	if (esc_node_is_call(node)) {
		const struct esc_node *argument = node->first;
		bool is_computed = esc_node_is_collection(argument) && !esc_node_is_call(argument);
		return esc_node_has_key(argument, ESC_SECRET_KEY) || is_computed
			       ? 0
			       : mark(pass, argument, false);
	}
	int rc = 0;
	for (const struct esc_node *child = node->first; child && rc == 0; child = child->next)
		rc = mark(pass, child, true);
	return rc;
}

static enum esc_verdict classify(const struct pass *pass, const struct esc_node *node) {
	struct esc_template template;
	if (node->kind < ESC_NUMBER || !esc_template_parse(pass->arena, node->text, &template) ||
	    !template.text.len)
		return ESC_LOOKS_PLAIN;
	return (template.has_references ? esc_classify_fragments
					: esc_classify)(naming_of(pass, node), template.text);
}

/* Checks a scalar where the stored definition has a call or a reference, or, if `old` is NULL, may
 * have inherited a value. If the stored value is not known, heuristics judge the new text. */
static int visit_scalar(struct pass *pass, const struct esc_node *old,
			const struct esc_node *node) {
	struct given given;
	int rc = look_up(pass, node, &given);
	if (rc < 0)
		return rc;
	bool is_known = given.value && given.value->kind != ESC_UNKNOWN;
	/* The text around the old references was in clear, so the new text need not be a secret. */
	bool is_reworded = old && old->kind == ESC_STRING && esc_node_is_computed(node);
	if (is_known && !(esc_value_is_scalar(given.value) && esc_was_secret(old, given.is_secret)))
		return 0;
	if (!is_reworded && given.value && esc_was_secret(old, given.is_secret)) {
		rc = refuse_blank(pass, node);
		return rc < 0 ? rc
			      : mark_scalar(pass, node,
					    is_known ? given.value->kind != ESC_STRING : true);
	}
	enum esc_verdict least =
		pass->is_incomplete && !is_reworded ? ESC_LOOKS_UNCERTAIN : ESC_LOOKS_SECRET;
	bool may_have_been = old || given.value || pass->is_incomplete;
	return may_have_been && classify(pass, node) >= least ? mark_scalar(pass, node, true) : 0;
}

/* Checks a key that the stored definition lacks, and so may have inherited. */
static int visit_new(struct pass *pass, const struct esc_node *node) {
	if (!pass->keeping->has_imports || esc_node_is_call(node) || node->kind == ESC_ARRAY)
		return 0;
	if (node->kind != ESC_OBJECT)
		return visit_scalar(pass, NULL, node);
	int rc = 0;
	for (const struct esc_node *child = node->first; child && rc == 0; child = child->next)
		rc = visit_new(pass, child);
	return rc;
}

static int visit(struct pass *pass, const struct esc_node *old, const struct esc_node *node);

static int visit_mapping(struct pass *pass, const struct esc_node *old,
			 const struct esc_node *node) {
	ESC_AUTO(esc_map_done) struct esc_map members = { 0 };
	for (const struct esc_node *child = old->first; child; child = child->next)
		if (esc_map_put(&members, child->key->text, (void *)child) < 0)
			return esc_fail_memory(pass->err);
	int rc = 0;
	for (const struct esc_node *child = node->first; child && rc == 0; child = child->next)
		rc = visit(pass, esc_map_get(&members, child->key->text), child);
	return rc;
}

static const struct esc_node *skip(const struct esc_node *node, size_t count) {
	while (count--)
		node = node->next;
	return node;
}

/* A secret may be in clear on one side and sealed on the other, so any two count as equal. */
static bool is_alike(const struct esc_node *a, const struct esc_node *b) {
	if (esc_node_has_key(a, ESC_SECRET_KEY) && esc_node_has_key(b, ESC_SECRET_KEY))
		return true;
	if (!a->first || a->kind != b->kind || a->count != b->count)
		return esc_node_eq(a, b);
	for (a = a->first, b = b->first; a; a = a->next, b = b->next)
		if (!esc_node_eq(a->key, b->key) || !is_alike(a, b))
			return false;
	return true;
}

/* Items are paired by index. An unchanged tail is skipped, since it has only moved because items
 * were added or removed before it. */
static int visit_list(struct pass *pass, const struct esc_node *old, const struct esc_node *node) {
	size_t shorter = ESC_MIN(old->count, node->count), changed = 0;
	const struct esc_node *a = skip(old->first, old->count - shorter),
			      *b = skip(node->first, node->count - shorter);
	for (size_t i = 1; i <= shorter; i++, a = a->next, b = b->next)
		changed = is_alike(a, b) ? changed : i;
	int rc = 0;
	for (a = old->first, b = node->first; changed-- && rc == 0; a = a->next, b = b->next)
		rc = visit(pass, a, b);
	return rc;
}

static bool is_rotator_state(const struct esc_node *node) {
	return esc_node_has_key(node, ESC_STATE_KEY) && node->parent->key &&
	       esc_str_starts(node->parent->key->text, esc_function_name(ESC_FN_ROTATE));
}

static int visit(struct pass *pass, const struct esc_node *old, const struct esc_node *node) {
	if (!old)
		return node != pass->values && is_in_call(pass, node) ? 0 : visit_new(pass, node);
	if (!pass->keeping->replaces_state && is_rotator_state(old))
		return 0;
	if (esc_node_is_secret(old)) {
		int rc = refuse_blank(pass, node);
		return rc < 0 ? rc
			      : mark(pass, node,
				     esc_function_named(old->first->key->text) == ESC_FN_FROM_JSON);
	}
	if (old->kind == ESC_OBJECT && node->kind == ESC_OBJECT)
		return visit_mapping(pass, old, node);
	if (old->kind == ESC_ARRAY && node->kind == ESC_ARRAY)
		return visit_list(pass, old, node);
	if (esc_node_is_collection(node) || !esc_node_is_computed(old) || esc_node_eq(old, node))
		return 0;
	if (node->kind != ESC_STRING || !esc_was_secret(old, false))
		return pass->keeping->values ? visit_scalar(pass, old, node) : 0;
	int rc = refuse_blank(pass, node);
	return rc < 0 ? rc : mark_scalar(pass, node, false);
}

/* A quick test that saves a parse. UTF-16 and UTF-32, which have NULs, cannot be searched this
 * way. */
static bool may_give_secret(const struct esc_keep_secrets_args *keeping) {
	struct esc_str stored = keeping->stored;
	return keeping->has_imports || esc_str_has(stored, ESC_CIPHERTEXT_KEY) ||
	       (keeping->values && (esc_str_has(stored, ESC_FUNCTION_PREFIX) ||
				    esc_str_has(stored, "${environments"))) ||
	       (stored.len && memchr(stored.ptr, '\0', stored.len));
}

int esc_keep_secrets(struct esc_arena *arena, const struct esc_keep_secrets_args *keeping,
		     const struct esc_document *document, struct esc_str *text,
		     struct esc_err *err) {
	if (document->diagnostics.errors || !document->values_node || !may_give_secret(keeping))
		return 0;
	ESC_ARENA(scratch);
	struct esc_text source = { .name = document->source.name };
	const struct esc_node *old = read_values(&source, keeping->stored, &scratch);
	struct pass pass = { .keeping = keeping,
			     .arena = &scratch,
			     .values = document->values_node,
			     .splice = { .source = &document->source },
			     .err = err };
	int rc = visit(&pass, old, pass.values);
	if (rc == 0)
		*text = esc_splice_finish(&pass.splice, arena, *text);
	esc_splice_done(&pass.splice);
	return rc == 0 && (scratch.exhausted || arena->exhausted) ? esc_fail_exhausted(err) : rc;
}

int esc_keep_secrets_in_text(struct esc_arena *arena, const struct esc_keep_secrets_args *keeping,
			     struct esc_str *text, struct esc_err *err) {
	if (!may_give_secret(keeping))
		return 0;
	ESC_ARENA(scratch);
	const struct esc_document *document = esc_document_parse(&scratch, ESC_STR(""), *text);
	return document ? esc_keep_secrets(arena, keeping, document, text, err)
			: esc_fail_exhausted(err);
}

/* Adds each ciphertext to the set. Returns 1 if one was not there, or a secret is in plaintext. */
static int gather(struct esc_map *ciphertexts, const struct esc_node *node) {
	int found = 0;
	for (const struct esc_node *child = node ? node->first : NULL; child; child = child->next) {
		const struct esc_node *sealed = esc_node_member(child, ESC_CIPHERTEXT_KEY);
		int rc = 1;
		if (!esc_node_has_key(child, ESC_SECRET_KEY))
			rc = gather(ciphertexts, child);
		else if (sealed && esc_map_get(ciphertexts, sealed->text))
			rc = 0;
		else if (sealed && esc_map_put(ciphertexts, sealed->text, ciphertexts) < 0)
			rc = -ENOMEM;
		if (rc < 0)
			return rc;
		found |= rc;
	}
	return found;
}

int esc_adds_secret(struct esc_str stored, const struct esc_document *document,
		    struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_AUTO(esc_map_done) struct esc_map ciphertexts = { 0 };
	struct esc_text source = { .name = document->source.name };
	struct esc_diagnostics ignored = { .arena = &scratch };
	/* The owner can decrypt every section, and not only `values`. */
	const struct esc_node *root = document->values_node ? document->values_node->parent : NULL;
	int rc = gather(&ciphertexts, esc_yaml_read(&source, stored, &ignored).documents);
	if (rc >= 0)
		rc = gather(&ciphertexts, root);
	return rc < 0 || scratch.exhausted ? esc_fail_memory(err) : rc;
}
