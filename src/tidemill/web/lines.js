/** Breaks text into lines that the browser can shape one at a time. */

const LETTER = /\p{L}/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const CONTROLS = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const STARTS_NO_LINE = /^[\s\p{Pe}\p{Pf}\p{Po}\p{Pd}]/u;
const ENDS_NO_LINE = /[\p{Ps}\p{Pi}]$/u;

/** @param {string} text @param {"word" | "grapheme"} granularity */
function split(text, granularity) {
  const segments = new Intl.Segmenter(undefined, { granularity }).segment(text);
  return Array.from(segments, ({ segment }) => segment);
}

/** Words, each with its punctuation and the spaces after it. @param {string} text */
function words(text) {
  /** @type {string[]} */
  const found = [];
  for (const part of split(text, "word")) {
    const last = found.length - 1;
    if (last >= 0 && (STARTS_NO_LINE.test(part) || ENDS_NO_LINE.test(found[last]))) {
      found[last] += part;
    } else found.push(part);
  }
  return found;
}

/** @param {string} paragraph @param {(line: string) => boolean} fits */
function wrap(paragraph, fits) {
  if (fits(paragraph)) return [paragraph];
  const lines = [];
  let line = "";
  for (const word of words(paragraph)) {
    for (const part of fits(word.trimEnd()) ? [word] : split(word, "grapheme")) {
      if (line && !fits((line + part).trimEnd())) {
        lines.push(line.trimEnd());
        line = "";
      }
      line += part;
    }
  }
  return [...lines, line];
}

/**
 * Each line of a paragraph that reads right to left is embedded in that direction.
 * @param {string} text @param {number} room @param {(line: string) => number} widthOf
 */
export function breakLines(text, room, widthOf) {
  const paragraphs = text.replaceAll("\t", "    ").replace(CONTROLS, "").split("\n");
  return paragraphs.flatMap((paragraph) => {
    const lines = wrap(paragraph, (line) => widthOf(line) <= room);
    const isRightToLeft = RIGHT_TO_LEFT.test(paragraph.match(LETTER)?.[0] ?? "");
    return isRightToLeft ? lines.map((line) => `\u202b${line}\u202c`) : lines;
  });
}
