/* Reading and saving definitions. */
#include <inttypes.h>

#include "client/remote/esc/ops.h"
#include "core/base/backoff.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/update.h"
#include "core/service/env/definition.h"

/* The strings live in the session's scratch arena. */
struct fetched {
	struct esc_str text, etag;
	uint32_t revision;
};

static int fetch(struct esc_rest_session *session, const struct esc_version *version,
		 const char *suffix, struct fetched *ret) {
	struct esc_rest_request rest_request = {
		.path = ESC_REST_SESSION_TEXT(session, "%s%s",
					      esc_rest_session_version(session, version), suffix),
		.missing = esc_rest_session_no_version(session, version),
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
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
	*ret = (struct fetched){ .text = response.reply.body,
				 .etag = esc_http_reply_header(&response.reply, "ETag"),
				 .revision = version->number };
	return ret->revision ? 0 : esc_rest_revision_of(session, &response.reply, &ret->revision);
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
int esc_rest_definition(struct esc_rest_session *session, const struct esc_definition_args *args,
			struct esc_stored *ret) {
	struct fetched fetched;
	int rc = esc_rest_identify(session, &ret->env.id);
	if (rc == 0)
		rc = args->decrypt ? fetch_in_clear(session, &args->ref.version, &fetched)
				   : fetch(session, &args->ref.version, "", &fetched);
	if (rc != 0)
		return rc;
	ret->text = esc_arena_copy(session->request->arena, fetched.text);
	ret->env.revision = fetched.revision;
	return session->request->arena->exhausted ? esc_fail_memory(session->err) : 0;
}

static struct esc_rest_request definition_request(const struct esc_rest_session *session,
						  const struct esc_definition *definition,
						  const char *method, struct esc_str text) {
	return (struct esc_rest_request){ .method = method,
					  .yaml = text.len ? text : ESC_STR(""),
					  .conflict = -ESTALE,
					  .diagnostics = session->request->diagnostics,
					  .withheld = session->request->withheld,
					  .label = definition->label };
}

static int check_text(struct esc_rest_session *session, const struct esc_definition *definition,
		      struct esc_str text) {
	struct esc_name org = esc_name_ancestor(&session->name, ESC_ORG);
	struct esc_rest_request rest_request =
		definition_request(session, definition, "POST", text);
	rest_request.path =
		ESC_REST_SESSION_TEXT(session, ESC_REST_ENVIRONMENTS "/%s/yaml/check", org.text);
	rest_request.missing = ESC_REST_SESSION_TEXT(session, "%s has no org %s",
						     session->endpoint->address, org.text);
	rest_request.is_idempotent = true;
	return esc_rest_send(session, &rest_request, NULL);
}

/* `latest` takes the new revision of a save that has a base. */
static int patch(struct esc_rest_session *session, const struct esc_definition *definition,
		 struct esc_str text, struct esc_str etag, struct esc_revision_id *latest) {
	int rc = esc_rest_is_ambiguous(text) ? esc_rest_seal(session, text, &text) : 0;
	struct esc_rest_request rest_request =
		definition_request(session, definition, "PATCH", text);
	struct esc_rest_response response;
	rest_request.etag = etag;
	if (rc == 0)
		rc = esc_rest_send(session, &rest_request, &response);
	if (rc == -ESTALE)
		return esc_fail(session->err, rc, "nothing was saved");
	if (rc != 0 || !latest || !definition->expected)
		return rc;
	rc = esc_rest_revision_of(session, &response.reply, &latest->revision);
	return rc != 0 ? esc_fail(session->err, rc, "the definition was saved") : 0;
}

static int check_base(struct esc_rest_session *session, const struct esc_revision_id *base,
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
	return latest->etag.len ? 0 : esc_rest_malformed(session, "ETag");
}

struct latest_values {
	struct esc_conn *conn;
	struct esc_ref ref;
};

static int fetch_values(void *context, struct esc_arena *arena, const struct esc_value **ret,
			struct esc_err *err) {
	const struct latest_values *latest = context;
	int rc =
		ESC_CALL(latest->conn, esc_check_op, &latest->ref, ret, .arena = arena, .err = err);
	if (rc == 0 || rc == ESC_OUTAGE)
		return rc;
	esc_err_clear(err);
	*ret = NULL;
	return 1;
}

static int keep_secrets(struct esc_rest_session *session, const struct fetched *latest,
			struct esc_buf *warnings, struct esc_str *text) {
	ESC_ARENA(arena);
	const struct esc_document *stored = esc_document_parse(&arena, ESC_STR(""), latest->text);
	if (!stored)
		return esc_fail_exhausted(session->err);
	struct latest_values values = { session->conn, { session->name, { latest->revision } } };
	struct esc_keep_secrets_args keeping = { .stored = latest->text,
						 .values = fetch_values,
						 .context = &values,
						 .has_imports = stored->import_count,
						 .warnings = warnings };
	return esc_keep_secrets_in_text(&session->scratch, &keeping, text, session->err);
}

/* The checks of what a save adds to the previous text, which the service does not make. All else
 * that is wrong is left for it to find. */
static int precheck(struct esc_rest_session *session, const struct esc_definition *definition,
		    struct esc_str previous) {
	if (definition->authorship == ESC_TEXT_STORED)
		return 0;
	ESC_ARENA(arena);
	const struct esc_document *before = esc_document_parse(&arena, definition->label, previous);
	const struct esc_document *after =
		esc_document_parse(&arena, definition->label, definition->text);
	if (!before || !after)
		return esc_fail_exhausted(session->err);
	struct esc_diagnostics diagnostics = { .arena = &arena };
	esc_check_additions(before, after, NULL, &diagnostics);
	return esc_report_checks(after, &diagnostics, session->request->diagnostics,
				 session->request->withheld, session->err);
}

/* A base names a revision, and the precondition is its ETag, so the latest is read first. */
static int save(struct esc_rest_session *session, const struct esc_definition *definition,
		struct esc_revision_id *result) {
	struct fetched latest;
	struct esc_str text = definition->text;
	esc_buf_done(session->request->diagnostics);
	int rc = fetch(session, &(struct esc_version){ 0 }, "", &latest);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = esc_refuse_truncated(latest.text, text, NULL, session->err);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = keep_secrets(session, &latest, session->request->diagnostics, &text);
	if (rc != 0)
		return rc;
	if (definition->expected)
		*result = (struct esc_revision_id){ definition->expected->id, latest.revision };
	struct esc_keep_states_args keeping = { .name = definition->label,
						.stored = latest.text,
						.warnings = session->request->diagnostics,
						.warns_of_none = definition->is_edited };
	bool keeps_states = !definition->replaces_state &&
			    esc_str_find(latest.text, ESC_STR("fn::rotate")) < latest.text.len;
	if (keeps_states)
		rc = esc_keep_states(&session->scratch, &keeping, &text, session->err);
	if (rc == 0 && definition->unless_unchanged && esc_str_eq(text, latest.text))
		return 0;
	if (rc == 0)
		rc = precheck(session, definition, latest.text);
	if (rc == 0 && definition->expected)
		rc = check_base(session, definition->expected, &latest);
	if (rc != 0)
		return rc;
	if (definition->check_only)
		return check_text(session, definition, text);
	return patch(session, definition, text,
		     definition->expected || keeps_states ? latest.etag : ESC_STR(""), result);
}

/* The result is known only for a save that has a base. */
int esc_rest_save(struct esc_rest_session *session, const struct esc_save_args *args,
		  struct esc_revision_id *result) {
	int rc = esc_refuse_empty_definition(&args->definition, session->err);
	return rc < 0 ? rc : save(session, &args->definition, result);
}

static int make_empty(struct esc_rest_session *session) {
	struct esc_name org = esc_name_ancestor(&session->name, ESC_ORG);
	struct esc_name project = esc_name_ancestor(&session->name, ESC_PROJECT);
	struct esc_rest_request rest_request = {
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
	return esc_rest_send(session, &rest_request, NULL);
}

int esc_rest_create(struct esc_rest_session *session, const struct esc_create_args *args) {
	const struct esc_name *name = &args->name;
	const struct esc_definition *definition = args->definition;
	if (name->level != ESC_ENV)
		return esc_fail(session->err, -ENOTSUP,
				"this service makes no empty %s; create an environment in it",
				esc_level_noun(name->level));
	int rc = definition ? precheck(session, definition, ESC_STR("")) : 0;
	size_t own_warnings = session->request->diagnostics->len;
	if (rc == 0 && definition)
		rc = check_text(session, definition, definition->text);
	if (rc == -ENOENT) { /* some services make the org with its first environment */
		esc_err_clear(session->err);
		rc = 0;
	}
	if (rc == 0)
		rc = make_empty(session);
	if (rc != 0 || !definition)
		return rc;
	session->request->diagnostics->len = own_warnings; /* the service will repeat its own */
	rc = patch(session, definition, definition->text, ESC_STR(""), NULL);
	return rc != 0 ? esc_fail(session->err, rc,
				  "%s was created, but saving its definition failed", name->text)
		       : 0;
}

static int edit_new(struct esc_rest_session *session, const struct esc_edit_args *args,
		    struct esc_edit_result *result) {
	struct esc_editing editing = { .text = ESC_STR(""), .arena = &session->scratch };
	int rc = esc_edit_apply(session->request, args, &editing, result);
	const struct esc_definition definition = esc_edit_definition(args, editing.text);
	const struct esc_create_args create = { .name = args->name, .definition = &definition };
	result->was_created = true;
	return rc < 0 ? rc : esc_rest_create(session, &create);
}

/* Reads the latest revision, applies the steps, and saves on that base, which `ret_base` takes. */
static int edit_once(struct esc_rest_session *session, const struct esc_edit_args *args,
		     struct esc_edit_result *result, uint32_t *ret_base) {
	ESC_ARENA(arena);
	ESC_BUF(errors);
	struct esc_stored stored;
	struct esc_definition_args latest = { .ref.name = args->name };
	int rc = ESC_CALL(session->conn, esc_definition_op, &latest, &stored, .arena = &arena,
			  .err = session->err);
	if (rc != 0)
		return rc;
	*ret_base = latest.ref.version.number = stored.env.revision;
	struct esc_editing editing = { .text = stored.text, .arena = &arena };
	struct esc_err cause = { 0 };
	int checked = esc_edit_needs_values(args)
			      ? ESC_CALL(session->conn, esc_check_op, &latest.ref, &editing.values,
					 .arena = &arena, .diagnostics = &errors, .err = &cause)
			      : 0;
	if (checked == ESC_OUTAGE)
		return esc_fail(session->err, checked, "nothing was saved: %s", cause.msg);
	if (checked != 0)
		editing.values = NULL;
	rc = esc_edit_apply(session->request, args, &editing, result);
	/* A step may fail for want of the values, so the user is told why there are none. */
	if (rc == -EINVAL && checked != 0)
		esc_buf_add(session->request->diagnostics, esc_buf_str(&errors));
	if (rc != 0)
		return rc == ESC_NO_CHANGE ? 0 : rc;
	struct esc_save_args save_args = { .name = args->name,
					   .definition = esc_edit_definition(args, editing.text) };
	save_args.definition.expected = &stored.env;
	esc_arena_done(&session->scratch); /* the replies of an earlier try */
	return esc_rest_save(session, &save_args, &(struct esc_revision_id){ 0 });
}

int esc_rest_edit(struct esc_rest_session *session, const struct esc_edit_args *args,
		  struct esc_edit_result *result) {
	int rc = args->unless_exists.level
			 ? ESC_CALL(session->conn, esc_exists_op, &args->unless_exists,
				    &result->is_ambiguous, .err = session->err)
			 : 0;
	bool exists = true;
	if (rc == 0 && !result->is_ambiguous && args->may_create)
		rc = esc_rest_exists(session, &args->name, &exists);
	if (rc != 0 || result->is_ambiguous)
		return rc;
	rc = exists ? -EEXIST : edit_new(session, args, result);
	if (rc != -EEXIST)
		return rc;
	result->was_created = false;
	struct esc_backoff backoff = { 0 };
	for (uint32_t base = 0, before = 0;; before = base) {
		esc_err_clear(session->err);
		rc = edit_once(session, args, result, &base);
		/* A conflict that no other save explains, such as a gate, would never end. */
		if (rc != -ESTALE || base == before || !esc_backoff_wait(&backoff))
			return rc;
	}
}

int esc_rest_rollback(struct esc_rest_session *session, const struct esc_rollback_args *args) {
	struct fetched old;
	int rc = fetch(session, &args->ref.version, "", &old);
	if (rc != 0)
		return rc;
	const struct esc_definition definition = { .label = esc_str_of(session->name.text),
						   .text = old.text,
						   .replaces_state = args->replaces_state,
						   .is_edited = true,
						   .authorship = ESC_TEXT_STORED };
	return save(session, &definition, &(struct esc_revision_id){ 0 });
}
