/* Reading and saving definitions. */
#include <inttypes.h>

#include "client/remote/editing.h"
#include "client/remote/esc/ops.h"
#include "client/remote/esc/secrets.h"
#include "client/remote/precheck.h"
#include "core/lang/edit/keep_secrets.h"
#include "core/lang/edit/rotator_state.h"
#include "core/service/env/save_checks.h"
#include "core/service/env/truncation.h"

/* It borrows from the talk. */
struct fetched {
	struct esc_str text, etag;
	uint32_t revision;
};

static int fetch(struct esc_rest_session *session, const struct esc_version *version,
		 const char *suffix, struct fetched *ret) {
	struct esc_rest_request question = {
		.path = ESC_REST_SESSION_TEXT(session, "%s%s",
					      esc_rest_session_version(session, version), suffix),
		.missing = esc_rest_session_no_version(session, version),
	};
	struct esc_rest_answer answer;
	int rc = esc_rest_session_ask(session, &question, &answer);
	/* A token may be allowed the environment and not its versions. */
	if (rc == -EACCES && esc_rest_is_latest(session, version)) {
		esc_err_clear(session->err);
		rc = fetch(session, &(struct esc_version){ 0 }, suffix, ret);
		if (rc == 0 && ret->revision != version->number)
			return esc_fail(session->err, ESC_OUTAGE,
					"%s changed while it was being read; try again",
					session->name.text);
		return rc;
	}
	if (rc != 0)
		return rc;
	*ret = (struct fetched){ .text = answer.reply.body,
				 .etag = esc_http_reply_header(&answer.reply, "ETag"),
				 .revision = version->number };
	return ret->revision ? 0 : esc_rest_revision_of(session, &answer.reply, &ret->revision);
}

static int fetch_in_clear(struct esc_rest_session *session, const struct esc_version *version,
			  struct fetched *ret) {
	int rc = fetch(session, version, "/decrypt", ret);
	if (rc != 0 || !esc_rest_is_ambiguous(ret->text))
		return rc;
	struct fetched sealed;
	rc = fetch(session, &(struct esc_version){ ret->revision }, "", &sealed);
	return rc != 0 ? rc : esc_rest_unseal(session, sealed.text, &ret->text);
}

/* The id comes first: if the name passes to another meanwhile, a save on this base is refused. */
int esc_rest_definition(struct esc_conn *conn, const struct esc_ref *ref, bool decrypt,
			struct esc_arena *arena, struct esc_stored *ret, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), ref->name, err);
	struct fetched fetched;
	int rc = esc_rest_identify(&session, &ret->base.id);
	if (rc == 0)
		rc = decrypt ? fetch_in_clear(&session, &ref->version, &fetched)
			     : fetch(&session, &ref->version, "", &fetched);
	if (rc != 0)
		return rc;
	ret->text = esc_arena_copy(arena, fetched.text);
	ret->base.revision = fetched.revision;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static struct esc_rest_request question_about(const struct esc_definition *definition,
					      const char *method, struct esc_str text) {
	return (struct esc_rest_request){ .method = method,
					  .yaml = text.len ? text : ESC_STR(""),
					  .conflict = -ESTALE,
					  .diagnostics = definition->diagnostics,
					  .withheld = definition->withheld,
					  .label = definition->label };
}

static int check_text(struct esc_rest_session *session, const struct esc_definition *definition,
		      struct esc_str text) {
	struct esc_name org = esc_name_ancestor(&session->name, ESC_ORG);
	struct esc_rest_request question = question_about(definition, "POST", text);
	question.path =
		ESC_REST_SESSION_TEXT(session, ESC_REST_ENVIRONMENTS "/%s/yaml/check", org.text);
	question.missing = ESC_REST_SESSION_TEXT(session, "%s has no org %s",
						 session->endpoint->address, org.text);
	question.is_idempotent = true;
	return esc_rest_session_ask(session, &question, NULL);
}

static int patch(struct esc_rest_session *session, const struct esc_definition *definition,
		 struct esc_str text, struct esc_str etag) {
	int rc = esc_rest_is_ambiguous(text) ? esc_rest_seal(session, text, &text) : 0;
	struct esc_rest_request question = question_about(definition, "PATCH", text);
	struct esc_rest_answer answer;
	question.etag = etag;
	if (rc == 0)
		rc = esc_rest_session_ask(session, &question, &answer);
	if (rc == -ESTALE)
		return esc_fail(session->err, rc, "nothing was saved");
	if (rc != 0 || !definition->base)
		return rc;
	rc = esc_rest_revision_of(session, &answer.reply, &definition->base->revision);
	return rc != 0 ? esc_fail(session->err, rc, "the definition was saved") : 0;
}

static int check_base(struct esc_rest_session *session, const struct esc_base *base,
		      const struct fetched *latest) {
	struct esc_id id;
	int rc = esc_rest_identify(session, &id);
	if (rc != 0)
		return rc;
	if (base->revision != latest->revision || !esc_id_eq(&id, &base->id))
		return esc_fail(session->err, -ESTALE,
				"%s has a new revision, %" PRIu32
				", since it was read, so nothing was saved; make the edit again",
				session->name.text, latest->revision);
	return latest->etag.len ? 0 : esc_rest_session_garbled(session, "ETag");
}

struct latest_values {
	struct esc_conn *conn;
	struct esc_ref ref;
};

static int fetch_values(void *context, struct esc_arena *arena, const struct esc_value **ret,
			struct esc_err *err) {
	const struct latest_values *latest = context;
	ESC_BUF(ignored);
	int rc = esc_rest_check(latest->conn, &latest->ref, (struct esc_deadline){ 0 }, arena, ret,
				&ignored, err);
	if (rc == 0 || rc == ESC_OUTAGE)
		return rc;
	esc_err_clear(err);
	*ret = NULL;
	return 1;
}

static int keep_secrets(struct esc_conn *conn, struct esc_rest_session *session,
			const struct fetched *latest, struct esc_buf *warnings,
			struct esc_str *text) {
	ESC_ARENA(arena);
	const struct esc_document *stored = esc_document_parse(&arena, ESC_STR(""), latest->text);
	if (!stored)
		return esc_fail_exhausted(session->err);
	struct latest_values values = { conn, { session->name, { latest->revision } } };
	struct esc_secret_keeping keeping = { .stored = latest->text,
					      .values = fetch_values,
					      .context = &values,
					      .has_imports = stored->import_count,
					      .warnings = warnings };
	return esc_keep_secrets_in_text(&session->scratch, &keeping, text, session->err);
}

/* A base names a revision, and the precondition is its ETag, so the latest is read first. */
static int save(struct esc_conn *conn, struct esc_rest_session *session,
		const struct esc_definition *definition) {
	struct fetched latest;
	struct esc_str text = definition->text;
	esc_buf_done(definition->diagnostics);
	int rc = fetch(session, &(struct esc_version){ 0 }, "", &latest);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = esc_refuse_truncated(latest.text, text, NULL, session->err);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = keep_secrets(conn, session, &latest, definition->diagnostics, &text);
	if (rc != 0)
		return rc;
	struct esc_keeping keeping = { .name = definition->label,
				       .stored = latest.text,
				       .warnings = definition->diagnostics,
				       .warns_of_none = definition->is_edited };
	bool keeps_states = !definition->replaces_state &&
			    esc_str_find(latest.text, ESC_STR("fn::rotate")) < latest.text.len;
	if (keeps_states)
		rc = esc_keep_states(&session->scratch, &keeping, &text, session->err);
	if (rc == 0 && definition->unless_unchanged && esc_str_eq(text, latest.text)) {
		if (definition->base && !definition->check_only)
			definition->base->revision = latest.revision;
		return 0;
	}
	if (rc == 0)
		rc = esc_precheck_save(definition, latest.text, session->err);
	if (rc == 0 && definition->base)
		rc = check_base(session, definition->base, &latest);
	if (rc != 0)
		return rc;
	if (definition->check_only)
		return check_text(session, definition, text);
	return patch(session, definition, text,
		     definition->base || keeps_states ? latest.etag : ESC_STR(""));
}

int esc_rest_save(struct esc_conn *conn, const struct esc_name *name,
		  const struct esc_definition *definition, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	int rc = esc_refuse_empty_definition(definition, err);
	return rc < 0 ? rc : save(conn, &session, definition);
}

static int make_empty(struct esc_rest_session *session) {
	struct esc_name org = esc_name_ancestor(&session->name, ESC_ORG);
	struct esc_name project = esc_name_ancestor(&session->name, ESC_PROJECT);
	struct esc_rest_request question = {
		.method = "POST",
		.path = ESC_REST_SESSION_TEXT(session, ESC_REST_ENVIRONMENTS "/%s", org.text),
		.json = ESC_OBJECT_OF(
			&session->scratch,
			{ "project",
			  esc_rest_session_string(session, esc_name_from(&project, ESC_PROJECT)) },
			{ "name", esc_rest_session_string(
					  session, esc_name_from(&session->name, ESC_ENV)) }),
		.missing = ESC_REST_SESSION_TEXT(session, "%s has no org %s",
						 session->endpoint->address, org.text)
	};
	return esc_rest_session_ask(session, &question, NULL);
}

int esc_rest_create(struct esc_conn *conn, const struct esc_name *name,
		    const struct esc_definition *definition, struct esc_err *err) {
	if (name->level != ESC_ENV)
		return esc_fail(err, -ENOTSUP,
				"this service makes no empty %s; create an environment in it",
				esc_level_noun(name->level));
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	int rc = definition ? esc_precheck_save(definition, ESC_STR(""), err) : 0;
	size_t own_warnings = definition ? definition->diagnostics->len : 0;
	if (rc == 0 && definition)
		rc = check_text(&session, definition, definition->text);
	if (rc == -ENOENT) { /* some services make the org with its first environment */
		esc_err_clear(err);
		rc = 0;
	}
	if (rc == 0)
		rc = make_empty(&session);
	if (rc != 0 || !definition)
		return rc;
	definition->diagnostics->len = own_warnings; /* the service will repeat its own */
	rc = patch(&session, definition, definition->text, ESC_STR(""));
	return rc != 0 ? esc_fail(err, rc, "%s was created, but saving its definition failed",
				  name->text)
		       : 0;
}

int esc_rest_edit(struct esc_conn *conn, const struct esc_name *name, esc_editor *editor,
		  void *context, struct esc_buf *diagnostics, struct esc_err *err) {
	return esc_edit_by_saving(conn, name, NULL, editor, context, diagnostics, err);
}

int esc_rest_rollback(struct esc_conn *conn, const struct esc_ref *ref, bool replaces_state,
		      struct esc_buf *diagnostics, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), ref->name, err);
	struct fetched old;
	int rc = fetch(&session, &ref->version, "", &old);
	return rc != 0 ? rc
		       : save(conn, &session,
			      &(struct esc_definition){ .label = esc_str_of(ref->name.text),
							.text = old.text,
							.diagnostics = diagnostics,
							.replaces_state = replaces_state,
							.is_edited = true,
							.authorship = ESC_TEXT_STORED });
}
