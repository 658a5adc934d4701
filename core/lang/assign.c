#include "core/lang/assign.h"

#include "core/base/utf8.h"
#include "core/lang/edit.h"
#include "core/lang/literal.h"
#include "core/lang/parse.h"
#include "core/lang/secrecy.h"

struct job {
	struct esc_assignment *assignment;
	const struct esc_cipher *cipher;
	struct esc_arena *arena;
	struct esc_text source; /* of the value */
	struct esc_err *err;
};

/* A `$` is doubled only if it has to be, since not every service undoes that in a secret. */
static int mark_secret(const struct job *job, struct esc_str text, const struct esc_node **ret) {
	if (!esc_utf8_is_valid(text))
		return esc_fail(job->err, -EINVAL,
				"this service takes only secrets that are valid UTF-8; store the "
				"value in base64");
	if (esc_str_has(text, "$$") || esc_str_has(text, "${"))
		text = esc_literal_escape(job->arena, text);
	*ret = esc_node_pair(job->arena, ESC_SECRET_KEY,
			     esc_node_scalar(job->arena, ESC_STRING, text));
	return 0;
}

static int seal(const struct job *job, struct esc_str bytes, const struct esc_node **ret) {
	if (!job->cipher)
		return mark_secret(job, bytes, ret);
	struct esc_arena *arena = job->arena;
	struct esc_str text;
	int rc = esc_envelope_seal(job->cipher, arena, bytes, &text, job->err);
	if (rc < 0)
		return rc;
	const struct esc_node *sealed =
		esc_node_pair(arena, ESC_CIPHERTEXT_KEY, esc_node_scalar(arena, ESC_STRING, text));
	*ret = esc_node_pair(arena, ESC_SECRET_KEY, esc_node_in_flow(arena, sealed));
	return 0;
}

static int parse(struct job *job, const struct esc_node **ret, struct esc_err *err) {
	struct esc_str text = job->assignment->value;
	if (!esc_utf8_is_valid(text))
		return esc_fail(err, -EINVAL,
				"the value must be valid UTF-8; only --secret takes any bytes");
	if (!job->assignment->is_string) {
		struct esc_diagnostics diagnostics = { job->arena };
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
	*ret = esc_node_scalar(job->arena, ESC_STRING, text);
	return 0;
}

static const struct esc_node *counterpart(const struct esc_node *old,
					  const struct esc_node *entry) {
	for (old = old ? old->first : NULL; old; old = old->next)
		if (esc_node_eq(old->key, entry->key) && (old->key || old->index == entry->index))
			return old;
	return NULL;
}

/* Refuses a value that would put in clear what is, or seems to be, a secret. */
static int check_clear(const struct job *job, struct esc_str key, const struct esc_node *old,
		       const struct esc_node *new) {
	struct esc_str text;
	if (esc_str_is(key, ESC_SECRET_KEY) || esc_str_is(key, ESC_CIPHERTEXT_KEY) ||
	    esc_node_is_secret(new))
		return 0;
	if (esc_node_is_secret(old))
		return esc_fail(
			job->err, -EINVAL,
			"the value would replace the secret %s by plaintext; set that key by "
			"itself, or rerun with --plaintext",
			ESC_QUOTE(key));
	if (esc_key_suggests_secret(key) && esc_constant_string(job->arena, new, &text) &&
	    esc_text_looks_random(text))
		return esc_fail(
			job->err, -EINVAL,
			"value looks like a secret; rerun with --secret to mark it as such, "
			"or --plaintext if you meant to leave it as plaintext");
	int rc = 0;
	for (const struct esc_node *entry = new->first; entry &&rc == 0; entry = entry->next)
		rc = check_clear(job, entry->key ? entry->key->text : key, counterpart(old, entry),
				 entry);
	return rc;
}

/* The text is the new secret, unless it is written as a secret or as a reference. */
static int replace_secret(struct job *job, const struct esc_node **ret) {
	struct esc_str text = job->assignment->value;
	if (esc_str_starts(text, "${") && text.ptr[text.len - 1] == '}')
		return esc_fail(
			job->err, -EINVAL,
			"a secret would be replaced by what looks like a reference; rerun with "
			"--plaintext if it is one, or --secret to keep it as typed");
	if (parse(job, ret, &(struct esc_err){ 0 }) == 0 && esc_node_is_secret(*ret))
		return 0;
	return seal(job, text, ret);
}

static struct esc_str last_key(struct esc_path path) {
	while (path.count && !path.steps[path.count - 1].key.ptr)
		path.count--;
	return path.count ? path.steps[path.count - 1].key : ESC_STR("");
}

/* A value that is built from references keeps their secrecy by itself. */
static bool may_hold_secret(struct esc_str value) {
	return !esc_str_is(value, "null") && !esc_str_has(value, "${");
}

static bool overrides_secret(const struct esc_assignment *assignment) {
	bool secret = false;
	const struct esc_value *value =
		assignment->before ? esc_path_lookup(assignment->before, assignment->path, &secret)
				   : NULL;
	return value && secret && esc_value_is_scalar(value) && may_hold_secret(assignment->value);
}

/* Whether it may override a secret, for all that can be told with no values. */
static bool is_blind(const struct esc_assignment *assignment, const struct esc_draft *draft) {
	if (assignment->before || assignment->secrecy != ESC_AS_BEFORE ||
	    esc_path_is_in_imports(assignment->path) || !may_hold_secret(assignment->value))
		return false;
	const struct esc_node *imports = esc_draft_find(
		draft, (struct esc_path){ &(struct esc_step){ ESC_STR(ESC_IMPORTS) }, 1 });
	return imports && imports->first && !esc_draft_find(draft, assignment->path);
}

static const char *loss_in(struct esc_str typed, const struct esc_node *read) {
	struct esc_str rest =
		esc_str_trim(esc_str_from(typed, ESC_MIN(read->place.end.byte, typed.len)));
	typed = esc_str_trim(typed);
	if (read->kind != ESC_STRING)
		return NULL;
	if (esc_str_starts(rest, "#"))
		return "YAML has dropped a comment, from # on; --string keeps it";
	if (!read->is_block_scalar && typed.len && memchr(typed.ptr, '\n', typed.len))
		return "YAML has joined the lines of the value; --string keeps them";
	return NULL;
}

static int make_value(struct job *job, const struct esc_node *old, const struct esc_node **ret) {
	struct esc_assignment *assignment = job->assignment;
	if (assignment->secrecy == ESC_AS_SECRET)
		return seal(job, assignment->value, ret);
	if (assignment->secrecy == ESC_AS_BEFORE &&
	    (old ? esc_node_is_secret(old) : overrides_secret(assignment)))
		return replace_secret(job, ret);
	int rc = parse(job, ret, job->err);
	if (rc == 0 && !assignment->is_string)
		assignment->warning = loss_in(assignment->value, *ret);
	if (rc < 0 || assignment->secrecy == ESC_AS_PLAINTEXT)
		return rc;
	return check_clear(job, last_key(assignment->path), old, *ret);
}

int esc_assign(struct esc_assignment *assignment, const struct esc_cipher *cipher,
	       struct esc_arena *arena, struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct job job = { assignment, cipher, &scratch, { ESC_STR("value") }, err };
	struct esc_draft draft;
	const struct esc_node *value;
	int rc = esc_draft_read(&scratch, *text, &draft, err);
	if (rc == 0 && is_blind(assignment, &draft))
		return esc_fail(err, -EINVAL,
				"the environment does not open, so it is not known whether this "
				"overrides a secret; rerun with --secret or --plaintext");
	if (rc == 0)
		rc = make_value(&job, esc_draft_find(&draft, assignment->path), &value);
	return rc != 0 ? rc : esc_draft_set(&draft, assignment->path, value, arena, text, err);
}
