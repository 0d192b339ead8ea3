// Builds a client schema by introspection. It prints that schema's faults and types, and the
// types of the schema files that are its arguments.
import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  isIntrospectionType,
  isSpecifiedScalarType,
  lexicographicSortSchema,
  printType,
  validateSchema,
} from "graphql";
import { fetchWithKey, httpUrl } from "./server.mjs";

/** @param {import("graphql").GraphQLSchema} schema */
function printTypes(schema) {
  const types = Object.values(lexicographicSortSchema(schema).getTypeMap());
  const own = types.filter((type) => !isIntrospectionType(type) && !isSpecifiedScalarType(type));
  return Object.fromEntries(own.map((type) => [type.name, printType(type)]));
}

// Every option but experimentalDirectiveDeprecation, which no edition of the specification has.
const query = getIntrospectionQuery({
  descriptions: true,
  specifiedByUrl: true,
  directiveIsRepeatable: true,
  schemaDescription: true,
  inputValueDeprecation: true,
  oneOf: true,
});
const response = await fetchWithKey(httpUrl, {
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify({ query }),
});
const { data, errors } = JSON.parse(await response.text());
if (errors) throw new Error(`introspection failed: ${JSON.stringify(errors)}`);

const served = buildClientSchema(data);
const declared = buildSchema(process.argv.slice(2).map((file) => readFileSync(file, "utf8")).join("\n"));
console.log(
  JSON.stringify({ faults: validateSchema(served).map(String), served: printTypes(served), declared: printTypes(declared) }),
);
