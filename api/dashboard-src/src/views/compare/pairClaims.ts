import type { ExplainedClaim, Verdicts } from "@/verdicts/useVerdicts";

export interface ClaimPair {
  first?: ExplainedClaim;
  second?: ExplainedClaim;
  difference?: "Verdict differs" | "Reworded" | "Only in one";
}

/** What a claim is about: its own words, and those of the passage that decided it. */
interface Subject {
  claim: ExplainedClaim;
  words: Set<string>;
  evidence: Set<string>;
}

const LEAST_LIKENESS = 0.4;
/** Enough for "month" to match "monthly", and "cost" "costs". */
const STEM_LETTERS = 4;
/** It also finds the words of Chinese and Japanese, which have no spaces. */
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const JAPANESE_PARTICLE = /^\p{Script=Hiragana}{1,3}$/u;
const ARABIC_ARTICLE = /^ال/;
const COMMON_WORDS = new Set(
  "a an and are as at be by can for from has have i in is it of on or our per s that the this to was we will with you your".split(
    " ",
  ),
);

/** Lines up the claims that speak of the same thing, in the first answer's order. The second's other claims follow. */
export function pairClaims(first: Verdicts, second: Verdicts): ClaimPair[] {
  const [left, right] = [subjectsOf(first), subjectsOf(second)];
  const candidates = left
    .flatMap((a) => right.map((b) => ({ a, b, likeness: likeness(a, b) })))
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .toSorted((one, other) => other.likeness - one.likeness);

  const partners = new Map<Subject, Subject>();
  const unpaired = new Set(right);
  for (const { a, b } of candidates) if (!partners.has(a) && unpaired.delete(b)) partners.set(a, b);
  return [
    ...left.map((a) => pairOf(a.claim, partners.get(a)?.claim)),
    ...[...unpaired].map((b) => pairOf(undefined, b.claim)),
  ];
}

function subjectsOf({ claims, case: { sources, turns } }: Verdicts): Subject[] {
  const texts = [
    ...sources.map(({ id, text }) => ({ id, points: [...(text ?? "")], offset: 0 })),
    ...turns.map(({ source_id, text, offset = 0 }) => ({ id: source_id, points: [...text], offset })),
  ];

  function passage({ label, evidence: [found] }: ExplainedClaim) {
    // The evidence of an unsupported claim is only the nearest that was found.
    if (!found || !["supported", "contradicted"].includes(label)) return "";
    const text = texts.findLast(({ id, offset }) => id === found.source_id && offset <= found.start);
    return text?.points.slice(found.start - text.offset, found.end - text.offset).join("") ?? "";
  }

  return claims.map((claim) => ({ claim, words: stemsOf(claim.text), evidence: stemsOf(passage(claim)) }));
}

function stemsOf(text: string) {
  const segments = [...WORDS.segment(text.toLowerCase().replaceAll(/['’]/g, " "))];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  return new Set(words.filter((word) => !COMMON_WORDS.has(word) && !JAPANESE_PARTICLE.test(word)).map(stemOf));
}

function stemOf(word: string) {
  return [...word.replace(ARABIC_ARTICLE, "")].slice(0, STEM_LETTERS).join("");
}

/** From 0 to 1, the share of two sets that they have in common. */
function overlap(one: Set<string>, other: Set<string>) {
  return (2 * [...one].filter((word) => other.has(word)).length) / (one.size + other.size || 1);
}

function likeness(a: Subject, b: Subject) {
  if (a.claim.text === b.claim.text) return Number.MAX_VALUE;
  if ((a.claim.label === "skipped") !== (b.claim.label === "skipped")) return 0;
  // The same evidence pairs two wordings that share no word.
  return overlap(a.words, b.words) + overlap(a.evidence, b.evidence) ** 2 / 2;
}

function pairOf(first?: ExplainedClaim, second?: ExplainedClaim): ClaimPair {
  if (!first || !second) return { first, second, difference: "Only in one" };
  if (first.label !== second.label || first.decision !== second.decision) {
    return { first, second, difference: "Verdict differs" };
  }
  return { first, second, difference: first.text === second.text ? undefined : "Reworded" };
}
