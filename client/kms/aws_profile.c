#include "client/kms/aws_profile.h"

const char *const esc_aws_variables[] = { "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
					  "AWS_SESSION_TOKEN" };

/* The config file writes `[profile NAME]`, and the credentials file `[NAME]`. */
static bool names_profile(struct esc_str heading, const char *profile) {
	heading = esc_str_trim(heading);
	if (esc_str_starts(heading, "profile "))
		heading = esc_str_trim(esc_str_from(heading, strlen("profile ")));
	return esc_str_is(heading, profile);
}

struct esc_str esc_aws_profile_get(struct esc_str text, const char *profile, const char *key) {
	struct esc_str found = ESC_STR("");
	bool is_inside = false;
	for (bool more = text.len > 0; more;) {
		struct esc_str line, name, value;
		more = esc_str_cut(text, '\n', &line, &text);
		line = esc_str_trim(line);
		if (esc_str_starts(line, "[") &&
		    esc_str_cut(esc_str_from(line, 1), ']', &name, &value))
			is_inside = names_profile(name, profile);
		else if (is_inside && esc_str_cut(line, '=', &name, &value) &&
			 esc_str_is_nocase(esc_str_trim(name), key))
			found = esc_str_trim(value);
	}
	return found;
}

/* AWS would take a comment or quotes for part of the value, and only call the signature wrong. */
static bool is_bare(struct esc_str value) {
	for (size_t i = 0; i < value.len; i++)
		if (value.ptr[i] <= ' ' || value.ptr[i] > '~' || esc_is_one_of(value.ptr[i], "\"'"))
			return false;
	return true;
}

int esc_aws_profile_read(struct esc_str text, const char *profile,
			 struct esc_str parts[ESC_AWS_PART_COUNT], struct esc_err *err) {
	for (size_t i = 0; i < ESC_AWS_PART_COUNT; i++) {
		struct esc_str value = esc_aws_profile_get(text, profile, esc_aws_variables[i]);
		if (value.len)
			parts[i] = value;
	}
	if (!parts[ESC_AWS_KEY_ID].len || !parts[ESC_AWS_SECRET].len)
		return esc_fail(err, -ENODATA,
				"the credentials file has no aws_access_key_id and "
				"aws_secret_access_key for the profile %s",
				ESC_QUOTE_TEXT(profile));
	for (size_t i = 0; i < ESC_AWS_PART_COUNT; i++)
		if (!is_bare(parts[i]))
			return esc_fail(
				err, -EINVAL,
				"in the credentials file, %s of the profile %s has quotes, a space "
				"or a comment; leave only the value",
				esc_aws_variables[i], ESC_QUOTE_TEXT(profile));
	return 0;
}
