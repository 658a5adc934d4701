escfs-config(5)

# NAME

escfs-config - the settings in config.yaml

# DESCRIPTION

_config.yaml_ is an optional YAML mapping in the configuration directory; see
*escfs*(1). An unknown or repeated setting is an error. A relative path starts
at that directory. A mount or a server reads the file when it starts, and
*escfs mount --reload* reads it again.

A variable named here wins over its setting. It is a variable of the process
that calls out: for a mount, the daemon's and not the reader's. No definition
can change any of this.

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

# SETTINGS

*store*
	The store's directory or address, unless *--store* or *ESCFS_STORE* names one.
	*escfs login* sets it.

*master_key*, *etcd*
	Where the master key is, and how to log in to etcd; see *escfs-key*(1) and
	*escfs-etcd*(7).

*audit_retention*, *audit-retention*
	How long audit records are kept, such as _90d_; by default, for ever, or in
	etcd while they fit (*escfs-etcd*(7)). Older
	ones are removed whenever a command opens the store, except by
	*audit verify*, and now and then by a mount. If that fails, the command
	warns and goes on. Age is measured by the kernel's uptime as well as by the
	clock, so a clock that jumps removes nothing. Between two boots or two
	machines, an interval of up to 8 days is taken from the clock; a longer one
	is not counted, and records stay that much longer.

*issuer*
	The issuer of the OIDC tokens that escfs signs, where the files of *escfs
	oidc publish* are served; see *escfs-oidc*(7). It has no query and no final
	slash. The default is _https://escfs.invalid/oidc_, which suits only a
	relying party that is given the keys. Reload mounts after changing it.

*plugins*
	Which environments may call each plug-in, and for how long; see
	*escfs-plugins*(7).

*network*, *endpoints*
	Mappings, described below.

# NETWORK

*proxy*
	The _http://_ or _https://_ URL of a proxy; it may hold a user and password.
	The variables are *https_proxy* and *http_proxy*, by the scheme of the
	request, or the same in capitals.

*no_proxy*
	A list of what is reached directly: a domain with all beneath it, perhaps
	with a _:PORT_; an address or a range, which matches only a URL that has an
	address for its host; or _\*_. The variable *no_proxy* or *NO_PROXY*,
	separated by commas, adds to it. Loopback is not exempt unless it is listed.

*ca_file*
	A PEM file of authorities to trust beside the system's. A file named by
	*SSL_CERT_FILE* takes the place of the system's, and *AWS_CA_BUNDLE* or
	*VAULT_CACERT* takes the place of either for that vendor, as does a folder
	in *VAULT_CAPATH*; *ca_file* still adds to it. Nothing turns verification off.

*deny*
	A list of addresses and ranges, such as _10.0.0.0/8_, that no request may
	reach.

*loopback*
	A list of foreign environments whose providers and rotators may reach this
	host's loopback, as _ORG_/_PROJECT_/_ENV_, where *\** stands for any text
	within a part. See *Foreign environments*.

*connect_timeout*
	How long one attempt may take to resolve a name, connect and agree on TLS.
	The default is _5s_.

## Foreign environments

An environment is foreign if neither root nor the store's owner owns it. An
unsaved definition is foreign unless one of them sent it. A call may run a
plug-in, or reach loopback through an address in its inputs, only if no foreign
environment declares it or supplies one of its inputs. *network.loopback* and
*plugins* list the exceptions. An address under *endpoints* is not restricted.

An import supplies an input if it sets, or passes on, a path that the inputs
refer to, directly or through other values. That holds even where the importer
sets the path too. Imports with the same owner as a listed environment need no
entry. Any environment may import the result of a call that is allowed.

## Refused addresses

Beside *deny*, these are always refused: link-local addresses (_169.254.0.0/16_
and _fe80::/10_), and the other metadata services of clouds (_100.100.100.200_,
_168.63.129.16_, _192.0.0.192_, _fd00:ec2::/32_, _fd20:ce::254_ and
_fd00:c1::a9fe:a9fe_). Each address is judged after resolution, just before it
is connected to. An IPv4 address is also recognised in its mapped, NAT64 and 6to4
forms, and _0.0.0.0_ and _::_ count as loopback.

A store and a key service are the administrator's choice, and are not judged.
Nor is a proxy's own address. For a request that goes through it, escfs
resolves the name too, and refuses if any address is refused. But the proxy
resolves the name again, and a name that does not resolve here within two
seconds is passed on. So give the proxy the same rules.

# ENDPOINTS

Each is the base URL of a service. _{region}_ or _{vault}_ stands for that
input, where the default has it.

*aws*
	Every AWS service that has no setting of its own. The variable is
	*AWS_ENDPOINT_URL*. *AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true* turns off
	that variable and the next five.

	The defaults below are the commercial partition's. In China, GovCloud, the
	European Sovereign Cloud and the isolated partitions, they follow the region
	or the ARN. *AWS_USE_FIPS_ENDPOINT=true* makes them the FIPS hosts; it does
	not change an address that is set.

*aws_sts*, *aws_iam*
	_https://sts.{region}.amazonaws.com_ and _https://iam.amazonaws.com_. The
	variables are *AWS_ENDPOINT_URL_STS* and *AWS_ENDPOINT_URL_IAM*.

*aws_secrets_manager*, *aws_ssm*
	_https://secretsmanager.{region}.amazonaws.com_ and
	_https://ssm.{region}.amazonaws.com_. The variables are
	*AWS_ENDPOINT_URL_SECRETS_MANAGER* and *AWS_ENDPOINT_URL_SSM*.

*aws_kms*
	_https://kms.{region}.amazonaws.com_, for a master key. The variable is
	*AWS_ENDPOINT_URL_KMS*.

*azure_authority*
	_https://login.microsoftonline.com_. The variable is *AZURE_AUTHORITY_HOST*.

*azure_vault*, *azure_vault_resource*
	_https://{vault}.vault.azure.net_, and what a token for a vault is asked for,
	_https://vault.azure.net_. A national cloud needs both.

*gcp_sts*, *gcp_iam_credentials*, *gcp_secret_manager*
	_https://sts.googleapis.com_, _https://iamcredentials.googleapis.com_ and
	_https://secretmanager.googleapis.com_. The variables are
	*CLOUDSDK_API_ENDPOINT_OVERRIDES_STS*,
	*CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS* and
	*CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER*.

*gcp_universe_domain*
	A domain in place of _googleapis.com_ in those defaults. The variable is
	*GOOGLE_CLOUD_UNIVERSE_DOMAIN*.

# SEE ALSO

*escfs*(1), *escfs-providers*(7), *escfs-plugins*(7), *escfs-oidc*(7)
