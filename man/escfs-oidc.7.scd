escfs-oidc(7)

# NAME

escfs-oidc - log in to clouds with tokens that escfs signs

# SYNOPSIS

*escfs oidc publish* _DIR_++
*escfs oidc pem* [*--v2*]++
*escfs oidc ls* [*--utc*] [*--output json*]++
*escfs oidc rotate* [*--force*] [*--revoke*]

# DESCRIPTION

With OpenID Connect (OIDC), an environment can log in to AWS, Azure, Google Cloud
or Vault without a stored cloud key. escfs signs a token that names the
environment, and the cloud exchanges the token for a short-lived credential.

To set this up for AWS, choose the issuer URL, add a login to an environment, and
publish the public keys at that URL:

```
echo 'issuer: https://id.example.com/oidc' >> /etc/escfs/config.yaml
escfs env provider aws-login oidc myorg/aws/prod --create \\
    arn:aws:iam::123456789012:role/app escfs
escfs oidc publish /var/www/id.example.com/oidc
```

Then tell the cloud to trust the issuer, as the next section shows.

This page writes _ISS_ for the issuer URL, which is *issuer* in *escfs-config*(5).
Give each store its own. A store has two issuers, with separate keys: _ISS_ signs
tokens for logins and *external*, and _ISS_/v2 signs those of *fn::open::oidc*.
Tokens are signed with RS256. escfs creates the keys on first use, and keeps them
encrypted in the store.

# MAKING A CLOUD TRUST ESCFS

In these commands, replace _SUBJECT_ with the subject of the login's token. The
subject names the environment that declares the login, even when a user opens
another environment that imports it:

```
pulumi:environments:org:ORG:env:PROJECT/ENV
```

AWS and Azure require _ISS_ to be a public https URL without a port.

## AWS

```
aws iam create-open-id-connect-provider --client-id-list aws:myorg \\
    --url https://id.example.com/oidc
```

In the role's trust policy, allow _sts:AssumeRoleWithWebIdentity_ for that
provider, with this condition:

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

## Google Cloud

```
gcloud iam workload-identity-pools providers create-oidc escfs \\
    --location global --workload-identity-pool POOL \\
    --issuer-uri https://id.example.com/oidc \\
    --allowed-audiences gcp:myorg \\
    --attribute-mapping google.subject=assertion.sub
```

Then grant _roles/iam.workloadIdentityUser_ on the service account to the pool's
principal for _SUBJECT_. Google limits a subject to 127 bytes.

## Vault

```
vault auth enable jwt
vault write auth/jwt/config oidc_discovery_url=https://id.example.com/oidc
vault write auth/jwt/role/app role_type=jwt user_claim=sub \\
    bound_audiences=myorg bound_subject=SUBJECT token_policies=app \\
    token_ttl=2h
```

Set _token_ttl_, because each login leaves a token in Vault for that long, and
Vault's default is 32 days. A mount reuses one token for up to an hour.

If you have no web server for the keys, give them to Vault directly. Repeat this
after each *oidc rotate*:

```
vault write auth/jwt/config \\
    jwt_validation_pubkeys="$(escfs oidc pem | sed '$!s/END.*/&,/')"
```

## Writing a safe trust policy

Anyone who can open the declaring environment, or an environment that imports it,
gets a token with its subject. An unsaved definition, as in *escfs eval*, gets no
token.

- Match the whole subject. A wildcard also trusts every matching name that
  someone can create later.
- Never let a wildcard cover _currentEnvironment.name_. The other names are not
  enough, because an imported environment gets tokens with its importer's name in
  _rootEnvironment.name_ and _root_env_.
- Create an environment before you trust its name. If it is later deleted, only
  the project's admin can reuse the name.
- An old revision has the same subject as the latest. To stop it from logging in,
  retract it.

# COMMANDS

Only root and the store's owner may run these commands, and each run is audited.

## oidc publish

Writes _.well-known/openid-configuration_ and _.well-known/jwks_ under both _DIR_
and _DIR/v2_, readable by everyone. Have a web server serve _DIR_ at _ISS_, as
_application/json_. Protect the files from changes: anyone who can replace them
can forge any token. *escfs-serve*(1) can also serve these documents itself.

Each issuer publishes its _signing_ key, its _next_ key, and any key that was
_retired_ in the last two hours.

## oidc pem

Prints the published keys of _ISS_ in PEM. With *--v2*, prints those of _ISS_/v2.

## oidc ls

Lists the keys and their roles. *--utc* shows times in UTC, and *--output json*
prints JSON.

## oidc rotate

Starts signing with the next keys, in running mounts too. Nothing is interrupted,
because the clouds already know those keys and existing tokens stay valid. Run
*oidc publish* afterwards, which creates new next keys.

*--force*
	Rotate even if the next keys are less than an hour old. Without this flag
	the command refuses, since a cloud may not have fetched them yet.

*--revoke*
	Use this after a leak. It replaces every key, and flushes every environment
	that you can list and write, which for root is all of them.

	Publish immediately afterwards. Until a cloud fetches the files again, it
	trusts the old keys and refuses the new ones. Credentials that a cloud has
	already issued stay valid until they expire.

# LOGIN TOKENS

A login token lasts an hour. In every token that escfs signs, _iat_ and _nbf_ are
one minute early, in case this host's clock is fast.

[[ *Provider*
:[ *Audience*
|  aws-login
:  *aws:*_ORG_
|  azure-login
:  *azure:*_ORG_
|  gcp-login
:  *gcp:*_ORG_
|  vault-login
:  _ORG_
|  external
:  the adapter's URL

For an environment in the project _default_, names omit _default/_ and the
audience has no prefix.

Besides the subject and the audience, a token has these claims:

[[ *Claim*
:[ *Value*
|  org
:  the org
|  env, current_env
:  the environment that declares the login
|  root_env
:  the environment that is being opened
|  trigger_user
:  the user; in a mount, whose readers share a token, *mount:*_LOGIN_

## Custom subjects

To put more in the subject, list attributes in the login's *subjectAttributes*.
They appear in the order of the list. For _currentEnvironment.name_ and
_pulumi.user.login_ the subject is as follows, but on one line:

```
pulumi:environments:pulumi.organization.login:ORG
    :currentEnvironment.name:PROJECT/ENV:pulumi.user.login:ana
```

*currentEnvironment.name*
	The declaring environment. Every list that is not empty must include this
	attribute. Otherwise any other environment could get the same subject.

*rootEnvironment.name*, *pulumi.organization.login*
	The environment that is being opened, and its org.

*pulumi.user.login*
	The user who runs the command. This attribute is refused in a mount, and for
	a user whose login name contains a colon.

*pulumi.token.type*, *pulumi.token.team*
	Refused when the environment is opened, because an escfs token has no type
	and no team.

# TOKENS FOR OTHER SERVICES

*fn::open::oidc* returns a token for any audience, as a secret string:

```
token:
  fn::open::oidc:
    audience: https://service.example.com  # up to 512 bytes
    identityToken: {version: v2}
    duration: 15m                          # 1m to 1h; the default is 1h
```

The issuer is _ISS_/v2, and the subject is *pulumi:org:*_ORG_ID_*:env:*_ENV_ID_.
Decode a token to learn the ids. They are random, so a clone has a different
subject, and so does a new environment that reuses a deleted name.

The token also has the claim _jti_, and these claims with the prefix
_https://pulumi.com/_: _org_, _org_id_, _current_env_, _current_env_id_,
_root_env_, _root_env_id_ and _actor_.

# SEE ALSO

*escfs-serve*(1), *escfs-config*(5), *escfs-providers*(7), *escfs-security*(7)
