escfs-providers(7)

# NAME

escfs-providers - get secrets and short-lived credentials from other services

# DESCRIPTION

A provider gets a value from another service at the moment that you open it. You
call one with *fn::open::*_NAME_. Most services have a provider that logs in, and
another that uses the login to read secrets.

This definition logs in to AWS and reads a secret from Secrets Manager. The secret
appears at the path _aws.secrets.db_:

```
values:
  aws:
    login:
      fn::open::aws-login:
        oidc:
          roleArn: arn:aws:iam::123456789012:role/app
          sessionName: escfs
          duration: 1h
    secrets:
      fn::open::aws-secrets:
        region: eu-west-1
        login: ${aws.login}
        get:
          db: {secretId: prod/db}
```

An *oidc* login needs no stored key, but the cloud must trust your store first; see
*escfs-oidc*(7). *escfs env provider* can write a login into a definition for you;
see *escfs-edit*(1).

[[ *Service*
:[ *Login*
:[ *Secrets*
|  AWS
:  aws-login
:  aws-secrets, aws-parameter-store
|  Vault
:  vault-login
:  vault-secrets
|  Azure
:  azure-login
:  azure-secrets
|  Google Cloud
:  gcp-login
:  gcp-secrets
|  1Password
:  none
:  1password-secrets
|  Your own HTTPS service
:  none
:  external

For any other service, write a plug-in; see *escfs-plugins*(7).

escfs calls a provider only when a value that depends on it is opened, and keeps
the result only in memory. Saving a definition checks the inputs but calls nothing.

Inputs and outputs have the same names as in Pulumi ESC. Below, optional inputs
are in [brackets]. Write durations like _1h30m_. *subjectAttributes* is
described in *escfs-oidc*(7).

A provider that reads secrets takes a mapping of entries, and outputs each secret
under the name of its entry. It reads eight entries at a time. If one entry fails,
the whole call fails.

# AWS

If AWS rejects a signature because this host's clock is wrong, escfs signs the
request again with AWS's time.

## aws-login

Give either *static* or *oidc*.

*static*: *accessKeyId*, *secretAccessKey*, [*sessionToken*]
	Outputs these credentials as they are, without calling AWS.

*oidc*: *roleArn*, *sessionName*, [*duration*], [*policyArns*], [*subjectAttributes*]
	Assumes the role, with a token for the audience _aws:ORG_. *duration* is
	from _15m_ to _12h_. The default, _2h_, is longer than a new role allows, so
	most definitions need _duration: 1h_.

The outputs are *accessKeyId* and the secrets *secretAccessKey* and *sessionToken*.
An *oidc* login also outputs *expiration*.

An *oidc* login calls STS in the region that *AWS_REGION* or *AWS_DEFAULT_REGION*
names, if that region is in the partition of *roleArn*. Otherwise it uses the
partition's first region, such as _us-east-1_. Either way, the session is valid in
the whole partition.

## aws-secrets

Reads from Secrets Manager. The login needs _secretsmanager:GetSecretValue_.

Inputs
	*region*, *login*, *get*

Each entry of *get*
	*secretId* (a name or an ARN), [*versionId*], [*versionStage*]

Output of an entry
	The secret's text, or its bytes if it is binary. If the text is JSON, parse
	it with *fn::fromJSON*.

## aws-parameter-store

Reads from Parameter Store. The login needs _ssm:GetParameter_.

Inputs
	*region*, *login*, *get*

Each entry of *get*
	*name*, which may end in _:VERSION_ or _:LABEL_, and [*decrypt*]

Output of an entry
	The parameter's value. A SecureString gives its ciphertext unless you set
	_decrypt: true_. A StringList gives an array, so a mount has to call AWS to
	learn whether an entry is a file or a directory.

# VAULT

## vault-login

Give *address*, which is a URL without a path, [*namespace*], and either *jwt* or
*token*.

*jwt*: *role*, [*mount*], [*subjectAttributes*]
	Logs in with an OIDC token whose audience is the name of the org. *mount* is
	_jwt_ by default. The login lasts for the role's _token_ttl_, which is 32
	days unless you set it in Vault.

*token*: *token*, [*displayName*], [*maxTtl*], [*policies*], [*metadata*]
	Creates a child of the given token, which must be allowed to use
	_auth/token/create_. *displayName* is _pulumi_ by default, and *maxTtl* is
	_2h_. The child expires no later than its parent, provided that the parent
	may read _auth/token/lookup-self_, as Vault's default policy allows.

The outputs are *address*, the secret *token*, *expiration*, and *namespace* if you
gave one. escfs never revokes the token, because it is an output that a program may
still be using.

## vault-secrets

Inputs
	*login* (with *address*, *token* and [*namespace*]), *read*

Each entry of *read*
	*path*, [*field*]. The path is the one in Vault's HTTP API, so for KV
	version 2 write _secret/data/app_.

Output of an entry
	The _data_ member of Vault's reply. For KV version 2, that in turn holds
	_data_ and _metadata_. *field* selects one key of the output or, if there is
	no such key, one key of its inner _data_. The output may be any JSON value,
	so a mount has to call Vault to learn whether an entry is a file or a
	directory.

Take care with leased secrets, such as _database/creds/app_:

- Each entry that names the path gets a new credential, so take the user name and
  the password from the same entry.
- Put leased secrets in a call of their own. In a call that also has entries without
  a lease, the credential is created again every *ttl*.
- The secret expires with its lease or at the login's *expiration*, whichever comes
  first. escfs neither renews nor revokes leases.

During an outage escfs retries a read, unless the path looks like one that creates
a credential. That is a path with _creds_, _sts_, _token_, _key_, _roleset_,
_static-account_ or _impersonated-account_ between its first and last segments,
and no _data_ segment before that one.

# AZURE

```
values:
  login:
    fn::open::azure-login: {clientId: CLIENT, tenantId: TENANT, oidc: true}
  secrets:
    fn::open::azure-secrets:
      login: ${login}
      vault: shop-prod
      get:
        db: {name: db-password}
```

## azure-login

Inputs
	*clientId*, *tenantId*, [*subscriptionId*], and either *clientSecret* or
	*oidc: true* with [*subjectAttributes*]

Outputs
	The ids, and either *clientSecret* or *oidc.token* with its *expiration*

This provider does not contact Azure. *oidc.token* is a token that escfs signs for
the audience *azure:*_ORG_. The provider or program that uses the login exchanges
that token with Azure.

## azure-secrets

Inputs
	*login*, *vault* (the name of a Key Vault), *get*

Each entry of *get*
	*name*, [*version*]

Output of an entry
	The secret, as a string. escfs does not enforce the secret's own expiry date.

# GOOGLE CLOUD

## gcp-login

Give *project*, which is the project's number, and either *oidc* or *accessToken*.

*oidc*: *workloadPoolId*, *providerId*, *serviceAccount*, [*region*], [*tokenLifetime*], [*subjectAttributes*]
	Logs in with a token for the audience *gcp:*_ORG_. *region* is _global_ by
	default, and *tokenLifetime* is _1h_. Google limits the token's subject to
	127 bytes.

*accessToken*: *accessToken*, [*serviceAccount*], [*tokenLifetime*]
	Outputs the given token without calling Google. With *serviceAccount*,
	exchanges the token for one of that account, which lasts for *tokenLifetime*.

The outputs are *project*, *accessToken* and *tokenType*. A service account's token
also has *expiry* and *expiration*, which are equal.

## gcp-secrets

Inputs
	*login*, *access*

Each entry of *access*
	*name*, [*version*]. The version is a number, and the default is the latest.

Output of an entry
	The secret's bytes. escfs first checks them against the CRC-32C that Google
	sends.

# 1PASSWORD

## 1password-secrets

Inputs
	*login*, *get*. The login has either *serviceAccountToken*, or *connectHost*
	and *connectToken*.

Each entry of *get*
	*ref*, in the form *op://*_VAULT_/_ITEM_/[_SECTION_/]_FIELD_

Output of an entry
	The field, as a string

If any entry is a one-time code (*?attribute=otp*), escfs never reuses the result of
the call. Put such a code in a call of its own.

*With serviceAccountToken*, escfs runs *op read* once for each entry. 1Password
limits a token's reads per hour and per day, so raise *ttl=* to stay within them.

- *op* must be version 2.18 or later, and must pass the same check of file
  permissions as a plug-in; see *escfs-plugins*(7).
- escfs looks for *op* in the absolute directories of its own *PATH*, and then in
  the *PATH* that plug-ins get.
- The reference is passed as an argument, which other users can see. The token is
  not.
- *op* gets an empty home directory in _/dev/shm_, and none of the *OP\_* variables
  of escfs. Of the *network* settings, only the proxy applies to it.

*With connectHost and connectToken*, escfs reads from the Connect server at that
URL. These two inputs do not exist in Pulumi ESC.

- Each part of a reference is an id or a name, and names ignore case. _FIELD_ may
  also be an attached file.
- A name that matches several things is an error, except that a field outside any
  section takes precedence.
- The only supported queries are *attribute=otp* and *attribute=value*.

# YOUR OWN HTTPS SERVICE

## external

Posts a JSON request to a service that you run, called an adapter.

Inputs
	*url*, which must be https; [*request*], the object to post; and [*secret*],
	which says whether the reply is secret and is true by default

Output
	*response*, which is the adapter's reply. The reply must be a JSON object,
	with status 200 and the type application/json.

Each request carries a bearer token that escfs signs; see *escfs-oidc*(7). The
token's audience is the URL. The token also has a *jti*, and a *body_hash* that is
*sha256-* followed by the base64 of the body's SHA-256. Your adapter should check
the signature, *iss*, *aud*, *exp*, *sub* and *body_hash*.

Once a request has reached the adapter, escfs repeats it only after a 429, and then
with the same token.

## fn::rotate::external

Uses an adapter as a rotator; see *escfs-rotation*(7). The inputs are *url* and
*request*, and *request* is evaluated only during a rotation.

escfs posts *{"request": ..., "state": ...}*, where the state is the adapter's last
reply, or null the first time. It stores the new reply as the secret *current*. A
request that has reached the adapter is never repeated. The adapter is responsible
for keeping two credentials valid.

# RULES FOR ALL PROVIDERS

## Inputs

An unknown input is an error, except among the credentials inside a *login*. An
input that is sent as JSON must be UTF-8, so pass other bytes through
*fn::toBase64*.

A provider uses only the credentials in its inputs. It never takes any from
environment variables, files or a metadata service.

## Network

The administrator sets proxies, certificates, endpoints and denied addresses in
*escfs-config*(5). An address in a definition may lead to loopback only if the
environment belongs to root or the store's owner, or is listed in
*network.loopback*.

A call has 30 seconds in all, and its replies may total 16 MiB. escfs follows a
redirect only if the scheme, host and port stay the same.

## Caching

A login that expires outputs *expiration*, in RFC 3339 format. A mount or a server
reuses a login for half of its lifetime, but for at most an hour. It reuses a
secret for the time set by its *ttl* option.

If a service rejects a login that was reused, escfs logs in again and repeats the
call. While the rejections continue, the time between logins doubles, up to five
minutes.

# ERRORS

An error names the provider, its place in the definition, the entry and the
service's reason:

```
the provider failed: "vault-secrets" at "values.db": read "password":
https://vault.example.com:8200 answered 403: permission denied
```

The service's own text, here _permission denied_, could contain a secret. escfs
therefore shows it only to users with *rwx* on the environment that declares the
call. Logs and _.esc/errors_ stop at the status code, so run *escfs open* to see the
rest. The text is cut to one line of about 500 bytes, with credentials and secret
inputs replaced by _[secret]_.

Every failure is either an outage or a refusal:

[[ *Kind*
:[ *Causes*
:[ *The last result*
|  Outage
:  a failed connection, a time-out, throttling, status 408 or 5xx, a redirect from a Vault standby, or InvalidIdentityToken from STS
:  is still served, if *stale* is set
|  Refusal
:  anything else, including a bad certificate
:  is discarded

In an outage, escfs tries a request up to three times. The pause between attempts
is random, grows each time, and is never shorter than *Retry-After*. There are two
exceptions:

- A throttled request is retried until the call's 30 seconds are up, unless a
  waiting reader can be served the last result under *stale*.
- A request that may create a credential is repeated only if the service cannot
  have acted on it.

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-config*(5), *escfs-language*(5),
*escfs-oidc*(7), *escfs-plugins*(7), *escfs-rotation*(7)
