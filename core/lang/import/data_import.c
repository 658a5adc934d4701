/* Merges data into a definition, and decides which of its values are secrets. */
#include <fnmatch.h>

#include "core/lang/edit/edit.h"
#include "core/lang/edit/literal.h"
#include "core/lang/import/data.h"
#include "core/lang/parse/parse.h"
#include "core/lang/parse/secret_detect.h"

enum {
	TEMPLATE_PARTS_MAX = 256 /* that are tried one by one, at a quadratic cost */
};

struct job {
	const struct esc_import_args *importing;
	struct esc_arena *arena;
	struct esc_import_report *report;
	struct esc_buf *path;            /* of the entry in hand, within the data */
	struct esc_map *sources;         /* the variables that a secret's value is taken from */
	struct esc_map *hidden, *shown;  /* the texts that became secrets, and the others */
	bool is_inconsistent;            /* a text is among both, through an alias */
	bool lacks_imported_values;      /* it has imports, and what they give is not known */
	const struct esc_node *call_key; /* the first key that a definition would take for a call */
	struct esc_str emptied;          /* the path of the first secret that would be emptied */
};

/* The place in the environment that a part of the data goes to. */
struct target {
	const struct esc_node *old;     /* what is written there, or NULL */
	const struct esc_value *before; /* what it gives, written or inherited, or NULL */
	bool was_secret;
	enum esc_key_class key_class;
	const struct esc_key_rule *rule; /* the one that decides, or NULL */
};

void esc_import_report_done(struct esc_import_report *report) {
	esc_buf_done(&report->secret);
	esc_buf_done(&report->plain);
	esc_buf_done(&report->exposed);
}

static void list(const struct job *job, struct esc_buf *paths) {
	struct esc_str path = esc_buf_str(job->path);
	esc_buf_puts(paths, paths->len ? ", " : "");
	if (esc_str_is_word(path, "_.[]"))
		esc_buf_add(paths, path);
	else
		esc_buf_puts(paths, ESC_QUOTE(path));
}

static const struct esc_node *string(const struct job *job, struct esc_str text) {
	return esc_node_scalar(job->arena, ESC_STRING, esc_literal_escape(job->arena, text));
}

static const struct esc_node *secret(void *context, struct esc_str text) {
	const struct job *job = context;
	struct esc_arena *arena = job->arena;
	if (!job->importing->hides_secrets)
		return esc_node_pair(arena, ESC_SECRET_KEY, string(job, text));
	struct esc_node_builder mask = { .arena = arena,
					 .node = { .kind = ESC_ARRAY, .is_flow = true } };
	esc_node_builder_add(&mask, NULL, string(job, ESC_STR("secret")));
	return esc_node_pair(arena, ESC_SECRET_KEY, esc_node_builder_finish(&mask));
}

static enum esc_verdict judge(const struct job *job, const struct target *target,
			      const struct esc_node *data, const struct esc_template *template) {
	if (data->kind < ESC_NUMBER || (template->has_references && !template->text.len))
		return ESC_LOOKS_PLAIN;
	if (template->has_references) {
		enum esc_verdict verdict =
			esc_classify_fragments(target->key_class, template->text);
		/* A reference may be to a plain word, such as the year in a password. */
		return target->key_class >= ESC_NAME_SECRET ? ESC_LOOKS_SECRET : verdict;
	}
	if (target->was_secret)
		return ESC_LOOKS_SECRET;
	if (!template->text.len)
		return ESC_LOOKS_PLAIN;
	if (data->kind == ESC_NUMBER && target->key_class != ESC_NAME_SECRET_OR_SWITCH)
		return target->key_class >= ESC_NAME_SECRET ? ESC_LOOKS_SECRET : ESC_LOOKS_PLAIN;
	enum esc_verdict verdict = esc_classify(target->key_class, template->text);
	return verdict == ESC_LOOKS_PLAIN && job->lacks_imported_values && !target->old
		       ? ESC_LOOKS_UNCERTAIN
		       : verdict;
}

/* An alias shares the bytes of its anchor, so their address identifies all copies of one value. */
static struct esc_str identity_of(const struct esc_node *data) {
	return (struct esc_str){ (const char *)&data->text.ptr, sizeof(data->text.ptr) };
}

/* Whether the value is a secret, here or wherever else an alias puts it. */
static bool is_secret_anywhere(struct job *job, const struct esc_node *data, bool is_secret) {
	struct esc_str identity = identity_of(data);
	if (data->kind < ESC_NUMBER || !data->text.len)
		return is_secret;
	is_secret |= esc_map_get(job->hidden, identity) != NULL;
	job->is_inconsistent |= is_secret && esc_map_get(job->shown, identity);
	if (esc_map_put(is_secret ? job->hidden : job->shown, identity, job) < 0)
		job->arena->exhausted = true;
	return is_secret;
}

static const struct esc_node *scalar(struct job *job, const struct target *target,
				     const struct esc_node *data) {
	const struct esc_import_args *importing = job->importing;
	struct esc_template template = { .text = data->text };
	if (data->is_template && !esc_template_parse(job->arena, data->text, &template))
		job->arena->exhausted = true; /* the reader writes only valid references */
	enum esc_verdict verdict = judge(job, target, data, &template);
	bool is_secret = target->rule ? target->rule->is_secret && data->kind != ESC_NULL
				      : !importing->is_plaintext && verdict != ESC_LOOKS_PLAIN;
	if (is_secret || !target->rule)
		is_secret = is_secret_anywhere(job, data, is_secret);
	list(job, is_secret ? &job->report->secret : &job->report->plain);
	if (!is_secret && !target->rule && verdict == ESC_LOOKS_SECRET)
		list(job, &job->report->exposed);
	if (target->was_secret && !data->text.len && !job->emptied.len)
		job->emptied = esc_buf_to_arena(job->path, job->arena);

	if (data->is_template)
		return esc_template_to_expression(job->arena, &template, importing->path,
						  is_secret ? secret : NULL, job);
	if (data->kind != ESC_STRING && !is_secret &&
	    (data->kind != ESC_NUMBER || esc_literal_keeps_number(job->arena, data->text)))
		return data;
	const struct esc_node *text = is_secret ? secret(job, data->text) : string(job, data->text);
	return data->kind == ESC_STRING
		       ? text
		       : esc_node_pair(job->arena, esc_function_name(ESC_FN_FROM_JSON), text);
}

/* The rule for the entry in hand, or NULL. */
static const struct esc_key_rule *rule_for(const struct job *job, struct esc_str key) {
	const struct esc_import_args *importing = job->importing;
	const struct esc_key_rule *found = NULL;
	if (!importing->rule_count)
		return NULL;
	const char *name = esc_arena_copy(job->arena, key).ptr;
	const char *path = esc_buf_to_arena(job->path, job->arena).ptr;
	for (size_t i = 0; i < importing->rule_count; i++) {
		struct esc_key_rule *rule = &importing->rules[i];
		if (fnmatch(rule->glob, name, 0) != 0 && fnmatch(rule->glob, path, 0) != 0)
			continue;
		rule->has_matched = true;
		found = found && found->is_secret ? found : rule;
	}
	return found;
}

static void look_up(struct target *target, const struct esc_value *outer, struct esc_path path) {
	bool is_secret = false;
	target->before = outer ? esc_path_lookup(outer, path, &is_secret) : NULL;
	target->was_secret |= esc_was_secret(target->old, is_secret);
}

static struct target target_below(const struct job *job, const struct target *outer,
				  const struct esc_node *data, const struct esc_node *entry,
				  const struct esc_node *old) {
	struct esc_step step = esc_node_step(entry);
	struct target target = *outer;
	target.old = old;
	look_up(&target, outer->before, (struct esc_path){ &step, 1 });
	if (entry->key) {
		const struct esc_key_rule *rule = rule_for(job, step.key);
		target.rule = rule ? rule : outer->rule;
		target.key_class = esc_map_get(job->sources, step.key)
					   ? ESC_NAME_SECRET
					   : esc_key_class_in(outer->key_class, data, step.key);
	}
	return target;
}

/* The expression that gives the data. */
static const struct esc_node *to_expression(struct job *job, const struct target *target,
					    const struct esc_node *data, bool is_top) {
	if (!esc_node_is_collection(data))
		return scalar(job, target, data);
	const struct esc_node *old = target->old;
	struct esc_node_builder made = { .arena = job->arena, .node = { .kind = data->kind } };
	ESC_AUTO(esc_map_done) struct esc_map olds = { 0 };
	esc_index_entries(job->arena, old, is_top, &olds);
	const struct esc_node *item = old && old->kind == ESC_ARRAY ? old->first : NULL;
	size_t path_len = job->path->len;
	for (const struct esc_node *entry = data->first; entry && !job->arena->exhausted;
	     entry = entry->next) {
		const struct esc_node *key = entry->key;
		if (key && !job->call_key && esc_str_starts_nocase(key->text, ESC_FUNCTION_PREFIX))
			job->call_key = key;
		esc_step_write(job->path, esc_node_step(entry));
		struct target below = target_below(job, target, data, entry,
						   key ? esc_map_get(&olds, key->text) : item);
		esc_node_builder_add(&made, key && !is_top ? string(job, key->text) : key,
				     to_expression(job, &below, entry, false));
		esc_buf_truncate(job->path, path_len);
		item = item ? item->next : NULL;
	}
	return esc_node_builder_finish(&made);
}

/* Whether that part stands where a password goes, as in `postgres://app:${A}@db`. */
static bool is_password_part(const struct esc_template *template, size_t index) {
	if (template->count > TEMPLATE_PARTS_MAX)
		return false;
	ESC_BUF(filled);
	for (size_t i = 0; i < template->count; i++)
		esc_buf_add(&filled, i == index ? ESC_STR("x") : template->parts[i].text);
	return filled.failed ||
	       (esc_classify_fragments(ESC_NAME_ORDINARY, esc_buf_str(&filled)) ==
			ESC_LOOKS_SECRET &&
		esc_classify_fragments(ESC_NAME_ORDINARY, template->text) != ESC_LOOKS_SECRET);
}

/* Finds the variables that secrets are built from. In `A=word`, `PASSWORD=$Results live in the
 * caller's arena.`, A is a secret. */
static void find_sources(const struct job *job, enum esc_key_class key_class) {
	const struct esc_node *data = job->importing->data;
	ESC_AUTO(esc_map_done) struct esc_map variables = { 0 };
	struct esc_node_builder queue = { .arena = job->arena, .node = { .kind = ESC_OBJECT } };
	for (const struct esc_node *entry = data->first; entry; entry = entry->next)
		if (entry->is_template)
			esc_node_builder_add(&queue, entry->key, entry);
	if (queue.node.count)
		esc_index_entries(job->arena, data, true, &variables);
	for (const struct esc_node *pending = queue.node.first; pending; pending = pending->next) {
		struct esc_template template;
		if (!esc_template_parse(job->arena, pending->text, &template) ||
		    job->arena->exhausted)
			continue;
		struct esc_str key = pending->key->text;
		bool is_all_secret = !template.text.len && (esc_map_get(job->sources, key) ||
							    esc_key_class_of(key_class, key) >=
								    ESC_NAME_SECRET_OR_SWITCH);
		for (size_t i = 0; i < template.count; i++) {
			if (!template.parts[i].path.count ||
			    !(is_all_secret || is_password_part(&template, i)))
				continue;
			struct esc_str name = template.parts[i].path.steps[0].key;
			const struct esc_node *source = esc_map_get(&variables, name);
			if (!source || esc_map_get(job->sources, name))
				continue;
			if (esc_map_put(job->sources, name, (void *)source) < 0)
				job->arena->exhausted = true;
			if (source->is_template)
				esc_node_builder_add(&queue, source->key, source);
		}
	}
}

static int refuse_call(const struct esc_node *key, struct esc_err *err) {
	const struct esc_place *place = &key->place;
	esc_err_prefix(err, "a key that starts with fn:: is not data; save a definition with "
			    "`escfs env edit -f`");
	return place->source ? esc_fail(err, -EINVAL, "%s, line %u", ESC_QUOTE(place->source->name),
					place->begin.line)
			     : -EINVAL;
}

static bool is_definition(const struct esc_node *data) {
	const struct esc_node *values = esc_node_member(data, ESC_VALUES);
	return values && values->kind == ESC_OBJECT &&
	       data->count == 1U + (esc_node_member(data, ESC_IMPORTS) != NULL);
}

int esc_data_import(const struct esc_import_args *importing, struct esc_arena *arena,
		    struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_BUF(entry_path);
	ESC_AUTO(esc_map_done) struct esc_map sources = { 0 };
	ESC_AUTO(esc_map_done) struct esc_map hidden = { 0 };
	ESC_AUTO(esc_map_done) struct esc_map shown = { 0 };
	ESC_AUTO(esc_import_report_done) struct esc_import_report unwanted = { 0 };
	struct job job = { .importing = importing,
			   .arena = &scratch,
			   .report = importing->report ? importing->report : &unwanted,
			   .path = &entry_path,
			   .sources = &sources,
			   .hidden = &hidden,
			   .shown = &shown };
	esc_import_report_done(job.report);
	struct esc_path path = importing->path;
	if (!path.count && importing->data->kind != ESC_OBJECT)
		return esc_fail(err, -EINVAL, "the file holds a list; give it a name with --path");
	if (!path.count && is_definition(importing->data))
		return esc_fail(err, -EINVAL,
				"the file looks like a definition; save it with `escfs env edit "
				"-f`, or give its data a place with --path");
	struct esc_yaml_doc doc;
	int rc = esc_yaml_doc_read(&scratch, *text, &doc, err);
	if (rc < 0)
		return rc;
	job.lacks_imported_values = !importing->before && esc_yaml_doc_has_imports(&doc);
	struct target target = { .old = esc_yaml_doc_find(&doc, path),
				 .key_class = esc_key_class_of_path(path) };
	look_up(&target, importing->before, path);
	find_sources(&job, target.key_class);
	const struct esc_node *value = to_expression(&job, &target, importing->data, !path.count);
	if (job.is_inconsistent) { /* every secret is known by now */
		esc_import_report_done(job.report);
		value = to_expression(&job, &target, importing->data, !path.count);
	}
	if (job.call_key)
		return refuse_call(job.call_key, err);
	if (job.emptied.len && !importing->allows_empty)
		return esc_fail(
			err, -EINVAL,
			"the file has no value for the secret %s; to empty it, add --allow-empty",
			ESC_QUOTE(job.emptied));
	return esc_yaml_doc_merge(&doc, path, value, arena, text, err);
}
