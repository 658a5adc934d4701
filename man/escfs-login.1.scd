escfs-login(1)

# NAME

escfs-login - log in to and out of an escfs server or Pulumi Cloud

# SYNOPSIS

*escfs login* [_URL_] [*--default-org* _ORG_]++
*escfs login* [_URL_] *--oidc-token file://*_FILE_ *--oidc-org* _ORG_++
*escfs login --shared*++
*escfs logout* [_URL_ | *--all*]

# DESCRIPTION

*escfs login* makes a service your store, so that later commands need neither
*--store* nor a token. The service may be *escfs-serve*(1), Pulumi Cloud or
another ESC service. This example asks for your token, uses the service, and
then goes back to your previous store:

```
$ escfs login https://api.pulumi.com --default-org myorg
$ escfs open app/prod
$ escfs logout
```

For an escfs server, get the token from *escfs-token*(1).

# COMMANDS

## login

Checks a token with the service, stores the token, and sets *store* in
_config.yaml_. The other lines of that file stay as they are. *login* warns if
this replaces a store that is in use.

*login* takes the first token that it finds:

. *PULUMI_ACCESS_TOKEN*;
. a stored token that the service still accepts;
. a token that you type at the prompt or give on standard input.

Because a stored token is reused, log out first to change accounts.

If you give no _URL_, *login* takes the first service that it finds:

. *PULUMI_BACKEND_URL*;
. *PULUMI_API*;
. the current store, if that is a service;
. the service that *esc* or *pulumi* is logged in to;
. *https://api.pulumi.com*.

*-c*, *--cloud-url* _URL_
	Another way to give _URL_. *logout* accepts it too.

*--default-org* _ORG_
	The org to use when a reference names none. Without this option, escfs uses
	the default org in Pulumi's _config.json_, then the service's default org,
	then your login name.

*--shared*
	Use the service that *pulumi* is logged in to. The token stays in Pulumi's
	file, so escfs picks up the new token when *pulumi* renews it.

*--oidc-token file://*_FILE_, *--oidc-org* _ORG_
	Exchange the OIDC token in _FILE_ for an access token for _ORG_, as a CI job
	would. The token itself is not accepted as an argument. To read it from a
	pipe, use *file:///dev/stdin*.

*--oidc-team* _TEAM_, *--oidc-user* _USER_
	In that exchange, ask for a token for this team or user.

*--oidc-expiration* _DURATION_
	How long the access token lasts. Run *login* again to renew it, unless the
	service also issued a refresh token.

There is no *--insecure* option. To trust a private certificate authority, set
*network.ca_file*; see *escfs-config*(5).

## logout

Deletes the stored token for a service, from Pulumi's file as well as from that of
escfs. It does not revoke the token. If _config.yaml_ names that service as the
store, *store* goes back to the value that it had before *login*.

*--all*
	Log out of every service.

# WHICH TOKEN A COMMAND USES

Every command takes the first of these. No command accepts a token as an argument.

[[ *Token*
:[ *Sent to*
|  1. *PULUMI_ACCESS_TOKEN*
:  whichever service is the store
|  2. The token that *login* stored
:  only the URL that it was stored for
|  3. The token in Pulumi's _credentials.json_
:  only the URL that it was stored for

A *unix:* socket is sent only *PULUMI_ACCESS_TOKEN*, and only after the server
has refused the user without a token.

To protect the token, escfs refuses *http://* unless the host is *localhost* or a
loopback address, and uses no proxy for such a URL. It never follows a redirect to
another host.

When the service refuses a stored token, escfs reads the files again. A running
mount therefore recovers once you log in again. If the files hold a refresh token,
escfs uses it to get a new access token, and stores both tokens in the file that
they came from.

# FILES

_credentials.json_, beside _config.yaml_
	The tokens that *login* stores. Its mode is 0600.

_~/.pulumi/credentials.json_
	Pulumi's tokens.

_~/.pulumi/.esc/credentials.json_
	The account that *esc* uses.

_~/.pulumi/config.json_
	Pulumi's default orgs.

*PULUMI_HOME* replaces _~/.pulumi_. *PULUMI_CREDENTIALS_PATH* replaces the
directory of Pulumi's tokens and default orgs.

# NOTES

If you set *PULUMI_CREDENTIAL_STORE*, *pulumi* encrypts its _credentials.json_
with a key that is meant for *pulumi* alone. An escfs command that needs that file
then fails and says why. Give escfs its own token with *escfs login* _URL_.

*logout* cannot delete a token from the encrypted file, and tells you to run
*pulumi logout*. It exits with 1 if escfs had no token of its own to delete.

# SEE ALSO

*escfs*(1), *escfs-token*(1), *escfs-config*(5), *escfs-cloud*(7)
