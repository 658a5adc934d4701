/* The subject of a token of the first format. Clouds grant access on it, so nothing that an editor
 * can choose goes into it but the order of its parts. */
#pragma once

#include "core/service/provider/provider.h"

/* The JSON Schema of a `subjectAttributes` input. */
#define ESC_SUBJECT_ATTRIBUTES_SCHEMA                                                              \
	"{\"type\": \"array\", \"items\": {\"enum\": [\"currentEnvironment.name\", "               \
	"\"rootEnvironment.name\", \"pulumi.user.login\", \"pulumi.organization.login\", "         \
	"\"pulumi.token.type\", \"pulumi.token.team\"]}}"

/* For a provider's `validate_inputs`. The input may be NULL, or partly unknown. */
const char *esc_subject_validate(const struct esc_value *attributes);

/* With no attributes, or an empty list, the default form. */
int esc_subject_make(const struct esc_invocation *call, const struct esc_value *attributes,
		     struct esc_str *ret, struct esc_err *err);
/* PROJECT/ENV, or ENV alone in the project `default`. */
const char *esc_subject_environment(const struct esc_name *name);
/* The text at a dotted path in the call's context; empty if there is none. */
struct esc_str esc_subject_context(const struct esc_invocation *call, const char *path);
