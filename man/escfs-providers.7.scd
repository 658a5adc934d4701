escfs-providers(7)

# NAME

escfs-providers - values that are fetched or minted when they are opened

# DESCRIPTION

*fn::open::*_NAME_ calls a provider when a value that depends on it is opened.
The result is kept in memory only. Inputs and outputs have Pulumi ESC's names.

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

Saving checks the inputs and calls nobody. An unknown key is an error, except
among the credentials of a *login*. Below, an input in brackets is optional, and
a duration is written like _1h30m_. Logins that present a token take
*subjectAttributes*; see *escfs-oidc*(7).

A provider uses only the credentials in its inputs: no variable, file or
metadata service. The administrator sets proxies, certificates, endpoints and
refused addresses; see *escfs-config*(5). An address in a definition may lead to
loopback only if root or the store's owner owns the environment, or
*network.loopback* lists it.

A login that expires outputs *expiration*, in RFC 3339. A mount or a server
reuses it for half of its life, up to an hour, and reuses a secret for *ttl*.
If a vendor turns down a reused login, escfs logs in again and repeats the call.
While the refusals go on, the time between logins doubles, up to five minutes.

An input that is sent as JSON must be UTF-8; pass other bytes through
*fn::toBase64*.

A provider that reads secrets takes a mapping of entries, and outputs a secret
under each entry's name. It reads eight at a time, and one failure fails them
all.

# ERRORS

A message names the provider, its place, the entry and the vendor's reason:

```
the provider failed: "vault-secrets" at "values.db": read "password":
https://vault.example.com:8200 answered 403: permission denied
```

The vendor's own text, here _permission denied_, could echo a secret. So it is
shown only to a user with *rwx* on the environment that declares the call. It is
never in a log or in _.esc/errors_, which end at the status: run *escfs open* to
see the rest. It is cut to one line of about 500 bytes, in which credentials and
secret inputs read _[secret]_.

A failed connection, a time-out, throttling, the statuses 408 and 5xx, a Vault
standby's redirect and STS's _InvalidIdentityToken_ are an *outage*, through which a
mount's *stale* serves the last result. Anything else, a bad certificate included,
is a refusal, which discards it.

In an outage, a request is tried up to three times, with a growing, random pause
that is no shorter than *Retry-After*. A throttled one is tried until the call's
time is up, unless a reader is waiting who can be served by *stale*. One that may leave a credential behind is
sent again only if the server cannot have acted on it. A call has 30 seconds in
all, and its replies 16 MiB. A redirect is followed only within one scheme, host
and port.

# AWS

Tested against moto with signatures checked, and not against AWS itself. moto
accepts any OIDC token, so the request that carries one met only a mock.

If AWS refuses a signature because this host's clock is wrong, the request is
signed again with AWS's time.

## aws-login

Give one of:

*static*
	*accessKeyId*, *secretAccessKey* and [*sessionToken*]. They are output with
	no call.

*oidc*
	*roleArn*, *sessionName*, [*duration*], [*policyArns*]
	and [*subjectAttributes*]. It assumes the role with a token for the audience
	_aws:ORG_. The duration is from _15m_ to _12h_. Its default, _2h_, is more
	than a new role allows, so most definitions need _1h_.

	It calls STS in the region of *AWS_REGION* or *AWS_DEFAULT_REGION*, if that
	is in the partition of *roleArn*. Otherwise it takes the partition's first
	region, such as _us-east-1_. The session is valid in the whole partition.

The outputs are *accessKeyId*, the secrets *secretAccessKey* and *sessionToken*,
and with *oidc*, *expiration*.

## aws-secrets

The inputs are *region*, *login* and *get*. An entry has *secretId* (a name or an
ARN), [*versionId*] and [*versionStage*]. Its output is the secret's text, or
the bytes of a binary one; apply *fn::fromJSON* to JSON. It needs
_secretsmanager:GetSecretValue_.

## aws-parameter-store

The inputs are *region*, *login* and *get*. An entry has *name*, which may end in
_:VERSION_ or _:LABEL_, and [*decrypt*]. Without _decrypt: true_, a SecureString
gives its ciphertext. A StringList is an array, so a mount calls AWS to learn
whether an entry is a file or a directory. It needs _ssm:GetParameter_.

# VAULT

Tested against Vault: both logins, both versions of KV, quotas and sealing.
Namespaces and leased secrets met only a mock.

## vault-login

The inputs are *address*, which has no path, [*namespace*], and one of:

*jwt*
	*role*, [*mount*] (_jwt_ by default) and [*subjectAttributes*]. The token's
	audience is the organization's name.

*token*
	*token*, [*displayName*] (_pulumi_), [*maxTtl*] (_2h_), [*policies*]
	and [*metadata*]. It makes a child of that token, which must be allowed
	_auth/token/create_. The child expires no later than its parent, if the
	parent may read _auth/token/lookup-self_, as the default policy allows.

The outputs are *address*, *namespace* if it was given, the secret *token*, and
*expiration*. The token is an output, so escfs never revokes it. A *jwt* login
lasts for the role's _token_ttl_, which Vault sets to 32 days unless you give one.

## vault-secrets

The inputs are *login*, with *address*, *token* and [*namespace*], and *read*. An
entry has *path* and [*field*]. The path is the API's, so KV version 2 needs
_secret/data/app_.

An entry's output is the _data_ of the reply; for KV version 2 that holds _data_
and _metadata_. *field* picks one of its keys, or failing that, a key of its
_data_. The output may be any JSON, so a mount calls Vault to learn whether an
entry is a file or a directory.

A secret with a lease, such as _database/creds/app_, is made anew by each entry
that names it: take the user name and the password from one entry. It expires
with its lease or the login's *expiration*, whichever is first. Keep it apart
from entries that have no lease, or it is made anew every *ttl*. escfs neither
renews nor revokes a lease.

A read that meets an outage is repeated, unless its path looks like one that
makes a credential: it has _creds_, _sts_, _token_, _key_, _roleset_,
_static-account_ or _impersonated-account_ between its first and last segments,
and no _data_ before that.

# AZURE

These two providers have been tested only against a mock of Azure.

## azure-login

Takes *clientId*, *tenantId*, an optional *subscriptionId*, and either
*clientSecret* or *oidc: true* with optional *subjectAttributes*. It gives the
ids, and either *clientSecret* or *oidc.token* and its *expiration*.

It makes no request. *oidc.token* is escfs's own token, for the audience
*azure:*_ORG_ (*escfs-oidc*(7)); whatever uses the login exchanges it.

## azure-secrets

Takes *login*, *vault* (a Key Vault's name) and *get*, which maps names to a
*name* and an optional *version*. It gives each secret as a string. A secret's
own expiry date is not enforced.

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

# GOOGLE CLOUD

These two providers have been tested only against a mock of Google Cloud.

## gcp-login

Takes *project*, a number, and one of:

*oidc*
	*workloadPoolId*, *providerId* and *serviceAccount*; optionally *region*
	(global), *tokenLifetime* (1h) and *subjectAttributes*. The audience is
	*gcp:*_ORG_. Google allows a subject of at most 127 bytes.

*accessToken*
	*accessToken*, which is passed on with no request. With *serviceAccount*,
	and optionally *tokenLifetime*, it is exchanged for that account's token.

It gives *project*, *accessToken* and *tokenType*. A service account's token
also has *expiry* and *expiration*, which are equal.

## gcp-secrets

Takes *login* and *access*, which maps names to a *name* and an optional
*version*, a number; without one, the latest is read. It gives each secret's
bytes, once they match the CRC-32C that came with them.

# 1PASSWORD

This provider has been tested only against a mock of Connect and a stub of *op*.

## 1password-secrets

Takes *login* and *get*, which maps names to a *ref* of the form
*op://*_VAULT_/_ITEM_/[_SECTION_/]_FIELD_. It gives each as a string. A result
that holds a one-time code (*?attribute=otp*) is never reused, so give such a
code a call of its own. The login is one of:

*serviceAccountToken*
	Runs *op read*, version 2.18 or later, once for each entry. The reference
	is an argument, which other users can see; the token is not. *op* is
	sought in the absolute folders of escfs's *PATH*, then in those that a
	plug-in gets, and must be as safe as a plug-in (*escfs-plugins*(7)). It
	gets an empty home in _/dev/shm_ and none of escfs's *OP\_* variables. Of
	the *network* settings, only the proxy applies. 1Password limits a
	token's reads by the hour and by the day, so raise *ttl=* to fit.

*connectHost* and *connectToken*
	Reads from the Connect server at that URL. ESC lacks these inputs. Each
	part of a reference is an id, or a name in any case, and _FIELD_ may be
	an attached file. A name that fits several things is an error, except
	that a field outside any section comes first. The only queries are
	*attribute=otp* and *attribute=value*.

# EXTERNAL

The provider and the rotator have been tested only against a mock adapter.

## external

Takes *url*, which must be https, an optional object *request*, and *secret*
(true). It posts the request as JSON, and gives the reply as *response*. The
reply must be a JSON object, with status 200 and the type application/json.

The bearer token (*escfs-oidc*(7)) has the URL as its audience, a *jti*, and a
*body_hash*: *sha256-* and the base64 of the body's SHA-256. An adapter should
check the signature, *iss*, *aud*, *exp*, *sub* and *body_hash*. A request that
reached the adapter is sent again only after a 429, with the same token.

*fn::rotate::external* takes *url* and *request*, which is resolved only when
rotating. It posts *{"request": ..., "state": ...}*, where the state is the last
reply or null, and stores the reply as the secret *current*. A request that
reached the adapter is never sent again. Keeping two credentials valid is the
adapter's job.

# ADDING A LOGIN

*escfs env provider* writes one login into a definition, in place of what is at
*--path* (_aws.login_, _azure.login_ or _gcp.login_ by default), and keeps every
other line. *--create* makes the environment if it is missing.
*--allow-foreign-owner* is as in *escfs-edit*(1).

*aws-login static* _REF_ _KEYID_ _SECRET_
	Takes *--session-token*.

*aws-login oidc* _REF_ _ROLEARN_ _SESSIONNAME_
	Takes *--duration* and any number of *--policy-arn*.

*azure-login static* _REF_ _TENANT_ _SUBSCRIPTION_ _CLIENT_ _SECRET_++
*azure-login oidc* _REF_ _TENANT_ _SUBSCRIPTION_ _CLIENT_
	The first three are ids.

*gcp-login static* _REF_ _PROJECTNUMBER_ _TOKEN_
	Takes *--service-account* and *--token-lifetime*.

*gcp-login oidc* _REF_ _PROJECTNUMBER_
	Needs *--workload-pool-id*, *--provider-id* and *--service-account*. Takes
	*--region* and *--token-lifetime*.

Each *oidc* command also takes any number of *--subject-attribute*; see
*escfs-oidc*(7).

Values are text: _${x}_ is no reference here. _SECRET_, _TOKEN_ and the session
token are encrypted. Other users can see a command's arguments, so give *-* for
each: it prompts, or reads standard input. For two, that holds the secret on one
line and the session token on the next.

# SEE ALSO

*escfs*(1), *escfs-config*(5), *escfs-language*(5), *escfs-oidc*(7),
*escfs-plugins*(7), *escfs-rotation*(7)
