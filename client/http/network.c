#include "client/http/network.h"

/* The first of a list's items, or a lone scalar, which counts as a list of one. */
static const struct esc_node *first_item(const struct esc_node *node) {
	if (!node || node->kind == ESC_NULL)
		return NULL;
	return node->kind == ESC_ARRAY ? node->first : node;
}

static const struct esc_node *next_item(const struct esc_node *list, const struct esc_node *item) {
	return item == list ? NULL : item->next;
}

static const char *read_proxy(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	const char *proxy = esc_section_text(node, diagnostics);
	if (proxy && !esc_url_has_scheme(esc_str_of(proxy)))
		esc_error(diagnostics, &node->place, "proxy must start with http:// or https://");
	return proxy;
}

static const char *read_no_proxy(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	ESC_BUF(list);
	for (const struct esc_node *item = first_item(node); item; item = next_item(node, item)) {
		const char *text = esc_section_text(item, diagnostics);
		esc_buf_printf(&list, "%s,", text ? text : "");
	}
	return esc_buf_to_arena(&list, diagnostics->arena).ptr;
}

static void read_denied(const struct esc_node *node, struct esc_ranges *ranges,
			struct esc_diagnostics *diagnostics) {
	for (const struct esc_node *item = first_item(node); item; item = next_item(node, item)) {
		struct esc_range range;
		if (item->kind == ESC_STRING && esc_range_parse(item->text, &range))
			ESC_APPEND(diagnostics->arena, ranges->items, ranges->count, range);
		else
			esc_error(diagnostics, &item->place,
				  "deny takes IP addresses and ranges, such as 10.0.0.0/8");
	}
}

void esc_network_read(const struct esc_node *node, struct esc_network *ret,
		      struct esc_diagnostics *diagnostics) {
	enum {
		PROXY,
		NO_PROXY,
		CA_FILE,
		DENY,
		CONNECT_TIMEOUT,
		LOOPBACK,
		COUNT
	};
	static const char *const names[COUNT] = { "proxy", "no_proxy",        "ca_file",
						  "deny",  "connect_timeout", "loopback" };
	const struct esc_node *nodes[COUNT];
	esc_section_read(node, names, COUNT, nodes, diagnostics);

	ret->proxy = read_proxy(nodes[PROXY], diagnostics);
	ret->no_proxy = read_no_proxy(nodes[NO_PROXY], diagnostics);
	read_denied(nodes[DENY], &ret->denied, diagnostics);
	ret->loopback = esc_section_patterns(nodes[LOOPBACK], diagnostics);
	ret->ca_file = esc_section_path(nodes[CA_FILE], ret->config_folder, diagnostics);
	esc_section_duration(nodes[CONNECT_TIMEOUT], &ret->connect_timeout, diagnostics);
}

/* Matches one no_proxy entry. libcurl could do that, but the address check must know which
 * connections go to a proxy. */
static bool matches(struct esc_str pattern, const struct esc_url *url) {
	struct esc_range range, address;
	if (esc_str_is(pattern, "*"))
		return true;
	if (esc_range_parse(pattern, &range))
		return esc_range_parse(esc_str_of(url->host), &address) &&
		       esc_range_contains(&range, &address);
	struct esc_str domain, port;
	if (esc_str_cut(pattern, ':', &domain, &port) && !esc_str_is(port, url->port))
		return false;
	while (domain.len && esc_is_one_of(domain.ptr[0], "*."))
		domain = esc_str_from(domain, 1);
	size_t len = strlen(url->host);
	if (!domain.len || domain.len > len)
		return false;
	const char *suffix = url->host + len - domain.len;
	return esc_str_is_nocase(domain, suffix) && (suffix == url->host || suffix[-1] == '.');
}

static bool is_listed(const char *list, const struct esc_url *url) {
	for (size_t len; list && *list; list += len + (list[len] != '\0')) {
		len = strcspn(list, ", ");
		if (matches((struct esc_str){ list, len }, url))
			return true;
	}
	return false;
}

bool esc_network_is_loopback(const struct esc_url *url) {
	return is_listed("localhost,127.0.0.0/8,::1", url);
}

static const char *either_variable(const char *lower, const char *upper) {
	const char *value = esc_variable(lower);
	return value ? value : esc_variable(upper);
}

const char *esc_network_proxy(const struct esc_network *network, const struct esc_url *url) {
	if (is_listed(network->no_proxy, url) ||
	    is_listed(either_variable("no_proxy", "NO_PROXY"), url))
		return NULL;
	const char *proxy = url->is_https ? either_variable("https_proxy", "HTTPS_PROXY")
					  : either_variable("http_proxy", "HTTP_PROXY");
	return proxy ? proxy : network->proxy;
}
