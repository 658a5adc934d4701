#include "client/providers/table.h"

const struct esc_provider esc_aws_login = { "pending-aws-login" };
