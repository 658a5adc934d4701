/* Replaces the secrets of two definitions by placeholders, so that they can be compared. */
#include "core/format/diff.h"

#include "core/format/redact.h"
#include "core/lang/edit/edit.h"
#include "core/lang/edit/splice.h"
#include "core/lang/parse/parse.h"

struct site {
	struct esc_str path;
	const struct esc_node *argument;
	struct esc_str ciphertext, plaintext; /* ptr is NULL for what is not known */
};

struct secret_index {
	struct esc_arena *arena;
	struct esc_text source;
	struct site *sites; /* in the order of the text */
	size_t count;
	struct esc_map by_path;
};

static void index_done(struct secret_index *secret_index) {
	esc_map_done(&secret_index->by_path);
}

static void write_path(struct esc_buf *buf, const struct esc_node *node) {
	if (!node->parent)
		return;
	write_path(buf, node->parent);
	esc_step_write(buf, esc_node_step(node));
}

static void add_site(struct secret_index *secret_index, const struct esc_node *argument,
		     const struct esc_value *value) {
	ESC_BUF(path);
	write_path(&path, argument);
	struct site site = { .path = esc_buf_to_arena(&path, secret_index->arena),
			     .argument = argument };
	if (value && value->kind == ESC_STRING && value->flags & ESC_SECRET)
		site.plaintext = value->text;
	struct esc_secret secret;
	if (esc_secret_read(&(struct esc_diagnostics){ .arena = secret_index->arena }, argument,
			    &secret))
		*(secret.is_sealed ? &site.ciphertext : &site.plaintext) = secret.bytes;
	ESC_APPEND(secret_index->arena, secret_index->sites, secret_index->count, site);
}

/* The value of a child node, given the value of its parent. */
static const struct esc_value *value_of(struct esc_arena *arena, const struct esc_node *child,
					const struct esc_value *above) {
	if (!child->parent->parent)
		return esc_node_has_key(child, ESC_VALUES) ? above : NULL;
	bool is_top = !child->parent->parent->parent;
	if (child->key)
		return esc_value_member(above, esc_entry_name(arena, child, is_top));
	return above && above->kind == ESC_ARRAY && child->index < above->count
		       ? above->items[child->index]
		       : NULL;
}

static void visit(struct secret_index *secret_index, const struct esc_node *node,
		  const struct esc_value *value) {
	for (const struct esc_node *child = node->first; child; child = child->next) {
		if (esc_node_has_key(child, ESC_SECRET_KEY))
			add_site(secret_index, child, value);
		else
			visit(secret_index, child, value_of(secret_index->arena, child, value));
	}
}

static void find_sites(struct secret_index *secret_index, struct esc_str text,
		       const struct esc_value *values) {
	struct esc_yaml yaml =
		esc_yaml_read(&secret_index->source, text,
			      &(struct esc_diagnostics){ .arena = secret_index->arena });
	for (const struct esc_node *root = yaml.documents; root; root = root->next)
		visit(secret_index, root, root == yaml.documents ? values : NULL);
}

static void index_secrets(struct secret_index *secret_index, const struct esc_diff_side *side) {
	struct secret_index clear = { .arena = secret_index->arena };
	find_sites(secret_index, side->text, side->values);
	if (side->decrypted.len)
		find_sites(&clear, side->decrypted, NULL);
	for (size_t i = 0; i < secret_index->count; i++) {
		struct site *site = &secret_index->sites[i];
		if (clear.count == secret_index->count && clear.sites[i].plaintext.ptr)
			site->plaintext = clear.sites[i].plaintext;
		if (!esc_map_get(&secret_index->by_path, site->path) &&
		    esc_map_put(&secret_index->by_path, site->path, site) < 0)
			secret_index->arena->exhausted = true;
	}
}

/* The placeholder for a secret, or NULL if it is not known whether the secret changed. */
static const char *placeholder_for(const struct site *old, const struct site *new) {
	if (!old || (old->ciphertext.len && esc_str_eq(old->ciphertext, new->ciphertext)))
		return ESC_SECRET_TEXT;
	if (!old->plaintext.ptr || !new->plaintext.ptr)
		return NULL;
	return esc_str_eq(old->plaintext, new->plaintext) ? ESC_SECRET_TEXT : ESC_CHANGED_TEXT;
}

/* Returns whether any secret is undecided. */
static bool rewrite(const struct secret_index *secret_index, const struct esc_map *earlier,
		    struct esc_str *ret) {
	ESC_AUTO(esc_splice_done) struct esc_splice splice = { .source = &secret_index->source };
	bool undecided = false;
	for (size_t i = 0; i < secret_index->count; i++) {
		const struct site *site = &secret_index->sites[i];
		const char *word = placeholder_for(esc_map_get(earlier, site->path), site);
		undecided |= !word;
		esc_splice_replace_value(&splice, site->argument);
		esc_buf_puts(&splice.out, word ? word : ESC_UNDECIDED_TEXT);
	}
	*ret = esc_splice_finish(&splice, secret_index->arena, secret_index->source.text);
	return undecided;
}

int esc_diff_redact(struct esc_arena *arena, struct esc_diff_side *old, struct esc_diff_side *new,
		    struct esc_err *err) {
	ESC_AUTO(index_done) struct secret_index before = { .arena = arena };
	ESC_AUTO(index_done) struct secret_index after = { .arena = arena };
	index_secrets(&before, old);
	index_secrets(&after, new);
	(void)rewrite(&before, &(struct esc_map){ 0 }, &old->result);
	bool undecided = rewrite(&after, &before.by_path, &new->result);
	return arena->exhausted ? esc_fail_memory(err) : undecided;
}
