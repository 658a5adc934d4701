/* Parses a profile in AWS's credentials file or config file. Results point into the text, and any
 * thread may call. */
#pragma once

#include "core/base/err.h"

enum {
	ESC_AWS_KEY_ID,
	ESC_AWS_SECRET,
	ESC_AWS_TOKEN,
	ESC_AWS_PART_COUNT
};

/* Each part's variable. A credentials file has the same names, in lower case. */
extern const char *const esc_aws_variables[ESC_AWS_PART_COUNT];

/* The value of a profile's setting, in the text. Empty if there is none. */
struct esc_str esc_aws_profile_get(struct esc_str text, const char *profile, const char *key);
/* `parts` starts empty, and then points into the text. Only the token may be missing. */
int esc_aws_profile_read(struct esc_str text, const char *profile,
			 struct esc_str parts[ESC_AWS_PART_COUNT], struct esc_err *err);
