#include "core/lang/edit/assign.h"

#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/edit/edit.h"
#include "core/lang/edit/literal.h"
#include "core/lang/parse/parse.h"
#include "core/lang/parse/secret_detect.h"

struct job {
	const struct esc_assignment *assignment;
	const struct esc_cipher *cipher;
	struct esc_arena *arena;
	struct esc_text source; /* of the value */
	struct esc_err *err;
	const struct esc_yaml_doc *doc;
	int rc; /* the first failure; whatever is made after it is not used */
};

/* A place in the environment, at or below the assignment's path. */
struct target {
	struct esc_str path; /* for messages */
	enum esc_key_class key_class;
	const struct esc_node *old;     /* what is written there, or NULL */
	const struct esc_value *before; /* what it gives, written or inherited, or NULL */
	bool was_secret;
};

#define FAIL(job, ...)                                                                             \
	((job)->rc = (job)->rc ? (job)->rc : esc_fail((job)->err, -EINVAL, __VA_ARGS__))

static void notify(const struct job *job, const struct target *target, const char *what) {
	esc_buf_printf(job->assignment->notices, "%s %s\n", ESC_QUOTE(target->path), what);
}

static const struct esc_node *string(const struct job *job, struct esc_str text) {
	return esc_node_scalar(job->arena, ESC_STRING, text);
}

/* Escapes `$` only if it must, since not every service undoes the escape in a secret. */
static struct esc_str escape_if_needed(const struct job *job, struct esc_str text) {
	return esc_str_has(text, "$$") || esc_str_has(text, "${")
		       ? esc_literal_escape(job->arena, text)
		       : text;
}

static const struct esc_node *seal(void *context, struct esc_str bytes) {
	struct job *job = context;
	struct esc_arena *arena = job->arena;
	if (!job->cipher) {
		if (!esc_utf8_is_valid(bytes))
			FAIL(job, "this service takes only secrets that are valid UTF-8; store the "
				  "value in base64");
		return esc_node_pair(arena, ESC_SECRET_KEY,
				     string(job, escape_if_needed(job, bytes)));
	}
	struct esc_str text = ESC_STR("");
	if (job->rc == 0)
		job->rc = esc_envelope_seal(job->cipher, arena, bytes, &text, job->err);
	const struct esc_node *sealed = esc_node_pair(arena, ESC_CIPHERTEXT_KEY, string(job, text));
	return esc_node_pair(arena, ESC_SECRET_KEY, esc_node_in_flow(arena, sealed));
}

static void check_not_empty(struct job *job, const struct target *target, struct esc_str secret) {
	if (job->rc == 0 && !job->assignment->allows_empty &&
	    esc_refuse_empty_secret(secret, job->err) < 0)
		FAIL(job, "%s", ESC_QUOTE(target->path));
}

/* Seals the whole value. */
static const struct esc_node *make_secret(struct job *job, const struct target *target,
					  struct esc_str bytes) {
	if (job->assignment->is_one_of_several)
		FAIL(job,
		     "%s is a secret, and a secret takes one PATH and one VALUE; put a value with "
		     "spaces in quotes, or set several with --secret-file PATH=FILE",
		     ESC_QUOTE(target->path));
	check_not_empty(job, target, bytes);
	return seal(job, bytes);
}

static void notify_secret(const struct job *job, const struct target *target) {
	notify(job, target,
	       "looks like a secret, and is stored as one; --plaintext keeps it in clear");
}

static bool is_yaml(const struct job *job) {
	return job->assignment->form <= ESC_FORM_YAML;
}

static int parse(struct job *job, const struct esc_node **ret, struct esc_err *err) {
	struct esc_str text = job->assignment->value;
	if (!esc_utf8_is_valid(text))
		return esc_fail(
			err, -EINVAL,
			"the value must be valid UTF-8; only --secret and -f take any bytes");
	if (is_yaml(job)) {
		struct esc_diagnostics diagnostics = { .arena = job->arena };
		const struct esc_node *root =
			esc_yaml_read(&job->source, text, &diagnostics).documents;
		if (esc_diagnostics_fail(&diagnostics, err) < 0 || diagnostics.warnings)
			return esc_fail(
				err, -EINVAL,
				"invalid value (one YAML document; --string takes any text)");
		if (root && root->has_lost_word)
			return esc_fail(err, -EINVAL,
					"YAML drops a first word that starts with ! or &; rerun "
					"with --string to keep it");
		if (root && root->place.end.byte > root->place.begin.byte) {
			*ret = root;
			return 0;
		}
		text = ESC_STR("");
	}
	*ret = string(job, text);
	return 0;
}

static const struct esc_node *counterpart(const struct esc_node *old,
					  const struct esc_node *entry) {
	for (old = old ? old->first : NULL; old; old = old->next)
		if (esc_node_eq(old->key, entry->key) && (old->key || old->index == entry->index))
			return old;
	return NULL;
}

static struct target target_below(const struct job *job, const struct target *outer,
				  const struct esc_node *node, const struct esc_node *entry) {
	struct esc_step step = esc_node_step(entry);
	struct target target = { .path = outer->path,
				 .key_class = outer->key_class,
				 .old = counterpart(outer->old, entry) };
	if (entry->key)
		target.key_class = esc_key_class_in(outer->key_class, node, step.key);
	if (entry->key && esc_str_starts(step.key, ESC_FUNCTION_PREFIX))
		return target;
	ESC_BUF(path);
	esc_buf_add(&path, outer->path);
	esc_step_write(&path, step);
	target.path = esc_buf_to_arena(&path, job->arena);
	if (outer->before)
		target.before = esc_path_lookup(outer->before, (struct esc_path){ &step, 1 },
						&target.was_secret);
	target.was_secret = target.before && (target.was_secret || outer->was_secret);
	return target;
}

static bool gives_secret(const struct target *target) {
	return esc_was_secret(target->old, target->was_secret) &&
	       (!target->before || !esc_value_is_container(target->before));
}

static bool may_make_secrets(const struct job *job) {
	const struct esc_assignment *assignment = job->assignment;
	for (size_t i = 0; i < assignment->path.count; i++)
		if (esc_str_is(assignment->path.steps[i].key, ESC_SECRET_KEY))
			return false;
	return assignment->secret_mode == ESC_AS_BEFORE &&
	       !esc_path_is_in_imports(assignment->path);
}

static bool path_exists(const struct job *job, struct esc_path path) {
	const struct esc_value *before = job->assignment->before;
	return esc_str_is_among(path.steps[0].key, "context environments " ESC_IMPORTS) ||
	       (before ? esc_path_lookup(before, path, NULL) != NULL
		       : esc_yaml_doc_has_imports(job->doc)) ||
	       esc_yaml_doc_find(job->doc, path);
}

/* Refuses a `${` in a likely password if it refers to no key, since the evaluator's error would
 * quote it. `template` is NULL if the text could not be parsed. */
static void check_references(struct job *job, const struct target *target,
			     const struct esc_template *template) {
	if (target->key_class < ESC_NAME_SECRET_OR_SWITCH)
		return;
	bool is_sound = template;
	/* A later pair may set the key. */
	if (template && template->text.len && !job->assignment->is_one_of_several)
		for (size_t i = 0; i < template->count; i++)
			is_sound &= !template->parts[i].path.count ||
				    path_exists(job, template->parts[i].path);
	if (!is_sound)
		FAIL(job,
		     "the value of %s has a ${ that refers to no key; rerun with --secret to keep "
		     "it as typed",
		     ESC_QUOTE(target->path));
}

/* Returns a scalar of the value, made a secret if it ought to be one. References stay
 * references. */
static const struct esc_node *protect_scalar(struct job *job, const struct target *target,
					     const struct esc_node *node) {
	struct esc_template template;
	if (node->kind < ESC_NUMBER || !may_make_secrets(job))
		return node;
	bool is_valid = esc_template_parse(job->arena, node->text, &template);
	check_references(job, target, is_valid ? &template : NULL);
	if (!is_valid)
		return node;
	if (template.has_references) {
		if (esc_classify_fragments(target->key_class, template.text) != ESC_LOOKS_SECRET)
			return node;
	} else if (!gives_secret(target) &&
		   esc_classify(target->key_class, template.text) != ESC_LOOKS_SECRET) {
		return node;
	} else {
		check_not_empty(job, target, template.text);
	}
	notify_secret(job, target);
	const struct esc_node *secret = esc_template_to_expression(
		job->arena, &template, (struct esc_path){ 0 }, seal, job);
	return node->kind == ESC_NUMBER
		       ? esc_node_pair(job->arena, esc_function_name(ESC_FN_FROM_JSON), secret)
		       : secret;
}

/* The YAML that the user gave, with its secrets sealed and its numbers as they were typed. */
static const struct esc_node *to_expression(struct job *job, const struct target *target,
					    const struct esc_node *node) {
	if (esc_node_is_secret(node) || job->rc < 0 || job->arena->exhausted)
		return node;
	if (node->has_lost_word)
		FAIL(job,
		     "YAML drops a first word that starts with ! or &; put the value of %s in "
		     "quotes",
		     ESC_QUOTE(target->path));
	if (may_make_secrets(job) && esc_node_is_secret(target->old))
		FAIL(job,
		     "the value would replace the secret %s by plaintext; set that key by itself, "
		     "or rerun with --plaintext",
		     ESC_QUOTE(target->path));
	if (node->is_respelled && esc_node_is_exact_fraction(node)) {
		notify(job, target,
		       "will read back as the same number, with an exponent; --string keeps the "
		       "text");
	} else if (node->is_respelled) {
		notify(job, target,
		       "is stored as a string, since as a number it will not read back as typed");
		node = string(job, esc_node_spelling(node));
	}
	if (!esc_node_is_collection(node))
		return protect_scalar(job, target, node);
	struct esc_node_builder made = { .arena = job->arena,
					 .node = { .kind = node->kind, .is_flow = node->is_flow } };
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		struct target below = target_below(job, target, node, entry);
		esc_node_builder_add(&made, entry->key, to_expression(job, &below, entry));
	}
	return esc_node_builder_finish(&made);
}

static bool is_quoted(const struct esc_node *node) {
	return node->kind == ESC_STRING && node->place.source && !node->is_plain &&
	       !node->is_block_scalar;
}

static bool is_plural(struct esc_str name) {
	return name.len > 1 && (name.ptr[name.len - 1] | 0x20) == 's' &&
	       (name.ptr[name.len - 2] | 0x20) != 's';
}

/* Whether a collection, such as `[abc]` or `abc: def`, stands where one password is expected. */
static bool is_collection_by_chance(const struct job *job, const struct target *target,
				    const struct esc_node *node) {
	struct esc_str typed = esc_str_trim(job->assignment->value);
	if ((target->key_class != ESC_NAME_SECRET &&
	     target->key_class != ESC_NAME_SECRET_OR_SWITCH) ||
	    is_plural(target->path) || !node->first || esc_str_has(typed, "${") ||
	    esc_str_has(typed, ESC_FUNCTION_PREFIX) || esc_str_has(typed, "\n"))
		return false;
	return node->kind == ESC_ARRAY ? !(node->is_flow && esc_str_has(typed, ": "))
				       : !node->is_flow;
}

/* Whether the user wrote YAML, and not a password that YAML reads as something else. `node` is NULL
 * if it could not be read. */
static bool is_meant_as_yaml(const struct job *job, const struct target *target,
			     const struct esc_node *node) {
	struct esc_str typed = job->assignment->value, constant;
	if (job->assignment->form == ESC_FORM_YAML)
		return true;
	if (!node)
		return esc_str_has(typed, "${") ||
		       (typed.len && esc_is_one_of(typed.ptr[0], "{[") && esc_str_has(typed, ": "));
	if (node->kind == ESC_STRING)
		return !esc_constant_string(job->arena, node, &constant);
	if (is_collection_by_chance(job, target, node))
		return false;
	if (node->kind == ESC_OBJECT)
		return !node->first || node->first->kind != ESC_NULL;
	return node->kind != ESC_NUMBER;
}

/* The secret that a value of one scalar stands for: the text as typed, less any YAML quotes. */
static struct esc_str secret_in(const struct job *job, const struct target *target,
				const struct esc_node *node) {
	struct esc_str typed = job->assignment->value;
	bool is_unquoted = node && is_quoted(node) && node->place.end.byte == typed.len &&
			   esc_classify(target->key_class, node->text) == ESC_LOOKS_SECRET;
	return is_unquoted ? node->text : typed;
}

/* Builds the value that replaces a secret: the text as a new secret, unless it is already written
 * as one. What looks like a reference is refused. */
static const struct esc_node *replace_secret(struct job *job, const struct target *target) {
	struct esc_str text = job->assignment->value;
	const struct esc_node *node = NULL;
	if (job->assignment->form == ESC_FORM_BYTES)
		return make_secret(job, target, text);
	if (esc_str_starts(text, "${") && text.ptr[text.len - 1] == '}')
		FAIL(job, "a secret would be replaced by what looks like a reference; rerun with "
			  "--plaintext if it is one, or --secret to keep it as typed");
	if (parse(job, &node, &(struct esc_err){ 0 }) == 0 && esc_node_is_secret(node))
		return node;
	if (job->assignment->form == ESC_FORM_YAML) {
		if (!node || !esc_constant_string(job->arena, node, &text))
			FAIL(job,
			     "%s is a secret, so its YAML must be one string; --plaintext takes "
			     "any",
			     ESC_QUOTE(target->path));
		return make_secret(job, target, text);
	}
	return make_secret(job, target, secret_in(job, target, node));
}

/* False for null, and for a value built from references, which stay secret by themselves. */
static bool may_hold_secret(const struct esc_assignment *assignment) {
	return assignment->form == ESC_FORM_BYTES ||
	       (!esc_str_is(assignment->value, "null") && !esc_str_has(assignment->value, "${"));
}

/* Whether the value may override an inherited secret, which cannot be checked without the
 * values. */
static bool lacks_imported_values(const struct esc_assignment *assignment,
				  const struct esc_yaml_doc *doc) {
	return !assignment->before && assignment->secret_mode == ESC_AS_BEFORE &&
	       !esc_path_is_in_imports(assignment->path) && may_hold_secret(assignment) &&
	       esc_yaml_doc_has_imports(doc) && !esc_yaml_doc_find(doc, assignment->path);
}

static void notify_loss(const struct job *job, const struct target *target,
			const struct esc_node *read) {
	struct esc_str typed = job->assignment->value;
	struct esc_str rest =
		esc_str_trim(esc_str_from(typed, ESC_MIN(read->place.end.byte, typed.len)));
	typed = esc_str_trim(typed);
	if (read->kind != ESC_STRING || !is_yaml(job))
		return;
	if (esc_str_starts(rest, "#"))
		notify(job, target,
		       "has lost what YAML takes for a comment, from # on; --string keeps it");
	else if (!read->is_block_scalar && typed.len && memchr(typed.ptr, '\n', typed.len))
		notify(job, target, "has had its lines joined by YAML; --string keeps them");
}

static const struct esc_node *from_bytes(struct job *job, const struct target *target) {
	struct esc_str bytes = job->assignment->value;
	bool is_text = esc_utf8_is_valid(bytes);
	if (may_make_secrets(job) &&
	    (!is_text || esc_classify(target->key_class, bytes) == ESC_LOOKS_SECRET)) {
		notify_secret(job, target);
		return make_secret(job, target, bytes);
	}
	return is_text ? string(job, escape_if_needed(job, bytes))
		       : esc_node_pair(job->arena, esc_function_name(ESC_FN_FROM_BASE64),
				       string(job, esc_base64_encode(job->arena, bytes)));
}

static const struct esc_node *from_text(struct job *job, const struct target *target) {
	struct esc_err problem = { 0 };
	const struct esc_node *node = NULL;
	int rc = parse(job, &node, &problem);
	if (may_make_secrets(job) && !is_meant_as_yaml(job, target, node)) {
		struct esc_str secret = secret_in(job, target, node);
		/* The quotes are left out, since they would make a plain word look like a
		 * secret. */
		struct esc_str judged = node && is_quoted(node) ? node->text : secret;
		if (esc_classify(target->key_class, judged) == ESC_LOOKS_SECRET) {
			notify_secret(job, target);
			return make_secret(job, target, secret);
		}
	}
	if (rc < 0 || !node) {
		FAIL(job, "%s", problem.msg);
		return NULL;
	}
	notify_loss(job, target, node);
	return to_expression(job, target, node);
}

static enum esc_key_class naming_of_target(const struct job *job) {
	struct esc_path path = job->assignment->path;
	if (path.count < 2 || !path.steps[path.count - 1].key.ptr)
		return esc_key_class_of_path(path);
	struct esc_path outer = { path.steps, path.count - 1 };
	return esc_key_class_in(esc_key_class_of_path(outer), esc_yaml_doc_find(job->doc, outer),
				path.steps[outer.count].key);
}

static const struct esc_node *make_value(struct job *job) {
	const struct esc_assignment *assignment = job->assignment;
	struct target target = { .path = esc_path_text(job->arena, assignment->path),
				 .key_class = naming_of_target(job),
				 .old = esc_yaml_doc_find(job->doc, assignment->path) };
	if (assignment->before)
		target.before =
			esc_path_lookup(assignment->before, assignment->path, &target.was_secret);
	if (assignment->secret_mode == ESC_AS_SECRET)
		return make_secret(job, &target, assignment->value);
	if (assignment->secret_mode == ESC_AS_BEFORE &&
	    (esc_node_is_secret(target.old) ||
	     (gives_secret(&target) && may_hold_secret(assignment))))
		return replace_secret(job, &target);
	return assignment->form == ESC_FORM_BYTES ? from_bytes(job, &target)
						  : from_text(job, &target);
}

static int refuse_second_values(const struct job *job) {
	const struct esc_assignment *assignment = job->assignment;
	struct esc_path top = { assignment->path.steps, 1 };
	if (!assignment->starts_with_values || esc_yaml_doc_find(job->doc, top) ||
	    (assignment->before && esc_path_lookup(assignment->before, top, NULL)))
		return 0;
	struct esc_path rest = { top.steps + 1, assignment->path.count - 1 };
	return esc_fail(job->err, -EINVAL,
			"a PATH starts under values already; write %s, or start it with "
			"[\"values\"] for a key of that name",
			ESC_QUOTE(esc_path_text(job->arena, rest)));
}

int esc_assign(const struct esc_assignment *assignment, const struct esc_cipher *cipher,
	       struct esc_arena *arena, struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_yaml_doc doc;
	struct job job = { .assignment = assignment,
			   .cipher = cipher,
			   .arena = &scratch,
			   .source = { .name = ESC_STR("value") },
			   .err = err,
			   .doc = &doc };
	int rc = esc_yaml_doc_read(&scratch, *text, &doc, err);
	if (rc == 0)
		rc = refuse_second_values(&job);
	if (rc != 0)
		return rc;
	if (lacks_imported_values(assignment, &doc))
		return esc_fail(
			err, -EINVAL,
			"the environment does not open, so it is not known whether this "
			"overrides a secret; correct that, or rerun with --secret or --plaintext");
	const struct esc_node *value = make_value(&job);
	return job.rc != 0 ? job.rc
			   : esc_yaml_doc_set(&doc, assignment->path, value, arena, text, err);
}
