#include "client/remote/esc/session.h"

#include <inttypes.h>

#include "client/remote/esc/diagnostics.h"
#include "core/base/map.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/json.h"

enum {
	PAGES_MAX = 10000
};

static const char *url_of(struct esc_talk *talk, const char *path) {
	return esc_str_starts(esc_str_of(path), "/api/")
		       ? path
		       : ESC_TALK_TEXT(talk, ESC_REST_ENVIRONMENTS "%s%s%s",
				       talk->name.level ? "/" : "", talk->name.text, path);
}

static int send_question(struct esc_talk *talk, const struct esc_question *question,
			 struct esc_http_reply *ret, bool *ret_was_sent) {
	ESC_BUF(json);
	struct esc_http_request request = {
		.method = question->method,
		.url = esc_str_of(url_of(talk, question->path ? question->path : "")),
		/* esc sends the first of the two, and the documentation asks for the second. */
		.headers = { { .name = "ETag", .value = question->etag },
			     { .name = "If-Match", .value = question->etag },
			     { .name = "Accept", .value = ESC_STR("application/vnd.pulumi+8") } },
		.may_repeat = !question->method || question->is_harmless,
	};
	request.ret_was_sent = ret_was_sent;
	request.accepts_gzip = true;
	if (question->json)
		esc_json_write(&json, question->json, 0);
	if (question->yaml.ptr) {
		request.content_type = "application/x-yaml";
		request.body = question->yaml;
	} else if (question->json || (question->method && strcmp(question->method, "POST") == 0)) {
		request.content_type = "application/json";
		request.body = esc_buf_str(&json);
	}
	if (json.failed || talk->scratch.exhausted)
		return esc_fail_memory(talk->err);
	return esc_link_call(talk->link, &request, talk->deadline, &talk->scratch, ret, talk->err);
}

/* What the service says, to follow a message. */
static const char *remark_of(struct esc_talk *talk, const struct esc_rest_answer *answer) {
	struct esc_str message = esc_rest_line(&talk->scratch, answer->json, "message");
	if (!message.len)
		message = esc_rest_line(&talk->scratch, answer->json, "error_description");
	return message.len ? ESC_TALK_TEXT(talk, ": %s", message.ptr) : "";
}

static int fail_outage(struct esc_talk *talk, const struct esc_rest_answer *answer) {
	const char *address = talk->link->address;
	if (answer->reply.status == 429)
		return esc_fail(talk->err, ESC_OUTAGE,
				"%s is limiting the rate of requests (429); try again later",
				address);
	struct esc_str id = esc_http_reply_header(&answer->reply, "X-Pulumi-Request-ID");
	return esc_fail(talk->err, ESC_OUTAGE, "%s has failed (%d)%s%s%s", address,
			answer->reply.status, remark_of(talk, answer), id.len ? "; request " : "",
			id.len ? ESC_QUOTE(id) : "");
}

static int fail_missing(struct esc_talk *talk, const struct esc_question *question) {
	if (question->missing)
		return esc_fail(talk->err, -ENOENT, "%s", question->missing);
	if (talk->name.level)
		return esc_record_must_exist(&(struct esc_record){ .name = talk->name }, talk->err);
	return esc_fail(talk->err, -ENOENT, "%s answers 404; is it an ESC service?",
			talk->link->address);
}

static int fail_by_status(struct esc_talk *talk, const struct esc_question *question,
			  const struct esc_rest_answer *answer) {
	int status = answer->reply.status;
	if (answer->reply.outcome == ESC_OUTAGE)
		return fail_outage(talk, answer);
	if (status == 404)
		return fail_missing(talk, question);
	int rc = status == 403   ? -EACCES
		 : status == 409 ? (question->conflict ? question->conflict : -EEXIST)
		 : status == 412 ? -ESTALE
		 : status == 413 ? -EFBIG
		 : status == 400 ? -EINVAL
				 : -EREMOTEIO;
	return esc_fail(talk->err, rc, "%s%s%s %s (%d)%s", talk->name.text,
			talk->name.level ? ": " : "", talk->link->address,
			status == 403 ? "denies permission" : "refuses the request", status,
			remark_of(talk, answer));
}

static int interpret(struct esc_talk *talk, const struct esc_question *question,
		     struct esc_rest_answer *answer) {
	const struct esc_http_reply *reply = &answer->reply;
	struct esc_err flaw = { 0 };
	esc_link_blot(reply->body, question->token);
	int rc = esc_json_read(&(struct esc_maker){ .arena = &talk->scratch }, reply->body,
			       &answer->json, &flaw);
	if (rc == -ENOMEM)
		return esc_fail_memory(talk->err);
	if (rc < 0)
		answer->json = NULL;
	if (question->diagnostics && (reply->outcome == 0 || reply->status == 400)) {
		rc = esc_rest_diagnose(talk, question, answer->json);
		if (rc < 0)
			return rc;
	}
	if (reply->outcome != 0 &&
	    esc_http_is_echo(esc_field_text(answer->json, "message"), question->yaml))
		answer->json = NULL;
	if (reply->outcome != 0)
		return fail_by_status(talk, question, answer);
	if (question->wants_json && !answer->json)
		return esc_fail(talk->err, ESC_OUTAGE,
				"the reply of %s is cut short or no JSON: %s", talk->link->address,
				flaw.msg);
	return 0;
}

int esc_talk_ask(struct esc_talk *talk, const struct esc_question *question,
		 struct esc_rest_answer *ret) {
	struct esc_rest_answer answer = { 0 };
	bool was_sent = false;
	int rc = send_question(talk, question, &answer.reply, &was_sent);
	if (rc == 0)
		rc = interpret(talk, question, &answer);
	if (ret)
		*ret = answer;
	if (rc == ESC_OUTAGE && was_sent && question->method && !question->is_harmless &&
	    !question->is_sent_once && answer.reply.status != 429)
		return esc_fail(talk->err, rc, "the change may or may not have been made");
	return rc;
}

int esc_talk_get(struct esc_talk *talk, const char *path, const struct esc_value **ret) {
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(talk, &(struct esc_question){ .path = path, .wants_json = true },
			      &answer);
	*ret = answer.json;
	return rc;
}

static const char *page_at(struct esc_talk *talk, const char *path, const char *cursor,
			   struct esc_str position) {
	ESC_BUF(url);
	esc_buf_puts(&url, path);
	esc_form_add(&url, cursor, position);
	url.len -= url.len && url.data[url.len - 1] == '?';
	return esc_buf_keep(&url, &talk->scratch).ptr;
}

int esc_talk_pages(struct esc_talk *talk, const char *path, const char *cursor, const char *first,
		   esc_page_reader *read, void *context) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	struct esc_str position = { first, first ? strlen(first) : 0 };
	do {
		const struct esc_value *page;
		int rc = esc_talk_get(talk, page_at(talk, path, cursor, position), &page);
		position = ESC_STR("");
		if (rc == 0)
			rc = read(talk, page, context, &position);
		if (rc != 0 || !position.len)
			return rc;
		if (esc_map_get(&seen, position))
			break;
		if (esc_map_put(&seen, position, talk) < 0)
			return esc_fail_memory(talk->err);
	} while (seen.count < PAGES_MAX);
	return esc_fail(talk->err, -EPROTO, "%s gives a listing whose pages never end",
			talk->link->address);
}

const char *esc_talk_escape(struct esc_talk *talk, struct esc_str text) {
	ESC_BUF(escaped);
	esc_url_add(&escaped, text);
	return esc_buf_keep(&escaped, &talk->scratch).ptr;
}

const char *esc_talk_version(struct esc_talk *talk, const struct esc_version *version) {
	if (esc_version_is_latest(version))
		return "";
	return version->number ? ESC_TALK_TEXT(talk, "/versions/%" PRIu32, version->number)
			       : ESC_TALK_TEXT(talk, "/versions/%s", version->tag);
}

const char *esc_talk_no_version(struct esc_talk *talk, const struct esc_version *version) {
	const char *path = esc_talk_version(talk, version);
	return *path ? ESC_TALK_TEXT(talk, "%s@%s does not exist, or was retracted",
				     talk->name.text, strrchr(path, '/') + 1)
		     : NULL;
}

const struct esc_value *esc_talk_string(struct esc_talk *talk, const char *text) {
	return text ? esc_plain_string(&talk->scratch, esc_str_of(text)) : NULL;
}

const struct esc_value *esc_talk_number(struct esc_talk *talk, uint32_t number) {
	return number ? esc_make_scalar(&(struct esc_maker){ .arena = &talk->scratch }, ESC_NUMBER,
					esc_arena_printf(&talk->scratch, "%" PRIu32, number))
		      : NULL;
}

const struct esc_value *esc_talk_bool(struct esc_talk *talk, bool truth) {
	return esc_make_scalar(&(struct esc_maker){ .arena = &talk->scratch }, ESC_BOOL,
			       esc_str_of(truth ? "true" : "false"));
}
