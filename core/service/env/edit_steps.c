/* Applies the steps of edit.h to the text of a definition. It reads no store. */
#include <stdlib.h>

#include "core/base/utf8.h"
#include "core/lang/edit/edit.h"
#include "core/lang/parse/parse.h"
#include "core/service/env/edit.h"

struct job {
	const struct esc_request *request;
	struct esc_editing *editing;
	struct esc_edit_result *result;
	struct esc_buf *notices;
	struct esc_err *err;
};

int esc_edit_path_parse(struct esc_arena *arena, struct esc_str text, struct esc_path *ret,
			struct esc_err *err) {
	int rc = esc_path_parse(arena, text, ret, err);
	if (rc == 0 && !ret->count)
		return esc_fail(err, -EINVAL, "the path is empty; name a value, such as db.host");
	return rc;
}

size_t esc_find_unquoted(struct esc_str path, char c) {
	bool is_quoted = false;
	for (size_t at = 0; at < path.len; at++) {
		if (!is_quoted && path.ptr[at] == c)
			return at;
		if (path.ptr[at] == '"' && at > 0)
			is_quoted = is_quoted ? path.ptr[at - 1] == '\\' : path.ptr[at - 1] == '[';
	}
	return path.len;
}

int esc_refuse_slashes(struct esc_str path, struct esc_err *err) {
	if (esc_find_unquoted(path, '/') == path.len)
		return 0;
	ESC_ARENA(arena);
	ESC_BUF(nested);
	ESC_BUF(literal);
	struct esc_path steps;
	int rc = esc_path_parse(&arena, path, &steps, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < steps.count; i++) {
		struct esc_step step = steps.steps[i];
		esc_step_write(&literal, step);
		if (!step.key.ptr)
			esc_step_write(&nested, step);
		for (struct esc_str name; step.key.len;) {
			uint32_t index;
			esc_str_cut(step.key, '/', &name, &step.key);
			if (esc_str_to_u32(name, &index))
				esc_step_write(&nested, (struct esc_step){ .index = index });
			else if (name.len)
				esc_step_write(&nested, (struct esc_step){ name });
		}
	}
	if (esc_utf8_plain_length(path) == SIZE_MAX)
		return esc_fail(err, -EINVAL,
				"the keys of a path are separated by dots, not slashes");
	return esc_fail(
		err, -EINVAL,
		"the keys of a path are separated by dots, not slashes: write %.*s or, for a "
		"key with a slash in it, '%.*s'",
		(int)nested.len, esc_buf_str(&nested).ptr, (int)literal.len,
		esc_buf_str(&literal).ptr);
}

static int set_value(const struct job *job, const struct esc_edit_step *step) {
	ESC_ARENA(scratch);
	struct esc_editing *editing = job->editing;
	struct esc_assignment assignment = {
		.value = step->text,
		.secret_mode = step->secret_mode,
		.form = step->form,
		.allows_empty = step->allows_empty,
		.is_one_of_several = step->is_one_of_several,
		.starts_with_values = esc_str_starts(step->path, ESC_VALUES "."),
		.before = editing->values,
		.notices = job->notices,
	};
	int rc = esc_edit_path_parse(&scratch, step->path, &assignment.path, job->err);
	return rc < 0 ? rc
		      : esc_assign(&assignment, editing->cipher, editing->arena, &editing->text,
				   job->err);
}

struct removal {
	struct esc_path path;
	const struct esc_node *node; /* what the path led to before anything was removed */
};

/* From the end of the text to its start, so that no removal moves what a later one means. */
static int compare_removals(const void *left, const void *right) {
	const struct removal *a = left, *b = right;
	if (!a->node || !b->node)
		return !b->node - !a->node;
	uint32_t x = a->node->place.begin.byte, y = b->node->place.begin.byte;
	if (x != y)
		return x < y ? 1 : -1;
	return (a->path.count < b->path.count) - (a->path.count > b->path.count);
}

static int remove_one(const struct job *job, struct esc_path path) {
	ESC_ARENA(scratch);
	struct esc_editing *editing = job->editing;
	struct esc_yaml_doc doc;
	int rc = esc_yaml_doc_read(&scratch, editing->text, &doc, job->err);
	return rc < 0 ? rc
		      : esc_yaml_doc_remove(&doc, path, editing->arena, &editing->text, job->err);
}

/* ESC_NO_CHANGE if none of the paths is there. */
static int remove_values(const struct job *job, const struct esc_edit_step *steps, size_t count) {
	ESC_ARENA(scratch);
	struct esc_yaml_doc doc;
	struct removal *items = ESC_NEW(&scratch, struct removal, count);
	if (!items)
		return esc_fail_memory(job->err);
	int rc = esc_yaml_doc_read(&scratch, job->editing->text, &doc, job->err);
	for (size_t i = 0; rc >= 0 && i < count; i++) {
		rc = esc_edit_path_parse(&scratch, steps[i].path, &items[i].path, job->err);
		if (rc < 0 || (items[i].node = esc_yaml_doc_find(&doc, items[i].path)))
			continue;
		/* Or `db/password` would be a missing key, and db.password would stay. */
		rc = esc_refuse_slashes(steps[i].path, job->err);
		esc_buf_printf(job->notices, "the definition has no %s to remove\n",
			       ESC_QUOTE(steps[i].path));
	}
	qsort(items, count, sizeof(*items), compare_removals);
	const struct esc_node *last = NULL;
	for (size_t i = 0; rc >= 0 && i < count; i++) {
		if (!last || items[i].node != last)
			rc = remove_one(job, items[i].path);
		last = items[i].node;
	}
	return rc < 0 ? rc : last ? 0 : ESC_NO_CHANGE;
}

static int import_data(const struct job *job, const struct esc_edit_step *step) {
	ESC_ARENA(scratch);
	ESC_BUF(warnings); /* the client has read the file too, and has shown them */
	ESC_AUTO(esc_import_report_done) struct esc_import_report report = { 0 };
	struct esc_editing *editing = job->editing;
	struct esc_data data = { .source = { .name = step->file_name },
				 .format = step->format,
				 .keeps_variables = step->keeps_variables };
	struct esc_import_args importing = { .is_plaintext = step->is_plaintext,
					     .allows_empty = step->allows_empty,
					     .hides_secrets = editing->hides_secrets,
					     .before = editing->values,
					     .report = &report };
	/* The import marks the rules that match, and the step must stay as it is. */
	for (size_t i = 0; i < step->rule_count; i++)
		ESC_APPEND(&scratch, importing.rules, importing.rule_count, step->rules[i]);
	int rc = scratch.exhausted
			 ? esc_fail_memory(job->err)
			 : esc_path_parse(&scratch, step->path, &importing.path, job->err);
	if (rc == 0)
		rc = esc_data_read(&scratch, step->text, &data, &warnings, job->err);
	importing.data = data.root;
	if (rc == 0)
		rc = esc_data_import(&importing, editing->arena, &editing->text, job->err);
	for (size_t i = 0; i < importing.rule_count; i++)
		if (!importing.rules[i].has_matched)
			esc_buf_printf(job->notices, "no key matches %s\n",
				       ESC_QUOTE_TEXT(importing.rules[i].glob));
	job->result->secret = esc_buf_to_arena(&report.secret, job->request->arena);
	job->result->plain = esc_buf_to_arena(&report.plain, job->request->arena);
	job->result->exposed = esc_buf_to_arena(&report.exposed, job->request->arena);
	return rc;
}

/* A copy that has forgotten how it was written. */
static const struct esc_node *without_style(struct esc_arena *arena, const struct esc_node *node) {
	if (!esc_node_is_collection(node))
		return esc_node_scalar(arena, node->kind, node->text);
	struct esc_node_builder copy = { .arena = arena, .node = { .kind = node->kind } };
	for (const struct esc_node *entry = node->first; entry; entry = entry->next)
		esc_node_builder_add(&copy, entry->key ? without_style(arena, entry->key) : NULL,
				     without_style(arena, entry));
	return esc_node_builder_finish(&copy);
}

static int write_block(const struct job *job, const struct esc_edit_step *step) {
	ESC_ARENA(scratch);
	ESC_BUF(warnings);
	struct esc_editing *editing = job->editing;
	struct esc_data data = { .source = { .name = ESC_STR("block") }, .format = ESC_DATA_YAML };
	struct esc_path path;
	struct esc_yaml_doc doc;
	int rc = esc_edit_path_parse(&scratch, step->path, &path, job->err);
	if (rc == 0)
		rc = esc_data_read(&scratch, step->text, &data, &warnings, job->err);
	if (rc == 0)
		rc = esc_yaml_doc_read(&scratch, editing->text, &doc, job->err);
	if (rc != 0)
		return rc;
	const struct esc_node *block = without_style(&scratch, data.root);
	return scratch.exhausted ? esc_fail_memory(job->err)
				 : esc_yaml_doc_set(&doc, path, block, editing->arena,
						    &editing->text, job->err);
}

bool esc_edit_needs_values(const struct esc_edit_args *args) {
	for (size_t i = 0; i < args->count; i++)
		if (args->steps[i].kind == ESC_EDIT_SET || args->steps[i].kind == ESC_EDIT_IMPORT)
			return true;
	return false;
}

/* Applies the step at `*at`, or the run of removals that starts there, and moves past it. */
static int apply_next(const struct job *job, const struct esc_edit_args *args, size_t *at) {
	size_t first = (*at)++;
	const struct esc_edit_step *step = &args->steps[first];
	if (step->kind == ESC_EDIT_SET) {
		int rc = set_value(job, step);
		return rc < 0 && args->count > 1 ? esc_fail(job->err, rc, "pair %zu", *at) : rc;
	}
	if (step->kind != ESC_EDIT_REMOVE)
		return (step->kind == ESC_EDIT_IMPORT ? import_data : write_block)(job, step);
	while (*at < args->count && args->steps[*at].kind == ESC_EDIT_REMOVE)
		++*at;
	return remove_values(job, step, *at - first);
}

int esc_edit_apply(const struct esc_request *request, const struct esc_edit_args *args,
		   struct esc_editing *editing, struct esc_edit_result *result) {
	ESC_BUF(notices);
	const struct job job = { .request = request,
				 .editing = editing,
				 .result = result,
				 .notices = &notices,
				 .err = request->err };
	int outcome = ESC_NO_CHANGE;
	for (size_t at = 0; at < args->count;) {
		int rc = apply_next(&job, args, &at);
		if (rc >= 0)
			outcome = 0;
		else if (rc != ESC_NO_CHANGE)
			return rc;
	}
	result->notices = esc_buf_to_arena(&notices, request->arena);
	return request->arena->exhausted ? esc_fail_memory(request->err) : outcome;
}

struct esc_definition esc_edit_definition(const struct esc_edit_args *args, struct esc_str text) {
	return (struct esc_definition){ .label = esc_str_of(args->name.text),
					.text = text,
					.replaces_state = args->replaces_state,
					.is_edited = true,
					.foreign = args->foreign,
					.authorship = ESC_TEXT_ASSIGNED };
}
