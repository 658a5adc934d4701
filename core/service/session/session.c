#include "core/format/redact.h"
#include "core/format/variables.h"
#include "core/service/audit/audit.h"
#include "core/service/session/table.h"

/* More takes too long to write out for a caller in a hurry. Each node gets a trace, however light.
 */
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

int esc_session_open(struct esc_service *service, struct esc_sessions *sessions,
		     const struct esc_caller *caller, const struct esc_open_request *request,
		     struct esc_str *ret_id, struct esc_err *err) {
	ESC_SESSION(session);
	int rc = esc_session_new(&session, err);
	if (rc != 0)
		return rc;
	struct esc_open_request own = *request;
	int64_t wanted = request->wish.lifetime;
	own.wish.lifetime = wanted ? ESC_MIN(wanted, ESC_SESSION_LONGEST) : ESC_SESSION_DEFAULT;
	own.arena = &session->arena;
	rc = esc_open(service, caller, &own, &session->opened, err);
	if (rc != 0)
		return rc;
	session->uid = caller->uid;
	session->ref = *request->ref;
	/* The time of day may be set back, which must give a credential no longer life. */
	if (session->opened.expires)
		own.wish.lifetime =
			ESC_MIN(own.wish.lifetime, session->opened.expires - esc_clock_wall());
	session->ends = esc_clock_steady() + own.wish.lifetime;
	*ret_id = esc_arena_copy(request->arena, esc_str_of(session->id));
	return request->arena->exhausted ? esc_fail_memory(err)
					 : esc_sessions_add(sessions, session, err);
}

static bool reaches_variables(struct esc_path path) {
	return !path.count || esc_str_is(path.steps[0].key, esc_variable_section(false)) ||
	       esc_str_is(path.steps[0].key, esc_variable_section(true));
}

static int find_property(const struct esc_session *session,
			 const struct esc_session_reading *reading, const struct esc_value **ret,
			 struct esc_err *err) {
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
static struct esc_str public_part(const struct esc_value *value,
				  const struct esc_session_reading *reading) {
	struct esc_path path;
	if (esc_path_parse(reading->arena, reading->property, &path, &(struct esc_err){ 0 }) != 0)
		return ESC_STR("");
	ESC_BUF(text);
	for (size_t i = 0; value && i + 1 < path.count; i++) {
		esc_step_write(&text, path.steps[i]);
		value = esc_value_at(reading->arena, value, (struct esc_path){ &path.steps[i], 1 });
		if (!value || value->flags & ESC_HIDES_KEYS)
			return esc_buf_keep(&text, reading->arena);
	}
	return reading->property;
}

static int audit_read(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_session *session, const struct esc_session_reading *reading,
		      int outcome, struct esc_err *err) {
	struct esc_event event = esc_event_of(
		caller, "read", esc_ref_path(&session->ref, "", reading->arena), outcome);
	struct esc_quoted property = esc_quote(public_part(session->opened.value, reading));
	event.revision = session->opened.base.revision;
	event.subjects = session->opened.subjects;
	event.detail = esc_str_of(outcome == 0 && reading->property.len ? property.text : "");
	return esc_audit_outcome(service, caller, &event, outcome, err);
}

static void let_go(void *session) {
	esc_session_release(&(struct esc_session *){ session });
}

int esc_session_read(struct esc_service *service, struct esc_sessions *sessions,
		     const struct esc_caller *caller, const struct esc_session_reading *reading,
		     const struct esc_value **ret, struct esc_err *err) {
	ESC_SESSION(session);
	session = esc_sessions_find(sessions, caller->uid, reading->id);
	if (!session || !esc_name_eq(&session->ref.name, reading->name))
		return esc_fail(err, -ENOENT,
				"there is no such session, or it has ended; open again");
	const struct esc_value *value = NULL;
	int rc = esc_opened_check(service, caller, &session->ref, &session->opened, err);
	if (rc == -ENOENT && !caller->is_nonblocking)
		esc_sessions_drop(sessions, session);
	if (rc == 0)
		rc = find_property(session, reading, &value, err);
	if (rc == 0 && caller->is_nonblocking && !is_quick_to_write(value))
		rc = ESC_WOULD_BLOCK;
	rc = audit_read(service, caller, session, reading, rc, err);
	if (rc != 0)
		return rc;
	if (!esc_arena_borrow(reading->arena, session, let_go))
		return esc_fail_memory(err);
	session = NULL;
	*ret = value;
	return 0;
}
