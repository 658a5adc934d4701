#include "client/providers/table.h"

const struct esc_provider esc_aws_iam_rotator = { "pending-aws-iam" };
