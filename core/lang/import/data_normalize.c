/* Turns the nodes read from a .env or YAML file into plain data. */
#include "core/lang/import/readers.h"

#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/lang/value/json.h"

enum {
	NODE_COST = 32 /* about the bytes that an entry takes in a definition, besides its text */
};

struct job {
	struct esc_arena *arena;
	struct esc_diagnostics *diagnostics;
	size_t expanded;      /* the size of all that aliases have stood for */
	unsigned depth;       /* of the node in hand, through aliases too */
	unsigned alias_depth; /* how many aliases it was reached through */
};

/* Keeps a number as it was written, since YAML would read 007 as 7, and round a long number. */
static const struct esc_node *normalize_number(const struct esc_node *node,
					       struct esc_diagnostics *diagnostics) {
	struct esc_str written = esc_node_spelling(node);
	bool is_json = esc_json_or_null(diagnostics->arena, written);
	if (!is_json)
		esc_warn(diagnostics, &node->place,
			 "this is imported as a string, since as a number it would not read back "
			 "as typed");
	return esc_node_scalar(diagnostics->arena, is_json ? ESC_NUMBER : ESC_STRING, written);
}

/* Reports an unquoted value, such as a password, that YAML has cut at its start or its end. */
static void check_text(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	const struct esc_place *place = &node->place;
	struct esc_str key = node->key ? node->key->text : ESC_STR("");
	if (node->has_unknown_tag || (node->has_unused_anchor && node->kind == ESC_NULL))
		esc_error(diagnostics, place, "YAML takes this for a tag or an anchor; quote it");
	else if (node->has_unused_anchor)
		esc_warn(diagnostics, place,
			 "the value of %s has lost its first word, which YAML takes for an anchor; "
			 "quotes keep it",
			 ESC_QUOTE(key));
	if (esc_node_may_be_cut(node))
		esc_warn(
			diagnostics, place,
			"the value of %s was cut at a #, which starts a comment; quotes around all "
			"of it keep the rest",
			ESC_QUOTE(key));
	esc_yaml_warn_of_false_separator(node, diagnostics);
}

/* A key such as 80, 1.10 or True is the text that was written. */
static const struct esc_node *normalize_key(const struct job *job, const struct esc_node *key) {
	if (key->kind == ESC_STRING)
		return key;
	const struct esc_place *place = &key->place;
	bool is_bare = key->is_plain && !key->is_alias && key->kind != ESC_NUMBER;
	return esc_node_scalar(
		job->arena, ESC_STRING,
		is_bare ? esc_str_slice(place->source->text, place->begin.byte, place->end.byte)
			: esc_node_spelling(key));
}

static bool is_merge(const struct esc_node *entry) {
	return entry->key->is_plain && esc_str_is(entry->key->text, "<<");
}

static const struct esc_node *normalize(struct job *job, const struct esc_node *node);

static void remember(const struct job *job, struct esc_map *map, struct esc_str key,
		     const struct esc_node *entry) {
	if (esc_map_put(map, key, (void *)entry) < 0)
		job->arena->exhausted = true;
}

/* Adds the entries of a normalized mapping, but for the keys that are taken. */
static void merge(struct job *job, const struct esc_node *at, const struct esc_node *mapping,
		  struct esc_map *taken, struct esc_node_builder *kept) {
	if (mapping->kind != ESC_OBJECT) {
		esc_error(job->diagnostics, &at->key->place,
			  "<< merges a mapping or a list of mappings; for a key of that name, "
			  "quote it");
		return;
	}
	for (const struct esc_node *entry = mapping->first; entry; entry = entry->next) {
		if (esc_map_get(taken, entry->key->text))
			continue;
		remember(job, taken, entry->key->text, entry);
		esc_node_builder_add(kept, entry->key, entry);
	}
}

/* A mapping's own keys win over those that it merges, and an earlier merge over a later one. */
static const struct esc_node *normalize_mapping(struct job *job, const struct esc_node *node) {
	struct esc_node_builder kept = { .arena = job->arena, .node = { .kind = ESC_OBJECT } };
	ESC_AUTO(esc_map_done) struct esc_map taken = { 0 };
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		job->expanded +=
			job->alias_depth || entry->key->is_alias ? entry->key->text.len + 1 : 0;
		if (!is_merge(entry) && job->expanded <= ESC_DEFINITION_BYTES_MAX)
			remember(job, &taken, normalize_key(job, entry->key)->text, entry);
	}
	for (const struct esc_node *entry = node->first; entry && !job->diagnostics->errors;
	     entry = entry->next) {
		const struct esc_node *key = normalize_key(job, entry->key),
				      *value = normalize(job, entry);
		const struct esc_node *winner = esc_map_get(&taken, key->text);
		if (job->diagnostics->errors)
			break;
		if (is_merge(entry) && value->kind == ESC_ARRAY)
			for (const struct esc_node *item = value->first; item; item = item->next)
				merge(job, entry, item, &taken, &kept);
		else if (is_merge(entry))
			merge(job, entry, value, &taken, &kept);
		else if (!winner || winner == entry)
			esc_node_builder_add(&kept, key, value);
		else if (!job->alias_depth)
			esc_warn(job->diagnostics, &entry->place,
				 "this key is set again on line %u, which is the one that counts",
				 winner->place.begin.line);
	}
	return esc_node_builder_finish(&kept);
}

static const struct esc_node *normalize_list(struct job *job, const struct esc_node *node) {
	struct esc_node_builder kept = { .arena = job->arena, .node = { .kind = ESC_ARRAY } };
	for (const struct esc_node *item = node->first; item && !job->diagnostics->errors;
	     item = item->next)
		esc_node_builder_add(&kept, NULL, normalize(job, item));
	return esc_node_builder_finish(&kept);
}

/* Bounds the expansion of aliases, a few lines of which can stand for more than any memory
 * holds. */
static bool is_within_limits(struct job *job, const struct esc_node *node) {
	job->expanded += job->alias_depth ? NODE_COST + node->text.len : 0;
	if (job->expanded > ESC_DEFINITION_BYTES_MAX)
		esc_error(job->diagnostics, &node->place,
			  "with its aliases expanded, the file is too large: %d MiB is the limit",
			  ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	else if (job->depth == ESC_NESTING_MAX && esc_node_is_collection(node))
		esc_error(job->diagnostics, &node->place,
			  "nesting is too deep: %d levels is the limit", ESC_NESTING_MAX);
	return !job->diagnostics->errors;
}

static const struct esc_node *normalize(struct job *job, const struct esc_node *node) {
	const struct esc_node *normalized = node;
	job->alias_depth += node->is_alias;
	if (!job->alias_depth)
		check_text(node, job->diagnostics);
	if (is_within_limits(job, node)) {
		job->depth++;
		if (node->kind == ESC_OBJECT)
			normalized = normalize_mapping(job, node);
		else if (node->kind == ESC_ARRAY)
			normalized = normalize_list(job, node);
		else if (node->is_respelled)
			normalized = normalize_number(node, job->diagnostics);
		job->depth--;
	}
	job->alias_depth -= node->is_alias;
	return normalized;
}

const struct esc_node *esc_data_normalize(const struct esc_node *root,
					  struct esc_diagnostics *diagnostics) {
	return normalize(&(struct job){ .arena = diagnostics->arena, .diagnostics = diagnostics },
			 root);
}
