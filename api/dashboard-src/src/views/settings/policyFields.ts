import { api } from "@/api/client";

/** As much of JSON Schema as the policy uses. */
interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: { enum?: string[] };
  properties?: Record<string, Schema>;
  $defs?: Record<string, Schema>;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
}

export interface PolicyField extends Schema {
  name: string;
  /** It may be null, which for a section means that it is off. */
  nullable: boolean;
  fields?: PolicyField[];
}

function resolve(name: string, given: Schema, schemas: Record<string, Schema>): PolicyField {
  const option = given.anyOf?.find(({ type }) => type !== "null") ?? given;
  const target = schemas[option.$ref?.split("/").at(-1) ?? ""] ?? option;
  const fields = target.properties && Object.entries(target.properties).map(([key, of]) => resolve(key, of, schemas));
  return { ...target, ...given, name, nullable: !!given.anyOf, fields };
}

/** The policy's fields as the API describes them, so that the form has each with its bounds and meaning. */
export function usePolicyFields() {
  const select = (schema: Schema) => resolve("policy", schema, schema.$defs ?? {}).fields ?? [];
  return api.useQuery("get", "/v1/policy/schema", {}, { staleTime: "static", select });
}
