#include "core/api/esc/routes.h"

#include "core/api/esc/handlers.h"

#define ALL "api/esc/environments"
#define ORG ALL "/:name"
#define ENV ORG "/:name/:name"
#define VERSION ENV "/versions/:version"

#define LISTING "organization continuationToken maxResults"
/* There are no stacks, so the last changes nothing. */
#define REFERRERS "count continuationToken allRevisions latestStackVersionOnly"
#define CLONING                                                                                    \
	"project name version preserveHistory preserveAccess preserveEnvironmentTags "             \
	"preserveRevisionTags"
#define RELABELLING "currentTag currentTag.name currentTag.value newTag newTag.name newTag.value"
#define TIMING                                                                                     \
	"scheduleCron scheduleOnce secretRotationRequest secretRotationRequest.environmentPath"
#define EVENTS "startTime endTime eventFilter userFilter continuationToken"

/* The first match wins, so a literal part comes before a placeholder in its position. `:name` goes
 * one level down, and `*` stands for the rest of a path, which may be nothing. */
static const struct route {
	const char *method; /* NULL for any */
	const char *pattern;
	esc_api_route *answer;
	struct esc_api_inputs inputs;
	const char *unsupported; /* in place of an answer: what escfs does not have */
	bool allows_nonblocking;
} routes[] = {
	{ "POST",
	  ORG "/yaml/open",
	  esc_api_open,
	  { .query = "duration", .takes_definition = true } },
	{ "GET", ORG "/yaml/open/:item", esc_api_read, { .query = "property" } },
	{ "POST",
	  ORG "/yaml/check",
	  esc_api_check,
	  { .query = "showSecrets", .takes_definition = true } },

	{ NULL, ENV "/open/request/*", .unsupported = "approvals, so an open needs no request" },
	{ "POST", ENV "/open", esc_api_open, { .query = "duration" }, .allows_nonblocking = true },
	{ "GET",
	  ENV "/open/:item",
	  esc_api_read,
	  { .query = "property" },
	  .allows_nonblocking = true },
	{ "POST", ENV "/check", esc_api_check, { .query = "showSecrets" } },

	{ "GET", ALL, esc_api_list_environments, { .query = LISTING } },
	{ "GET", ORG, esc_api_list_environments, { .query = LISTING } },
	{ "POST", ORG, esc_api_create, { .members = "project name" } },
	{ "GET", ENV, esc_api_get },
	{ "HEAD", ENV, esc_api_head },
	{ "PATCH", ENV, esc_api_save, { .takes_definition = true, .takes_precondition = true } },
	{ "DELETE", ENV, esc_api_delete },
	{ "GET", ENV "/decrypt", esc_api_decrypt },
	{ "POST", ENV "/clone", esc_api_clone, { .members = CLONING } },
	{ "GET", ENV "/referrers", esc_api_list_referrers, { .query = REFERRERS } },
	{ "GET", ENV "/settings", esc_api_get_settings },
	{ "PATCH",
	  ENV "/settings",
	  esc_api_change_settings,
	  { .members = "deletionProtected historyReadable" } },

	{ "GET", ENV "/versions", esc_api_list_revisions, { .query = "before count" } },
	{ "GET", ENV "/versions/tags", esc_api_list_tags, { .query = "after count" } },
	{ "POST", ENV "/versions/tags", esc_api_create_tag, { .members = "name revision" } },
	{ "GET", ENV "/versions/tags/:version", esc_api_get_tag },
	{ "PATCH", ENV "/versions/tags/:version", esc_api_move_tag, { .members = "revision" } },
	{ "DELETE", ENV "/versions/tags/:version", esc_api_delete_tag },
	{ "GET", VERSION, esc_api_get },
	{ "GET", VERSION "/decrypt", esc_api_decrypt },
	{ "POST",
	  VERSION "/open",
	  esc_api_open,
	  { .query = "duration" },
	  .allows_nonblocking = true },
	{ "POST", VERSION "/check", esc_api_check, { .query = "showSecrets" } },
	{ "POST", VERSION "/retract", esc_api_retract, { .members = "replacement reason" } },
	{ "GET", VERSION "/tags", esc_api_list_tags, { .query = "after count" } },
	{ "GET", VERSION "/referrers", esc_api_list_referrers, { .query = REFERRERS } },

	{ "GET", ENV "/tags", esc_api_list_labels, { .query = "after count" } },
	{ "POST", ENV "/tags", esc_api_create_label, { .members = "name value" } },
	{ "GET", ENV "/tags/:item", esc_api_get_label },
	{ "PATCH", ENV "/tags/:item", esc_api_change_label, { .members = RELABELLING } },
	{ "DELETE", ENV "/tags/:item", esc_api_delete_label },

	{ "POST", ENV "/rotate", esc_api_rotate, { .members = "paths" } },
	{ "GET", ENV "/rotate/history", esc_api_list_rotations },
	{ "GET", ENV "/schedules", esc_api_list_schedules },
	{ "POST", ENV "/schedules", esc_api_set_schedule, { .members = TIMING } },
	{ "GET", ENV "/schedules/:item", esc_api_get_schedule },
	{ "PATCH", ENV "/schedules/:item", esc_api_set_schedule, { .members = TIMING } },
	{ "DELETE", ENV "/schedules/:item", esc_api_delete_schedule },
	{ "POST", ENV "/schedules/:item/pause", esc_api_pause },
	{ "POST", ENV "/schedules/:item/resume", esc_api_resume },
	{ "GET", ENV "/schedules/:item/history", esc_api_list_runs },

	{ "GET", "api/orgs/:name/auditlogs/v2", esc_api_list_events, { .query = EVENTS } },

	{ NULL, ENV "/hooks/*", .unsupported = "webhooks; see `escfs watch`" },
	{ NULL, ENV "/drafts/*",
	  .unsupported = "drafts; save a revision, and move a tag to release it" },
	{ NULL, "api/change-requests/*", .unsupported = "change requests" },
};

/* Takes the first part off a pattern. */
static struct esc_str next_part(const char **pattern) {
	const char *start = *pattern, *end = strchrnul(start, '/');
	*pattern = end + (*end == '/');
	return (struct esc_str){ start, (size_t)(end - start) };
}

static bool matches(const char *pattern, struct esc_names path) {
	size_t at = 0;
	for (; *pattern && *pattern != '*'; at++) {
		struct esc_str part = next_part(&pattern);
		if (at == path.count || (part.ptr[0] != ':' && !esc_str_eq(part, path.items[at])))
			return false;
	}
	return *pattern || at == path.count;
}

static int take_part(struct esc_api_call *call, struct esc_str placeholder, struct esc_str part) {
	if (esc_str_is(placeholder, ":name"))
		return esc_name_append(&call->ref.name, part, call->err);
	if (esc_str_is(placeholder, ":version")) {
		call->has_version = true;
		return esc_version_parse(part, &call->ref.version, call->err);
	}
	call->item = esc_arena_copy(call->arena, part).ptr;
	return strlen(call->item) == part.len
		       ? 0
		       : esc_fail(call->err, -EINVAL, "nothing is called %s", ESC_QUOTE(part));
}

/* What cannot be a name is not found: clients try names to learn what a reference means. */
static int take_path(struct esc_api_call *call, const char *pattern) {
	for (size_t at = 0; *pattern; at++) {
		struct esc_str part = next_part(&pattern);
		if (part.ptr[0] == ':' && take_part(call, part, call->http->path.items[at]) < 0)
			return -ENOENT;
	}
	return 0;
}

static void call_done(struct esc_api_call *call) {
	esc_buf_done(&call->diagnostics);
}

static int run_route(const struct route *route, struct esc_server_request *http,
		     struct esc_err *err) {
	/* Not 501, which clients would try again. */
	if (route->unsupported)
		return esc_fail(err, -EINVAL, "escfs has no %s", route->unsupported);
	ESC_AUTO(call_done)
	struct esc_api_call call = { .http = http,
				     .request = { .service = http->service,
						  .caller = http->caller,
						  .arena = http->arena,
						  .diagnostics = &call.diagnostics,
						  .err = err },
				     .arena = http->arena,
				     .reply = ESC_JSON_COMPACT(&http->reply),
				     .err = err };
	int rc = take_path(&call, route->pattern);
	if (rc == 0) {
		esc_api_refuse_unknown_inputs(&call, &route->inputs);
		rc = call.error ? call.error : route->answer(&call);
	}
	/* With a `code`, `esc open` would take this for success. */
	if (rc == -EBADMSG && call.diagnostics.len) {
		esc_err_clear(err);
		http->status = 400;
		esc_out_open(call.reply, NULL, '{');
		esc_api_diagnostics(&call);
		esc_out_close(call.reply, '}');
		rc = 0;
	}
	if (rc == 0 && (http->reply.failed || call.arena->exhausted))
		return esc_fail(err, -ENOMEM, "the reply is too large, or memory is short");
	if (rc == 0 && http->reply.len && !http->content_type)
		http->content_type = ESC_JSON_TYPE;
	return rc;
}

static const struct route *route_of(const struct esc_server_request *http) {
	for (const struct route *route = routes; route < routes + ESC_COUNT(routes); route++)
		if ((!route->method || strcmp(route->method, http->method) == 0) &&
		    matches(route->pattern, http->path))
			return route;
	return NULL;
}

bool esc_api_allows_nonblocking(const struct esc_server_request *http) {
	const struct route *route = route_of(http);
	return route && route->allows_nonblocking;
}

int esc_api_answer(struct esc_server_request *http, struct esc_err *err) {
	const struct route *route = route_of(http);
	if (route)
		return run_route(route, http, err);
	return esc_fail(err, -ENOENT, "there is no such route for %s; see escfs-api(7)",
			ESC_QUOTE_TEXT(http->method));
}
