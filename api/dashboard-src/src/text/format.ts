// The dashboard's words are English, so its numbers are too. Times follow the browser's zone.
const LOCALE = "en";
export const NONE = "–";

type Maybe = number | null | undefined;

function numbers(options: Intl.NumberFormatOptions) {
  const format = new Intl.NumberFormat(LOCALE, options);
  return (value: Maybe) => (value == null ? NONE : format.format(value));
}

export const count = numbers({});
export const compact = numbers({ notation: "compact" });
export const percent = numbers({ style: "percent", maximumFractionDigits: 1 });
export const decimal = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const score = numbers({ minimumFractionDigits: 3, maximumFractionDigits: 3 });
export const change = numbers({ minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: "exceptZero" });

export const share = (part: number, whole: number) => percent(whole ? part / whole : null);

export const plural = (number: number, noun: string) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds: Maybe) {
  if (seconds == null) return NONE;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const elapsed = (from: string, to: string | null) =>
  duration(to ? (Date.parse(to) - Date.parse(from)) / 1000 : null);

function dates(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(LOCALE, { hourCycle: "h23", ...options });
  return (time: string | number) => format.format(new Date(time));
}

export const clock = dates({ hour: "2-digit", minute: "2-digit" });
export const utcDay = dates({ month: "short", day: "numeric", timeZone: "UTC" });
export const moment = dates({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
export const fullTime = dates({ dateStyle: "medium", timeStyle: "long" });

/** One of the API's names as words: `too_few_samples` becomes "Too few samples". */
export const words = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const shortId = (id: string) => id.slice(0, 8);

/** The API begins each of its objections with the path of a field in the request. */
const FIELD_PATH = /(^|; )(?:question\.|tests\.\d+\.)?([a-z_]+): /g;
const FIELD_LABELS: Record<string, string> = { connections: "Models", url: "URL" };

/** A refusal with its fields named as a form names them: `tests.0.prompt` becomes "Prompt". */
export function withFieldLabels(refusal: string) {
  return refusal
    .replace(/^body: /, "")
    .replace(FIELD_PATH, (_, before, field) => `${before}${FIELD_LABELS[field] ?? words(field)}: `);
}
