/* AWS's partitions: groups of regions, each with its own accounts, domain and IAM. The functions
 * are thread-safe, and return static data or slices of their arguments. */
#pragma once

#include "core/base/buf.h"

struct esc_aws_partition {
	const char *name;          /* as in an ARN */
	const char *region_prefix; /* that all of its regions have */
	const char *domain;
	const char *home; /* the region that IAM is signed for, and the default for STS */
	const char *iam;  /* what stands between "iam" and the domain in IAM's host name */
};

/* An unknown region counts as one of the commercial partition. */
const struct esc_aws_partition *esc_aws_partition_of_region(struct esc_str region);
/* The region in which to act on an ARN: `preferred` if that is in the ARN's partition, and
 * otherwise the partition's home. `preferred` may be empty. */
struct esc_str esc_aws_region_for(struct esc_str arn, struct esc_str preferred);
/* Adds the host name of a service, such as "sts", in a region. */
void esc_aws_host_write(struct esc_buf *buf, const char *service, struct esc_str region, bool fips);

enum esc_arn_field {
	ESC_ARN_PARTITION = 1,
	ESC_ARN_REGION = 3,
	ESC_ARN_ACCOUNT = 4,
};

/* Empty if the text is no ARN. */
struct esc_str esc_arn_field(struct esc_str arn, enum esc_arn_field field);
