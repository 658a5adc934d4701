/* Chooses the credentials for a master key in AWS KMS, in the order that AWS's own tools use. */
#include "client/kms/common.h"

#include "client/kms/aws_profile.h"
#include "client/kms/aws_session.h"

enum {
	SOURCE_PROFILES_MAX = 4,
	NOT_CONFIGURED = 1, /* a result: the place that was tried names no credentials */
};

struct search {
	const struct esc_kms_key *key;
	struct esc_invocation call;
	struct esc_str credentials, config; /* the text of AWS's two files */
};

static const char *chosen_profile(const struct esc_kms_key *key) {
	const char *profile = key->profile ? key->profile : esc_variable("AWS_PROFILE");
	return profile ? profile : "default";
}

/* Another identity must not stand in for a file that is there but cannot be read. */
static bool is_absent(int read) {
	return read == -ENOENT || read == -ENODATA;
}

static int read_config(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct esc_err read_error = { 0 };
	int rc = esc_kms_read_secret(esc_variable("AWS_CONFIG_FILE"), ".aws/config", arena, ret,
				     &read_error);
	if (rc == 0)
		return 0;
	*ret = ESC_STR("");
	return is_absent(rc) ? 0 : esc_fail(err, rc, "%s", read_error.msg);
}

const char *esc_aws_profile_region(const struct esc_kms_key *key, struct esc_arena *arena) {
	ESC_ARENA(scratch);
	struct esc_str config;
	(void)read_config(&scratch, &config, &(struct esc_err){ 0 }); /* the login reports it */
	struct esc_str region = esc_aws_profile_get(config, chosen_profile(key), "region");
	return region.len ? esc_arena_copy(arena, region).ptr : NULL;
}

/* A profile's setting from either file. It ends with a NUL, and is empty if it is not set. */
static struct esc_str setting(const struct search *search, const char *profile, const char *name) {
	struct esc_str value = esc_aws_profile_get(search->credentials, profile, name);
	return esc_arena_copy(search->call.arena,
			      value.len ? value
					: esc_aws_profile_get(search->config, profile, name));
}

static struct esc_str variable_text(const char *name) {
	const char *value = esc_variable(name);
	return esc_str_of(value ? value : "");
}

static int from_variables(struct esc_arena *arena, const struct esc_value **ret,
			  struct esc_err *err) {
	struct esc_str parts[ESC_AWS_PART_COUNT];
	for (size_t i = 0; i < ESC_AWS_PART_COUNT; i++) {
		parts[i] = variable_text(esc_aws_variables[i]);
		if (!parts[i].len && i != ESC_AWS_TOKEN)
			return esc_fail(err, -ENODATA, "%s is not set", esc_aws_variables[i]);
	}
	*ret = esc_aws_login_of(arena, parts[ESC_AWS_KEY_ID], parts[ESC_AWS_SECRET],
				parts[ESC_AWS_TOKEN]);
	return 0;
}

static int from_keys(const struct search *search, struct esc_str text, const char *profile,
		     const struct esc_value **ret, struct esc_err *err) {
	struct esc_str parts[ESC_AWS_PART_COUNT] = { 0 };
	int rc = esc_aws_profile_read(text, profile, parts, err);
	if (rc == 0)
		*ret = esc_aws_login_of(search->call.arena, parts[ESC_AWS_KEY_ID],
					parts[ESC_AWS_SECRET], parts[ESC_AWS_TOKEN]);
	return rc;
}

static int from_source(const struct search *search, struct esc_str source,
		       const struct esc_value **ret, struct esc_err *err) {
	if (esc_str_is(source, "Environment"))
		return from_variables(search->call.arena, ret, err);
	if (esc_str_is(source, "EcsContainer"))
		return esc_aws_container_login(&search->call, ret, err);
	if (esc_str_is(source, "Ec2InstanceMetadata"))
		return esc_aws_instance_login(&search->call, ret, err);
	return esc_fail(
		err, -EINVAL,
		"credential_source must be Environment, EcsContainer or Ec2InstanceMetadata");
}

static int from_profile(const struct search *search, const char *profile, int depth,
			const struct esc_value **ret, struct esc_err *err);

static int from_role(const struct search *search, const char *profile, int depth,
		     const struct esc_value **ret, struct esc_err *err) {
	const struct esc_aws_role role = { .arn = setting(search, profile, "role_arn"),
					   .region = esc_str_of(search->key->region),
					   .session_name =
						   setting(search, profile, "role_session_name"),
					   .external_id = setting(search, profile, "external_id") };
	struct esc_str token_file = setting(search, profile, "web_identity_token_file");
	struct esc_str source = setting(search, profile, "credential_source");
	struct esc_str parent = setting(search, profile, "source_profile");
	if (token_file.len)
		return esc_aws_web_identity(&search->call, &role, token_file.ptr, ret, err);
	const struct esc_value *login = NULL;
	int rc = NOT_CONFIGURED;
	if (source.len)
		rc = from_source(search, source, &login, err);
	else if (parent.len && depth < SOURCE_PROFILES_MAX)
		rc = from_profile(search, parent.ptr, depth + 1, &login, err);
	if (rc == NOT_CONFIGURED)
		return esc_fail(
			err, -ENODATA,
			"the profile %s has a role_arn, but no credentials to assume it with "
			"within %d source profiles",
			ESC_QUOTE_TEXT(profile), SOURCE_PROFILES_MAX);
	return rc < 0 ? rc : esc_aws_assume_role(&search->call, &role, login, ret, err);
}

static int from_profile(const struct search *search, const char *profile, int depth,
			const struct esc_value **ret, struct esc_err *err) {
	const char *key_id = esc_aws_variables[ESC_AWS_KEY_ID];
	struct esc_str command = setting(search, profile, "credential_process");
	struct esc_str source = setting(search, profile, "credential_source");
	bool has_role = setting(search, profile, "role_arn").len;
	/* As in botocore: a role wins over keys in the chosen profile, and keys in a source
	 * profile, which may be the same one. */
	if (has_role && depth == 0)
		return from_role(search, profile, depth, ret, err);
	if (esc_aws_profile_get(search->credentials, profile, key_id).len)
		return from_keys(search, search->credentials, profile, ret, err);
	if (esc_aws_profile_get(search->config, profile, key_id).len)
		return from_keys(search, search->config, profile, ret, err);
	if (has_role)
		return from_role(search, profile, depth, ret, err);
	if (command.len)
		return esc_aws_process_login(&search->call, command.ptr, ret, err);
	return source.len ? from_source(search, source, ret, err) : NOT_CONFIGURED;
}

static int from_platform(const struct search *search, const struct esc_value **ret,
			 struct esc_err *err) {
	const char *token_file = esc_variable("AWS_WEB_IDENTITY_TOKEN_FILE");
	const struct esc_aws_role role = { .arn = variable_text("AWS_ROLE_ARN"),
					   .region = esc_str_of(search->key->region),
					   .session_name = variable_text("AWS_ROLE_SESSION_NAME") };
	if (token_file && role.arn.len)
		return esc_aws_web_identity(&search->call, &role, token_file, ret, err);
	if (esc_aws_is_in_container())
		return esc_aws_container_login(&search->call, ret, err);
	return esc_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT")
		       ? esc_aws_instance_login(&search->call, ret, err)
		       : NOT_CONFIGURED;
}

int esc_aws_find_login(const struct esc_kms_master_key *key, struct esc_arena *arena,
		       const struct esc_value **ret, struct esc_err *err) {
	const char *file = key->key.secret_file, *profile = chosen_profile(&key->key);
	if (!file && !key->key.profile && esc_variable(esc_aws_variables[ESC_AWS_KEY_ID]))
		return from_variables(arena, ret, err);

	/* The key's ca_file is for KMS alone. */
	const struct esc_peer peer = { .reply_bytes_max = key->peer.reply_bytes_max };
	struct esc_provider_setup setup = key->setup;
	setup.peer = &peer;
	struct search search = { .key = &key->key,
				 .call = esc_kms_invocation(&key->master_key, arena) };
	search.call.setup = &setup;
	const char *path = file ? file : esc_variable("AWS_SHARED_CREDENTIALS_FILE");
	struct esc_err read_error = { 0 };
	int read = esc_kms_read_secret(path, ".aws/credentials", arena, &search.credentials,
				       &read_error);
	if (read != 0 && (file || !is_absent(read)))
		return esc_fail(err, read, "%s", read_error.msg);

	int rc = read_config(arena, &search.config, err);
	if (rc == 0)
		rc = from_profile(&search, profile, 0, ret, err);
	if (rc == NOT_CONFIGURED && !file && strcmp(profile, "default") == 0)
		rc = from_platform(&search, ret, err);
	if (rc != NOT_CONFIGURED)
		return rc;
	if (read == 0)
		return from_keys(&search, search.credentials, profile, ret, err);
	return esc_fail(err, read,
			"there are no credentials, in credentials_file or AWS_ACCESS_KEY_ID, and "
			"the profile %s names no role or source: %s",
			ESC_QUOTE_TEXT(profile), read_error.msg);
}
