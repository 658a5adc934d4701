/* Turns the reference in an operand into the full name of an environment. */

#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/model/user.h"

struct readings {
	struct esc_name usual;
	struct esc_name legacy; /* the root if there is no such reading */
};

static int compose(struct esc_str org, struct esc_str project, struct esc_str env,
		   struct esc_name *ret, struct esc_err *err) {
	struct esc_name name = { 0 };
	int rc = esc_name_append(&name, org, err);
	if (rc == 0)
		rc = esc_name_append(&name, project, err);
	if (rc == 0)
		rc = esc_name_append(&name, env, err);
	if (rc == 0)
		*ret = name;
	return rc;
}

static int read_name(struct esc_str text, const char *org, struct readings *ret,
		     struct esc_err *err) {
	struct esc_str first, second, rest;
	*ret = (struct readings){ 0 };
	bool has_two = esc_str_cut(text, '/', &first, &rest);
	if (esc_str_cut(rest, '/', &second, &rest))
		return esc_name_extend(&ret->usual, text, err);
	if (esc_name_append(&(struct esc_name){ 0 }, esc_str_of(org), NULL) < 0)
		return esc_fail(err, -EINVAL, "write %s in full, as ORG/PROJECT/ENV",
				ESC_QUOTE(text));
	if (!has_two)
		return compose(esc_str_of(org), ESC_STR(ESC_DEFAULT_PROJECT), first, &ret->usual,
			       err);
	(void)compose(first, ESC_STR(ESC_DEFAULT_PROJECT), second, &ret->legacy, NULL);
	return compose(esc_str_of(org), first, second, &ret->usual, err);
}

/* Checks the name before a store is made. Only a remote store knows its default org. */
static int check_name(struct esc_cli *cli, struct esc_str text, struct esc_err *err) {
	struct readings readings;
	int rc = read_name(text, "any", &readings, err);
	if (rc < 0 || read_name(text, esc_user_name(geteuid()).text, &readings, err) == 0)
		return rc;
	if (!esc_cli_store_has_own_logins(cli))
		return -EINVAL;
	esc_err_clear(err);
	return 0;
}

static int exists(const struct esc_client *client, const struct esc_name *name,
		  enum esc_level level, struct esc_err *err) {
	struct esc_name ancestor = esc_name_ancestor(name, level);
	bool found;
	int rc = ESC_CALL(client->conn, esc_exists_op, &ancestor, &found, .err = err);
	return rc < 0 ? rc : found;
}

static int choose(const struct esc_client *client, const struct readings *readings,
		  struct esc_str typed, struct esc_name *ret, struct esc_err *err) {
	bool creating = client->may_make;
	*ret = readings->usual;
	int legacy = readings->legacy.level
			     ? exists(client, &readings->legacy, creating ? ESC_ORG : ESC_ENV, err)
			     : 0;
	int usual =
		legacy > 0 ? exists(client, &readings->usual, creating ? ESC_PROJECT : ESC_ENV, err)
			   : legacy;
	if (legacy <= 0 || usual < 0)
		return usual;
	if (usual && !creating)
		return esc_fail(
			err, -EINVAL,
			"ambiguous path provided\n\nEnvironments found at both '%s' and '%s'.\n"
			"Please specify the full path as <org-name>/<project-name>/<env-name>",
			readings->usual.text, readings->legacy.text);
	if (!usual)
		*ret = readings->legacy;
	esc_report_warning("environment reference %s is ambiguous (resolved to %s). Use "
			   "<org>/<project>/<environment> instead.",
			   ESC_QUOTE(typed), ret->text);
	return 0;
}

static bool split_version(const char *text, struct esc_str *ret_name, struct esc_str *ret_version) {
	return esc_str_cut(esc_str_of(text), strchr(text, '@') ? '@' : ':', ret_name, ret_version);
}

static int open_readings(struct esc_client *client, struct esc_cli *cli, struct readings *readings,
			 struct esc_version *ret_version, struct esc_err *err) {
	struct esc_str name, version;
	split_version(cli->operands[0], &name, &version);
	int rc = check_name(cli, name, err);
	if (rc == 0)
		rc = esc_version_parse(version, ret_version, err);
	if (rc == 0)
		rc = esc_client_open(client, cli, err);
	return rc != 0 ? rc : read_name(name, client->conn->default_org, readings, err);
}

int esc_reference_open(struct esc_client *client, struct esc_cli *cli, struct esc_ref *ret,
		       struct esc_err *err) {
	struct esc_str name, version;
	struct readings readings;
	split_version(cli->operands[0], &name, &version);
	int rc = open_readings(client, cli, &readings, &ret->version, err);
	return rc != 0 ? rc : choose(client, &readings, name, &ret->name, err);
}

static int refuse_version(const struct esc_cli *cli, struct esc_err *err) {
	struct esc_str name, version;
	const char *words = cli->command->words, *space = strrchr(words, ' ');
	if (split_version(cli->operands[0], &name, &version) && version.len)
		return esc_fail(err, -EINVAL, "the %s command does not accept versions",
				space ? space + 1 : words);
	return 0;
}

int esc_reference_open_unresolved(struct esc_client *client, struct esc_cli *cli,
				  struct esc_name *ret, struct esc_name *ret_other,
				  struct esc_err *err) {
	struct readings readings = { 0 };
	int rc = refuse_version(cli, err);
	if (rc == 0)
		rc = open_readings(client, cli, &readings, &(struct esc_version){ 0 }, err);
	*ret = readings.usual;
	*ret_other = readings.legacy;
	return rc;
}

int esc_reference_open_name(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
			    struct esc_err *err) {
	struct esc_ref ref;
	int rc = refuse_version(cli, err);
	if (rc == 0)
		rc = esc_reference_open(client, cli, &ref, err);
	if (rc == 0)
		*ret = ref.name;
	return rc;
}

int esc_reference_open_version(struct esc_client *client, struct esc_cli *cli, struct esc_ref *ret,
			       struct esc_err *err) {
	struct esc_str name, version;
	if (!split_version(cli->operands[0], &name, &version) || !version.len)
		return esc_fail(err, ESC_USAGE,
				"please specify a version, as in REF@3 or REF@stable");
	return esc_reference_open(client, cli, ret, err);
}

int esc_reference_open_any(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
			   struct esc_err *err) {
	struct esc_str text = esc_str_of(cli->operands[0]);
	if (!text.len || text.ptr[text.len - 1] != '/')
		return esc_reference_open_name(client, cli, ret, err);
	*ret = (struct esc_name){ 0 };
	int rc = esc_name_extend(ret, esc_str_slice(text, 0, text.len - 1), err);
	return rc < 0 ? rc : esc_client_open(client, cli, err);
}

int esc_reference_read(const struct esc_client *client, const char *text,
		       const struct esc_name *first, struct esc_ref *ret, struct esc_err *err) {
	struct esc_str name, version;
	struct readings readings = { *first };
	split_version(text, &name, &version);
	int rc = text[0] == '@' ? 0 : read_name(name, client->conn->default_org, &readings, err);
	if (rc == 0)
		rc = esc_version_parse(version, &ret->version, err);
	return rc < 0 ? rc : choose(client, &readings, name, &ret->name, err);
}
