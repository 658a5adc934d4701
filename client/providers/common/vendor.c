#include "client/providers/common/vendor.h"

#include "client/providers/common/redactor.h"
#include "core/format/format.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/json.h"

static void add_part(struct esc_buf *reason, const struct esc_value *part) {
	if (!part || part->kind != ESC_STRING || !part->text.len)
		return;
	esc_buf_puts(reason, reason->len ? ": " : "");
	esc_buf_add(reason, part->text);
}

void esc_default_reason(struct esc_buf *reason, const struct esc_http_reply *reply,
			const struct esc_value *json) {
	(void)reply;
	static const char *const paths[] = { "error",        "error_description", "error.code",
					     "error.status", "error.message",     "message",
					     "errors" };
	for (size_t i = 0; i < ESC_COUNT(paths); i++) {
		const struct esc_value *part = esc_field(json, paths[i]);
		add_part(reason, part);
		for (size_t j = 0; part && part->kind == ESC_ARRAY && j < part->count; j++)
			add_part(reason, part->items[j]);
	}
}

static void hide_credentials(struct esc_redactor *redactor,
			     const struct esc_vendor_request *request) {
	const struct esc_http_request *http = &request->http;
	esc_redactor_add(redactor, http->bearer);
	esc_redactor_add(redactor, http->sigv4.key_id);
	esc_redactor_add(redactor, http->sigv4.secret);
	esc_redactor_add(redactor, http->sigv4.session_token);
	for (size_t i = 0; i < ESC_COUNT(http->headers); i++)
		if (http->headers[i].is_secret)
			esc_redactor_add(redactor, http->headers[i].value);
	for (size_t i = 0; i < ESC_COUNT(request->credentials); i++)
		esc_redactor_add(redactor, request->credentials[i]);
	esc_redactor_add_value(redactor, request->json);
}

static int fail_without_reply(const struct esc_invocation *call,
			      const struct esc_vendor_request *request, int rc, bool was_sent,
			      const struct esc_err *cause, struct esc_err *err) {
	ESC_REDACTOR(redactor, esc_str_of(cause->msg));
	hide_credentials(&redactor, request);
	if (rc != -EPERM || !was_sent)
		return esc_redactor_fail(&redactor, call, rc, err);
	/* The message quotes where a redirect leads, which is the vendor's text. */
	return esc_fail(err, esc_redactor_set_vendor_error(&redactor, call, rc, err),
			"a redirect is refused");
}

static int fail_with_reply(const struct esc_invocation *call,
			   const struct esc_vendor_request *request,
			   const struct esc_http_reply *reply, struct esc_err *err) {
	const struct esc_value *json = esc_json_or_null(call->arena, reply->body);
	ESC_BUF(reason);
	(request->explain ? request->explain : esc_default_reason)(&reason, reply, json);
	ESC_REDACTOR(vendor_text, esc_buf_str(&reason));
	hide_credentials(&vendor_text, request);
	if (reason.len)
		(void)esc_redactor_set_vendor_error(&vendor_text, call, 0, err);
	if (call->vendor_error)
		call->vendor_error->refuses_login = reply->status == 401 || reply->status == 403;
	ESC_REDACTOR(own,
		     esc_arena_printf(call->arena, "%s answered %d", reply->origin, reply->status));
	return esc_redactor_fail(&own, call, reply->outcome, err);
}

void esc_vendor_clear_error(const struct esc_invocation *call, struct esc_err *err) {
	esc_err_clear(err);
	if (call->vendor_error)
		*call->vendor_error = (struct esc_vendor_error){ 0 };
}

int esc_vendor_call(const struct esc_invocation *call, const struct esc_vendor_request *request,
		    struct esc_http_reply *ret, struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	struct esc_http_request http = request->http;
	bool was_sent = false;
	http.peer = setup->peer;
	http.ret_was_sent = &was_sent;
	http.retries_while_throttled = !call->has_fallback;
	http.cancel_retries = call->has_failed;
	if (!request->is_endpoint)
		http.loopback_deny_reason = esc_loopback_deny_reason(call);
	esc_vendor_clear_error(call, &(struct esc_err){ 0 });
	ESC_BUF(body);
	if (request->json) {
		esc_json_write(&body, request->json, 0);
		http.body = esc_buf_str(&body);
		http.content_type = http.content_type ? http.content_type : "application/json";
	}
	*ret = (struct esc_http_reply){ 0 };
	int rc = request->json ? esc_refuse_binary(request->json, (struct esc_path){ 0 }, err) : 0;
	if (rc < 0)
		return rc;
	if (body.failed || call->arena->exhausted)
		return esc_fail_memory(err);
	struct esc_err cause = { 0 };
	rc = esc_http_call(&setup->network, &http, call->deadline, call->arena, ret, &cause);
	if (rc < 0)
		return esc_negative(fail_without_reply(call, request, rc, was_sent, &cause, err));
	return ret->outcome < 0 ? esc_negative(fail_with_reply(call, request, ret, err)) : 0;
}

int esc_vendor_parse(const struct esc_invocation *call, const struct esc_http_reply *reply,
		     const struct esc_value **ret, struct esc_err *err) {
	int rc = esc_json_read(ESC_BUILDER(call->arena), reply->body, ret, err);
	return rc < 0 ? esc_fail(err, rc, "the reply is not JSON") : 0;
}

int esc_vendor_json(const struct esc_invocation *call, const struct esc_vendor_request *request,
		    const struct esc_value **ret, struct esc_err *err) {
	struct esc_http_reply reply;
	int rc = esc_vendor_call(call, request, &reply, err);
	return rc < 0 ? rc : esc_vendor_parse(call, &reply, ret, err);
}

int esc_vendor_get(const struct esc_invocation *call, const struct esc_buf *url,
		   struct esc_str token, const struct esc_value **ret, struct esc_err *err) {
	const struct esc_vendor_request request = {
		.http = { .url = esc_buf_to_arena(url, call->arena),
			  .bearer = token,
			  .may_repeat = true },
		.is_endpoint = true,
	};
	return esc_vendor_json(call, &request, ret, err);
}

int esc_vendor_access_token(const struct esc_invocation *call, const struct esc_buf *url,
			    const struct esc_buf *form, const struct esc_str credentials[2],
			    struct esc_str *ret, struct esc_err *err) {
	const struct esc_vendor_request request = {
		.http = { .url = esc_buf_to_arena(url, call->arena),
			  .content_type = ESC_FORM_TYPE,
			  .body = esc_buf_to_arena(form, call->arena),
			  .may_repeat = true },
		.credentials = { credentials[0], credentials[1] },
		.is_endpoint = true,
	};
	const struct esc_value *reply;
	int rc = esc_vendor_json(call, &request, &reply, err);
	return rc < 0 ? rc : esc_vendor_text(reply, "access_token", ret, err);
}

int esc_vendor_text(const struct esc_value *reply, const char *path, struct esc_str *ret,
		    struct esc_err *err) {
	*ret = esc_field_text(reply, path);
	return ret->ptr ? 0 : esc_fail(err, -EPROTO, "the reply has no %s", path);
}

int esc_vendor_url(const struct esc_invocation *call, enum esc_vendor_endpoint endpoint,
		   struct esc_str label, struct esc_buf *url, struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	return esc_vendor_endpoint_write(&setup->endpoints, endpoint, label, url, err);
}
