escfs-differences(7)

# NAME

escfs-differences - where escfs is not like Pulumi ESC

# DESCRIPTION

escfs takes the definitions, the commands and the REST API of Pulumi ESC. It is
independent of Pulumi, and was written from the published behaviour of *esc* v0.25.0.

# MISSING

- Drafts, change requests, approval gates and webhooks.
- The providers and rotators for GitHub, Doppler, Infisical, Snowflake, MySQL, Pulumi
  stacks and Terraform state. A plug-in can stand in; see *escfs-plugins*(7).
- Teams, roles and a console. Users and groups are the system's.
- Restoring a deleted environment, other than from a backup.

# ACCESS

- The policy is an owner, a group, a mode and an ACL, and a new environment is closed
  to all but its maker.
- A reader needs nothing on the imports: access to them is checked at the save.
- Decrypting a definition and cloning take write access, since they show the inputs of
  providers.

# THE LANGUAGE

Results are those of pulumi/esc v0.25.0, except that:

- *fn::toYAML* and *fn::urlEncode* exist.
- Each piece of a split secret is secret, and *$$* in a secret means the same
  before and after saving.
- *fn::toString*, *fn::final* and *fn::validate* keep an object's inherited keys.
- A path into an overridden final value reads the final value.
- *additionalProperties: false*, *uniqueItems* and *const: null* are enforced.
- Text after a JSON value, a repeated key in a function's argument, *.inf*,
  *.nan*, and *${environments}* without a project and a name are errors.

# PROVIDERS

- Only those that a value needs are run, and a mount or a server reuses their results.
- Logins also give their *expiration*.
- The OIDC issuer is your own, so each trust in a cloud has to be made anew. A subject
  always names the environment that declares the login.
- A save or a rollback keeps a rotator's state, unless it is told to replace it.

# THE COMMAND

- A failure exits with 1, or 2 for usage, and *run* exits as its child does.
- The shell format is safe to *eval*, and a format refuses a value that it cannot carry.
- An edit leaves every other line of a definition byte for byte.
- On a store of escfs, *--lifetime* shortens no credential.
- *login* keeps its token in escfs's own configuration, and has no *--insecure*.

For the server's routes see *escfs-api*(7), and for escfs as a client of Pulumi Cloud,
*escfs-cloud*(7).

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-backup*(1)
