/* An environment as a whole: its creation and deletion, its definition and its settings. */
#include <inttypes.h>

#include "core/api/esc/handlers.h"

/* The TypeScript SDK takes one status alone: 200 up to 0.12, and 204 since. */
static int reply_empty(const struct esc_api_call *call, int outcome) {
	struct esc_str version, major, minor;
	uint32_t number = 0;
	if (!esc_api_is_sdk(call, "ts", &version))
		return outcome;
	esc_str_cut(version, '.', &major, &version);
	esc_str_cut(version, '.', &minor, &version);
	bool is_old = esc_str_is(major, "0") && esc_str_to_u32(minor, &number) && number <= 12;
	return is_old ? outcome : esc_api_no_content(call, outcome);
}

/* The environment that the body names, in the path's org. */
static int read_name(struct esc_api_call *call, const struct esc_value *body,
		     const char *usual_project, struct esc_name *ret) {
	const char *project = esc_api_text(call, body, "project");
	const char *name = esc_api_required_text(call, body, "name");
	*ret = esc_name_ancestor(&call->ref.name, ESC_ORG);
	int rc = call->error;
	if (rc == 0)
		rc = esc_name_append(ret, esc_str_of(project ? project : usual_project), call->err);
	return rc != 0 ? rc : esc_name_append(ret, esc_str_of(name), call->err);
}

int esc_api_create(struct esc_api_call *call) {
	struct esc_create_args args = { 0 };
	int rc = read_name(call, esc_api_body(call), ESC_DEFAULT_PROJECT, &args.name);
	if (rc == 0)
		rc = ESC_API_RUN(call, esc_create_op, &args, NULL);
	return reply_empty(call, rc);
}

int esc_api_clone(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	struct esc_clone_args args = { .from = call->ref.name };
	args.history = esc_api_bool(call, body, "preserveHistory");
	args.tags = esc_api_bool(call, body, "preserveRevisionTags");
	args.labels = esc_api_bool(call, body, "preserveEnvironmentTags");
	args.access = esc_api_bool(call, body, "preserveAccess");
	args.version.number = esc_api_number(call, body, "version");
	struct esc_name project = esc_name_ancestor(&args.from, ESC_PROJECT);
	int rc = read_name(call, body, esc_name_from(&project, ESC_PROJECT), &args.to);
	if (rc == 0)
		rc = ESC_API_RUN(call, esc_clone_op, &args, NULL);
	return esc_api_no_content(call, rc);
}

/* The service refuses a protected environment as it does anyone but its admin. */
static bool is_refused_as_protected(const struct esc_api_call *call) {
	struct esc_record record;
	struct esc_request request = call->request;
	request.err = NULL;
	return ESC_RUN(&request, esc_describe_op,
		       &(struct esc_describe_args){ .name = call->ref.name }, &record) == 0 &&
	       record.is_protected;
}

int esc_api_delete(struct esc_api_call *call) {
	int rc = ESC_API_RUN(call, esc_remove_op, &call->ref.name, NULL);
	return reply_empty(call, rc == -EPERM && is_refused_as_protected(call) ? -EEXIST : rc);
}

/* `"ID-REVISION"`, so that it fits no later environment of the same name. */
static struct esc_str entity_tag(const struct esc_revision_id *base, struct esc_arena *arena) {
	return esc_arena_printf(arena, "\"%s-%" PRIu32 "\"", ESC_ID_TEXT(&base->id),
				base->revision);
}

static void name_revision(const struct esc_api_call *call, const struct esc_revision_id *base) {
	esc_reply_header(call->http, "ETag", entity_tag(base, call->arena).ptr);
	esc_reply_header(call->http, "Pulumi-ESC-Revision",
			 esc_arena_printf(call->arena, "%" PRIu32, base->revision).ptr);
}

int esc_api_head(struct esc_api_call *call) {
	struct esc_record record;
	int rc = esc_api_describe(call, &record);
	if (rc == 0)
		name_revision(call, &(struct esc_revision_id){ record.id, record.latest });
	return rc;
}

static bool is_json(struct esc_str text) {
	ESC_ARENA(scratch);
	return esc_json_or_null(&scratch, text);
}

static int send_definition(struct esc_api_call *call, bool decrypt) {
	struct esc_stored stored;
	const struct esc_definition_args args = { .ref = call->ref, .decrypt = decrypt };
	int rc = ESC_API_RUN(call, esc_definition_op, &args, &stored);
	if (rc != 0)
		return rc;
	name_revision(call, &stored.env);
	call->http->content_type = "application/x-yaml";
	/* That SDK misreads a definition that is also valid JSON. The marker makes it YAML only. */
	if (esc_api_is_sdk(call, "ts", NULL) && is_json(stored.text))
		esc_buf_puts(&call->http->reply, "---\n");
	esc_buf_add(&call->http->reply, stored.text);
	return 0;
}

int esc_api_get(struct esc_api_call *call) {
	return send_definition(call, false);
}

int esc_api_decrypt(struct esc_api_call *call) {
	return send_definition(call, true);
}

/* `esc` sends its precondition in one header, and the documentation names another. */
static bool has_precondition(const struct esc_api_call *call, const struct esc_str *unless) {
	static const char *const names[] = { "etag", "if-match" };
	for (size_t i = 0; i < ESC_COUNT(names); i++) {
		struct esc_str tag = esc_fields_get(call->http->headers, names[i]);
		if (tag.len && !esc_str_is(tag, "*") && !(unless && esc_str_eq(tag, *unless)))
			return true;
	}
	return false;
}

/* The base to save on: the latest revision if the request names that, or else one that no
 * environment has. Any failure here is left for the save to meet and record. */
static struct esc_revision_id expected_base(const struct esc_api_call *call) {
	struct esc_record record;
	if (esc_api_describe(call, &record) != 0) {
		esc_err_clear(call->err);
		return (struct esc_revision_id){ 0 };
	}
	struct esc_revision_id latest = { record.id, record.latest };
	struct esc_str tag = entity_tag(&latest, call->arena);
	return has_precondition(call, &tag) ? (struct esc_revision_id){ 0 } : latest;
}

int esc_api_save(struct esc_api_call *call) {
	struct esc_revision_id expected, saved;
	struct esc_save_args args = { .name = call->ref.name,
				      .definition = { .label = esc_str_of(call->ref.name.text),
						      .text = call->http->body } };
	if (has_precondition(call, NULL)) {
		expected = expected_base(call);
		args.definition.expected = &expected;
	}
	int rc = ESC_API_RUN(call, esc_save_op, &args, &saved);
	if (rc != 0)
		return rc;
	name_revision(call, &saved);
	esc_out_open(call->reply, NULL, '{');
	esc_api_diagnostics(call);
	esc_out_close(call->reply, '}');
	return 0;
}

int esc_api_get_settings(struct esc_api_call *call) {
	struct esc_record record;
	int rc = esc_api_describe(call, &record);
	if (rc != 0)
		return rc;
	esc_out_open(call->reply, NULL, '{');
	esc_out_bool(call->reply, "deletionProtected", record.is_protected);
	if (record.history_readable)
		esc_out_bool(call->reply, "historyReadable", true);
	esc_out_close(call->reply, '}');
	return 0;
}

int esc_api_change_settings(struct esc_api_call *call) {
	const struct esc_value *body = esc_api_body(call);
	const struct esc_value *protect = esc_api_member(call, body, "deletionProtected", ESC_BOOL);
	const struct esc_value *share = esc_api_member(call, body, "historyReadable", ESC_BOOL);
	const struct esc_setting_args protection = { call->ref.name, esc_value_is_true(protect) };
	const struct esc_setting_args sharing = { call->ref.name, esc_value_is_true(share) };
	int rc = call->error;
	if (rc == 0 && protect)
		rc = ESC_API_RUN(call, esc_protect_op, &protection, NULL);
	if (rc == 0 && share)
		rc = ESC_API_RUN(call, esc_share_history_op, &sharing, NULL);
	return rc != 0 || protect || share ? rc : esc_api_describe(call, &(struct esc_record){ 0 });
}
