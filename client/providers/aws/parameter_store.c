#include "client/providers/table.h"

const struct esc_provider esc_aws_parameter_store = { "pending-aws-parameter-store" };
