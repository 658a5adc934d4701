#include "core/service/session/session.h"

#include "core/format/redact.h"
#include "core/format/variables.h"
#include "core/service/audit/audit.h"

/* A larger value takes too long to write out on the event loop. Each node gets a trace, however
 * light. */
enum {
	NONBLOCKING_WEIGHT_MAX = 8 * 1024,
	NONBLOCKING_NODES_MAX = 128,
};

static size_t count_nodes(const struct esc_value *value) {
	size_t count = 1;
	for (size_t i = 0; esc_value_is_container(value) && i < value->count; i++)
		count += count_nodes(esc_value_child(value, i));
	return count;
}

static bool is_quick_to_write(const struct esc_value *value) {
	return value->weight <= NONBLOCKING_WEIGHT_MAX &&
	       count_nodes(value) <= NONBLOCKING_NODES_MAX;
}

static int open_session(struct esc_request *request, const struct esc_open_session_args *args,
			struct esc_str *ret_id) {
	ESC_SESSION(session);
	int rc = esc_session_new(&session, request->err);
	if (rc != 0)
		return rc;
	struct esc_evaluate_args evaluate = args->evaluate;
	int64_t lifetime = evaluate.open.lifetime;
	lifetime = lifetime ? ESC_MIN(lifetime, ESC_SESSION_LONGEST) : ESC_SESSION_DEFAULT;
	evaluate.open.lifetime = lifetime;
	struct esc_request in_session = *request;
	in_session.arena = &session->arena;
	rc = esc_open(&in_session, &evaluate, &session->opened);
	if (rc != 0)
		return rc;
	session->uid = request->caller->uid;
	session->ref = evaluate.open.ref;
	/* The time of day may be set back, which must give a credential no longer life. */
	if (session->opened.expires)
		lifetime = ESC_MIN(lifetime, session->opened.expires - esc_clock_wall());
	session->ends = esc_clock_monotonic() + lifetime;
	*ret_id = esc_arena_copy(request->arena, esc_str_of(session->id));
	return request->arena->exhausted ? esc_fail_memory(request->err)
					 : esc_sessions_add(args->sessions, session, request->err);
}

ESC_DEFINE_LOCAL_OP(esc_open_session_op, "open-session", ESC_OP_ON_NAME, open_session);

struct reading {
	struct esc_str property;
	struct esc_arena *arena;
};

static bool reaches_variables(struct esc_path path) {
	return !path.count || esc_str_is(path.steps[0].key, esc_variable_section(false)) ||
	       esc_str_is(path.steps[0].key, esc_variable_section(true));
}

static int find_property(const struct esc_session *session, const struct reading *reading,
			 const struct esc_value **ret, struct esc_err *err) {
	struct esc_path path;
	int rc = esc_path_parse(reading->arena, reading->property, &path, err);
	/* Pulumi's clients apply the variables, and cannot know who owns an import. */
	if (rc == 0 && reaches_variables(path))
		rc = esc_variables_check_root(session->opened.value, err);
	if (rc != 0)
		return rc;
	*ret = esc_value_at(reading->arena, session->opened.value, path);
	if (reading->arena->exhausted)
		return esc_fail_memory(err);
	return *ret ? 0
		    : esc_fail(err, -ENOENT, "there is no property %s",
			       ESC_QUOTE(reading->property));
}

/* The property up to its first secret object, since the keys inside that are a part of the secret.
 */
static struct esc_str public_part(const struct esc_value *value, const struct reading *reading) {
	struct esc_path path;
	if (esc_path_parse(reading->arena, reading->property, &path, &(struct esc_err){ 0 }) != 0)
		return ESC_STR("");
	ESC_BUF(text);
	for (size_t i = 0; value && i + 1 < path.count; i++) {
		esc_step_write(&text, path.steps[i]);
		value = esc_value_at(reading->arena, value, (struct esc_path){ &path.steps[i], 1 });
		if (!value || value->flags & ESC_HIDES_KEYS)
			return esc_buf_to_arena(&text, reading->arena);
	}
	return reading->property;
}

static int audit_read(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_session *session, const struct reading *reading, int outcome,
		      struct esc_err *err) {
	struct esc_event event = esc_event_of(
		caller, "read", esc_ref_path(&session->ref, "", reading->arena), outcome);
	struct esc_quoted property = esc_quote(public_part(session->opened.value, reading));
	event.revision = session->opened.env.revision;
	event.subjects = session->opened.subjects;
	event.detail = esc_str_of(outcome == 0 && reading->property.len ? property.text : "");
	return esc_audit_outcome(service, caller, &event, outcome, err);
}

static void release_cleanup(void *session) {
	esc_session_release(&(struct esc_session *){ session });
}

static int read_session(struct esc_request *request, const struct esc_read_session_args *args,
			const struct esc_value **ret) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_err *err = request->err;
	const struct reading *reading = &(struct reading){ args->property, request->arena };
	ESC_SESSION(session);
	session = esc_sessions_find(args->sessions, caller->uid, args->id);
	if (!session || !esc_name_eq(&session->ref.name, &args->name))
		return esc_fail(err, -ENOENT,
				"there is no such session, or it has ended; open again");
	const struct esc_value *value = NULL;
	int rc = esc_opened_check(service, caller, &session->ref, &session->opened, err);
	if (rc == -ENOENT && !caller->is_nonblocking)
		esc_sessions_drop(args->sessions, session);
	if (rc == 0)
		rc = find_property(session, reading, &value, err);
	if (rc == 0 && caller->is_nonblocking && !is_quick_to_write(value))
		rc = ESC_WOULD_BLOCK;
	rc = audit_read(service, caller, session, reading, rc, err);
	if (rc != 0)
		return rc;
	if (!esc_arena_add_cleanup(reading->arena, session, release_cleanup))
		return esc_fail_memory(err);
	session = NULL;
	*ret = value;
	return 0;
}

ESC_DEFINE_LOCAL_OP(esc_read_session_op, "read-session", ESC_OP_ON_NAME, read_session);
