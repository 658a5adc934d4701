/* Replaces the secrets of two definitions by placeholders, so that they can be compared. */
#include "core/format/diff.h"

#include "core/base/map.h"
#include "core/format/redact.h"
#include "core/lang/edit/edit.h"
#include "core/lang/edit/splice.h"
#include "core/lang/parse/parse.h"

struct site {
	struct esc_str path;
	const struct esc_node *argument;
	struct esc_str ciphertext, plaintext; /* ptr is NULL for what is not known */
};

struct survey {
	struct esc_arena *arena;
	struct esc_text source;
	struct site *sites; /* in the order of the text */
	size_t count;
	struct esc_map by_path;
};

static void survey_done(struct survey *survey) {
	esc_map_done(&survey->by_path);
}

static void write_path(struct esc_buf *buf, const struct esc_node *node) {
	if (!node->parent)
		return;
	write_path(buf, node->parent);
	esc_step_write(buf, esc_node_step(node));
}

static void add_site(struct survey *survey, const struct esc_node *argument,
		     const struct esc_value *value) {
	ESC_BUF(path);
	write_path(&path, argument);
	struct site site = { .path = esc_buf_keep(&path, survey->arena), .argument = argument };
	if (value && value->kind == ESC_STRING && value->flags & ESC_SECRET)
		site.plaintext = value->text;
	struct esc_secret secret;
	if (esc_secret_read(&(struct esc_diagnostics){ .arena = survey->arena }, argument, &secret))
		*(secret.is_sealed ? &site.ciphertext : &site.plaintext) = secret.bytes;
	ESC_APPEND(survey->arena, survey->sites, survey->count, site);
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

static void visit(struct survey *survey, const struct esc_node *node,
		  const struct esc_value *value) {
	for (const struct esc_node *child = node->first; child; child = child->next) {
		if (esc_node_has_key(child, ESC_SECRET_KEY))
			add_site(survey, child, value);
		else
			visit(survey, child, value_of(survey->arena, child, value));
	}
}

static void find_sites(struct survey *survey, struct esc_str text, const struct esc_value *values) {
	struct esc_yaml yaml = esc_yaml_read(&survey->source, text,
					     &(struct esc_diagnostics){ .arena = survey->arena });
	for (const struct esc_node *root = yaml.documents; root; root = root->next)
		visit(survey, root, root == yaml.documents ? values : NULL);
}

static void take_survey(struct survey *survey, const struct esc_veiled *side) {
	struct survey clear = { .arena = survey->arena };
	find_sites(survey, side->text, side->values);
	if (side->decrypted.len)
		find_sites(&clear, side->decrypted, NULL);
	for (size_t i = 0; i < survey->count; i++) {
		struct site *site = &survey->sites[i];
		if (clear.count == survey->count && clear.sites[i].plaintext.ptr)
			site->plaintext = clear.sites[i].plaintext;
		if (!esc_map_get(&survey->by_path, site->path) &&
		    esc_map_put(&survey->by_path, site->path, site) < 0)
			survey->arena->exhausted = true;
	}
}

/* The placeholder for a secret, or NULL if it is not known whether the secret changed. */
static const char *verdict(const struct site *old, const struct site *new) {
	if (!old || (old->ciphertext.len && esc_str_eq(old->ciphertext, new->ciphertext)))
		return ESC_SECRET_TEXT;
	if (!old->plaintext.ptr || !new->plaintext.ptr)
		return NULL;
	return esc_str_eq(old->plaintext, new->plaintext) ? ESC_SECRET_TEXT : ESC_CHANGED_TEXT;
}

/* Returns whether any secret is undecided. */
static bool rewrite(const struct survey *survey, const struct esc_map *earlier,
		    struct esc_str *ret) {
	ESC_AUTO(esc_splice_done) struct esc_splice splice = { .source = &survey->source };
	bool undecided = false;
	for (size_t i = 0; i < survey->count; i++) {
		const struct site *site = &survey->sites[i];
		const char *word = verdict(esc_map_get(earlier, site->path), site);
		undecided |= !word;
		esc_splice_replace_value(&splice, site->argument);
		esc_buf_puts(&splice.out, word ? word : ESC_UNDECIDED_TEXT);
	}
	*ret = esc_splice_finish(&splice, survey->arena, survey->source.text);
	return undecided;
}

int esc_diff_redact(struct esc_arena *arena, struct esc_veiled *old, struct esc_veiled *new,
		    struct esc_err *err) {
	ESC_AUTO(survey_done) struct survey before = { .arena = arena };
	ESC_AUTO(survey_done) struct survey after = { .arena = arena };
	take_survey(&before, old);
	take_survey(&after, new);
	(void)rewrite(&before, &(struct esc_map){ 0 }, &old->result);
	bool undecided = rewrite(&after, &before.by_path, &new->result);
	return arena->exhausted ? esc_fail_memory(err) : undecided;
}
