// Text that an agent or a user wrote, shown so that what is read is what is there.
import { Numeral } from "./api.js";
import { h } from "./dom.js";

// Controls, format and unassigned characters, fillers, the blank braille cell, and every space but the plain one.
const UNSEEN = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]){1,200})/u;
// Emoji, and the joiners that Persian and the Indic scripts are written with, are text like any other.
const JOINING = String.raw`[[\p{L}\p{M}]&&[\u0600-\u074f\u08a0-\u0dff\u1000-\u109f\u1780-\u18af]]`;
const LEGIBLE = new RegExp(String.raw`\p{RGI_Emoji}|\p{Extended_Pictographic}[\ufe0e\ufe0f]|${JOINING}[\u200c\u200d]`, "gv");
const TAGS = 0xe0000;

/** Invisible and direction-changing characters are named, and are not in the page to be obeyed. */
export function reveal(text) {
  if (!UNSEEN.test(text)) return [text];
  let end = 0;
  return text.replace(LEGIBLE, (legible) => "x".repeat(legible.length)).split(UNSEEN).map((part, index) => {
    const original = text.slice(end, (end += part.length));
    return index % 2 ? h("span.unseen", name(original)) : original;
  });
}

function name(run) {
  const points = Array.from(run, (character) => character.codePointAt(0));
  if (points.every((point) => point >= TAGS + 0x20 && point < TAGS + 0x7f)) {
    return `hidden: ${String.fromCodePoint(...points.map((point) => point - TAGS))}`;
  }
  return points.map((point) => `U+${point.toString(16).toUpperCase().padStart(4, "0")}`).join(" ");
}

/** Isolated, so that right-to-left letters cannot reorder what stands around them. Prose takes the `dir` auto. */
export const quoted = (text, dir = "ltr") => h("bdi", { dir }, reveal(text));

/** A guard's reason, in which backquotes mark code. */
export const reasonText = (text) =>
  h("bdi", { dir: "ltr" }, text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", reveal(part)) : reveal(part))));

/** Indented JSON. A line break in a string is marked and then kept, so that a script can be read. */
export function json(value, dir = "ltr") {
  if (typeof value === "string") {
    const escaped = JSON.stringify(value).replace(/\\./g, (escape) => (escape === "\\n" ? "\\n\n" : escape));
    return h("span.string", quoted(escaped, dir));
  }
  if (value instanceof Numeral) return h("span.number", value.source);
  if (value === null || typeof value !== "object") return h("span.number", String(value));
  const isList = Array.isArray(value);
  const members = Object.entries(value).map(([key, item], index, all) =>
    h("span.member", !isList && [quoted(JSON.stringify(key)), ": "], json(item, dir), index < all.length - 1 && ","),
  );
  return isList ? ["[", members, "]"] : ["{", members, "}"];
}

/** The text with its marks, whose offsets are in code points. Marks may overlap. */
export function highlighted(text, marks) {
  const characters = Array.from(text);
  const cuts = [...new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])])];
  const starting = Map.groupBy(marks, (mark) => mark.start);
  let open = [];
  return cuts.sort((a, b) => a - b).slice(1).map((end, index) => {
    const start = cuts[index];
    const piece = reveal(characters.slice(start, end).join(""));
    open = [...open, ...(starting.get(start) ?? [])].filter((mark) => mark.end > start);
    if (!open.length) return piece;
    const kinds = new Set(open.filter((mark) => mark.end === end).map((mark) => mark.kind));
    const title = open.map((mark) => mark.title).join("\n");
    return h(`mark.${open.at(-1).tone}`, { title, "data-kind": [...kinds].join(", ") }, piece);
  });
}
