#include "client/providers/plugin/tool.h"

#include <sys/wait.h>

#include "client/providers/plugin/trust.h"
#include "client/providers/scrub.h"

enum {
	WHOLE_REASON_BYTES_MAX = 480
};

/* Of a long complaint, the first and last lines: a stack trace has its point at one end. */
static void abridge(struct esc_buf *reason, const struct esc_exit *exit) {
	struct esc_str text = esc_str_trim(exit->errors), first, rest;
	if (text.len <= WHOLE_REASON_BYTES_MAX || !esc_str_cut(text, '\n', &first, &rest)) {
		esc_buf_add(reason, text);
		return;
	}
	const char *last = memrchr(text.ptr, '\n', text.len);
	esc_buf_add(reason, first);
	esc_buf_puts(reason, " ...");
	if (!exit->errors_are_cut)
		esc_buf_add(reason, esc_str_from(text, (size_t)(last - text.ptr)));
}

static void give_reason(const struct esc_invocation *call, const struct esc_tool *tool,
			const struct esc_exit *exit, struct esc_err *err) {
	ESC_BUF(reason);
	abridge(&reason, exit);
	ESC_SCRUBBER(scrubber, esc_buf_str(&reason));
	esc_scrub(&scrubber, tool->credential);
	if (reason.len)
		(void)esc_scrub_fail(&scrubber, call, 0, err);
}

int esc_tool_run(const struct esc_invocation *call, const struct esc_tool *tool,
		 struct esc_str *ret_output, struct esc_err *err) {
	const char *path = tool->process.arguments[0];
	int rc = call->arena->exhausted ? esc_fail_memory(err) : esc_trust_check(path, err);
	if (rc < 0)
		return rc;
	struct esc_exit exit;
	struct esc_err failure = { 0 };
	rc = esc_process_run(&tool->process, call->arena, &exit, &failure);
	if (rc == 0 && exit.status == 0) {
		*ret_output = exit.output;
		return 0;
	}
	give_reason(call, tool, &exit, err);
	if (rc < 0)
		return esc_fail(err, rc == -ETIMEDOUT ? ESC_OUTAGE : rc, "%s %s",
				ESC_QUOTE_TEXT(path), failure.msg);
	if (WIFSIGNALED(exit.status))
		return esc_fail(err, ESC_OUTAGE, "%s was killed by signal %d", ESC_QUOTE_TEXT(path),
				WTERMSIG(exit.status));
	return esc_fail(err, tool->is_outage(&exit) ? ESC_OUTAGE : -EACCES,
			"%s exited with status %d", ESC_QUOTE_TEXT(path), WEXITSTATUS(exit.status));
}
