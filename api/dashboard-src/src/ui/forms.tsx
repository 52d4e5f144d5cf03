import { type ComponentProps, type ReactNode, useId } from "react";
import { words } from "@/text/format";
import { WriteFailure } from "./states";

export interface Action {
  error: unknown;
  isPending: boolean;
  reset: () => void;
}

/** The values of a form's controls, by name. */
export class Values {
  constructor(readonly data: FormData) {}

  text = (name: string) => String(this.data.get(name) ?? "");
  optional = (name: string) => this.text(name) || undefined;
  number = (name: string) => (this.text(name) ? Number(this.text(name)) : undefined);
  all = (name: string) => this.data.getAll(name).map(String);
}

interface FormProps {
  action?: Action;
  submit: string;
  onSubmit: (values: Values) => void;
  onChange?: (values: Values) => void;
  disabled?: boolean;
  /** Shown beside the button. */
  beside?: ReactNode;
  children?: ReactNode;
}

/** A form that shows its action's error and cannot be sent twice at once. */
export function Form({ action, submit, onSubmit, onChange, disabled, beside, children }: FormProps) {
  return (
    <form
      className="stack"
      onChange={(event) => onChange?.(new Values(new FormData(event.currentTarget)))}
      onSubmit={(event) => {
        event.preventDefault();
        if (!action?.isPending) onSubmit(new Values(new FormData(event.currentTarget)));
      }}
    >
      {children}
      <WriteFailure error={action?.error} onRenewed={action?.reset} />
      <div className="row">
        <button type="submit" className="primary" disabled={disabled || action?.isPending}>
          {submit}
        </button>
        {beside}
      </div>
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Field({ label, hint, children }: Labelled & { children: (ids: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <input dir="auto" autoComplete="off" {...ids} {...input} />}
    </Field>
  );
}

export function TextArea({ label, hint, ...area }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <textarea dir="auto" {...ids} {...area} />}
    </Field>
  );
}

export function Select({ label, hint, ...select }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <select {...ids} {...select} />}
    </Field>
  );
}

/** The options of a select, for some of the API's names. */
export function Options({ of, name = words }: { of: readonly string[]; name?: (value: string) => string }) {
  return of.map((value) => (
    <option key={value} value={value}>
      {name(value)}
    </option>
  ));
}

export function Checkbox({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      <span>
        <bdi>{label}</bdi>
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface ChoicesProps extends Labelled {
  name: string;
  options: readonly string[];
  chosen?: readonly string[];
  /** If given, the boxes always show `chosen`. */
  onTick?: (option: string, on: boolean) => void;
}

/** Checkboxes that share a name. */
export function Choices({ label, hint, name, options, chosen = [], onTick }: ChoicesProps) {
  const state = (option: string): ComponentProps<"input"> =>
    onTick
      ? { checked: chosen.includes(option), onChange: ({ target }) => onTick(option, target.checked) }
      : { defaultChecked: chosen.includes(option) };
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="choices">
        {options.map((option) => (
          <Checkbox key={option} label={option} name={name} value={option} {...state(option)} />
        ))}
      </div>
      {hint && <small>{hint}</small>}
    </fieldset>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: Record<T & string, string>;
  value: T;
  onChange: (value: T) => void;
}

/** One of a few, all in view. */
export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}
