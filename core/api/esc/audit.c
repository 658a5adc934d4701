/* An org's audit log, oldest first. */

#include <inttypes.h>

#include "core/api/esc/handlers.h"
#include "core/model/user.h"

enum {
	PAGE_SIZE = 500,
};

/* The API's names for events. The first match wins; the default is `environment-KIND`. */
static const struct naming {
	const char *kind;
	const char *detail; /* how that starts */
	const char *name;
} namings[] = {
	{ "open", "decrypted", "decrypted" },
	{ "create", "", "created" },
	{ "save", "", "updated" },
	{ "delete", "", "deleted" },
	{ "rotate", "", "rotated" },
	{ "retract", "", "version-retracted" },
	{ "tag", "", "version-tag-update" },
	{ "untag", "", "version-tag-delete" },
	{ "label", "", "tag-updated" },
	{ "schedule", "new", "schedule-created" },
	{ "schedule", "remove", "schedule-deleted" },
	{ "schedule", "", "schedule-updated" },
};

static struct esc_str name_of(const struct esc_event *event, struct esc_arena *arena) {
	struct esc_str name = event->kind;
	bool is_denied = esc_str_is(event->outcome, "denied");
	for (size_t i = 0; !is_denied && i < ESC_COUNT(namings); i++)
		if (esc_str_is(event->kind, namings[i].kind) &&
		    esc_str_starts(event->detail, namings[i].detail)) {
			name = esc_str_of(namings[i].name);
			break;
		}
	return esc_arena_printf(arena, "environment-%s%.*s", is_denied ? "unauthorized-" : "",
				(int)name.len, name.ptr);
}

static void write_description(struct esc_json_writer *out, const struct esc_event *event) {
	ESC_BUF(text);
	esc_buf_add(&text, event->path);
	if (event->revision)
		esc_buf_printf(&text, ", revision %" PRIu32, event->revision);
	esc_buf_puts(&text, event->detail.len ? ", " : "");
	esc_buf_add(&text, event->detail);
	esc_buf_puts(&text, ": ");
	esc_buf_add(&text, event->outcome);
	if (event->count > 1)
		esc_buf_printf(&text, ", %" PRIu64 " times", event->count);
	esc_out_str(out, "description", esc_buf_str(&text));
}

struct page {
	struct esc_json_writer *out;
	struct esc_str event, user; /* the filters; each is empty for all */
	int64_t until;              /* 0 for no bound */
	size_t first, seen;
};

static int add_event(void *context, const struct esc_event *event) {
	struct page *page = context;
	if ((page->until && event->time >= page->until) ||
	    (page->user.len && !esc_str_is(page->user, esc_user_name(event->uid).text)))
		return 0;
	ESC_ARENA(scratch);
	struct esc_str name = name_of(event, &scratch);
	if ((page->event.len && !esc_str_eq(name, page->event)) || page->seen++ < page->first)
		return 0;
	if (page->seen > page->first + PAGE_SIZE)
		return ESC_STOP;

	struct esc_json_writer *out = page->out;
	struct esc_user_name user = esc_user_name(event->uid);
	esc_out_open(out, NULL, '{');
	esc_out_number(out, "timestamp", (uint64_t)(event->time / ESC_SECOND));
	esc_out_str(out, "event", name);
	write_description(out, event);
	esc_out_open(out, "user", '{');
	esc_out_text(out, "name", user.text);
	esc_out_text(out, "githubLogin", user.text);
	esc_out_text(out, "avatarUrl", "");
	esc_out_close(out, '}');
	if (event->token.len)
		esc_out_str(out, "tokenName", event->token);
	bool is_local = esc_str_starts(event->address, "local ");
	esc_out_str(out, "sourceIP",
		    !event->token.len ? ESC_STR("")
		    : is_local        ? ESC_STR("local")
				      : event->address);
	if (esc_str_is(event->outcome, "denied"))
		esc_out_bool(out, "authFailure", true);
	esc_out_close(out, '}');
	return 0;
}

/* The token counts events, since the log is not quite in the order of their times. */
int esc_api_list_events(struct esc_api_call *call) {
	struct page page = { .out = call->reply,
			     .event = esc_api_query(call, "eventFilter"),
			     .user = esc_api_query(call, "userFilter") };
	int64_t since = esc_api_query_number(call, "startTime") * ESC_SECOND;
	int64_t last = esc_api_query_number(call, "endTime") * ESC_SECOND;
	page.until = last ? last + ESC_SECOND : 0;
	page.first = esc_api_query_number(call, "continuationToken");
	if (call->error)
		return call->error;
	esc_out_open_list(call->reply, "auditLogEvents");
	const struct esc_read_audit_args args = { .name = call->ref.name, .since = since };
	int rc = esc_audit_visit(NULL, call->request, args, add_event, &page);
	esc_out_close(call->reply, ']');
	if (rc == ESC_STOP) {
		esc_err_clear(call->err);
		esc_out_str(call->reply, "continuationToken",
			    esc_arena_printf(call->arena, "%zu", page.first + PAGE_SIZE));
		rc = 0;
	}
	esc_out_close(call->reply, '}');
	return rc;
}
