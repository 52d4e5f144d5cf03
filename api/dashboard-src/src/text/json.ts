import type { Run } from "./cut";

const STRING_OR_MARK = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{[,]\s*|\s*[}\]]/g;
const DEEPEST_INDENT = 12;

/** An object or a list in JSON, all on one line. */
export function isCompactJson(text: string) {
  if (text.trim().includes("\n")) return false;
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

/** The runs of a JSON text with a line for each value. Only white space changes, so numbers read as they were sent. */
export function indented<S>(runs: Run<S>[]): Run<S>[] {
  const breaks = lineBreaks(runs.map(({ text }) => text).join(""));
  const laidOut: Run<S>[] = [];
  let position = 0;
  for (const run of runs) {
    // A break before a run's first character stays outside its mark.
    laidOut.push({ text: breaks.get(position) ?? "", start: run.start });
    let text = run.text.charAt(0);
    for (let unit = 1; unit < run.text.length; unit++) text += (breaks.get(position + unit) ?? "") + run.text[unit];
    laidOut.push({ ...run, text });
    position += run.text.length;
  }
  return laidOut;
}

/** What to put before the characters that start a line, by their index. */
function lineBreaks(json: string) {
  const breaks = new Map<number, string>();
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}`;
  for (const { 0: token, index } of json.matchAll(STRING_OR_MARK)) {
    const mark = token.trim();
    if (mark === "{" || mark === "[") depth++;
    if (mark === "}" || mark === "]") {
      depth--;
      breaks.set(index + token.length - 1, newLine());
    } else if (mark.length === 1) breaks.set(index + token.length, newLine());
  }
  return breaks;
}
