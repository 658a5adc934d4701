/* Reading and saving definitions. */
#include <inttypes.h>

#include "client/remote/editing.h"
#include "client/remote/esc/ops.h"
#include "client/remote/esc/secrets.h"
#include "client/remote/precheck.h"
#include "core/lang/edit/keep_secrets.h"
#include "core/lang/edit/seal.h"
#include "core/service/env/save_checks.h"
#include "core/service/env/truncation.h"

/* It borrows from the talk. */
struct fetched {
	struct esc_str text, etag;
	uint32_t revision;
};

static int fetch(struct esc_talk *talk, const struct esc_version *version, const char *suffix,
		 struct fetched *ret) {
	struct esc_question question = {
		.path = ESC_TALK_TEXT(talk, "%s%s", esc_talk_version(talk, version), suffix),
		.missing = esc_talk_no_version(talk, version),
	};
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(talk, &question, &answer);
	/* A token may be allowed the environment and not its versions. */
	if (rc == -EACCES && esc_rest_is_latest(talk, version)) {
		esc_err_clear(talk->err);
		rc = fetch(talk, &(struct esc_version){ 0 }, suffix, ret);
		if (rc == 0 && ret->revision != version->number)
			return esc_fail(talk->err, ESC_OUTAGE,
					"%s changed while it was being read; try again",
					talk->name.text);
		return rc;
	}
	if (rc != 0)
		return rc;
	*ret = (struct fetched){ .text = answer.reply.body,
				 .etag = esc_http_reply_header(&answer.reply, "ETag"),
				 .revision = version->number };
	return ret->revision ? 0 : esc_rest_revision_of(talk, &answer.reply, &ret->revision);
}

static int fetch_in_clear(struct esc_talk *talk, const struct esc_version *version,
			  struct fetched *ret) {
	int rc = fetch(talk, version, "/decrypt", ret);
	if (rc != 0 || !esc_rest_is_ambiguous(ret->text))
		return rc;
	struct fetched sealed;
	rc = fetch(talk, &(struct esc_version){ ret->revision }, "", &sealed);
	return rc != 0 ? rc : esc_rest_unseal(talk, sealed.text, &ret->text);
}

/* The id comes first: if the name passes to another meanwhile, a save on this base is refused. */
int esc_rest_definition(struct esc_desk *desk, const struct esc_ref *ref, bool decrypt,
			struct esc_arena *arena, struct esc_stored *ret, struct esc_err *err) {
	ESC_TALK(talk, esc_rest_link(desk), ref->name, err);
	struct fetched fetched;
	int rc = esc_rest_identify(&talk, &ret->base.id);
	if (rc == 0)
		rc = decrypt ? fetch_in_clear(&talk, &ref->version, &fetched)
			     : fetch(&talk, &ref->version, "", &fetched);
	if (rc != 0)
		return rc;
	ret->text = esc_arena_copy(arena, fetched.text);
	ret->base.revision = fetched.revision;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static struct esc_question question_about(const struct esc_definition *definition,
					  const char *method, struct esc_str text) {
	return (struct esc_question){ .method = method,
				      .yaml = text.len ? text : ESC_STR(""),
				      .conflict = -ESTALE,
				      .diagnostics = definition->diagnostics,
				      .withheld = definition->withheld,
				      .label = definition->label };
}

static int check_text(struct esc_talk *talk, const struct esc_definition *definition,
		      struct esc_str text) {
	struct esc_name org = esc_name_ancestor(&talk->name, ESC_ORG);
	struct esc_question question = question_about(definition, "POST", text);
	question.path = ESC_TALK_TEXT(talk, ESC_REST_ENVIRONMENTS "/%s/yaml/check", org.text);
	question.missing = ESC_TALK_TEXT(talk, "%s has no org %s", talk->link->address, org.text);
	question.is_harmless = true;
	return esc_talk_ask(talk, &question, NULL);
}

static int patch(struct esc_talk *talk, const struct esc_definition *definition,
		 struct esc_str text, struct esc_str etag) {
	int rc = esc_rest_is_ambiguous(text) ? esc_rest_seal(talk, text, &text) : 0;
	struct esc_question question = question_about(definition, "PATCH", text);
	struct esc_rest_answer answer;
	question.etag = etag;
	if (rc == 0)
		rc = esc_talk_ask(talk, &question, &answer);
	if (rc == -ESTALE)
		return esc_fail(talk->err, rc, "nothing was saved");
	if (rc != 0 || !definition->base)
		return rc;
	rc = esc_rest_revision_of(talk, &answer.reply, &definition->base->revision);
	return rc != 0 ? esc_fail(talk->err, rc, "the definition was saved") : 0;
}

static int check_base(struct esc_talk *talk, const struct esc_base *base,
		      const struct fetched *latest) {
	struct esc_id id;
	int rc = esc_rest_identify(talk, &id);
	if (rc != 0)
		return rc;
	if (base->revision != latest->revision || !esc_id_eq(&id, &base->id))
		return esc_fail(talk->err, -ESTALE,
				"%s has a new revision, %" PRIu32
				", since it was read, so nothing was saved; make the edit again",
				talk->name.text, latest->revision);
	return latest->etag.len ? 0 : esc_talk_garbled(talk, "ETag");
}

struct latest_values {
	struct esc_desk *desk;
	struct esc_ref ref;
};

static int fetch_values(void *context, struct esc_arena *arena, const struct esc_value **ret,
			struct esc_err *err) {
	const struct latest_values *latest = context;
	ESC_BUF(ignored);
	int rc = esc_rest_check(latest->desk, &latest->ref, (struct esc_deadline){ 0 }, arena, ret,
				&ignored, err);
	if (rc == 0 || rc == ESC_OUTAGE)
		return rc;
	esc_err_clear(err);
	*ret = NULL;
	return 1;
}

static int keep_secrets(struct esc_desk *desk, struct esc_talk *talk, const struct fetched *latest,
			struct esc_buf *warnings, struct esc_str *text) {
	ESC_ARENA(arena);
	const struct esc_document *stored = esc_document_parse(&arena, ESC_STR(""), latest->text);
	if (!stored)
		return esc_fail_exhausted(talk->err);
	struct latest_values values = { desk, { talk->name, { latest->revision } } };
	struct esc_secret_keeping keeping = { .stored = latest->text,
					      .values = fetch_values,
					      .context = &values,
					      .has_imports = stored->import_count,
					      .warnings = warnings };
	return esc_keep_secrets_in_text(&talk->scratch, &keeping, text, talk->err);
}

/* A base names a revision, and the precondition is its ETag, so the latest is read first. */
static int save(struct esc_desk *desk, struct esc_talk *talk,
		const struct esc_definition *definition) {
	struct fetched latest;
	struct esc_str text = definition->text;
	esc_buf_done(definition->diagnostics);
	int rc = fetch(talk, &(struct esc_version){ 0 }, "", &latest);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = esc_refuse_truncated(latest.text, text, NULL, talk->err);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = keep_secrets(desk, talk, &latest, definition->diagnostics, &text);
	if (rc != 0)
		return rc;
	struct esc_keeping keeping = { .name = definition->label,
				       .stored = latest.text,
				       .warnings = definition->diagnostics,
				       .warns_of_none = definition->is_edited };
	bool keeps_states = !definition->replaces_state &&
			    esc_str_find(latest.text, ESC_STR("fn::rotate")) < latest.text.len;
	if (keeps_states)
		rc = esc_keep_states(&talk->scratch, &keeping, &text, talk->err);
	if (rc == 0 && definition->unless_unchanged && esc_str_eq(text, latest.text)) {
		if (definition->base && !definition->check_only)
			definition->base->revision = latest.revision;
		return 0;
	}
	if (rc == 0)
		rc = esc_precheck_save(definition, latest.text, talk->err);
	if (rc == 0 && definition->base)
		rc = check_base(talk, definition->base, &latest);
	if (rc != 0)
		return rc;
	if (definition->check_only)
		return check_text(talk, definition, text);
	return patch(talk, definition, text,
		     definition->base || keeps_states ? latest.etag : ESC_STR(""));
}

int esc_rest_save(struct esc_desk *desk, const struct esc_name *name,
		  const struct esc_definition *definition, struct esc_err *err) {
	ESC_TALK(talk, esc_rest_link(desk), *name, err);
	int rc = esc_refuse_empty_definition(definition, err);
	return rc < 0 ? rc : save(desk, &talk, definition);
}

static int make_empty(struct esc_talk *talk) {
	struct esc_name org = esc_name_ancestor(&talk->name, ESC_ORG);
	struct esc_name project = esc_name_ancestor(&talk->name, ESC_PROJECT);
	struct esc_question question = {
		.method = "POST",
		.path = ESC_TALK_TEXT(talk, ESC_REST_ENVIRONMENTS "/%s", org.text),
		.json = ESC_OBJECT_OF(
			&talk->scratch,
			{ "project", esc_talk_string(talk, esc_name_from(&project, ESC_PROJECT)) },
			{ "name", esc_talk_string(talk, esc_name_from(&talk->name, ESC_ENV)) }),
		.missing = ESC_TALK_TEXT(talk, "%s has no org %s", talk->link->address, org.text)
	};
	return esc_talk_ask(talk, &question, NULL);
}

int esc_rest_create(struct esc_desk *desk, const struct esc_name *name,
		    const struct esc_definition *definition, struct esc_err *err) {
	if (name->level != ESC_ENV)
		return esc_fail(err, -ENOTSUP,
				"this service makes no empty %s; create an environment in it",
				esc_level_noun(name->level));
	ESC_TALK(talk, esc_rest_link(desk), *name, err);
	int rc = definition ? esc_precheck_save(definition, ESC_STR(""), err) : 0;
	size_t own_warnings = definition ? definition->diagnostics->len : 0;
	if (rc == 0 && definition)
		rc = check_text(&talk, definition, definition->text);
	if (rc == -ENOENT) { /* some services make the org with its first environment */
		esc_err_clear(err);
		rc = 0;
	}
	if (rc == 0)
		rc = make_empty(&talk);
	if (rc != 0 || !definition)
		return rc;
	definition->diagnostics->len = own_warnings; /* the service will repeat its own */
	rc = patch(&talk, definition, definition->text, ESC_STR(""));
	return rc != 0 ? esc_fail(err, rc, "%s was created, but saving its definition failed",
				  name->text)
		       : 0;
}

int esc_rest_edit(struct esc_desk *desk, const struct esc_name *name, esc_editor *editor,
		  void *context, struct esc_buf *diagnostics, struct esc_err *err) {
	return esc_edit_by_saving(desk, name, NULL, editor, context, diagnostics, err);
}

int esc_rest_rollback(struct esc_desk *desk, const struct esc_ref *ref, bool replaces_state,
		      struct esc_buf *diagnostics, struct esc_err *err) {
	ESC_TALK(talk, esc_rest_link(desk), ref->name, err);
	struct fetched old;
	int rc = fetch(&talk, &ref->version, "", &old);
	return rc != 0 ? rc
		       : save(desk, &talk,
			      &(struct esc_definition){ .label = esc_str_of(ref->name.text),
							.text = old.text,
							.diagnostics = diagnostics,
							.replaces_state = replaces_state,
							.is_edited = true,
							.authorship = ESC_TEXT_STORED });
}
