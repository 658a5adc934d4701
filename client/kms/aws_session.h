/* Temporary AWS credentials, from the places that AWS's own tools know. Each function gives a login
 * in the form of aws-login's, in the call's arena. Any thread may call. */
#pragma once

#include "client/providers/aws/api.h"

struct esc_aws_role {
	struct esc_str arn, region;
	struct esc_str session_name, external_id; /* either may be empty */
};

/* The token may be empty. */
const struct esc_value *esc_aws_login_of(struct esc_arena *arena, struct esc_str key_id,
					 struct esc_str secret, struct esc_str token);

int esc_aws_assume_role(const struct esc_invocation *call, const struct esc_aws_role *role,
			const struct esc_value *source, const struct esc_value **ret,
			struct esc_err *err);
int esc_aws_web_identity(const struct esc_invocation *call, const struct esc_aws_role *role,
			 const char *token_file, const struct esc_value **ret, struct esc_err *err);
/* Runs a profile's credential_process. */
int esc_aws_process_login(const struct esc_invocation *call, const char *command,
			  const struct esc_value **ret, struct esc_err *err);

/* Whether the variables of ECS or of EKS Pod Identity are set. */
bool esc_aws_is_in_container(void);
int esc_aws_container_login(const struct esc_invocation *call, const struct esc_value **ret,
			    struct esc_err *err);
/* The role of the EC2 instance, by version 2 of the metadata service. */
int esc_aws_instance_login(const struct esc_invocation *call, const struct esc_value **ret,
			   struct esc_err *err);
