#include "client/providers/common/aws_partition.h"

static const struct esc_aws_partition partitions[] = {
	/* name, region prefix, domain, home region, part of IAM's host name */
	{ "aws", "", "amazonaws.com", "us-east-1", "" },
	{ "aws-cn", "cn-", "amazonaws.com.cn", "cn-north-1", ".cn-north-1" },
	{ "aws-us-gov", "us-gov-", "amazonaws.com", "us-gov-west-1", ".us-gov" },
	{ "aws-eusc", "eusc-", "amazonaws.eu", "eusc-de-east-1", ".eusc-de-east-1" },
	{ "aws-iso", "us-iso-", "c2s.ic.gov", "us-iso-east-1", ".us-iso-east-1" },
	{ "aws-iso-b", "us-isob-", "sc2s.sgov.gov", "us-isob-east-1", ".us-isob-east-1" },
	{ "aws-iso-e", "eu-isoe-", "cloud.adc-e.uk", "eu-isoe-west-1", ".eu-isoe-west-1" },
	{ "aws-iso-f", "us-isof-", "csp.hci.ic.gov", "us-isof-south-1", ".us-isof-south-1" },
};

const struct esc_aws_partition *esc_aws_partition_of_region(struct esc_str region) {
	for (size_t i = 1; i < ESC_COUNT(partitions); i++)
		if (esc_str_starts(region, partitions[i].region_prefix))
			return &partitions[i];
	return &partitions[0];
}

struct esc_str esc_arn_field(struct esc_str arn, enum esc_arn_field field) {
	struct esc_str part = ESC_STR("");
	if (!esc_str_starts(arn, "arn:"))
		return part;
	for (unsigned i = 0; i <= field; i++)
		if (!esc_str_cut(arn, ':', &part, &arn))
			return ESC_STR("");
	return part;
}

struct esc_str esc_aws_region_for(struct esc_str arn, struct esc_str preferred) {
	const struct esc_aws_partition *assumed = esc_aws_partition_of_region(preferred);
	struct esc_str name = esc_arn_field(arn, ESC_ARN_PARTITION);
	for (size_t i = 0; i < ESC_COUNT(partitions); i++)
		if (esc_str_is(name, partitions[i].name) && &partitions[i] != assumed)
			return esc_str_of(partitions[i].home);
	return preferred.len ? preferred : esc_str_of(assumed->home);
}

void esc_aws_host_write(struct esc_buf *buf, const char *service, struct esc_str region,
			bool fips) {
	const struct esc_aws_partition *partition = esc_aws_partition_of_region(region);
	const struct esc_str name = esc_str_of(service);
	/* In GovCloud, the ordinary hosts of these three are the FIPS ones. */
	if (strcmp(partition->name, "aws-us-gov") == 0 &&
	    (esc_str_is(name, "iam") || esc_str_is(name, "sts") || esc_str_is(name, "ssm")))
		fips = false;
	esc_buf_printf(buf, "%s%s", service, fips ? "-fips" : "");
	/* IAM's FIPS host names a region only in the two oldest isolated partitions. */
	bool keeps_region = !fips || strcmp(partition->name, "aws-iso") == 0 ||
			    strcmp(partition->name, "aws-iso-b") == 0;
	if (esc_str_is(name, "iam"))
		esc_buf_puts(buf, keeps_region ? partition->iam : "");
	else
		esc_buf_printf(buf, ".%.*s", (int)region.len, region.ptr);
	esc_buf_printf(buf, ".%s", partition->domain);
}
