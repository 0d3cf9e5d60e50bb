// The console's vocabulary: what each result and decision is called, and which of four tones it has.
import { badge } from "./dom.js";

export const OUTCOMES = ["passed", "intervened", "blocked", "errored"];

const ACTIONS = {
  none: ["passed"],
  blocked: ["blocked", "would block"],
  warned: ["warned", "would warn"],
  masked: ["masked", "would mask"],
  overridden: ["overrode", "would override"],
  reask: ["asked again", "would ask again"],
  pending: ["held for review", "would hold"],
  approved: ["approved"],
};

export function toneOf({ errored, action_taken }) {
  return errored ? "errored" : ({ none: "passed", blocked: "blocked" }[action_taken] ?? "intervened");
}

export function resultBadge(result) {
  const [did, would = did] = ACTIONS[result.action_taken];
  const text = result.errored ? "could not run" : result.enforced ? did : would;
  return badge(text, toneOf(result) + (result.enforced ? "" : ".shadow"));
}

export function decisionOf({ decision, modified, degraded }) {
  if (decision === "block") return ["Blocked", "blocked"];
  if (decision !== "allow") return [decision === "reask" ? "Asked again" : "Held for review", "intervened"];
  if (degraded) return ["Allowed, degraded", "errored"];
  return modified ? ["Rewritten", "intervened"] : ["Allowed", "passed"];
}

export const shadowBadge = () => badge("shadow", "plain.shadow");

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const number = (count) => (count < 1e6 ? count.toLocaleString("en") : compact.format(count));
export const rate = (perSecond) => compact.format(Number(perSecond.toPrecision(2)));
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const kinds = (counts) => Object.entries(counts).map(([kind, n]) => (n > 1 ? `${kind} ×${n}` : kind)).join(", ");

export function clock(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString("en-GB", { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit" });
}
