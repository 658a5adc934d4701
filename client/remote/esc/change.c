/* The changes that make no revision. */
#include <inttypes.h>

#include "client/remote/esc/ops.h"

int esc_rest_clone(struct esc_conn *conn, const struct esc_cloning *cloning, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), cloning->from, err);
	struct esc_name org = esc_name_ancestor(&cloning->from, ESC_ORG);
	struct esc_name other = esc_name_ancestor(&cloning->to, ESC_ORG);
	struct esc_name project = esc_name_ancestor(&cloning->to, ESC_PROJECT);
	if (!esc_name_eq(&org, &other))
		return esc_fail(err, -EXDEV, "this service clones only within one org");
	const struct esc_value *body = ESC_OBJECT_OF(
		&session.scratch,
		{ "project",
		  esc_rest_session_string(&session, esc_name_from(&project, ESC_PROJECT)) },
		{ "name", esc_rest_session_string(&session, esc_name_from(&cloning->to, ESC_ENV)) },
		{ "preserveHistory", esc_rest_session_bool(&session, cloning->history) },
		{ "preserveAccess", esc_rest_session_bool(&session, cloning->access) },
		{ "preserveEnvironmentTags", esc_rest_session_bool(&session, cloning->labels) },
		{ "preserveRevisionTags", esc_rest_session_bool(&session, cloning->tags) });
	return esc_rest_session_ask(
		&session,
		&(struct esc_rest_request){ .method = "POST",
					    .path = "/clone",
					    .json = body,
					    .diagnostics = cloning->diagnostics },
		NULL);
}

int esc_rest_remove(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	if (name->level != ESC_ENV)
		return esc_fail(err, -ENOTSUP, "this service deletes only environments");
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	return esc_rest_session_ask(
		&session, &(struct esc_rest_request){ .method = "DELETE", .conflict = -EPERM },
		NULL);
}

/* A deletion takes no precondition, so a save between the two requests is deleted too. */
int esc_rest_remove_empty(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	uint32_t latest = 0;
	int rc = name->level == ESC_ENV
			 ? esc_rest_resolve(&session, &(struct esc_version){ 0 }, &latest)
			 : esc_rest_exists(conn, name, err);
	ESC_ARENA(arena);
	struct esc_stored first = { 0 };
	if (rc == 0 && latest == 1)
		rc = ESC_ASK(conn, definition, &(struct esc_ref){ *name }, false, &arena, &first,
			     err);
	if (rc < 0)
		return rc;
	if (rc > 0 || latest > 1 || first.text.len)
		return esc_fail(err, -ENOTEMPTY, "%s is not empty", name->text);
	return latest ? esc_rest_remove(conn, name, err)
		      : esc_record_must_exist(&(struct esc_record){ .name = *name }, err);
}

int esc_rest_protect(struct esc_conn *conn, const struct esc_name *name, bool protect,
		     struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	const struct esc_value *body =
		ESC_OBJECT_OF(&session.scratch,
			      { "deletionProtected", esc_rest_session_bool(&session, protect) });
	return esc_rest_session_ask(&session,
				    &(struct esc_rest_request){ .method = "PATCH",
								.path = "/settings",
								.json = body,
								.is_idempotent = true },
				    NULL);
}

static const struct esc_value *label_of(struct esc_rest_session *session, const char *name,
					const struct esc_value *value) {
	return ESC_OBJECT_OF(&session->scratch, { "name", esc_rest_session_string(session, name) },
			     { "value", value });
}

int esc_rest_label(struct esc_conn *conn, const struct esc_name *name,
		   const struct esc_label_edit *edit, struct esc_err *err) {
	const char *old = edit->from ? edit->from : edit->to;
	/* To the API, an empty one means that nothing changes. */
	if (!old[0] || (edit->to && !edit->to[0]) || (edit->value && !edit->value[0]))
		return esc_fail(err, -EINVAL, "an environment tag needs a name and a value");
	ESC_REST_SESSION(session, esc_rest_link(conn), *name, err);
	struct esc_rest_request question = {
		.method = edit->to ? NULL : "DELETE",
		.path = ESC_REST_SESSION_TEXT(&session, "/tags/%s",
					      esc_rest_session_escape(&session, esc_str_of(old))),
		.wants_json = edit->to != NULL,
		.missing = ESC_REST_SESSION_TEXT(&session, "%s has no environment tag %s",
						 name->text, ESC_QUOTE_TEXT(old)),
	};
	struct esc_rest_answer answer;
	int rc = esc_rest_session_ask(&session, &question, &answer);
	const struct esc_value *given = esc_rest_session_string(&session, edit->value);
	if (rc == -ENOENT && !edit->from) {
		esc_err_clear(err);
		return esc_rest_session_ask(
			&session,
			&(struct esc_rest_request){ .method = "POST",
						    .path = "/tags",
						    .json = label_of(&session, old, given) },
			NULL);
	}
	if (rc != 0 || !edit->to)
		return rc;
	const struct esc_value *current = esc_field(answer.json, "value");
	question.method = "PATCH";
	question.json =
		ESC_OBJECT_OF(&session.scratch, { "currentTag", label_of(&session, NULL, current) },
			      { "newTag", label_of(&session, edit->to, given ? given : current) });
	return esc_rest_session_ask(&session, &question, NULL);
}

static int ask_about_tag(struct esc_rest_session *session, const struct esc_version *tag,
			 struct esc_rest_request question) {
	if (tag->number || esc_version_is_latest(tag))
		return esc_fail(
			session->err, tag->tag[0] ? -EPERM : -EINVAL,
			"please specify a name for the tagged version, other than \"" ESC_LATEST
			"\", as in REF@stable");
	question.path = ESC_REST_SESSION_TEXT(session, "/versions/tags/%s", tag->tag);
	question.missing = ESC_REST_SESSION_TEXT(session, "%s has no tag %s", session->name.text,
						 ESC_QUOTE_TEXT(tag->tag));
	return esc_rest_session_ask(session, &question, NULL);
}

static int move_tag(struct esc_rest_session *session, const struct esc_version *tag,
		    uint32_t revision) {
	const struct esc_value *body = ESC_OBJECT_OF(
		&session->scratch, { "revision", esc_rest_session_number(session, revision) });
	return ask_about_tag(session, tag,
			     (struct esc_rest_request){
				     .method = "PATCH", .json = body, .is_idempotent = true });
}

static int make_tag(struct esc_rest_session *session, const struct esc_version *tag,
		    uint32_t revision) {
	const struct esc_value *body = ESC_OBJECT_OF(
		&session->scratch, { "name", esc_rest_session_string(session, tag->tag) },
		{ "revision", esc_rest_session_number(session, revision) });
	const char *missing =
		esc_rest_session_no_version(session, &(struct esc_version){ revision });
	return esc_rest_session_ask(session,
				    &(struct esc_rest_request){ .method = "POST",
								.path = "/versions/tags",
								.json = body,
								.missing = missing },
				    NULL);
}

int esc_rest_tag(struct esc_conn *conn, const struct esc_ref *ref, const struct esc_version *target,
		 struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), ref->name, err);
	uint32_t revision;
	int rc = esc_rest_resolve(&session, target, &revision);
	if (rc != 0)
		return rc;
	rc = move_tag(&session, &ref->version, revision);
	if (rc != -ENOENT)
		return rc;
	esc_err_clear(err);
	rc = make_tag(&session, &ref->version, revision);
	if (rc != -EEXIST)
		return rc;
	/* Someone else has just made it, or the 404 was for the revision. */
	esc_err_clear(err);
	rc = move_tag(&session, &ref->version, revision);
	if (rc != -ENOENT)
		return rc;
	esc_err_clear(err);
	return esc_fail(err, rc, "%s",
			esc_rest_session_no_version(&session, &(struct esc_version){ revision }));
}

int esc_rest_untag(struct esc_conn *conn, const struct esc_ref *ref, struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), ref->name, err);
	return ask_about_tag(&session, &ref->version,
			     (struct esc_rest_request){ .method = "DELETE" });
}

static int retract_one(struct esc_rest_session *session, uint32_t revision, uint32_t replacement,
		       const char *reason) {
	struct esc_rest_request question = {
		.method = "POST",
		.path = ESC_REST_SESSION_TEXT(session, "/versions/%" PRIu32 "/retract", revision),
		.json = ESC_OBJECT_OF(
			&session->scratch,
			{ "replacement", esc_rest_session_number(session, replacement) },
			{ "reason", esc_rest_session_string(session, reason) }),
		.conflict = -EINVAL,
		.missing = esc_rest_session_no_version(session, &(struct esc_version){ revision })
	};
	return esc_rest_session_ask(session, &question, NULL);
}

/* The API retracts one at a time. After a failure, the same command goes on with the rest. */
static int retract_before(struct esc_conn *conn, struct esc_rest_session *session, uint32_t end,
			  uint32_t replacement, const char *reason) {
	struct esc_record record;
	uint32_t known;
	struct esc_history history;
	int rc = esc_rest_history(conn, &session->name, &session->scratch, &record, &history,
				  session->err);
	if (rc == 0)
		rc = esc_record_revision(&record, &(struct esc_version){ end }, &known,
					 session->err);
	if (rc != 0)
		return rc;
	if (replacement && replacement < end)
		return esc_fail(session->err, -EINVAL,
				"the replacement is among the revisions to retract");
	for (size_t i = 0; !replacement && i < history.count; i++)
		if (history.items[i].revision >= end &&
		    !esc_record_retraction(&record, history.items[i].revision))
			replacement = history.items[i].revision;
	for (size_t i = 0; rc == 0 && i < history.count && history.items[i].revision < end; i++)
		if (!esc_record_retraction(&record, history.items[i].revision))
			rc = retract_one(session, history.items[i].revision, replacement, reason);
	return rc;
}

int esc_rest_retract(struct esc_conn *conn, const struct esc_retracting *retracting,
		     struct esc_err *err) {
	ESC_REST_SESSION(session, esc_rest_link(conn), retracting->ref.name, err);
	uint32_t revision, replacement = 0;
	int rc = esc_rest_resolve(&session, &retracting->ref.version, &revision);
	if (rc == 0 && retracting->replacement)
		rc = esc_rest_resolve(&session, retracting->replacement, &replacement);
	if (rc != 0)
		return rc;
	return retracting->all_before
		       ? retract_before(conn, &session, revision, replacement, retracting->reason)
		       : retract_one(&session, revision, replacement, retracting->reason);
}
