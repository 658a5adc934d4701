/* Runs the language on DIR/env.yaml, with imports beside it and the doubles as its host.
 *
 *     driver COMMAND DIR [OPTION...]
 *
 * open, check, rotate   print a report (report.h), with each load and call in `log`
 * once                  the same for a single evaluation, in which no call is answered
 * json, yaml, string    print the opened value; diagnostics go to standard error
 * seal, unseal          print the edited definition
 * write-back            rotates, and prints the edited definition
 * lint                  prints the warnings for a save
 */
#include <stdio.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/thread.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/seal.h"
#include "core/lang/value/json.h"
#include "core/lang/value/path.h"
#include "core/lang/value/value.h"
#include "core/lang/yaml/yaml_write.h"
#include "core/service/provider/resolve.h"
#include "tests/lang/doubles.h"
#include "tests/lang/report.h"

#define ROOT_FILE "env.yaml"
#define CONTEXT "{\"pulumi\": {\"user\": {\"id\": \"USER_123\"}}}"

struct driver {
	const char *command, *dir;
	char **options;
	struct esc_arena arena;
	struct esc_buf out, log;
	struct esc_err err;
	struct esc_str text; /* of the root */
	struct esc_eval_request request;
};

static void driver_done(struct driver *driver) {
	esc_buf_done(&driver->out);
	esc_buf_done(&driver->log);
	esc_arena_done(&driver->arena);
}

/* What follows the prefix in each option that has it, in turn. NULL after the last. */
static const char *next_option(char ***options, const char *prefix) {
	while (**options) {
		const char *option = *(*options)++;
		if (esc_str_starts(esc_str_of(option), prefix))
			return option + strlen(prefix);
	}
	return NULL;
}

static const char *option(const struct driver *driver, const char *prefix) {
	char **options = driver->options;
	return next_option(&options, prefix);
}

static bool option_is(const struct driver *driver, const char *prefix, struct esc_str text) {
	const char *value = option(driver, prefix);
	return value && esc_str_is(text, value);
}

static struct esc_str record(struct driver *driver, const char *event, struct esc_str subject,
			     struct esc_str object) {
	struct esc_str entry =
		esc_arena_printf(&driver->arena, "%s %.*s %.*s", event, (int)subject.len,
				 subject.ptr, (int)object.len, object.ptr);
	esc_buf_puts(&driver->log, driver->log.len ? "," : "");
	esc_json_write_string(&driver->log, entry);
	return entry;
}

static int read_definition(struct driver *driver, struct esc_str file, struct esc_str *ret,
			   struct esc_err *err) {
	struct esc_str path = esc_arena_printf(&driver->arena, "%s/%s", driver->dir, file.ptr);
	int rc = esc_file_read(path.ptr, 2 * ESC_DEFINITION_BYTES_MAX, &driver->arena, ret);
	return rc < 0 ? esc_fail(err, rc, "%s", strerror(-rc)) : 0;
}

static int parse_module(struct driver *driver, struct esc_str file, struct esc_str text,
			struct esc_module *module, struct esc_err *err) {
	module->cipher = option(driver, "--no-key") ? NULL : &double_cipher;
	module->document = esc_document_parse(&driver->arena, file, text);
	return module->document ? 0 : esc_fail_exhausted(err);
}

static int load(void *host, const struct esc_module *importer, struct esc_str name,
		struct esc_module *ret, struct esc_err *err) {
	struct driver *driver = host;
	struct esc_str edge = record(driver, "load", importer->name, name);
	if (option_is(driver, "--deny=", edge))
		return esc_fail(err, -EACCES, "no grant");
	if (option_is(driver, "--break=", edge))
		return esc_fail(err, -EIO, "the store is away");

	struct esc_str text,
		file = esc_arena_printf(&driver->arena, "%.*s.yaml", (int)name.len, name.ptr);
	int rc = read_definition(driver, file, &text, err);
	ret->is_private = option_is(driver, "--private=", name);
	return rc < 0 ? rc : parse_module(driver, file, text, ret, err);
}

static int prepare(struct driver *driver) {
	struct esc_eval_request *request = &driver->request;
	const char *root = option(driver, "--root=");
	request->root.name = esc_str_of(root ? root : "app/root");
	request->check_shows_secrets = option(driver, "--show-secrets");
	request->loader = (struct esc_loader){ driver, load };

	struct esc_str *paths = NULL;
	char **options = driver->options;
	for (const char *path; (path = next_option(&options, "--path="));) {
		paths = esc_arena_grow(&driver->arena, paths, request->rotate_path_count,
				       sizeof(*paths));
		if (!paths)
			return esc_fail_memory(&driver->err);
		paths[request->rotate_path_count++] = esc_str_of(path);
	}
	request->rotate_paths = paths;
	return esc_json_read(&(struct esc_value_builder){ &driver->arena }, ESC_STR(CONTEXT),
			     &request->context, &driver->err);
}

/* Stands in front of a double, to log its calls. */
struct spy {
	struct esc_provider stand_in;
	struct driver *driver;
	const struct esc_provider *provider;
};

static int spy_on(struct esc_invocation *call, bool rotating, struct esc_err *err) {
	static pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
	const struct spy *spy = (const struct spy *)call->provider;
	const struct esc_value *declarer = esc_value_member(
		esc_value_member(call->context, ESC_STR("currentEnvironment")), ESC_STR("name"));
	ESC_LOCKED(&log_mutex);
	struct esc_buf *log = &spy->driver->log;
	esc_buf_printf(log, "%s\"%s %.*s %s\"", log->len ? "," : "", rotating ? "rotate" : "open",
		       (int)declarer->text.len, declarer->text.ptr, call->name);
	return (rotating ? spy->provider->rotate : spy->provider->open)(call, err);
}

static int spy_on_open(struct esc_invocation *call, struct esc_err *err) {
	return spy_on(call, false, err);
}

static int spy_on_rotate(struct esc_invocation *call, struct esc_err *err) {
	return spy_on(call, true, err);
}

static int parse_root(struct driver *driver) {
	return parse_module(driver, ESC_STR(ROOT_FILE), driver->text, &driver->request.root,
			    &driver->err);
}

static struct esc_providers spied_providers(struct driver *driver) {
	size_t count = double_provider_count;
	const struct esc_provider **items =
		ESC_NEW(&driver->arena, const struct esc_provider *, count);
	struct spy *spies = ESC_NEW(&driver->arena, struct spy, count);
	if (!items || !spies)
		return (struct esc_providers){ 0 };
	for (size_t i = 0; i < count; i++) {
		spies[i] = (struct spy){ double_providers[i], driver, &double_providers[i] };
		struct esc_provider *stand_in = &spies[i].stand_in;
		stand_in->open = spy_on_open;
		stand_in->rotate = stand_in->rotate ? spy_on_rotate : NULL;
		stand_in->takes_context = true;
		items[i] = stand_in;
	}
	return (struct esc_providers){ items, count };
}

static int resolve(struct driver *driver, struct esc_result *ret) {
	int rc = parse_root(driver);
	ESC_AUTO(esc_program_done)
	struct esc_program program = { driver->request, spied_providers(driver), &driver->arena };
	struct esc_resolve_options errand = { .caller = &(struct esc_caller){ 0 } };
	return rc < 0 ? rc : esc_resolve(&program, &errand, ret, &driver->err);
}

static void write_report(struct driver *driver, const struct esc_result *result) {
	esc_buf_puts(&driver->out, "{\"log\":[");
	esc_buf_add(&driver->out, esc_buf_str(&driver->log));
	esc_buf_putc(&driver->out, ']');
	report_result(&driver->out, result);
	report_waits(&driver->out, result->value);
	esc_buf_puts(&driver->out, "}\n");
}

static int run_report(struct driver *driver) {
	struct esc_result result;
	int rc = resolve(driver, &result);
	if (rc == 0)
		write_report(driver, &result);
	return rc;
}

static int find_any(void *host, struct esc_str name, bool rotator, struct esc_signature *ret,
		    struct esc_err *err) {
	(void)host;
	(void)name;
	(void)rotator;
	(void)err;
	*ret = (struct esc_signature){ 0 };
	return 0;
}

static struct esc_answer answer_none(void *host, const struct esc_call *call) {
	record(host, "ask", call->module->name, call->provider);
	return (struct esc_answer){ 0 };
}

static int run_once(struct driver *driver) {
	struct esc_result result;
	driver->request.provider_host = (struct esc_provider_host){ driver, find_any, answer_none };
	int rc = parse_root(driver);
	if (rc == 0)
		rc = esc_evaluate(&driver->request, &driver->arena, &result, &driver->err);
	if (rc == 0)
		write_report(driver, &result);
	return rc;
}

static int run_print(struct driver *driver) {
	const char *at = option(driver, "--at=");
	struct esc_result result;
	struct esc_path path;
	int rc = esc_path_parse(&driver->arena, esc_str_of(at ? at : ""), &path, &driver->err);
	if (rc == 0)
		rc = resolve(driver, &result);
	if (rc == 0)
		rc = esc_diagnostics_fail(&result.diagnostics, &driver->err);
	if (rc != 0)
		return rc;

	const struct esc_value *value = esc_path_lookup(result.value, path, NULL);
	if (!value)
		return esc_fail(&driver->err, -ENOENT, "nothing is there");
	if (strcmp(driver->command, "json") == 0)
		esc_json_write(&driver->out, value, 2);
	else if (strcmp(driver->command, "yaml") == 0)
		esc_yaml_write(&driver->out, value, ESC_YAML_COMMAND);
	else
		esc_stringify(&driver->out, value);
	return 0;
}

static int run_seal(struct driver *driver) {
	struct esc_str edited = { 0 };
	int rc = (strcmp(driver->command, "seal") == 0 ? esc_seal : esc_unseal)(
		&driver->arena, ESC_STR(ROOT_FILE), driver->text,
		option(driver, "--no-key") ? NULL : &double_cipher, &edited, &driver->err);
	esc_buf_add(&driver->out, edited);
	return rc;
}

static int run_write_back(struct driver *driver) {
	struct esc_result result;
	struct esc_str edited = { 0 };
	int rc = resolve(driver, &result);
	if (rc == 0)
		rc = esc_write_states(&driver->arena, ESC_STR(ROOT_FILE), driver->text,
				      &double_cipher, result.rotations, result.rotation_count,
				      &edited, &driver->err);
	esc_buf_add(&driver->out, edited);
	return rc;
}

static int run_lint(struct driver *driver) {
	int rc = parse_root(driver);
	if (rc < 0)
		return rc;
	struct esc_diagnostics diagnostics = { &driver->arena };
	esc_document_lint(driver->request.root.document, &diagnostics);
	esc_diagnostics_write(&driver->out, &diagnostics, ESC_WARNING);
	return 0;
}

static const struct command {
	const char *name;
	int (*run)(struct driver *driver);
	enum esc_mode mode;
} commands[] = {
	{ "open", run_report },
	{ "check", run_report, ESC_MODE_CHECK },
	{ "rotate", run_report, ESC_MODE_ROTATE },
	{ "once", run_once },
	{ "json", run_print },
	{ "yaml", run_print },
	{ "string", run_print },
	{ "seal", run_seal },
	{ "unseal", run_seal },
	{ "write-back", run_write_back, ESC_MODE_ROTATE },
	{ "lint", run_lint },
};

static int run(struct driver *driver, const struct command *command) {
	driver->request.mode = command->mode;
	int rc = prepare(driver);
	if (rc == 0)
		rc = read_definition(driver, ESC_STR(ROOT_FILE), &driver->text, &driver->err);
	if (rc == 0)
		rc = command->run(driver);
	if (rc == 0 && driver->out.failed)
		rc = esc_fail_exhausted(&driver->err);
	if (rc == 0)
		return esc_fd_write(STDOUT_FILENO, esc_buf_str(&driver->out)) < 0;
	fprintf(stderr, "failed: %s\n", driver->err.msg);
	return 1;
}

int main(int argc, char **argv) {
	for (size_t i = 0; argc >= 3 && i < ESC_COUNT(commands); i++) {
		if (strcmp(argv[1], commands[i].name) == 0) {
			ESC_AUTO(driver_done) struct driver driver = { argv[1], argv[2], argv + 3 };
			return run(&driver, &commands[i]);
		}
	}
	fputs("usage: driver COMMAND DIR [OPTION...]\n", stderr);
	return 2;
}
