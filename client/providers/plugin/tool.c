#include "client/providers/plugin/tool.h"

#include <sys/wait.h>
#include <sysexits.h>

#include "client/providers/plugin/trust.h"
#include "core/base/utf8.h"
#include "core/lang/json.h"
#include "core/view/mask.h"

enum {
	/* Of a long complaint both ends are kept, since a stack trace has its point at either. */
	REASON_END_BYTES = 240
};

/* A program may also repeat a secret as its input spelled it. */
static void add_secrets(struct esc_mask *mask, const struct esc_value *value, bool secret) {
	secret |= value->flags & ESC_SECRET;
	if (secret && (value->kind == ESC_STRING || value->kind == ESC_NUMBER)) {
		ESC_BUF(json);
		esc_json_write_string(&json, value->text);
		struct esc_str quoted = esc_buf_keep(&json, mask->arena);
		esc_mask_add(mask, value->text);
		if (quoted.len > value->text.len + 2)
			esc_mask_add(mask, esc_str_slice(quoted, 1, quoted.len - 1));
	}
	for (size_t i = 0; esc_value_is_container(value) && i < value->count; i++)
		add_secrets(mask, esc_value_child(value, i), secret);
}

static void scrub(const struct esc_invocation *call, const struct esc_exit *exit,
		  struct esc_buf *out) {
	ESC_ARENA(arena);
	struct esc_mask mask = { &arena };
	add_secrets(&mask, call->inputs, false);
	if (call->state)
		add_secrets(&mask, call->state, false);
	esc_mask_finish(&mask);
	if (arena.exhausted)
		return;
	struct esc_masker masker = { &mask };
	esc_masker_feed(&masker, exit->errors, out);
	if (!exit->errors_are_cut) /* or the tail may be the start of a secret */
		esc_masker_end(&masker, out);
	esc_masker_done(&masker);
}

static void write_on_one_line(struct esc_buf *line, struct esc_str text) {
	for (bool gap = false; text.len;) {
		struct esc_rune rune = esc_utf8_next(text);
		bool is_shown = rune.code != ' ' && esc_rune_is_inert(rune);
		if (is_shown && gap && line->len)
			esc_buf_putc(line, ' ');
		if (is_shown)
			esc_buf_add(line, esc_str_slice(text, 0, rune.len));
		gap = !is_shown;
		text = esc_str_from(text, rune.len);
	}
}

static int boundary_near(struct esc_str text, size_t offset) {
	while (esc_utf8_is_continuation(text.ptr[offset]))
		offset--;
	return (int)offset;
}

static void give_reason(const struct esc_invocation *call, const struct esc_exit *exit,
			struct esc_err *err) {
	ESC_BUF(scrubbed);
	ESC_BUF(line);
	scrub(call, exit, &scrubbed);
	write_on_one_line(&line, esc_buf_str(&scrubbed));
	struct esc_str text = esc_buf_str(&line);
	if (text.len > (size_t)2 * REASON_END_BYTES) {
		int tail = boundary_near(text, text.len - REASON_END_BYTES);
		esc_err_prefix(err, "%.*s ... %.*s", boundary_near(text, REASON_END_BYTES),
			       text.ptr, (int)text.len - tail, text.ptr + tail);
	} else if (text.len) {
		esc_err_prefix(err, "%.*s", (int)text.len, text.ptr);
	}
}

int esc_tool_run(const struct esc_invocation *call, const struct esc_process *process,
		 struct esc_str *ret_output, struct esc_err *err) {
	const char *path = process->arguments[0];
	int rc = esc_trust_check(path, err);
	if (rc < 0)
		return rc;
	struct esc_exit exit;
	struct esc_err failure = { 0 };
	rc = esc_process_run(process, call->arena, &exit, &failure);
	if (rc == 0 && exit.status == 0) {
		*ret_output = exit.output;
		return 0;
	}
	give_reason(call, &exit, err);
	if (rc < 0)
		return esc_fail(err, rc == -ETIMEDOUT ? ESC_OUTAGE : rc, "%s %s",
				ESC_QUOTE_TEXT(path), failure.msg);
	if (WIFSIGNALED(exit.status))
		return esc_fail(err, ESC_OUTAGE, "%s was killed by signal %d", ESC_QUOTE_TEXT(path),
				WTERMSIG(exit.status));
	return esc_fail(err, WEXITSTATUS(exit.status) == EX_NOPERM ? -EACCES : ESC_OUTAGE,
			"%s exited with status %d", ESC_QUOTE_TEXT(path), WEXITSTATUS(exit.status));
}
