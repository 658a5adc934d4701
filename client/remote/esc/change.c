/* The changes that make no revision. */
#include <inttypes.h>

#include "client/remote/esc/ops.h"

int esc_rest_clone(struct esc_rest_session *session, const struct esc_clone_args *args) {
	struct esc_name org = esc_name_ancestor(&args->from, ESC_ORG);
	struct esc_name other = esc_name_ancestor(&args->to, ESC_ORG);
	struct esc_name project = esc_name_ancestor(&args->to, ESC_PROJECT);
	if (!esc_name_eq(&org, &other))
		return esc_fail(session->err, -EXDEV, "this service clones only within one org");
	const struct esc_value *body = ESC_OBJECT_OF(
		&session->scratch,
		{ "project",
		  esc_rest_session_string(session, esc_name_from(&project, ESC_PROJECT)) },
		{ "name", esc_rest_session_string(session, esc_name_from(&args->to, ESC_ENV)) },
		{ "preserveHistory", esc_rest_session_bool(session, args->history) },
		{ "preserveAccess", esc_rest_session_bool(session, args->access) },
		{ "preserveEnvironmentTags", esc_rest_session_bool(session, args->labels) },
		{ "preserveRevisionTags", esc_rest_session_bool(session, args->tags) });
	return esc_rest_send(
		session,
		&(struct esc_rest_request){ .method = "POST",
					    .path = "/clone",
					    .json = body,
					    .diagnostics = session->request->diagnostics },
		NULL);
}

int esc_rest_remove(struct esc_rest_session *session, const struct esc_name *name) {
	if (name->level != ESC_ENV)
		return esc_fail(session->err, -ENOTSUP, "this service deletes only environments");
	return esc_rest_send(session,
			     &(struct esc_rest_request){ .method = "DELETE", .conflict = -EPERM },
			     NULL);
}

/* A deletion takes no precondition, so a save between the two requests is deleted too. */
int esc_rest_remove_empty(struct esc_rest_session *session, const struct esc_name *name) {
	uint32_t latest = 0;
	bool holds_some = false;
	int rc = name->level == ESC_ENV
			 ? esc_rest_resolve(session, &(struct esc_version){ 0 }, &latest)
			 : esc_rest_exists(session, name, &holds_some);

	struct esc_stored first = { 0 };
	if (rc == 0 && latest == 1)
		rc = esc_rest_definition(
			session, &(struct esc_definition_args){ .ref.name = *name }, &first);
	if (rc < 0)
		return rc;
	if (holds_some || latest > 1 || first.text.len)
		return esc_fail(session->err, -ENOTEMPTY, "%s is not empty", name->text);
	return latest ? esc_rest_remove(session, name)
		      : esc_record_must_exist(&(struct esc_record){ .name = *name }, session->err);
}

int esc_rest_protect(struct esc_rest_session *session, const struct esc_setting_args *args) {
	const struct esc_value *body =
		ESC_OBJECT_OF(&session->scratch,
			      { "deletionProtected", esc_rest_session_bool(session, args->value) });
	return esc_rest_send(session,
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

int esc_rest_label(struct esc_rest_session *session, const struct esc_label_args *edit) {
	const char *old = edit->from ? edit->from : edit->to;
	/* To the API, an empty one means that nothing changes. */
	if (!old[0] || (edit->to && !edit->to[0]) || (edit->value && !edit->value[0]))
		return esc_fail(session->err, -EINVAL,
				"an environment tag needs a name and a value");
	struct esc_rest_request rest_request = {
		.method = edit->to ? NULL : "DELETE",
		.path = ESC_REST_SESSION_TEXT(session, "/tags/%s",
					      esc_rest_session_escape(session, esc_str_of(old))),
		.wants_json = edit->to != NULL,
		.missing = ESC_REST_SESSION_TEXT(session, "%s has no environment tag %s",
						 session->name.text, ESC_QUOTE_TEXT(old)),
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	const struct esc_value *given = esc_rest_session_string(session, edit->value);
	if (rc == -ENOENT && !edit->from) {
		esc_err_clear(session->err);
		return esc_rest_send(
			session,
			&(struct esc_rest_request){ .method = "POST",
						    .path = "/tags",
						    .json = label_of(session, old, given) },
			NULL);
	}
	if (rc != 0 || !edit->to)
		return rc;
	const struct esc_value *current = esc_field(response.json, "value");
	rest_request.method = "PATCH";
	rest_request.json =
		ESC_OBJECT_OF(&session->scratch, { "currentTag", label_of(session, NULL, current) },
			      { "newTag", label_of(session, edit->to, given ? given : current) });
	return esc_rest_send(session, &rest_request, NULL);
}

static int send_tag_request(struct esc_rest_session *session, const struct esc_version *tag,
			    struct esc_rest_request rest_request) {
	if (tag->number || esc_version_is_latest(tag))
		return esc_fail(
			session->err, tag->tag[0] ? -EPERM : -EINVAL,
			"please specify a name for the tagged version, other than \"" ESC_LATEST
			"\", as in REF@stable");
	rest_request.path = ESC_REST_SESSION_TEXT(session, "/versions/tags/%s", tag->tag);
	rest_request.missing = ESC_REST_SESSION_TEXT(session, "%s has no tag %s",
						     session->name.text, ESC_QUOTE_TEXT(tag->tag));
	return esc_rest_send(session, &rest_request, NULL);
}

static int move_tag(struct esc_rest_session *session, const struct esc_version *tag,
		    uint32_t revision) {
	const struct esc_value *body = ESC_OBJECT_OF(
		&session->scratch, { "revision", esc_rest_session_number(session, revision) });
	return send_tag_request(session, tag,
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
	return esc_rest_send(session,
			     &(struct esc_rest_request){ .method = "POST",
							 .path = "/versions/tags",
							 .json = body,
							 .missing = missing },
			     NULL);
}

int esc_rest_tag(struct esc_rest_session *session, const struct esc_tag_args *args) {
	uint32_t revision;
	int rc = esc_rest_resolve(session, &args->target, &revision);
	if (rc != 0)
		return rc;
	rc = move_tag(session, &args->ref.version, revision);
	if (rc != -ENOENT)
		return rc;
	esc_err_clear(session->err);
	rc = make_tag(session, &args->ref.version, revision);
	if (rc != -EEXIST)
		return rc;
	/* Someone else has just made it, or the 404 was for the revision. */
	esc_err_clear(session->err);
	rc = move_tag(session, &args->ref.version, revision);
	if (rc != -ENOENT)
		return rc;
	esc_err_clear(session->err);
	return esc_fail(session->err, rc, "%s",
			esc_rest_session_no_version(session, &(struct esc_version){ revision }));
}

int esc_rest_untag(struct esc_rest_session *session, const struct esc_ref *ref) {
	return send_tag_request(session, &ref->version,
				(struct esc_rest_request){ .method = "DELETE" });
}

static int retract_one(struct esc_rest_session *session, uint32_t revision, uint32_t replacement,
		       const char *reason) {
	struct esc_rest_request rest_request = {
		.method = "POST",
		.path = ESC_REST_SESSION_TEXT(session, "/versions/%" PRIu32 "/retract", revision),
		.json = ESC_OBJECT_OF(
			&session->scratch,
			{ "replacement", esc_rest_session_number(session, replacement) },
			{ "reason", esc_rest_session_string(session, reason) }),
		.conflict = -EINVAL,
		.missing = esc_rest_session_no_version(session, &(struct esc_version){ revision })
	};
	return esc_rest_send(session, &rest_request, NULL);
}

/* The API retracts one at a time. After a failure, the same command goes on with the rest. */
static int retract_before(struct esc_rest_session *session, uint32_t end, uint32_t replacement,
			  const char *reason) {
	struct esc_history_result read = { 0 };
	uint32_t known;
	int rc = esc_rest_history(session, &session->name, &read);
	const struct esc_record record = read.record;
	const struct esc_history history = read.history;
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

int esc_rest_retract(struct esc_rest_session *session, const struct esc_retract_args *args) {
	uint32_t revision, replacement = 0;
	int rc = esc_rest_resolve(session, &args->ref.version, &revision);
	if (rc == 0 && args->replacement)
		rc = esc_rest_resolve(session, args->replacement, &replacement);
	if (rc != 0)
		return rc;
	return args->all_before ? retract_before(session, revision, replacement, args->reason)
				: retract_one(session, revision, replacement, args->reason);
}
