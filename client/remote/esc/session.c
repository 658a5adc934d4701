#include "client/remote/esc/session.h"

#include <inttypes.h>

enum {
	PAGES_MAX = 10000
};

static const char *url_of(struct esc_rest_session *session, const char *path) {
	return esc_str_starts(esc_str_of(path), "/api/")
		       ? path
		       : ESC_REST_SESSION_TEXT(session, ESC_REST_ENVIRONMENTS "%s%s%s",
					       session->name.level ? "/" : "", session->name.text,
					       path);
}

static int send_request(struct esc_rest_session *session,
			const struct esc_rest_request *rest_request, struct esc_http_reply *ret,
			bool *ret_was_sent) {
	ESC_BUF(json);
	struct esc_http_request request = {
		.method = rest_request->method,
		.url = esc_str_of(url_of(session, rest_request->path ? rest_request->path : "")),
		/* esc sends the first of the two, and the documentation asks for the second. */
		.headers = { { .name = "ETag", .value = rest_request->etag },
			     { .name = "If-Match", .value = rest_request->etag },
			     { .name = "Accept", .value = ESC_STR("application/vnd.pulumi+8") } },
		.may_repeat = !rest_request->method || rest_request->is_idempotent,
	};
	request.ret_was_sent = ret_was_sent;
	request.accepts_gzip = true;
	if (rest_request->json)
		esc_json_write(&json, rest_request->json, 0);
	if (rest_request->yaml.ptr) {
		request.content_type = "application/x-yaml";
		request.body = rest_request->yaml;
	} else if (rest_request->json ||
		   (rest_request->method && strcmp(rest_request->method, "POST") == 0)) {
		request.content_type = "application/json";
		request.body = esc_buf_str(&json);
	}
	if (json.failed || session->scratch.exhausted)
		return esc_fail_memory(session->err);
	return esc_endpoint_call(session->endpoint, &request, session->deadline, &session->scratch,
				 ret, session->err);
}

/* What the service says, to follow a message. */
static const char *reason_of(struct esc_rest_session *session,
			     const struct esc_rest_response *response) {
	struct esc_str message = esc_rest_line(&session->scratch, response->json, "message");
	if (!message.len)
		message = esc_rest_line(&session->scratch, response->json, "error_description");
	return message.len ? ESC_REST_SESSION_TEXT(session, ": %s", message.ptr) : "";
}

static int fail_outage(struct esc_rest_session *session, const struct esc_rest_response *response) {
	const char *address = session->endpoint->address;
	if (response->reply.status == 429)
		return esc_fail(session->err, ESC_OUTAGE,
				"%s is limiting the rate of requests (429); try again later",
				address);
	struct esc_str id = esc_http_reply_header(&response->reply, "X-Pulumi-Request-ID");
	return esc_fail(session->err, ESC_OUTAGE, "%s has failed (%d)%s%s%s", address,
			response->reply.status, reason_of(session, response),
			id.len ? "; request " : "", id.len ? ESC_QUOTE(id) : "");
}

static int fail_missing(struct esc_rest_session *session,
			const struct esc_rest_request *rest_request) {
	if (rest_request->missing)
		return esc_fail(session->err, -ENOENT, "%s", rest_request->missing);
	if (session->name.level)
		return esc_record_must_exist(&(struct esc_record){ .name = session->name },
					     session->err);
	return esc_fail(session->err, -ENOENT, "%s answers 404; is it an ESC service?",
			session->endpoint->address);
}

static int fail_by_status(struct esc_rest_session *session,
			  const struct esc_rest_request *rest_request,
			  const struct esc_rest_response *response) {
	int status = response->reply.status;
	if (response->reply.outcome == ESC_OUTAGE)
		return fail_outage(session, response);
	if (status == 404)
		return fail_missing(session, rest_request);
	int rc = status == 403   ? -EACCES
		 : status == 409 ? (rest_request->conflict ? rest_request->conflict : -EEXIST)
		 : status == 412 ? -ESTALE
		 : status == 413 ? -EFBIG
		 : status == 400 ? -EINVAL
				 : -EREMOTEIO;
	return esc_fail(session->err, rc, "%s%s%s %s (%d)%s", session->name.text,
			session->name.level ? ": " : "", session->endpoint->address,
			status == 403 ? "denies permission" : "refuses the request", status,
			reason_of(session, response));
}

/* An escfs writes a real U+FFFD as it is, and this escape only for a byte that is not UTF-8. */
static bool has_replaced_bytes(struct esc_str json) {
	for (size_t at; (at = esc_str_find(json, ESC_STR("\\"))) + 1 < json.len;
	     json = esc_str_from(json, at + 2))
		if (esc_str_starts(esc_str_from(json, at), "\\ufffd"))
			return true;
	return false;
}

/* The text that was sent goes by its label, and an import by its name. */
static void write_place(struct esc_buf *buf, struct esc_rest_session *session, struct esc_str label,
			const struct esc_value *diagnostic) {
	struct esc_str file = esc_rest_line(&session->scratch, diagnostic, "range.environment");
	bool is_own = !file.len || esc_str_is(file, "<yaml>") ||
		      esc_str_is(file, session->name.text) ||
		      esc_str_is(file, esc_name_from(&session->name, ESC_PROJECT));
	if (is_own)
		file = label.len ? label : esc_str_of(session->name.text);
	esc_buf_add(buf, file);
	uint32_t line = esc_rest_number(diagnostic, "range.begin.line");
	if (line)
		esc_buf_printf(buf, ":%" PRIu32 ":%" PRIu32, line,
			       esc_rest_number(diagnostic, "range.begin.column"));
}

static void write_message(struct esc_buf *buf, struct esc_rest_session *session, bool is_warning,
			  const struct esc_value *diagnostic) {
	struct esc_str path = esc_rest_line(&session->scratch, diagnostic, "path");
	struct esc_str detail = esc_rest_line(&session->scratch, diagnostic, "detail");
	esc_buf_printf(buf, ": %s: %s", is_warning ? "warning" : "error",
		       esc_rest_line(&session->scratch, diagnostic, "summary").ptr);
	if (path.len)
		esc_buf_printf(buf, " (at %s)", path.ptr);
	if (detail.len)
		esc_buf_printf(buf, "\n  %s", detail.ptr);
	esc_buf_putc(buf, '\n');
}

/* Writes the diagnostics of a reply, which may be NULL, to the request's buffers. -EBADMSG if any
 * of them is an error. */
static int diagnose(struct esc_rest_session *session, const struct esc_rest_request *rest_request,
		    const struct esc_value *reply) {
	const struct esc_value *list = esc_rest_collection(reply, "diagnostics", ESC_ARRAY);
	size_t errors = 0, warnings = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_value *item = list->items[i];
		bool is_warning = esc_str_is(esc_field_text(item, "severity"), "warning");
		if (++*(is_warning ? &warnings : &errors) > ESC_DIAGNOSTICS_MAX)
			continue;
		write_place(rest_request->diagnostics, session, rest_request->label, item);
		write_message(rest_request->diagnostics, session, is_warning, item);
		if (is_warning || !rest_request->withheld)
			continue;
		/* There is no telling which part of a service's message quotes the text. */
		write_place(rest_request->withheld, session, rest_request->label, item);
		esc_buf_puts(rest_request->withheld,
			     ": error: the service rejects this; `escfs env edit -f` tells why\n");
	}
	if (!errors)
		return 0;
	return esc_fail(session->err, -EBADMSG, "%s has %zu error%s",
			rest_request->label.len ? ESC_QUOTE(rest_request->label)
						: session->name.text,
			errors, errors == 1 ? "" : "s");
}

static int interpret(struct esc_rest_session *session, const struct esc_rest_request *rest_request,
		     struct esc_rest_response *response) {
	const struct esc_http_reply *reply = &response->reply;
	struct esc_err json_err = { 0 };
	esc_endpoint_redact_token(reply->body, rest_request->token);
	int rc = esc_json_read(&(struct esc_value_builder){ .arena = &session->scratch },
			       reply->body, &response->json, &json_err);
	if (rc == -ENOMEM)
		return esc_fail_memory(session->err);
	if (rc < 0)
		response->json = NULL;
	if (rest_request->diagnostics && (reply->outcome == 0 || reply->status == 400)) {
		rc = diagnose(session, rest_request, response->json);
		if (rc < 0)
			return rc;
	}
	if (reply->outcome != 0 &&
	    esc_http_is_echo(esc_field_text(response->json, "message"), rest_request->yaml))
		response->json = NULL;
	if (reply->outcome != 0)
		return fail_by_status(session, rest_request, response);
	if (rest_request->wants_json && !response->json)
		return esc_fail(session->err, ESC_OUTAGE,
				"the reply of %s is cut short or no JSON: %s",
				session->endpoint->address, json_err.msg);
	if (session->endpoint->is_escfs && esc_field(response->json, "properties") &&
	    has_replaced_bytes(reply->body))
		return esc_fail(session->err, -EILSEQ,
				"%s has a value that is not UTF-8, which %s cannot send intact; "
				"upgrade its escfs",
				session->name.text, session->endpoint->address);
	return 0;
}

int esc_rest_send(struct esc_rest_session *session, const struct esc_rest_request *rest_request,
		  struct esc_rest_response *ret) {
	struct esc_rest_response response = { 0 };
	bool was_sent = false;
	int rc = send_request(session, rest_request, &response.reply, &was_sent);
	if (rc == 0)
		rc = interpret(session, rest_request, &response);
	if (ret)
		*ret = response;
	if (rc == ESC_OUTAGE && was_sent && rest_request->method && !rest_request->is_idempotent &&
	    !rest_request->is_sent_once && response.reply.status != 429)
		return esc_fail(session->err, rc, "the change may or may not have been made");
	return rc;
}

int esc_rest_session_get(struct esc_rest_session *session, const char *path,
			 const struct esc_value **ret) {
	struct esc_rest_response response;
	int rc = esc_rest_send(
		session, &(struct esc_rest_request){ .path = path, .wants_json = true }, &response);
	*ret = response.json;
	return rc;
}

static const char *page_at(struct esc_rest_session *session, const char *path, const char *cursor,
			   struct esc_str position) {
	ESC_BUF(url);
	esc_buf_puts(&url, path);
	esc_form_add(&url, cursor, position);
	url.len -= url.len && url.data[url.len - 1] == '?';
	return esc_buf_to_arena(&url, &session->scratch).ptr;
}

int esc_rest_session_pages(struct esc_rest_session *session, const char *path, const char *cursor,
			   const char *first, esc_page_reader *read, void *context) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	struct esc_str position = { first, first ? strlen(first) : 0 };
	do {
		const struct esc_value *page;
		int rc = esc_rest_session_get(session, page_at(session, path, cursor, position),
					      &page);
		position = ESC_STR("");
		if (rc == 0)
			rc = read(session, page, context, &position);
		if (rc != 0 || !position.len)
			return rc;
		if (esc_map_get(&seen, position))
			break;
		if (esc_map_put(&seen, position, session) < 0)
			return esc_fail_memory(session->err);
	} while (seen.count < PAGES_MAX);
	return esc_fail(session->err, -EPROTO, "%s gives a listing whose pages never end",
			session->endpoint->address);
}

const char *esc_rest_session_escape(struct esc_rest_session *session, struct esc_str text) {
	ESC_BUF(escaped);
	esc_url_add(&escaped, text);
	return esc_buf_to_arena(&escaped, &session->scratch).ptr;
}

const char *esc_rest_session_version(struct esc_rest_session *session,
				     const struct esc_version *version) {
	if (esc_version_is_latest(version))
		return "";
	return version->number
		       ? ESC_REST_SESSION_TEXT(session, "/versions/%" PRIu32, version->number)
		       : ESC_REST_SESSION_TEXT(session, "/versions/%s", version->tag);
}

const char *esc_rest_session_no_version(struct esc_rest_session *session,
					const struct esc_version *version) {
	const char *path = esc_rest_session_version(session, version);
	return *path ? ESC_REST_SESSION_TEXT(session, "%s@%s does not exist, or was retracted",
					     session->name.text, strrchr(path, '/') + 1)
		     : NULL;
}

const struct esc_value *esc_rest_session_string(struct esc_rest_session *session,
						const char *text) {
	return text ? esc_plain_string(&session->scratch, esc_str_of(text)) : NULL;
}

const struct esc_value *esc_rest_session_number(struct esc_rest_session *session, uint32_t number) {
	return number ? esc_make_scalar(&(struct esc_value_builder){ .arena = &session->scratch },
					ESC_NUMBER,
					esc_arena_printf(&session->scratch, "%" PRIu32, number))
		      : NULL;
}

const struct esc_value *esc_rest_session_bool(struct esc_rest_session *session, bool truth) {
	return esc_make_scalar(&(struct esc_value_builder){ .arena = &session->scratch }, ESC_BOOL,
			       esc_str_of(truth ? "true" : "false"));
}
