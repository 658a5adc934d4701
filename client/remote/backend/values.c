/* The values of a revision that the server evaluates. They are modelled as one call of a provider
 * named "session", which is no real provider: the leases already share a call among readers, renew
 * it, audit it, and serve its last result through an outage, and a session needs just that. */
#include <inttypes.h>

#include "client/remote/backend/remote.h"
#include "core/base/limits.h"
#include "core/service/eval/snapshot.h"

/* In the message of a failed request, what the server said follows the status in brackets. */
#define END_OF_STATUS "): "

/* Adds as many lines as a message holds. */
static void add_diagnostics(const struct esc_buf *diagnostics, struct esc_err *err) {
	ESC_BUF(text);
	esc_buf_puts(&text, err->msg);
	for (struct esc_str rest = esc_buf_str(diagnostics), line; rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		if (line.len && line.ptr[0] != ' ') /* and not a quotation of the source */
			esc_buf_printf(&text, "%s%.*s", text.len ? "; " : "", (int)line.len,
				       line.ptr);
	}
	esc_err_clear(err);
	esc_err_prefix(err, "%.*s", (int)text.len, esc_buf_str(&text).ptr);
}

/* A check calls no provider, so its diagnostics hold no vendor's text. */
static void explain_by_check(const struct esc_invocation *call, const struct esc_ref *ref,
			     struct esc_err *err) {
	ESC_BUF(diagnostics);
	int rc = ESC_CALL(esc_remote_of(call->service)->conn, esc_check_op, ref, NULL,
			  .diagnostics = &diagnostics, .deadline = call->deadline);
	if (rc == 0)
		esc_buf_puts(&diagnostics, "the provider failed at the service, or gave a result "
					   "that the definition cannot use");
	add_diagnostics(&diagnostics, err);
}

/* The server's message may hold a vendor's text, which it gave for the token's rights, and a
 * mount's readers may have fewer. This moves that message and the diagnostics to the call's
 * `vendor_error`, and leaves in `err` what every reader and the log may be told. */
static void split_error(const struct esc_invocation *call, const struct esc_ref *ref, int outcome,
			const struct esc_buf *diagnostics, struct esc_err *err) {
	struct esc_err *withheld = &call->vendor_error->text;
	char *end = strstr(err->msg, END_OF_STATUS);
	if (end) {
		esc_err_prefix(withheld, "%s", end + strlen(END_OF_STATUS));
		end[1] = '\0';
	}
	add_diagnostics(diagnostics, withheld);
	if (outcome == -EBADMSG)
		explain_by_check(call, ref, err);
}

/* The reader tries again anyway, and must then find the new record. */
static void invalidate_if_superseded(struct esc_service *service, const struct esc_ref *ref) {
	ESC_HELD(held);
	struct esc_err ignored = { 0 };
	if (esc_catalog_record(service, &ref->name, ESC_BLOCKING, &held, &ignored) == 0)
		(void)esc_remote_check_superseded(
			&(struct esc_revision){ .service = service,
						.record = held->content,
						.number = ref->version.number },
			&ignored);
}

static int open_session(struct esc_invocation *call, struct esc_err *err) {
	struct esc_ref ref = { call->declarer.name };
	struct esc_open_result opened = { 0 };
	ESC_BUF(diagnostics);
	call->reuse = ESC_REUSE_UP_TO_TTL;
	int rc = esc_version_parse(call->inputs->text, &ref.version, err);
	if (rc == 0)
		rc = ESC_CALL(esc_remote_of(call->service)->conn, esc_open_op,
			      &(struct esc_open_args){ .ref = ref }, &opened, .arena = call->arena,
			      .diagnostics = &diagnostics, .deadline = call->deadline, .err = err);
	if (rc == 0) {
		call->value = opened.value;
		call->expires = opened.expires;
	}
	if (rc == -EACCES)
		invalidate_if_superseded(call->service, &ref);
	if (rc == 0)
		rc = esc_remote_confirm(call->service, &ref.name, &call->declarer.id,
					call->deadline, err);
	if (rc < 0)
		split_error(call, &ref, rc, &diagnostics, err);
	else if (call->value->kind != ESC_OBJECT)
		return esc_fail(err, -EPROTO, "the service's values are not an object");
	return rc;
}

static const struct esc_provider session = { .name = "session", .open = open_session };

/* The same value, but all that is unknown in it waits for the call. */
static const struct esc_value *wait_for_call(const struct esc_value *value,
					     const struct esc_call *call, struct esc_arena *arena) {
	if (!value || !(value->flags & ESC_HOLDS_UNKNOWN))
		return value;
	const struct esc_value_builder builder = { .arena = arena,
						   .place = value->place,
						   .flags = value->flags & ESC_HIDES_KEYS };
	if (value->kind == ESC_UNKNOWN)
		return esc_make_unknown(
			&builder,
			(struct esc_unknown){
				.types = value->unknown->types,
				.call = call,
				.outline = wait_for_call(value->unknown->outline, call, arena) });
	if (value->kind == ESC_ARRAY) {
		const struct esc_value **items =
			ESC_NEW(arena, const struct esc_value *, value->count);
		for (size_t i = 0; items && i < value->count; i++)
			items[i] = wait_for_call(value->items[i], call, arena);
		return esc_make_array(&builder, items, value->count);
	}
	struct esc_member *members = ESC_NEW(arena, struct esc_member, value->count);
	for (size_t i = 0; members && i < value->count; i++)
		members[i] =
			(struct esc_member){ value->members[i].key,
					     wait_for_call(value->members[i].value, call, arena) };
	return esc_make_sorted_object(&builder, members, value->count,
				      wait_for_call(value->rest, call, arena));
}

/* Finds the static values, which need no session but can be cached only with a change feed.
 * Returns 1 if the check finds errors or is refused; the session then decides. */
static int static_values(const struct esc_revision *revision, struct esc_arena *arena,
			 const struct esc_value **ret, struct esc_err *err) {
	const struct esc_value_builder builder = { .arena = arena };
	*ret = esc_make_sorted_object(
		&builder, esc_empty_object.members, 0,
		esc_make_unknown(&builder, (struct esc_unknown){ .types = ESC_TYPE(ESC_OBJECT) }));
	if (revision->service->backend->poll_ttl)
		return 0;
	struct esc_ref ref = { revision->record->name, { revision->number } };
	const struct esc_value *checked = NULL;
	/* A reader is waiting, so this gets no longer than a session does. */
	const struct esc_deadline deadline = { esc_clock_monotonic() +
					       ESC_CALL_SECONDS_MAX * ESC_SECOND };
	int rc = ESC_CALL(esc_remote_of(revision->service)->conn, esc_check_op, &ref, &checked,
			  .arena = arena, .deadline = deadline, .err = err);
	if (rc == 0)
		rc = esc_remote_confirm(revision->service, &ref.name, &revision->record->id,
					(struct esc_deadline){ 0 }, err);
	if (rc == 0 && checked->kind == ESC_OBJECT)
		*ret = checked;
	if (rc != -EBADMSG && rc != -EACCES)
		return rc;
	esc_err_clear(err);
	return 1;
}

/* The call's state, whose change ends the session: who may open the revision, and the latest
 * revision, since a pinned one takes the live state of its rotators. When polling, only the
 * session's lifetime ends it. */
static const struct esc_value *state_of(const struct esc_revision *revision,
					struct esc_arena *arena) {
	const struct esc_record *record = revision->record;
	if (revision->service->backend->poll_ttl)
		return &esc_null;
	return esc_make_string(&(struct esc_value_builder){ .arena = arena },
			       esc_arena_printf(arena, "%" PRIu32 " %d", record->latest,
						esc_revision_takes_rwx(record, revision->number)));
}

struct session_program {
	struct esc_program program;
	struct esc_call call;
	struct esc_origin origin;
	struct esc_text source;
	struct esc_place place;
};

static int make_snapshot(const struct esc_revision *revision, struct esc_arena *arena,
			 struct esc_snapshot *ret, struct esc_err *err) {
	const struct esc_record *record = revision->record;
	const struct esc_value *known = NULL;
	struct session_program *it = ESC_NEW(arena, struct session_program, 1);
	int rc = it ? static_values(revision, arena, &known, err) : esc_fail_memory(err);
	if (rc < 0)
		return rc;
	struct esc_str number = esc_arena_printf(arena, "%" PRIu32, revision->number);
	it->origin = (struct esc_origin){ .name = record->name,
					  .id = record->id,
					  .flushed = record->flushed };
	it->source.name = esc_str_of(it->origin.name.text);
	it->place = esc_text_start(&it->source);
	it->call = (struct esc_call){
		.key = number,
		.operation = ESC_OPEN_PROVIDER,
		.provider = esc_str_of(session.name),
		.module = &it->program.request.root,
		.place = &it->place,
		.inputs = esc_make_string(&(struct esc_value_builder){ .arena = arena }, number),
		.state = state_of(revision, arena)
	};
	it->program.request.root.origin = &it->origin;
	it->program.shortcut =
		(struct esc_shortcut){ .call = &it->call,
				       .provider = &session,
				       .before = wait_for_call(known, &it->call, arena) };
	*ret = (struct esc_snapshot){ .root = it->program.shortcut.before,
				      .subjects = { &it->origin.id, 1 },
				      .modified = record->modified,
				      .program = &it->program,
				      .is_refused = rc,
				      .is_unchecked = true };
	return arena->exhausted ? esc_fail_exhausted(err) : 0;
}

static int make_refusal(const struct esc_revision *revision, struct esc_arena *arena,
			struct esc_snapshot *ret, struct esc_err *err) {
	ESC_BUF(errors);
	(void)esc_revision_explain(revision, -EACCES, NULL, &errors, err);
	esc_service_report(revision->service, err);
	esc_err_clear(err);
	struct esc_id *id = ESC_NEW(arena, struct esc_id, 1);
	if (!id)
		return esc_fail_memory(err);
	*id = revision->record->id;
	*ret = (struct esc_snapshot){ .errors = esc_buf_to_arena(&errors, arena),
				      .subjects = { id, 1 },
				      .modified = revision->record->modified,
				      .is_refused = true };
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_remote_snapshot(const struct esc_revision *revision, struct esc_cached *item,
			struct esc_err *err) {
	struct esc_snapshot *snapshot = item->content =
		ESC_NEW(&item->arena, struct esc_snapshot, 1);
	if (!snapshot)
		return esc_fail_memory(err);
	bool is_volatile = false;
	int rc = esc_remote_check_grants(revision, &is_volatile, err);
	if (rc == 0 || rc == -EACCES)
		rc = (rc == 0 ? make_snapshot : make_refusal)(revision, &item->arena, snapshot,
							      err);
	if (rc == 0 && is_volatile)
		item->expires = esc_clock_monotonic() + ESC_VOLATILE_LIFETIME;
	return rc == 0 && snapshot->is_refused ? esc_remote_check_superseded(revision, err) : rc;
}
