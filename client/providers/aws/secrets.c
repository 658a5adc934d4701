#include "client/providers/table.h"

const struct esc_provider esc_aws_secrets = { "pending-aws-secrets" };
