import type { Schemas } from "@/api/client";
import { Input, TextArea, type Values } from "@/ui/forms";

export const suitePath = (name: string) => `/consistency/suites/${encodeURIComponent(name)}`;
export const ofSuite = (suite_name: string) => ({ params: { path: { suite_name } } });

export function readTest({ text, optional, number }: Values): Schemas["Test"] {
  const texts = { expected: optional("expected") ?? null, reference: optional("reference") ?? null };
  return { name: text("test").trim(), prompt: text("prompt"), repeats: number("repeats"), ...texts };
}

/** The fields of a new test, or of the one given. */
export function TestFields({ test }: { test?: Schemas["Test"] }) {
  return (
    <>
      <div className="fields">
        <Input label="Name of the test" name="test" required defaultValue={test?.name} />
        <Input
          label="Times to ask each model"
          name="repeats"
          type="number"
          min={1}
          placeholder="20"
          defaultValue={test?.repeats}
        />
      </div>
      <TextArea label="Prompt" name="prompt" rows={2} required defaultValue={test?.prompt} />
      <TextArea
        label="Expected answer"
        name="expected"
        rows={1}
        placeholder="Optional"
        defaultValue={test?.expected ?? ""}
      />
      <TextArea
        label="Reference"
        name="reference"
        rows={3}
        placeholder="Optional"
        hint="What answers should be faithful to."
        defaultValue={test?.reference ?? ""}
      />
    </>
  );
}
