escfs-config(5)

# NAME

escfs-config - the settings in config.yaml

# DESCRIPTION

_config.yaml_ holds a host's settings: which store to use, where the master key is,
and how to reach the network. The file is optional. Root's is _/etc/escfs/config.yaml_,
and *escfs*(1) gives the configuration directory of other users.

This example keeps audit records for 90 days, sends requests through a proxy, trusts
a company's certificate authority, blocks loopback, and picks an AWS endpoint:

```
audit_retention: 90d
network:
  proxy: http://proxy.example.com:3128
  no_proxy: [.example.com, 10.0.0.0/8]
  ca_file: company-ca.pem
  deny: [127.0.0.0/8, "::1"]
endpoints:
  aws_sts: https://sts.eu-west-1.amazonaws.com
```

A mount or a server reads the file when it starts. After a change, run
*escfs mount --reload*, or restart the server.

An unknown or repeated setting is an error. Relative paths start at the configuration
directory. A definition cannot change any of these settings.

Where this page names an environment variable, the variable overrides the setting.
escfs reads it in the process that makes the request. For a mount that is the daemon,
not the program that reads the file.

# SETTINGS

*store*
	The store's directory or address. *--store* and *ESCFS_STORE* override it, and
	*escfs login* sets it.

*master_key*
	Where the master key is; see *escfs-key*(1).

*etcd*
	How to log in to etcd; see *escfs-etcd*(7).

*audit_retention* (or *audit-retention*)
	How long to keep audit records, such as _90d_. By default they are kept for ever,
	or in etcd for as long as they fit; see *escfs-etcd*(7).

*issuer*
	The issuer URL of the OIDC tokens that escfs signs. Serve the files of
	*escfs oidc publish* there; see *escfs-oidc*(7). The URL may have no query and no
	final slash. Reload mounts after changing it.

	The default, _https://escfs.invalid/oidc_, works only with a relying party to
	which you give the public keys directly.

*plugins*
	Which environments may call each plug-in, and how long a call may take; see
	*escfs-plugins*(7).

*network*, *endpoints*
	Mappings of the settings in the next two sections.

# NETWORK

*proxy*
	The _http://_ or _https://_ URL of a proxy, optionally with a user and password.
	The variables are *https_proxy* and *http_proxy*, chosen by the request's scheme,
	or the same names in capitals.

*no_proxy*
	A list of hosts to reach without the proxy. Loopback goes through the proxy unless
	it is listed. The variable *no_proxy* or *NO_PROXY* adds entries, separated by
	commas. An entry is one of:

	- a domain, which includes its subdomains, optionally with _:PORT_;
	- an address or a range, which matches only URLs that have an address as their host;
	- _\*_, for all hosts.

*ca_file*
	A PEM file of certificate authorities to trust in addition to the system's.
	Verification cannot be turned off.

	*SSL_CERT_FILE* replaces the system's authorities. For one vendor's requests,
	*AWS_CA_BUNDLE*, *VAULT_CACERT* or a directory in *VAULT_CAPATH* replaces both the
	system's and *SSL_CERT_FILE*. *ca_file* is added in every case.

*deny*
	A list of addresses and ranges, such as _10.0.0.0/8_, that no request may reach.
	See BLOCKED ADDRESSES.

*loopback*
	A list of foreign environments whose providers and rotators may reach this host's
	loopback addresses. Each entry is _ORG_/_PROJECT_/_ENV_, where *\** matches any
	text within one part. See FOREIGN ENVIRONMENTS.

*connect_timeout*
	How long one attempt may take to resolve a name, connect, and finish the TLS
	handshake. The default is _5s_.

# ENDPOINTS

Set an endpoint to use a private address or a national cloud. Each setting is a
service's base URL. Where the default contains _{region}_ or _{vault}_, your URL may
too, and escfs fills in the provider's input of that name.

## AWS

*aws*
	The URL for every AWS service that has no setting of its own. Variable:
	*AWS_ENDPOINT_URL*.

*aws_sts*
	Default: _https://sts.{region}.amazonaws.com_++
Variable: *AWS_ENDPOINT_URL_STS*

*aws_iam*
	Default: _https://iam.amazonaws.com_++
Variable: *AWS_ENDPOINT_URL_IAM*

*aws_secrets_manager*
	Default: _https://secretsmanager.{region}.amazonaws.com_++
Variable: *AWS_ENDPOINT_URL_SECRETS_MANAGER*

*aws_ssm*
	Default: _https://ssm.{region}.amazonaws.com_++
Variable: *AWS_ENDPOINT_URL_SSM*

*aws_kms*
	Used for a master key in KMS.++
Default: _https://kms.{region}.amazonaws.com_++
Variable: *AWS_ENDPOINT_URL_KMS*

These defaults are for the commercial partition. In China, GovCloud, the European
Sovereign Cloud and the isolated partitions, the defaults follow the region or the ARN.

*AWS_USE_FIPS_ENDPOINT=true* switches the defaults to the FIPS hosts. It does not change
a URL that you set. *AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true* makes escfs ignore all six
variables above.

## Azure

*azure_authority*
	Default: _https://login.microsoftonline.com_++
Variable: *AZURE_AUTHORITY_HOST*

*azure_vault*
	Default: _https://{vault}.vault.azure.net_

*azure_vault_resource*
	The resource for which a Key Vault token is requested. A national cloud needs both
	this setting and *azure_vault*.++
Default: _https://vault.azure.net_

## Google Cloud

*gcp_sts*
	Default: _https://sts.googleapis.com_++
Variable: *CLOUDSDK_API_ENDPOINT_OVERRIDES_STS*

*gcp_iam_credentials*
	Default: _https://iamcredentials.googleapis.com_++
Variable: *CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS*

*gcp_secret_manager*
	Default: _https://secretmanager.googleapis.com_++
Variable: *CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER*

*gcp_universe_domain*
	A domain that replaces _googleapis.com_ in those defaults.++
Variable: *GOOGLE_CLOUD_UNIVERSE_DOMAIN*

# FOREIGN ENVIRONMENTS

Plug-ins and services on loopback act with this host's privileges, so escfs keeps them
from other users' definitions. An environment is *foreign* if its owner is neither root
nor the store's owner. An unsaved definition is foreign unless one of those two sent it.

If a foreign environment declares a call, or supplies one of its inputs, the call may not:

- run a plug-in, unless *plugins* lists that environment;
- reach loopback through an address in its inputs, unless *network.loopback* lists that
  environment.

An import *supplies* an input if it sets or passes on a path that the inputs refer to,
directly or through other values. This is so even if the importer sets the same path.

Imports that have the same owner as a listed environment need no entry of their own. Any
environment may import the result of an allowed call. Addresses under *endpoints* are not
restricted.

# BLOCKED ADDRESSES

Besides the addresses in *network.deny*, escfs always refuses:

- link-local addresses: _169.254.0.0/16_ and _fe80::/10_;
- the other cloud metadata services: _100.100.100.200_, _168.63.129.16_, _192.0.0.192_,
  _fd00:ec2::/32_, _fd20:ce::254_ and _fd00:c1::a9fe:a9fe_.

Each address is checked after name resolution, just before connecting. An IPv4 address is
also recognised in its mapped, NAT64 and 6to4 forms. _0.0.0.0_ and _::_ count as loopback.

The addresses of the store, the key service and the proxy are not checked, because the
administrator chose them.

*Give your proxy the same rules.* For a request through a proxy, escfs resolves the name
itself, and refuses the request if any of its addresses is blocked. But the proxy resolves
the name again, and may get another answer. A name that escfs cannot resolve within two
seconds is passed to the proxy unchecked.

# HOW AUDIT RECORDS EXPIRE

Records older than *audit_retention* are removed whenever a command other than
*audit verify* opens the store, and periodically by a mount. If the removal fails, the
command warns and goes on.

A record's age is measured by the kernel's uptime as well as by the clock, so a jump of
the clock removes nothing. Between two boots or two machines, only the clock is available.
escfs trusts such an interval up to 8 days. A longer one is not counted, so records stay
that much longer.

# SEE ALSO

*escfs*(1), *escfs-key*(1), *escfs-etcd*(7), *escfs-providers*(7), *escfs-plugins*(7),
*escfs-oidc*(7)
