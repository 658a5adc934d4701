#include "client/cli/common/io.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/os/report.h"
#include "core/base/file.h"
#include "core/base/limits.h"

const struct esc_flag_spec esc_flag_output = { .name = "output",
					       .value = "FORM",
					       .help = "text (the default) or json",
					       .choices = "text|json" };

static bool is_standard_input(const char *path) {
	return strcmp(path, "-") == 0;
}

struct esc_str esc_file_label(const char *path) {
	return is_standard_input(path) ? ESC_STR("<stdin>") : esc_str_of(path);
}

int esc_read_definition(const char *path, struct esc_arena *arena, struct esc_str *ret,
			struct esc_err *err) {
	int rc = is_standard_input(path)
			 ? esc_fd_read(STDIN_FILENO, ESC_DEFINITION_BYTES_MAX, arena, ret)
			 : esc_file_read(path, ESC_DEFINITION_BYTES_MAX, arena, ret);
	if (rc == -EFBIG)
		return esc_fail(err, rc, "%s is larger than the limit of %d MiB on a definition",
				ESC_QUOTE(esc_file_label(path)),
				ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	return rc < 0 ? esc_fail(err, rc, "cannot read %s: %s", ESC_QUOTE(esc_file_label(path)),
				 strerror(-rc))
		      : 0;
}

/* One for the process, like the two streams that it keeps in order. */
static struct esc_buf *pending_diagnostics;

void esc_print_after(struct esc_buf *diagnostics) {
	pending_diagnostics = diagnostics;
}

int esc_print(struct esc_str text, struct esc_err *err) {
	if (pending_diagnostics)
		esc_report_diagnostics(pending_diagnostics);
	int rc = esc_fd_write(STDOUT_FILENO, text);
	return rc < 0 ? esc_fail(err, rc, "cannot write to standard output: %s", strerror(-rc)) : 0;
}

int esc_printf(struct esc_err *err, const char *format, ...) {
	char *text;
	va_list args;
	va_start(args, format);
	int len = vasprintf(&text, format, args);
	va_end(args);
	if (len < 0)
		return esc_fail_memory(err);
	int rc = esc_print((struct esc_str){ text, (size_t)len }, err);
	free(text);
	return rc;
}

int esc_print_buf(const struct esc_buf *buf, struct esc_err *err) {
	return buf->failed ? esc_fail_memory(err) : esc_print(esc_buf_str(buf), err);
}

int esc_cli_read_output(struct esc_cli *cli, struct esc_err *err) {
	const char *form = esc_cli_value(cli, &esc_flag_output, "text");
	cli->json = strcmp(form, "json") == 0;
	if (!cli->json && strcmp(form, "text") != 0)
		return esc_fail(err, ESC_USAGE, "unknown output %s; use text or json",
				ESC_QUOTE_TEXT(form));
	return 0;
}
