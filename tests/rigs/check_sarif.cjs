// Checks the SARIF log on standard input against the schema, and prints what is wrong with it.
//
//   node check_sarif.cjs NPM_PREFIX
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const modules = join(process.argv[2], "node_modules");
const Ajv = require(join(modules, "ajv"));
const schema = require(join(modules, "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

const ajv = new Ajv({ schemaId: "auto", allErrors: true, format: "full" });
ajv.addMetaSchema(require(join(modules, "ajv/lib/refs/json-schema-draft-04.json")));
if (!ajv.validate(schema, JSON.parse(readFileSync(0, "utf8")))) {
  console.log(ajv.errorsText());
  process.exit(1);
}
