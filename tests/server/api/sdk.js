// Runs every method of the SDK against the server that standard input names, and counts them.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { Configuration, EscApi } = require("@pulumi/esc-sdk");

const BASE = ["myorg", "lib", "base"];
const PROD = ["myorg", "app", "prod"];
const COPY = ["myorg", "app", "copy"];
const VALUES = { region: "eu", password: "hunter2", list: [1, true, null], "a b": { c: 1.5 } };

function connect({ url, token }) {
  const basePath = `${url}/api/esc`;
  const baseOptions = { proxy: false, maxRedirects: 0 };
  const api = new EscApi(new Configuration({ accessToken: token, basePath, baseOptions }));
  // The constructor drops the port, and the token would go to whatever is on port 80.
  api.config.basePath = basePath;
  assert.equal(api.rawApi.configuration.basePath, basePath);
  assert.match(basePath, /^http:\/\/127\.0\.0\.1:\d+\//);
  return api;
}

async function definitions(api) {
  await api.createEnvironment(...BASE);
  await api.createEnvironment(...PROD);
  await api.updateEnvironmentYaml(...BASE, "values:\n  region: eu\n");
  const values = { ...VALUES, region: "${region2}", password: { "fn::secret": "hunter2" } };
  await assert.rejects(api.updateEnvironment(...PROD, { values }), { status: 400 });
  delete values.region;
  assert.deepEqual(await api.updateEnvironment(...PROD, { imports: ["lib/base"], values }), {});

  const { definition, yaml } = await api.getEnvironment(...PROD);
  assert.ok(definition.values.password["fn::secret"].ciphertext);
  assert.equal((await api.getEnvironmentAtVersion(...PROD, "2")).yaml, yaml);
  assert.deepEqual((await api.decryptEnvironment(...PROD)).definition.values, values);
  assert.match((await api.rawApi.getEnvironmentETag(...PROD)).headers.etag, /-2"$/);

  const checked = await api.checkEnvironmentYaml("myorg", yaml);
  assert.deepEqual([checked.properties.region.value, checked.diagnostics], ["eu", undefined]);
  const { diagnostics } = await api.checkEnvironment("myorg", { values: { a: "${bad_ref}" } });
  assert.deepEqual(
    diagnostics.map((it) => it.summary),
    ['unknown property "bad_ref"'],
  );
  await api.updateEnvironment(...BASE, {});
  assert.deepEqual((await api.getEnvironment(...BASE)).definition, {});
  await api.updateEnvironment(...BASE, { values: { region: "eu" } });
}

async function sessions(api) {
  assert.deepEqual((await api.openAndReadEnvironment(...PROD)).values, VALUES);
  assert.deepEqual((await api.openAndReadEnvironmentAtVersion(...PROD, "1")).values, {});
  const { id } = await api.openEnvironment(...PROD);
  const read = (path) => api.readOpenEnvironmentProperty(...PROD, id, path);
  assert.deepEqual((await read('["a b"]')).value, { c: 1.5 });
  assert.equal((await read("password")).property.secret, true);
  await assert.rejects(read("nothing"), { status: 404 });
}

async function revisions(api) {
  const numbers = async (...page) =>
    (await api.listEnvironmentRevisions(...BASE, ...page)).map((it) => it.number);
  assert.deepEqual([await numbers(), await numbers(3, 1)], [[4, 3, 2, 1], [2]]);
  const names = async () =>
    (await api.listEnvironmentRevisionTags(...PROD)).tags.map((it) => it.name);
  await api.createEnvironmentRevisionTag(...PROD, "testTag", 1);
  await api.updateEnvironmentRevisionTag(...PROD, "testTag", 2);
  assert.equal((await api.getEnvironmentRevisionTag(...PROD, "testTag")).revision, 2);
  assert.deepEqual(await names(), ["latest", "testTag"]);
  await api.deleteEnvironmentRevisionTag(...PROD, "testTag");
  assert.deepEqual(await names(), ["latest"]);
}

async function tagsAndClones(api) {
  await api.createEnvironmentTag(...PROD, "owner", "a");
  await api.updateEnvironmentTag(...PROD, "owner", "a", "team", "b");
  await api.cloneEnvironment(...PROD, "app", "copy", { preserveEnvironmentTags: true });
  assert.equal((await api.getEnvironmentTag(...COPY, "team")).value, "b");
  await api.deleteEnvironmentTag(...COPY, "team");
  assert.deepEqual((await api.listEnvironmentTags(...COPY)).tags, {});
  const names = async () => (await api.listEnvironments("myorg")).environments.map((it) => it.name);
  assert.deepEqual(await names(), ["copy", "prod", "base"]);
  await api.deleteEnvironment(...COPY);
  assert.deepEqual(await names(), ["prod", "base"]);
}

async function main() {
  const api = connect(JSON.parse(fs.readFileSync(0, "utf8")));
  const methods = Object.getOwnPropertyNames(EscApi.prototype).filter((it) => it !== "constructor");
  const unused = new Set(methods);
  for (const name of methods) {
    api[name] = (...given) => {
      unused.delete(name);
      return EscApi.prototype[name].apply(api, given);
    };
  }
  for (const part of [definitions, sessions, revisions, tagsAndClones]) {
    await part(api);
  }
  assert.deepEqual([...unused], []);
  console.log(methods.length);
}

main();
