/* The address guard is tested on its own, with no connection. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/un.h>

#include "client/http/http.h"
#include "client/providers/aws/xml.h"
#include "client/providers/common/endpoints.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/lang/value/fields.h"
#include "tests/unit/check.h"

static bool is_refused(const char *text, const char *denied) {
	struct esc_range range;
	CHECK(!denied || esc_range_parse(esc_str_of(denied), &range));
	const struct esc_ranges ranges = { &range, denied != NULL };
	struct sockaddr_in ipv4 = { AF_INET };
	struct sockaddr_in6 ipv6 = { AF_INET6 };
	if (inet_pton(AF_INET, text, &ipv4.sin_addr) == 1)
		return esc_address_deny_reason((struct sockaddr *)&ipv4, ranges);
	CHECK(inet_pton(AF_INET6, text, &ipv6.sin6_addr) == 1);
	return esc_address_deny_reason((struct sockaddr *)&ipv6, ranges);
}

TEST(link_local_and_metadata_addresses_are_refused_in_every_form) {
	static const char *const refused[] = {
		"169.254.0.0",
		"169.254.169.254",
		"169.254.255.255",
		"fe80::1",
		"febf::1",
		"::ffff:169.254.169.254",
		"64:ff9b::169.254.169.254",
		"2002:a9fe:a9fe::1",
		"100.100.100.200",
		"168.63.129.16",
		"192.0.0.192",
		"fd00:ec2::254",
		"fd00:ec2::23",
		"fd20:ce::254",
		"fd00:c1::a9fe:a9fe",
		"::ffff:100.100.100.200",
	};
	static const char *const allowed[] = { "169.253.255.255",   "169.255.0.0",
					       "127.0.0.1",         "10.0.0.1",
					       "100.100.100.201",   "::1",
					       "fec0::1",           "fd00:ec3::254",
					       "64:ff9b::192.0.2.1" };
	for (size_t i = 0; i < ESC_COUNT(refused); i++)
		CHECK(is_refused(refused[i], NULL));
	for (size_t i = 0; i < ESC_COUNT(allowed); i++)
		CHECK(!is_refused(allowed[i], NULL));
	const struct sockaddr_un local = { AF_UNIX };
	CHECK(esc_address_deny_reason((const struct sockaddr *)&local, (struct esc_ranges){ 0 }));
}

TEST(a_denied_range_holds_its_addresses_and_their_aliases) {
	CHECK(is_refused("172.31.255.255", "172.16.0.0/12"));
	CHECK(!is_refused("172.32.0.0", "172.16.0.0/12"));
	CHECK(is_refused("::ffff:10.1.2.3", "10.0.0.0/8"));
	CHECK(is_refused("0.0.0.0", "127.0.0.0/8") && is_refused("::", "::1"));
	CHECK(is_refused("192.0.2.1", "0.0.0.0/0") && !is_refused("2001:db8::1", "0.0.0.0/0"));
	CHECK(is_refused("fd12::1", "fc00::/7") && !is_refused("fe00::1", "fc00::/7"));

	static const char *const flawed[] = { "",           "/8",     "10.0.0.0/",   "10.0.0.0/33",
					      "::/129",     "10.0.0", "10.0.0.0/-1", "10.0.0.0/8/8",
					      "example.com" };
	for (size_t i = 0; i < ESC_COUNT(flawed); i++)
		CHECK(!esc_range_parse(esc_str_of(flawed[i]), &(struct esc_range){ 0 }));
}

static bool is_exempt(const char *text, const char *no_proxy) {
	ESC_ARENA(arena);
	struct esc_url url;
	CHECK(esc_url_parse(&arena, NULL, esc_str_of(text), &url, &(struct esc_err){ 0 }) == 0);
	return !esc_network_proxy(&(struct esc_network){ .proxy = "p", .no_proxy = no_proxy },
				  &url);
}

TEST(no_proxy_matches_domains_ports_and_ranges) {
	CHECK(clearenv() == 0);
	CHECK(is_exempt("https://a.example.com", "other, example.com"));
	CHECK(is_exempt("https://EXAMPLE.com", ".example.com") && is_exempt("http://a", "*"));
	CHECK(!is_exempt("https://badexample.com", "example.com,,."));
	CHECK(is_exempt("https://a", "a:443") && !is_exempt("http://a", "a:443"));
	CHECK(is_exempt("http://10.1.2.3:8200", "10.0.0.0/8") && is_exempt("http://[::1]", "::1"));
	CHECK(!is_exempt("http://11.1.2.3", "10.0.0.0/8") && !is_exempt("http://a", NULL));
}

TEST(only_plain_http_urls_are_accepted) {
	static const char *const flawed[] = { "file:///x",    "ftp://a",
					      "a.example",    "http://u:p@a",
					      "http://a/b c", "http://a/\r\nX: y",
					      "https://",     "" };
	ESC_ARENA(arena);
	struct esc_url url;
	struct esc_err err = { 0 };
	for (size_t i = 0; i < ESC_COUNT(flawed); i++)
		CHECK(esc_url_parse(&arena, NULL, esc_str_of(flawed[i]), &url, &err) == -EINVAL);
	CHECK(esc_url_parse(&arena, NULL, ESC_STR("http://a\0b"), &url, &err) == -EINVAL);
}

/* A loopback server that never answers. */
struct mute {
	int listener, connection;
	atomic_bool was_called;
};

static void *accept_one(void *context) {
	struct mute *mute = context;
	mute->connection = accept(mute->listener, NULL, NULL);
	mute->was_called = true;
	return NULL;
}

static void check_giving_up(int64_t timeout, bool abandons) {
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	struct mute mute = { socket(AF_INET, SOCK_STREAM, 0), -1 };
	pthread_t thread;
	CHECK(clearenv() == 0 && mute.listener >= 0);
	CHECK(bind(mute.listener, (struct sockaddr *)&address, size) == 0);
	CHECK(listen(mute.listener, 1) == 0);
	CHECK(getsockname(mute.listener, (struct sockaddr *)&address, &size) == 0);
	CHECK(pthread_create(&thread, NULL, accept_one, &mute) == 0);

	ESC_ARENA(arena);
	const struct esc_http_request request = {
		.url = esc_arena_printf(&arena, "http://127.0.0.1:%d", ntohs(address.sin_port)),
		.may_repeat = true,
	};
	const struct esc_deadline deadline = { esc_clock_monotonic() + timeout,
					       abandons ? &mute.was_called : NULL };
	struct esc_http_reply reply;
	struct esc_err err = { 0 };
	CHECK(esc_http_call(&(struct esc_network){ 0 }, &request, deadline, &arena, &reply, &err) ==
	      ESC_OUTAGE);
	CHECK(strstr(err.msg, "did not answer in time"));
	shutdown(mute.listener, SHUT_RDWR);
	pthread_join(thread, NULL);
	esc_fd_close(&mute.listener);
	esc_fd_close(&mute.connection);
}

TEST(a_request_ends_at_its_deadline_or_when_abandoned) {
	check_giving_up(50 * ESC_MILLISECOND, false);
	check_giving_up(3600 * ESC_SECOND, true);
}

/* The empty string for a failure. */
static bool endpoint_is(const struct esc_vendor_endpoints *endpoints,
			enum esc_vendor_endpoint endpoint, const char *label,
			const char *expected) {
	ESC_BUF(url);
	int rc = esc_vendor_endpoint_write(endpoints, endpoint, esc_str_of(label), &url,
					   &(struct esc_err){ 0 });
	return (rc < 0) == !expected[0] && esc_str_is(esc_buf_str(&url), expected);
}

TEST(endpoints_have_the_vendors_defaults) {
	CHECK(clearenv() == 0);
	const struct esc_vendor_endpoints none = { 0 };
	CHECK(endpoint_is(&none, ESC_AWS_STS, "", "https://sts.us-east-1.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_IAM, "eu-west-1", "https://iam.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_SSM, "cn-north-1",
			  "https://ssm.cn-north-1.amazonaws.com.cn"));
	CHECK(endpoint_is(&none, ESC_AWS_SECRETS_MANAGER, "eu-west-1",
			  "https://secretsmanager.eu-west-1.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AZURE_VAULT, "my-kv", "https://my-kv.vault.azure.net"));
	CHECK(endpoint_is(&none, ESC_GCP_STS, "", "https://sts.googleapis.com"));
	CHECK(endpoint_is(&none, ESC_AWS_SSM, "a.example/", "") &&
	      endpoint_is(&none, ESC_AWS_SSM, "", ""));
	CHECK(endpoint_is(&none, ESC_AZURE_VAULT, "kv\n", ""));
}

TEST(aws_hosts_follow_the_partition_and_fips) {
	CHECK(clearenv() == 0);
	const struct esc_vendor_endpoints none = { 0 };
	CHECK(endpoint_is(&none, ESC_AWS_STS, "ap-east-1", "https://sts.ap-east-1.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_STS, "cn-north-1",
			  "https://sts.cn-north-1.amazonaws.com.cn"));
	CHECK(endpoint_is(&none, ESC_AWS_KMS, "eusc-de-east-1",
			  "https://kms.eusc-de-east-1.amazonaws.eu"));
	CHECK(endpoint_is(&none, ESC_AWS_SSM, "us-isob-east-1",
			  "https://ssm.us-isob-east-1.sc2s.sgov.gov"));
	CHECK(endpoint_is(&none, ESC_AWS_IAM, "us-iso-west-1",
			  "https://iam.us-iso-east-1.c2s.ic.gov"));
	CHECK(endpoint_is(&none, ESC_AWS_IAM, "us-gov-east-1", "https://iam.us-gov.amazonaws.com"));
	CHECK(setenv("AWS_USE_FIPS_ENDPOINT", "true", 1) == 0);
	CHECK(endpoint_is(&none, ESC_AWS_STS, "", "https://sts-fips.us-east-1.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_IAM, "us-west-2", "https://iam-fips.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_SSM, "us-gov-east-1",
			  "https://ssm.us-gov-east-1.amazonaws.com"));
	CHECK(endpoint_is(&none, ESC_AWS_KMS, "us-gov-east-1",
			  "https://kms-fips.us-gov-east-1.amazonaws.com"));
}

TEST(variables_win_over_settings_and_a_service_over_its_vendor) {
	CHECK(clearenv() == 0);
	const struct esc_vendor_endpoints set = { { [ESC_AWS_ALL] = "http://all/",
						    [ESC_AWS_SSM] = "http://ssm/{region}",
						    [ESC_GCP_UNIVERSE] = "one.example" } };
	CHECK(endpoint_is(&set, ESC_AWS_STS, "", "http://all"));
	CHECK(endpoint_is(&set, ESC_AWS_SSM, "r", "http://ssm/r"));
	CHECK(setenv("AWS_ENDPOINT_URL", "http://variable", 1) == 0);
	CHECK(endpoint_is(&set, ESC_AWS_SSM, "r", "http://variable"));
	CHECK(setenv("AWS_ENDPOINT_URL_SSM", "http://own", 1) == 0);
	CHECK(endpoint_is(&set, ESC_AWS_SSM, "r", "http://own"));
	CHECK(setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", 1) == 0);
	CHECK(endpoint_is(&set, ESC_AWS_SSM, "r", "http://ssm/r"));

	CHECK(endpoint_is(&set, ESC_GCP_STS, "", "https://sts.one.example"));
	CHECK(setenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN", "two.example", 1) == 0);
	CHECK(endpoint_is(&set, ESC_GCP_STS, "", "https://sts.two.example"));
	CHECK(setenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_STS", "no-scheme", 1) == 0);
	CHECK(endpoint_is(&set, ESC_GCP_STS, "", ""));
	CHECK(setenv("AZURE_AUTHORITY_HOST", "login.example", 1) == 0);
	CHECK(endpoint_is(&set, ESC_AZURE_AUTHORITY, "", "https://login.example"));
}

TEST(times_are_read_and_written_as_rfc_3339) {
	ESC_ARENA(arena);
	int64_t time;
	CHECK(esc_time_parse(ESC_STR("2030-01-01T01:30:00.987654+02:30"), &time));
	CHECK_STR(esc_time_string(&arena, time)->text, "2029-12-31T23:00:00Z");
	CHECK(esc_time_parse(ESC_STR("1970-01-01T00:01:00Z"), &time) && time == 60 * ESC_SECOND);
	CHECK(!esc_time_parse(ESC_STR("2030-01-01T00:00:00"), &time));
	CHECK(!esc_time_parse(ESC_STR("2030-01-01T00:00:00Zx"), &time));
}

TEST(xml_elements_are_found_by_their_whole_name) {
	ESC_ARENA(arena);
	struct esc_str xml =
		ESC_STR("<AB>no</AB><A x='1'>&lt;&#233;&#x41;&amp;amp;&bad;&</A><A></A><A>cut");
	CHECK_STR(esc_xml_text(&arena, xml, "A"), "<\xc3\xa9"
						  "A&amp;&bad;&");
	CHECK(!esc_xml_text(&arena, xml, "B").ptr);
	struct esc_str inner;
	CHECK(esc_xml_next(&xml, "A", &inner) && esc_xml_next(&xml, "A", &inner) && !inner.len);
	CHECK(!esc_xml_next(&xml, "A", &inner));
}
