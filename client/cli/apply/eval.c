/* escfs eval: a file, with other files as its imports. */
#include <unistd.h>

#include "client/cli/common/io.h"
#include "client/cli/open/open.h"
#include "client/config/settings.h"
#include "core/base/map.h"
#include "core/format/redact.h"
#include "core/model/user.h"
#include "core/service/provider/program.h"
#include "core/service/provider/resolve.h"

static const struct esc_flag_spec dir_flag = {
	.name = "dir",
	.value = "DIR",
	.help = "find the import P/N at DIR/P/N.yaml (default: beside FILE)"
};
static const struct esc_flag_spec check_flag = {
	.name = "check", .help = "only validate: decrypt nothing and run no provider"
};

struct folder {
	struct esc_arena *arena;
	struct esc_str prefix;    /* empty, or ends with a slash */
	struct esc_map documents; /* by spelling */
};

static void folder_done(struct folder *folder) {
	esc_map_done(&folder->documents);
}

static int parse_file(struct esc_arena *arena, const char *path, const struct esc_document **ret,
		      struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str text;
	int rc = esc_read_definition(path, &scratch, &text, err);
	if (rc < 0)
		return rc;
	*ret = esc_document_parse(arena, esc_file_label(path), text);
	return *ret ? 0 : esc_fail_exhausted(err);
}

static const char *path_in(const struct folder *folder, const char *project,
			   struct esc_str spelling) {
	return esc_arena_printf(folder->arena, "%.*s%s%.*s.yaml", (int)folder->prefix.len,
				folder->prefix.ptr, project, (int)spelling.len, spelling.ptr)
		.ptr;
}

/* Finds an import's file. A bare name may also be in the default project. */
static const char *find_file(const struct folder *folder, struct esc_str spelling) {
	const char *path = path_in(folder, "", spelling);
	return esc_str_has(spelling, "/") || access(path, F_OK) == 0
		       ? path
		       : path_in(folder, ESC_DEFAULT_PROJECT "/", spelling);
}

static int read_import(const struct folder *folder, struct esc_str spelling,
		       const struct esc_document **ret, struct esc_err *err) {
	/* The rules for names also keep an import inside the folder. */
	struct esc_ref ref;
	int rc = esc_ref_parse_import(&(struct esc_name){ ESC_ORG }, spelling, &ref, err);
	if (rc < 0)
		return rc;
	const char *path = find_file(folder, spelling);
	/* A tag with no file of its own means the unpinned file, where `apply --tag` would point
	 * it. A revision number never does.
	 */
	struct esc_str name, version;
	if (esc_str_cut(spelling, '@', &name, &version) && !ref.version.number &&
	    access(path, F_OK) < 0)
		path = find_file(folder, name);
	rc = parse_file(folder->arena, path, ret, err);
	return rc < 0 && rc != -ENOMEM ? -ENOENT : rc; /* so that it is shown at the import */
}

static int load(void *context, const struct esc_module *importer, struct esc_str spelling,
		struct esc_module *ret, struct esc_err *err) {
	(void)importer;
	struct folder *folder = context;
	*ret = (struct esc_module){ .document = esc_map_get(&folder->documents, spelling) };
	if (ret->document)
		return 0;
	int rc = read_import(folder, spelling, &ret->document, err);
	if (rc == 0 && esc_map_put(&folder->documents, esc_arena_copy(folder->arena, spelling),
				   (void *)ret->document) < 0)
		return esc_fail_memory(err);
	return rc;
}

static struct esc_str import_prefix(struct esc_cli *cli, const char *file) {
	const char *dir = esc_cli_value(cli, &dir_flag, NULL);
	if (dir)
		return esc_arena_printf(&cli->arena, "%s%s", dir,
					dir[0] && dir[strlen(dir) - 1] != '/' ? "/" : "");
	const char *slash = strrchr(file, '/');
	return (struct esc_str){ file, slash ? (size_t)(slash + 1 - file) : 0 };
}

static int resolve(const struct esc_eval_request *request, const struct esc_settings *settings,
		   struct esc_arena *arena, struct esc_result *ret, struct esc_err *err) {
	ESC_AUTO(esc_program_done)
	struct esc_program program = { .request = *request,
				       .providers = esc_provider_table(settings->providers),
				       .arena = arena };
	struct esc_caller caller = { .uid = geteuid(), .gid = getegid() };
	return esc_resolve(&program, &(struct esc_resolve_options){ .caller = &caller }, ret, err);
}

static int eval(struct esc_cli *cli, struct esc_err *err) {
	const char *file = cli->operands[0];
	struct esc_arena *arena = &cli->arena;
	ESC_AUTO(folder_done)
	struct folder folder = { .arena = arena, .prefix = import_prefix(cli, file) };
	struct esc_eval_request request = {
		.mode = esc_cli_switch(cli, &check_flag) ? ESC_MODE_CHECK : ESC_MODE_OPEN,
		.root = { .name = ESC_STR(ESC_UNSAVED_NAME) },
		.loader = { &folder, load },
	};
	struct esc_settings settings;
	struct esc_output output;
	struct esc_result result;
	int rc = esc_output_choose(cli, esc_cli_value(cli, &esc_flag_output_format, "json"), "",
				   &output, err);
	if (rc == 0)
		rc = parse_file(arena, file, &request.root.document, err);
	if (rc == 0)
		rc = esc_settings_load_providers(arena, &settings, err);
	if (rc == 0)
		rc = esc_context_make(geteuid(), esc_user_name(geteuid()).text, 0, arena,
				      &request.context, err);
	if (rc == 0)
		rc = resolve(&request, &settings, arena, &result, err);
	if (rc != 0)
		return rc;
	esc_diagnostics_write(&cli->diagnostics, &result.diagnostics, ESC_WARNING);
	if (esc_diagnostics_have_errors(&result.diagnostics))
		return esc_fail(err, -EBADMSG, "cannot evaluate %s",
				ESC_QUOTE(esc_file_label(file)));
	if (request.mode == ESC_MODE_OPEN)
		return esc_output_print(&output, result.value, err);
	ESC_BUF(text);
	rc = esc_output_render(&output, esc_redact_known(arena, result.value), &text, err);
	text.failed |= arena->exhausted;
	return rc < 0 ? rc : esc_print_buf(&text, err);
}

const struct esc_command esc_eval_commands[] = {
	{ .words = "eval",
	  .operands = "FILE",
	  .summary = "Evaluate a definition without a store",
	  .run = eval,
	  .flags = { &dir_flag, &check_flag, &esc_flag_output_format } },
	{ 0 },
};
