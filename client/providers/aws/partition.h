#include "client/providers/common/aws_partition.h"
