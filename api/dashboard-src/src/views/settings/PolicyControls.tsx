import { useState } from "react";
import { useConnections } from "@/api/client";
import { words } from "@/text/format";
import { Card } from "@/ui/Card";
import { Checkbox, Choices, Input, Options, Select, TextArea, type Values } from "@/ui/forms";
import type { PolicyField } from "./policyFields";

type Section = Record<string, unknown>;

/** The controls of a policy. Each is named by its path, as `upheld policy set` names it. */
export function PolicyControls({ fields, policy }: { fields: PolicyField[]; policy: Section }) {
  const { sections = [], single = [] } = Object.groupBy(fields, (field) => (field.fields ? "sections" : "single"));
  return (
    <>
      {sections.map((field) => (
        <SectionCard key={field.name} field={field} section={policy[field.name] as Section | null} />
      ))}
      <Card title="Other settings">
        <div className="fields">
          {single.map((field) => (
            <Control key={field.name} field={field} path={field.name} value={policy[field.name]} />
          ))}
        </div>
      </Card>
    </>
  );
}

/** The policy that those controls hold. */
export function readPolicy(fields: PolicyField[], values: Values, prefix = ""): Section {
  function read({ name, type, nullable, fields }: PolicyField) {
    const path = prefix + name;
    if (fields) return nullable && !values.text(path) ? null : readPolicy(fields, values, `${path}.`);
    if (type === "boolean") return !!values.text(path);
    if (type === "array") return values.all(path);
    return (type === "string" ? values.optional(path) : values.number(path)) ?? null;
  }
  return Object.fromEntries(fields.map((field) => [field.name, read(field)]));
}

function SectionCard({
  field: { name, nullable, description, fields = [] },
  section,
}: {
  field: PolicyField;
  section: Section | null;
}) {
  const [on, setOn] = useState(!!section);
  return (
    <Card title={words(name)}>
      {nullable ? (
        <Checkbox name={name} label={`Use ${name}`} hint={description} checked={on} onChange={() => setOn(!on)} />
      ) : (
        <p className="soft">{description}</p>
      )}
      {on && (
        <div className="fields">
          {fields.map((field) => (
            <Control
              key={field.name}
              field={field}
              path={`${name}.${field.name}`}
              value={section?.[field.name] ?? field.default}
            />
          ))}
        </div>
      )}
    </Card>
  );
}

function Control({ field, path, value }: { field: PolicyField; path: string; value: unknown }) {
  const shared = { name: path, label: words(field.name), hint: field.description?.replaceAll("`", "") };
  const given = { ...shared, required: !field.nullable, defaultValue: String(value ?? "") };
  if (field.name === "connection") return <Connection {...given} />;
  if (field.type === "boolean") return <Checkbox {...shared} defaultChecked={!!value} />;
  if (field.type === "array")
    return <Choices {...shared} options={field.items?.enum ?? []} chosen={value as string[]} />;
  if (field.enum)
    return (
      <Select {...given}>
        <Options of={field.enum} />
      </Select>
    );
  if (field.type === "string") return <TextArea {...given} rows={3} />;
  const min = field.minimum ?? field.exclusiveMinimum;
  return <Input {...given} type="number" min={min} max={field.maximum} step={field.type === "integer" ? 1 : "any"} />;
}

function Connection(select: Parameters<typeof Select>[0] & { defaultValue: string }) {
  const granted = useConnections().data ?? [];
  return (
    <Select {...select}>
      <Options of={[...new Set([select.defaultValue, ...granted])].filter(Boolean)} name={String} />
    </Select>
  );
}
