import { type ComponentProps, useEffect, useId, useRef } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { Options } from "./forms";

const TYPING_PAUSE_MILLISECONDS = 300;

/** What a view shows is kept in the address, so that each state of it has a link. */
export function useAddress() {
  const [search] = useSearchParams();
  const navigate = useNavigate();

  function link(name: string, value: string | undefined, from = search) {
    const next = new URLSearchParams(from);
    if (value) next.set(name, value);
    else next.delete(name);
    return { search: next.toString() };
  }

  return {
    /** The value is not checked here: the API refuses one that it does not know, and says why. */
    get: <T extends string = string>(name: string) => (search.get(name) || undefined) as T | undefined,
    link,
    // From the address as it is now, since a timer may call this after another parameter has changed.
    set: (name: string, value: string | undefined) =>
      navigate(link(name, value, new URLSearchParams(location.search)), { replace: true, preventScrollReset: true }),
  };
}

/** The ref of a box that shows this value, unless someone is typing in it. */
function useBoxShowing(value: string) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = value;
  }, [value]);
  return box;
}

/** A text box for one parameter of the address. */
export function TextFilter({ name, label, ...input }: { name: string; label: string } & ComponentProps<"input">) {
  const address = useAddress();
  const box = useBoxShowing(address.get(name) ?? "");
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <input
      ref={box}
      type="search"
      dir="auto"
      aria-label={label}
      placeholder={label}
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => address.set(name, target.value.trim()), TYPING_PAUSE_MILLISECONDS);
      }}
      {...input}
    />
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  options: readonly string[];
  /** The options are users' own words, to be shown as they are. */
  verbatim?: boolean;
}

export function ChoiceFilter({ name, label, options, verbatim }: ChoiceProps) {
  const address = useAddress();
  return (
    <select
      aria-label={label}
      value={address.get(name) ?? ""}
      onChange={({ target }) => address.set(name, target.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      <Options of={options} name={verbatim ? String : undefined} />
    </select>
  );
}

/** A text box that also offers the values that are known. */
export function SuggestingFilter({ name, label, known }: { name: string; label: string; known: readonly string[] }) {
  const list = useId();
  return (
    <>
      <TextFilter name={name} label={label} list={list} />
      <datalist id={list}>
        <Options of={known} name={String} />
      </datalist>
    </>
  );
}

/** A moment, shown in the browser's zone. The address has it in UTC, so that a link means the same to everyone. */
export function TimeFilter({ name, label }: { name: string; label: string }) {
  const address = useAddress();
  const moment = new Date(address.get(name) ?? "");
  const local = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? "";
  const box = useBoxShowing(local);
  return (
    <label className="spread soft">
      {label}
      <input
        ref={box}
        type="datetime-local"
        onChange={({ target }) => address.set(name, new Date(target.value).toJSON() ?? undefined)}
      />
    </label>
  );
}
