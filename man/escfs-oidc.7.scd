escfs-oidc(7)

# NAME

escfs-oidc - log in to clouds with tokens that escfs signs

# SYNOPSIS

*escfs oidc publish* _DIR_++
*escfs oidc pem* [*--v2*]++
*escfs oidc ls* [*--utc*] [*--output json*]++
*escfs oidc rotate* [*--force*] [*--revoke*]

# DESCRIPTION

A store signs RS256 tokens that name an environment. A cloud that trusts the
store trades one for a short-lived credential, so no cloud key is kept anywhere.

```
echo 'issuer: https://id.example.com/oidc' >> /etc/escfs/config.yaml
escfs env provider aws-login oidc myorg/aws/prod --create \\
    arn:aws:iam::123456789012:role/app escfs
escfs oidc publish /var/www/id.example.com/oidc
```

There are two issuers, with separate keys: _ISS_, the *issuer* of
*escfs-config*(5), for logins and *external*; and _ISS_/v2 for *fn::open::oidc*.
Keys are made on first use and are encrypted in the store. Give each store its
own _ISS_.

# LOGIN TOKENS

They last an hour. The _iat_ and _nbf_ of every token are a minute early, in case
this host's clock is fast. The subject names the environment that declares the login,
whichever one is opened:

```
pulumi:environments:org:ORG:env:PROJECT/ENV
```

The audience is *aws:*_ORG_, *azure:*_ORG_ or *gcp:*_ORG_; _ORG_ alone for Vault;
and the adapter's URL for *external*. In the project _default_, names lose their
_default/_ and audiences their prefix.

The other claims are _org_, _env_ and _current_env_ (both the declaring
environment), _root_env_ (the one opened) and _trigger_user_. Through a mount,
whose readers share a token, the user is *mount:*_LOGIN_.

A login's _subjectAttributes_ gives another subject, with the attributes in the
order listed. It is shown here on two lines:

```
pulumi:environments:pulumi.organization.login:ORG
    :currentEnvironment.name:PROJECT/ENV:pulumi.user.login:ana
```

*currentEnvironment.name*
	The declaring environment. Every list must have it, unless it is empty:
	without it, any other environment could get the same subject.

*rootEnvironment.name*, *pulumi.organization.login*
	The environment that is opened, and its org.

*pulumi.user.login*
	Who runs the command. A mount refuses it, as does a login with a colon.

*pulumi.token.type*, *pulumi.token.team*
	Refused at open: a token of escfs has no type and no team.

# fn::open::oidc

Gives a token for any audience, as a secret string.

```
token:
  fn::open::oidc:
    audience: https://service.example.com  # up to 512 bytes
    identityToken: {version: v2}
    duration: 15m                          # 1m to 1h, the default
```

The subject is *pulumi:org:*_ORG_ID_*:env:*_ENV_ID_. The ids are random, so a
clone, or an environment made under a deleted name, has another. To learn them,
decode a token. It also has _jti_ and, under the prefix _https://pulumi.com/_,
_org_, _org_id_, _current_env_, _current_env_id_, _root_env_, _root_env_id_ and
_actor_.

# WHO GETS A SUBJECT

Whoever may open the declaring environment, or one that imports it. A definition
that is not saved, as in *escfs eval*, gets no token.

- Match the whole subject. A wildcard also trusts every name that someone can
  create under it. Never let one cover _currentEnvironment.name_: an imported
  environment can put its importer's name in _rootEnvironment.name_ and
  _root_env_.
- Create an environment before trusting its name. Once it is deleted, only the
  project's admin can reuse the name.
- Retract a revision to stop it from logging in; it has the same subject as the
  latest.

# COMMANDS

They are for root and the store's owner, and are audited.

## oidc publish

Writes _.well-known/openid-configuration_ and _.well-known/jwks_ in _DIR_ and in
_DIR/v2_, readable by all. Serve _DIR_ at _ISS_, as _application/json_. Whoever
can change those files can forge any token.

Each issuer publishes its _signing_ key, a _next_ key, and any key that was
_retired_ in the last two hours.

## oidc pem

Publishes the same keys of _ISS_, or with *--v2* of _ISS_/v2, as PEM on standard
output.

## oidc ls

Lists the keys, with their roles.

## oidc rotate

The next keys start to sign, in running mounts too. Relying parties know them
already, and tokens in use stay valid. Publish afterwards, to make new next keys.
It is refused until the next keys are an hour old, unless *--force* is given.

After a leak, *--revoke* replaces every key and flushes every environment that
the user can list and write, which for root is all. Then publish at once:
relying parties trust the old keys, and refuse the new, until
they fetch the files again. Credentials that a cloud has already given out last
until they expire.

# TRUST

_SUBJECT_ is a login token's subject. AWS and Azure need _ISS_ to be public
https, with no port. No cloud has received these commands: *aws* has been run
against moto, *gcloud* against a mock, and *az* not at all. The tests run Vault's.

## AWS

```
aws iam create-open-id-connect-provider --client-id-list aws:myorg \\
    --url https://id.example.com/oidc
```

In the role's trust policy, allow _sts:AssumeRoleWithWebIdentity_ to that
provider, on this condition:

```
"StringEquals": {"id.example.com/oidc:aud": "aws:myorg",
                 "id.example.com/oidc:sub": "SUBJECT"}
```

## Azure

```
az ad app federated-credential create --id CLIENT --parameters '{
    "name": "escfs", "issuer": "https://id.example.com/oidc",
    "subject": "SUBJECT", "audiences": ["azure:myorg"]}'
```

## GCP

```
gcloud iam workload-identity-pools providers create-oidc escfs \\
    --location global --workload-identity-pool POOL \\
    --issuer-uri https://id.example.com/oidc \\
    --allowed-audiences gcp:myorg \\
    --attribute-mapping google.subject=assertion.sub
```

Grant _roles/iam.workloadIdentityUser_ on the service account to the pool's
principal for _SUBJECT_. GCP limits a subject to 127 bytes.

## Vault

```
vault auth enable jwt
vault write auth/jwt/config oidc_discovery_url=https://id.example.com/oidc
vault write auth/jwt/role/app role_type=jwt user_claim=sub \\
    bound_audiences=myorg bound_subject=SUBJECT token_policies=app \\
    token_ttl=2h
```

Each login leaves a token in Vault until _token_ttl_ ends, or for 32 days without
it. A mount reuses one for up to an hour.

With no web server, give Vault the keys instead, and again after each rotation:

```
vault write auth/jwt/config \\
    jwt_validation_pubkeys="$(escfs oidc pem | sed '$!s/END.*/&,/')"
```

# SEE ALSO

*escfs-providers*(7), *escfs-config*(5), *escfs-security*(7)
