// Edits as elements. Users' text enters the page only as text nodes.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;
const STATES = {
  accepted: "✓", rejected: "✕", retyped: "✎", mixed: "±",
  "slider-accepts": "✓", "slider-rejects": "✕", "slider-splits": "±",
};
const segmenter = new Intl.Segmenter();

const count = (number) => number.toLocaleString("en");
// Rounded down, so that an edit never shows the slider's figure while it lies below it.
const percent = (share) => Math.floor(share * 100 + 1e-9);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** By the majority of letters, since context may start in a number or a foreign name. */
function directionOf(edit) {
  const { before, after } = contextOf(edit);
  const letters = (before.slice(-60) + edit.old + after.slice(0, 60)).replace(/\P{L}/gu, "");
  return (letters.match(RIGHT_TO_LEFT)?.length ?? 0) > letters.length / 2 ? "rtl" : "ltr";
}

/** Spell out what a reader could not see change. */
function visible(text) {
  const code = (character) => character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return text.replace(/^ | $/g, "␣").replace(/^[\p{C}\p{Z}]|[\p{C}\p{Z}]$/gu, (found) => `‹U+${code(found)}›`);
}

/** The old text and the new, each with the part that differs marked. */
function change(edit) {
  const [old, next] = [edit.old, edit.new].map((text) => Array.from(segmenter.segment(text), (part) => part.segment));
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const side = (tag, parts) => {
    const end = parts.length - tail;
    const differing = element("mark", "", visible(parts.slice(head, end).join("")));
    return parts.length ? element(tag, "", parts.slice(0, head).join(""), differing, parts.slice(end).join("")) : "";
  };
  const node = element("span", "change", side("del", old), side("ins", next));
  node.dir = directionOf(edit);
  return node;
}

function stateOf(members, decisions) {
  const states = new Set(members.map((edit) => {
    if (!edit.decision) return `slider-${decisions.outcome(edit)}s`;
    return edit.new === edit.proposed ? `${edit.decision}ed` : "retyped";
  }));
  if (states.size === 1) return [...states][0];
  return members.some((edit) => edit.decision) ? "mixed" : "slider-splits";
}

function badge(state) {
  const node = element("span", "badge", STATES[state]);
  node.role = "img";
  node.title = node.ariaLabel = state.startsWith("slider") ? `undecided: the ${state.replace("-", " ")} it` : state;
  return node;
}

function confidenceOf(members) {
  const [low, high] = [members[0], members.at(-1)].map((edit) => percent(edit.confidence));
  return low === high ? `${low}%` : `${low}–${high}%`;
}

/** One line of the list, with the change in the middle, as in a concordance. */
function rowElement({ members, group, open }, decisions) {
  const shown = members.find((edit) => !edit.decision) ?? members[0];
  const { before, after } = contextOf(shown);
  const side = (name, text) => element("span", name, element("span", "", text.replace(/\s+/g, " ")));
  const line = element("span", "line", side("before", before.slice(-90)), change(shown), side("after", after.slice(0, 90)));
  line.dir = directionOf(shown);
  const state = stateOf(members, decisions);
  const size = members.length > 1 ? element("span", "size", `${count(members.length)} ${open ? "▾" : "▸"}`) : "";
  const node = element("div", `row ${state}`, badge(state), element("span", "confidence", confidenceOf(members)), line, size);
  node.role = "treeitem";
  node.ariaLevel = members === group ? 1 : 2;
  if (members.length > 1) node.ariaExpanded = open;
  return node;
}

function withLineEnds(text) {
  return text.split("\n").flatMap((line, index) => (index ? [element("span", "line-end", " "), line] : line));
}

/** An edit with `reach` characters on each side, under the name of its place. */
function placeElement(edit, decisions, reach) {
  const { before, after } = contextOf(edit);
  const left = before.length < reach ? before : `… ${before.slice(-reach).replace(/^\S{0,20}\s/, "")}`;
  const right = after.length < reach ? after : `${after.slice(0, reach).replace(/\s\S{0,20}$/, "")} …`;
  const text = element("blockquote", "", ...withLineEnds(left), change(edit), ...withLineEnds(right));
  text.dir = directionOf(edit);
  const name = element("bdi", "", data.files[edit.file]);
  const where = element("span", "where", name, `, line ${count(edit.line)}`, edit.id ? ` (${edit.id})` : "");
  const state = stateOf([edit], decisions);
  const caption = element("figcaption", "", badge(state), where, confidenceOf([edit]));
  return element("figure", state, caption, text);
}
