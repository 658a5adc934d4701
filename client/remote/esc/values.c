/* Evaluating, and taking the values out of their envelopes. */
#include <inttypes.h>

#include "client/remote/esc/ops.h"

#define LIFETIME (7200 * ESC_SECOND)
#define LIFETIME_MIN (300 * ESC_SECOND)

struct reader {
	struct esc_rest_session *session;
	struct esc_arena *arena;
	struct esc_map sources; /* by name, as the reply has it */
	int64_t now, expires;
	bool is_malformed;
};

static struct esc_position position_at(const struct esc_value *range, const char *end) {
	const struct esc_value *at = esc_field(range, end);
	return (struct esc_position){ .line = esc_rest_number(at, "line"),
				      .column = esc_rest_number(at, "column"),
				      .byte = esc_rest_number(at, "byte") };
}

static const struct esc_text *source_of(struct reader *reader, const struct esc_value *range) {
	struct esc_str name = esc_field_text(range, "environment");
	struct esc_text *source = name.len ? esc_map_get(&reader->sources, name) : NULL;
	if (source || !name.len)
		return source;
	source = ESC_NEW(reader->arena, struct esc_text, 1);
	if (!source)
		return NULL;
	*source = (struct esc_text){ .name = esc_rest_line(reader->arena, range, "environment"),
				     .text = ESC_STR("") };
	reader->arena->exhausted |= esc_map_put(&reader->sources, name, source) < 0;
	return source;
}

/* Of a trace only the place is kept: its `base` may hold secrets that the result hides. */
static const struct esc_place *place_of(struct reader *reader, const struct esc_value *envelope) {
	const struct esc_value *range = esc_field(envelope, "trace.def");
	struct esc_place *place = range ? ESC_NEW(reader->arena, struct esc_place, 1) : NULL;
	if (place)
		*place = (struct esc_place){ .source = source_of(reader, range),
					     .begin = position_at(range, "begin"),
					     .end = position_at(range, "end") };
	return place;
}

/* A login that tells when it ends has that beside its secret. A time that has passed is data. */
static void update_expiry(struct reader *reader, const struct esc_value *object) {
	static const char *const keys[] = { "expiry", "expiration", "expiresAt" };
	for (size_t i = 0; (object->flags & ESC_HOLDS_SECRET) && i < ESC_COUNT(keys); i++) {
		int64_t time;
		if (esc_field_time(object, keys[i], &time) && time > reader->now)
			reader->expires = ESC_MIN(reader->expires, time);
	}
}

static const struct esc_value *unwrap(struct reader *reader, const struct esc_value *envelope);

static const struct esc_value *unwrap_object(struct reader *reader,
					     const struct esc_value_builder *builder,
					     const struct esc_value *wrapped) {
	struct esc_member *members = ESC_NEW(reader->arena, struct esc_member, wrapped->count);
	for (size_t i = 0; members && i < wrapped->count; i++)
		members[i] =
			(struct esc_member){ esc_arena_copy(reader->arena, wrapped->members[i].key),
					     unwrap(reader, wrapped->members[i].value) };
	const struct esc_value *object =
		esc_make_sorted_object(builder, members, wrapped->count, NULL);
	update_expiry(reader, object);
	return object;
}

static const struct esc_value *unwrap(struct reader *reader, const struct esc_value *envelope) {
	const struct esc_value *value = esc_field(envelope, "value");
	const struct esc_value_builder builder = {
		.arena = reader->arena,
		.place = place_of(reader, envelope),
		.flags = esc_value_is_true(esc_field(envelope, "secret")) ? ESC_SECRET : 0
	};
	reader->is_malformed |= envelope->kind != ESC_OBJECT;
	if (esc_value_is_true(esc_field(envelope, "unknown")))
		return esc_make_unknown(&builder, (struct esc_unknown){ .types = ESC_ANY_TYPE });
	if (!value)
		return esc_make_scalar(&builder, ESC_NULL, ESC_STR(""));
	if (value->kind == ESC_OBJECT)
		return unwrap_object(reader, &builder, value);
	if (value->kind != ESC_ARRAY)
		return esc_make_scalar(&builder, value->kind,
				       esc_arena_copy(reader->arena, value->text));
	const struct esc_value **items =
		ESC_NEW(reader->arena, const struct esc_value *, value->count);
	for (size_t i = 0; items && i < value->count; i++)
		items[i] = unwrap(reader, value->items[i]);
	return esc_make_array(&builder, items, value->count);
}

static int read_environment(struct reader *reader, const struct esc_value *reply,
			    const struct esc_value **ret) {
	const struct esc_value *properties = esc_field(reply, "properties");
	if (reply->kind != ESC_OBJECT || (properties && properties->kind != ESC_OBJECT))
		return esc_rest_malformed(reader->session, "values");
	*ret = unwrap_object(reader, &(struct esc_value_builder){ .arena = reader->arena },
			     properties ? properties : &esc_empty_object);
	esc_map_done(&reader->sources);
	if (reader->arena->exhausted)
		return esc_fail_memory(reader->session->err);
	return reader->is_malformed ? esc_rest_malformed(reader->session, "values") : 0;
}

/* An open runs providers, and each try at it may make credentials, so it is not repeated. */
static int post(struct esc_rest_session *session, const struct esc_version *version,
		const char *action, struct esc_buf *diagnostics, const struct esc_value **ret) {
	bool is_open = esc_str_starts(esc_str_of(action), "open");
	struct esc_rest_request rest_request = {
		.method = "POST",
		.path = ESC_REST_SESSION_TEXT(session, "%s/%s",
					      esc_rest_session_version(session, version), action),
		.is_idempotent = !is_open,
		.is_sent_once = is_open,
		.wants_json = true,
		.conflict = -EREMOTEIO,
		.missing = esc_rest_session_no_version(session, version),
		.diagnostics = diagnostics,
	};
	struct esc_rest_response response;
	int rc = esc_rest_send(session, &rest_request, &response);
	*ret = response.json;
	return rc;
}

/* A token may be allowed the environment and not its versions. The latest is then evaluated without
 * its number, if it is the latest both before and after. */
static int evaluate(struct esc_rest_session *session, const struct esc_version *version,
		    const char *action, struct esc_buf *diagnostics, const struct esc_value **ret) {
	if (!session->deadline.at)
		session->deadline.at = esc_clock_monotonic() + ESC_REST_OPEN_TIMEOUT;
	int rc = post(session, version, action, diagnostics, ret);
	if (rc != -EACCES || !esc_rest_is_latest(session, version))
		return rc;
	esc_err_clear(session->err);
	rc = post(session, &(struct esc_version){ 0 }, action, diagnostics, ret);
	if (rc != 0 || esc_rest_is_latest(session, version))
		return rc;
	return esc_fail(session->err, ESC_OUTAGE, "%s changed while it was being read; try again",
			session->name.text);
}

static int read_session(struct esc_rest_session *session, const struct esc_value *opened,
			const struct esc_value **ret) {
	struct esc_str id = esc_field_text(opened, "id");
	if (!id.len)
		return esc_rest_malformed(session, "session");
	int rc = esc_rest_session_get(
		session,
		ESC_REST_SESSION_TEXT(session, "/open/%s", esc_rest_session_escape(session, id)),
		ret);
	if (rc != -ENOENT)
		return rc;
	esc_err_clear(session->err);
	return esc_fail(session->err, ESC_OUTAGE, "%s lost the session of %s before it was read",
			session->endpoint->address, session->name.text);
}

/* Twice the time of reuse, since what expires is reused for half of its life. */
static int64_t default_lifetime(const struct esc_conn *conn) {
	return conn->reuse_time ? ESC_MAX(2 * ESC_MIN(conn->reuse_time, LIFETIME / 2), LIFETIME_MIN)
				: LIFETIME;
}

int esc_rest_open(struct esc_rest_session *session, const struct esc_open_args *args,
		  struct esc_open_result *result) {

	int64_t now = esc_clock_wall();
	int64_t lifetime =
		ESC_MIN(args->lifetime ? args->lifetime : default_lifetime(session->conn),
			INT64_MAX / 2 - now);
	int64_t seconds = (lifetime + ESC_SECOND - 1) / ESC_SECOND;
	struct reader reader = { .session = session,
				 .arena = session->request->arena,
				 .now = now,
				 .expires = now + lifetime };
	const struct esc_value *reply;
	int rc = evaluate(
		session, &args->ref.version,
		ESC_REST_SESSION_TEXT(session, "open?duration=%" PRId64 "h%" PRId64 "m%" PRId64 "s",
				      seconds / 3600, seconds / 60 % 60, seconds % 60),
		session->request->diagnostics, &reply);
	if (rc == 0)
		rc = read_session(session, reply, &reply);
	if (rc == 0)
		rc = read_environment(&reader, reply, &result->value);
	if (rc == 0 && (result->value->flags & ESC_HOLDS_UNKNOWN))
		return esc_fail(session->err, -EPROTO, "%s left values of %s unknown",
				session->endpoint->address, session->name.text);
	result->expires = reader.expires;
	return rc;
}

int esc_rest_check(struct esc_rest_session *session, const struct esc_ref *ref,
		   const struct esc_value **ret) {
	const struct esc_value *reply;
	int rc = evaluate(session, &ref->version, "check?showSecrets=true",
			  session->request->diagnostics, &reply);
	return rc != 0 ? rc
		       : read_environment(&(struct reader){ .session = session,
							    .arena = session->request->arena },
					  reply, ret);
}
