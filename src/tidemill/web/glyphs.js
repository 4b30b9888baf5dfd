/** Answers the glyph atlas with the browser's own text drawing. */

import { downloadBytes } from "./page.js";
import { breakLines } from "./lines.js";

/** @typedef {{handle: number, file: string, bold: boolean}} FontFile */

const KERNING_SIZE = 1024;
const KERNING_UNITS = 65536;
const WIDEST = 2048;
const OVERHANG = 64; // Room for ink that reaches past a line's ends.
const FIRST_DECODED = 3 << 29;
const MOST_DECODED = 256;
const FIRST_SHAPED = 0x110000;
const LAST_SHAPED = (1 << 21) - 1;
const FNV_PRIME = 16777619;
const TAKES_NO_ROOM = /[\p{Cf}\p{Variation_Selector}]/u;

const family = (/** @type {FontFile} */ font) => `tidemill${font.handle}`;

/** @param {import("./engine.js").Engine} engine @param {FontFile[]} fonts The regular one first. */
export async function attachGlyphs(engine, fonts) {
  await Promise.all(
    fonts.map(async (font) => {
      const weight = font.bold ? "bold" : "normal";
      const face = new FontFace(family(font), await downloadBytes(font.file), { weight });
      document.fonts.add(await face.load());
    }),
  );
  const canvas = document.createElement("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );

  /** What a font lacks comes from the regular one, the game's others, and the player's own. */
  const choose = (/** @type {bigint} */ handle, /** @type {number | bigint} */ size) => {
    const font = fonts.find((each) => each.handle === Number(handle)) ?? fonts[0];
    const families = `${family(font)}, ${fonts.map(family).join(", ")}, sans-serif`;
    pen.font = `${font.bold ? "bold " : ""}${size}px ${families}`;
  };

  let decoded = 0;
  engine.host.decode_font = (address, size) => {
    const bytes = engine.bytes(address, size).slice();
    const digest = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, FNV_PRIME), bytes.length);
    const font = { handle: FIRST_DECODED + (digest >>> 3), file: "", bold: false };
    if (!fonts.some(({ handle }) => handle === font.handle)) {
      if (decoded >= MOST_DECODED) return -1n;
      const face = new FontFace(family(font), bytes);
      face.loaded.catch(() => {});
      if (face.status === "error") return 0n;
      document.fonts.add(face);
      fonts.push(font);
      decoded++;
    }
    return BigInt(font.handle);
  };

  engine.host.kern_pair = (handle, first, second) => {
    const letters = [first, second].map((code) => String.fromCodePoint(Number(code)));
    choose(handle, KERNING_SIZE);
    const [together, apart] = /** @type {const} */ (["normal", "none"]).map((kerning) => {
      pen.fontKerning = kerning;
      return pen.measureText(letters.join("")).width;
    });
    return BigInt(Math.round(((together - apart) / KERNING_SIZE) * KERNING_UNITS));
  };

  // The browser shapes only whole strings, so the atlas gets each line as one glyph.
  /** @type {string[]} */
  const lines = [];
  /** @type {Map<string, number>} */
  const codes = new Map();
  const codeOf = (/** @type {string} */ line) => {
    if (!codes.has(line) && FIRST_SHAPED + lines.length <= LAST_SHAPED) {
      codes.set(line, FIRST_SHAPED + lines.push(line) - 1);
    }
    return codes.get(line) ?? 0xfffd;
  };

  engine.host.shape_text = (handle, size, room, address, count) => {
    const points = new Uint32Array(engine.bytes(address, 4 * Number(count)).slice().buffer);
    const text = Array.from(points, (code) => String.fromCodePoint(code)).join("");
    choose(handle, size);
    pen.fontKerning = "normal";
    const widthOf = (/** @type {string} */ line) => Math.round(pen.measureText(line).width);
    const broken = breakLines(text, Math.min(Number(room), WIDEST - OVERHANG), widthOf);
    const numbers = broken.flatMap((line) => [widthOf(line), 1, codeOf(line), 0, 0]);
    return engine.lend("shaped", new Uint8Array(Int32Array.of(broken.length, ...numbers).buffer));
  };

  engine.host.render_glyph = (handle, size, code, address) => {
    const line = code >= FIRST_SHAPED ? lines[Number(code) - FIRST_SHAPED] : undefined;
    const letter = line ?? String.fromCodePoint(Number(code));
    if (line === undefined && TAKES_NO_ROOM.test(letter)) return 0;
    const glyph = engine.struct("Glyph", address);
    choose(handle, size);
    const box = pen.measureText(letter);
    glyph.advance = Math.round(box.width);
    // Rounding the advance moves the right side, and the layout makes up for it.
    glyph.right_drift = Math.round((glyph.advance - box.width) * 64);
    if (box.actualBoundingBoxLeft + box.actualBoundingBoxRight <= 0) return 0;
    const [left, right, top, bottom] = [
      box.actualBoundingBoxLeft,
      box.actualBoundingBoxRight,
      box.actualBoundingBoxAscent,
      box.actualBoundingBoxDescent,
    ].map((reach) => Math.ceil(reach) + 1);
    const [width, height] = [left + right, top + bottom];
    if (Math.max(width, height) > WIDEST) return 0;
    if (width > canvas.width || height > canvas.height) {
      canvas.width = canvas.height = Math.max(width, height, canvas.width);
      choose(handle, size);
    }
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#fff";
    pen.fillText(letter, left, top);
    Object.assign(glyph, { width, height, left: -left, top });
    const { data } = pen.getImageData(0, 0, width, height);
    return engine.lend(
      "glyph",
      new Uint8Array(width * height).map((_, n) => data[4 * n + 3]),
    );
  };
}
