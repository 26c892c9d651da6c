// A guess at whether a check will hold a submit up, so that the page does not show the next chain
// only to take it away. The checks are annotation/rules/checks.py's: a wrong guess stores nothing wrong.

const FEWEST_WORDS = 4;
const HAS_WORD = /[\p{L}\p{N}]/u;
// Those that this page has submitted.
const usedDescriptions = new Set();

export function mayBeHeldUp({ subquestions, errors, no_error: isClean, correction }, workspace) {
  const { wants, original } = workspace;
  const isEdited = Boolean(correction) && workspace.correction.isEdited;
  // Where no errors are asked for, an edit is the verdict.
  const hasVerdict = isClean || errors.length > 0 || (isEdited && !wants.errors);
  return (
    !hasVerdict ||
    (wants.subquestions && !HAS_WORD.test(subquestions.join(""))) ||
    (wants.descriptions && errors.some(({ description }) => isThin(description, original))) ||
    (Boolean(correction) && (isClean === isEdited || isUnfinished(correction, original)))
  );
}

export function rememberDescriptions({ errors }) {
  for (const { description } of errors) usedDescriptions.add(lettersOf(description));
}

function isThin(description, { steps }) {
  const letters = lettersOf(description);
  return hasFewWords(description) || usedDescriptions.has(letters) || steps.some((step) => step.trim() === description.trim());
}

function hasFewWords(text) {
  if (text.split(/\s+/).filter((piece) => HAS_WORD.test(piece)).length >= FEWEST_WORDS) return false;
  // Slower, and needed only by scripts that put no space between words.
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  return [...segments].filter(({ isWordLike }) => isWordLike).length < FEWEST_WORDS;
}

/** It lacks an answer or steps, or it has another ending and still the model's answer. */
function isUnfinished({ answer, steps, text }, original) {
  if (!answer?.trim() || !HAS_WORD.test(text ?? steps.join(""))) return true;
  const hasSameEnding = steps ? steps.at(-1) === original.steps.at(-1) : original.text.endsWith(text.split("\n").at(-1));
  return answer === original.answer && !hasSameEnding;
}

const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
