escfs-differences(7)

# NAME

escfs-differences - what to expect if you know Pulumi ESC

# DESCRIPTION

escfs accepts the definitions, the commands and the REST API of Pulumi ESC. For most commands,
type *escfs* in place of *esc*:

```
escfs env set myorg/app/prod db.host db1
escfs open myorg/app/prod
```

This page lists what is missing or behaves differently. To copy an org out of Pulumi Cloud, use
*escfs migrate*; see *escfs-backup*(1). To keep using Pulumi Cloud as the store, see *escfs-cloud*(7).

escfs is independent of Pulumi. It follows the published behaviour of *esc* v0.25.0.

# MISSING FEATURES

- Drafts, change requests, approval gates and webhooks.
- The providers and rotators for GitHub, Doppler, Infisical, Snowflake, MySQL, Pulumi stacks and
  Terraform state. You can supply one as a plug-in; see *escfs-plugins*(7).
- Teams, roles and a web console. escfs uses the system's users and groups.
- Restoring a deleted environment, except from a backup.
- *context.pulumi.token* in a definition.

# ACCESS

- An environment's policy is an owner, a group, a mode and an ACL. A new environment is private to
  its creator. See *escfs-security*(7).
- A reader needs no access to an environment's imports. That access is checked when the definition
  is saved.
- Decrypting a definition and cloning need write access, because they reveal the inputs of providers.
- Reading a revision that is neither the latest nor tagged also needs write access.
- To retract a revision in a way that would move a tag, you must name a replacement.
- Adding a secret to another user's environment needs *--allow-foreign-owner*.

# SAVING

- Plain text that replaces a secret is stored as a secret, both in *env set* and in a whole definition.
- A save refuses text that YAML would misread, such as _1.10_, _value:_ or _!secret_; see
  *escfs-language*(5).
- A save refuses an input that the provider does not know.
- *env set* encrypts a value that looks like a secret, and keeps _007_ as a string.
- *env set --secret* and *env set -f* keep the exact bytes, where *esc* parses them as YAML.
- Setting a secret takes one path and one value. An empty secret needs *--allow-empty*.
- An edit leaves every other line of the definition unchanged, byte for byte.

# THE LANGUAGE

Definitions give the same results as in pulumi/esc v0.25.0, with these exceptions:

- escfs adds *fn::toYAML* and *fn::urlEncode*.
- When a secret is split, each piece is secret.
- *$$* in a secret means the same before and after a save.
- *fn::toString*, *fn::final* and *fn::validate* keep the keys that an object inherits from imports.
- Surrogate pairs, as JSON writes them, are accepted.
- If an importer overrides a final value, a path into that value still reads the final value.
- Schemas enforce *additionalProperties: false*, *uniqueItems* and *const: null*.
- These are errors: text after a JSON value, a repeated key in a function's argument, *.inf*, *.nan*,
  and *${environments}* without a project and a name.

# PROVIDERS AND ROTATORS

- escfs runs only the providers that the requested value needs. A mount or a server reuses their results.
- Login providers also return an *expiration*.
- You are your own OIDC issuer, so you must set up each cloud's trust again; see *escfs-oidc*(7).
- An OIDC subject always names the environment that declares the login. A save refuses
  *subjectAttributes* that lack _currentEnvironment.name_, such as _[rootEnvironment.name]_, because any
  other environment could get the same subject. Add that attribute, and update the trust.
- A vendor's own error text is shown only to users with write access.
- A save or a rollback keeps a rotator's current state, unless you tell it to replace the state. An earlier
  revision also opens with the current state.
- A rotator's *previous* is null when there is none.

# THE COMMAND LINE

- A failure exits with 1, and a usage error with 2. *run* exits with its child's status.
- A path that does not exist is an error in *open*, in *env get*, and as *${nope}* in *run*.
- The shell format is safe to pass to *eval*.
- An output format refuses a value that it cannot represent, such as bytes that are not UTF-8 in JSON.
- *-f yaml* prints numbers without quotes. *-f dotenv* puts a value that contains _$NAME_ in single quotes.
- Variables that control loaders and shells are refused if they come from another user's import; see
  *escfs-run*(1).
- *run* merges several *--env* flags. Any other flag that takes one value may be given only once.
- *run* also masks encoded forms of a secret in its child's output.
- With an escfs store, *--lifetime* does not shorten any credential.
- *login* keeps its token in escfs's own configuration, and has no *--insecure*. It cannot read a
  _credentials.json_ that *pulumi* has encrypted.

# THE SERVER

- To use *pulumi env* with *escfs serve*, you need Pulumi 3.132 or later.
- The server refuses a parameter that the route would otherwise ignore. *escfs-api*(7) lists the routes.

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-backup*(1), *escfs-api*(7), *escfs-cloud*(7)
