/** JSON, or a passage of it, by its first line. */
const STARTS_AS_JSON = /^(\s*(\{|\[\s*["{[])|.*?":)/;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/gu;
const LETTER = /\p{L}/gu;
const ESCAPES = /\\\\|(?:\\u[0-9a-fA-F]{4})+/g;
const UNSEEN_OR_ASCII = /\p{C}|^\p{ASCII}+$/u;

export const startsAsJson = (text: string) => STARTS_AS_JSON.test(text);

/** The value of `dir` for users' text. By itself a browser goes by the first letter, which may be that of an id. */
export function dirOf(text: string | null | undefined) {
  const leftwards = text?.match(RIGHT_TO_LEFT)?.length;
  if (!text || !leftwards) return "auto";
  if (startsAsJson(text)) return "ltr";
  return 2 * leftwards > (text.match(LETTER)?.length ?? 0) ? "rtl" : "auto";
}

/** A piece of JSON with letters in place of its escapes. Python writes all that is not ASCII as escapes. */
export function withLetters(json: string) {
  return json.replace(ESCAPES, (escapes) => {
    const letters: string = JSON.parse(`"${escapes}"`);
    return UNSEEN_OR_ASCII.test(letters) ? escapes : letters;
  });
}

/** The same for a passage that may or may not be JSON. */
export const unescaped = (text: string) => (startsAsJson(text) ? withLetters(text) : text);
