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
- *context.pulumi.token*, in a definition.

# ACCESS

- The policy is an owner, a group, a mode and an ACL, and a new environment is closed
  to all but its maker.
- A reader needs nothing on the imports: access to them is checked at the save.
- Decrypting a definition and cloning take write access, since they show the inputs of
  providers. So does a revision that is neither the latest nor tagged.
- A retraction that would move a tag needs a replacement.
- A save adds no secret to another user's environment without *--allow-foreign-owner*.

# SAVING

- Plain text that replaces a secret stays a secret, in *set* and in a whole definition.
- Text that would be misread, such as _1.10_, _value:_ or _!secret_, is refused.
- An input that a provider does not know is refused.
- *set* encrypts what looks like a secret, and keeps _007_ a string.
- *set --secret* and *set -f* keep the exact bytes; *esc* parses them as YAML.
- A secret takes one path and one value, and may not be empty without *--allow-empty*.
- An edit leaves every other line of a definition byte for byte.

# THE LANGUAGE

Results are those of pulumi/esc v0.25.0, except that:

- *fn::toYAML* and *fn::urlEncode* exist.
- Each piece of a split secret is secret, and *$$* in a secret means the same
  before and after saving.
- *fn::toString*, *fn::final* and *fn::validate* keep an object's inherited keys.
- Surrogate pairs, as JSON writes them, are read.
- A path into an overridden final value reads the final value.
- *additionalProperties: false*, *uniqueItems* and *const: null* are enforced.
- Text after a JSON value, a repeated key in a function's argument, *.inf*,
  *.nan*, and *${environments}* without a project and a name are errors.

# PROVIDERS

- Only those that a value needs are run, and a mount or a server reuses their results.
- Logins also give their *expiration*.
- The OIDC issuer is your own, so each trust in a cloud has to be made anew. A subject
  always names the environment that declares the login. So *subjectAttributes* without
  _currentEnvironment.name_, such as _[rootEnvironment.name]_, do not save: any other
  environment could get that subject. Add the attribute, and update the trust.
- A vendor's own error text is shown only with write access.
- A save or a rollback keeps a rotator's state, unless it is told to replace it. An
  earlier revision opens with the live state, and a *previous* that is missing is null.

# THE COMMAND

- A failure exits with 1, or 2 for usage, and *run* exits as its child does.
- A path that does not exist is an error, in *open*, in *get*, and as *${nope}* in *run*.
- The shell format is safe to *eval*, and a format refuses a value that it cannot carry,
  such as bytes that are not UTF-8 in JSON.
- *-f yaml* prints numbers bare, and *-f dotenv* puts a value with _$NAME_ in single quotes.
- Variables that steer loaders and shells are refused from another user's import.
- *run* merges several *--env*, and masks encoded secrets too. Any other flag that takes
  one value is refused if it is given twice.
- On a store of escfs, *--lifetime* shortens no credential.
- *login* keeps its token in escfs's own configuration, and has no *--insecure*. It cannot
  read a _credentials.json_ that *pulumi* has encrypted.

# THE SERVER

- *pulumi env* must be version 3.132 or later.
- A parameter that a route would ignore is refused.

For the server's routes see *escfs-api*(7), and for escfs as a client of Pulumi Cloud,
*escfs-cloud*(7).

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-backup*(1)
