// The list, the keys and the buttons. Only the rows in view exist as elements.

const ROW_HEIGHT = 42;
const PLACES_SHOWN = 8;
const KEYS = {
  a: "accept", r: "reject", e: "retype", u: "undo", c: "clear", n: "otherList", d: "download",
  j: "down", k: "up", " ": "nextUndecided", "-": "lower", "+": "raise", "=": "raise",
  ArrowDown: "down", ArrowUp: "up", ArrowRight: "open", ArrowLeft: "close",
  PageDown: "pageDown", PageUp: "pageUp", Home: "first", End: "last",
};
const DECIDING = new Set(["accept", "reject", "clear", "download"]);

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const decisions = new Decisions();
const lists = groupedLists();
const view = { list: lists[0].length || !lists[1].length ? 0 : 1, opened: null, rows: [], cursor: 0 };

const current = () => view.rows[view.cursor];
const undecided = (members) => members.filter((edit) => !edit.decision);
const isUndecided = (row) => !row.open && row.members.some((edit) => !edit.decision);
const say = (...parts) => page.message.replaceChildren(...parts);

/** What a key decides: a group's undecided edits, so that exceptions stand, or all once none is left. */
function targets() {
  const rest = undecided(current().members);
  return rest.length ? rest : current().members;
}

function layOut(list, opened) {
  view.list = list;
  view.opened = opened;
  view.rows = lists[list].flatMap((group) => {
    const head = { members: group, group, open: group === opened };
    return head.open ? [head, ...group.map((edit) => ({ members: [edit], group }))] : head;
  });
  page.rows.style.height = `${view.rows.length * ROW_HEIGHT}px`;
}

function moveTo(cursor) {
  view.cursor = Math.max(0, Math.min(cursor, view.rows.length - 1));
  const { clientHeight, scrollTop } = page.list;
  const top = view.cursor * ROW_HEIGHT;
  const margin = Math.min(4 * ROW_HEIGHT, (clientHeight - ROW_HEIGHT) / 2);
  page.list.scrollTop = Math.min(top - margin, Math.max(scrollTop, top + ROW_HEIGHT + margin - clientHeight));
  stopRetyping();
  draw();
}

function moveToUndecided(from) {
  const next = view.rows.findIndex((row, index) => index >= from && isUndecided(row));
  const found = next >= 0 ? next : view.rows.findIndex(isUndecided);
  if (found < 0 && view.rows.length) say("Everything in this list is decided. Press D to download.");
  moveTo(found < 0 ? view.cursor : found);
}

function showList(list) {
  layOut(list, null);
  view.cursor = 0;
  moveToUndecided(0);
}

function openGroup(group, opened) {
  layOut(view.list, opened ? group : null);
  moveTo(view.rows.findIndex((row) => row.group === group) + opened);
}

function decide(decision, text) {
  if (!current()) return;
  const chosen = decision ? targets() : current().members;
  decisions.decide(chosen, decision, text, { ...view, rows: null });
  const verb = text === undefined ? ({ accept: "Accepted", reject: "Rejected" }[decision] ?? "Cleared") : "Retyped";
  const shown = element("span", stateOf(chosen, decisions), change(chosen[0]));
  say(`${verb} `, shown, chosen.length > 1 ? ` in ${count(chosen.length)} places` : "");
  save();
  if (decision) moveToUndecided(view.cursor + 1);
  else draw();
}

function save() {
  page.unsaved.hidden = decisions.save();
}

function slideTo(figure) {
  page.slider.value = figure;
  decisions.threshold = page.slider.valueAsNumber / 100;
  save();
  draw();
}

function stopRetyping() {
  if (page.retyping.hidden) return;
  page.retyping.hidden = true;
  page.actions.hidden = false;
  page.list.focus();
}

const actions = {
  accept: () => decide("accept"),
  reject: () => decide("reject"),
  clear: () => decide(null),
  retype() {
    if (!current()) return;
    page.retyping.hidden = false;
    page.actions.hidden = true;
    page.typed.value = targets()[0].new;
    page.typed.focus();
    page.typed.select();
  },
  undo() {
    const place = decisions.undo();
    say(place ? "Undone" : "Nothing to undo");
    if (!place) return;
    save();
    layOut(place.list, place.opened);
    moveTo(place.cursor);
  },
  download() {
    const link = element("a", "");
    link.href = URL.createObjectURL(new Blob(decisions.jsonLines(), { type: "application/jsonl" }));
    link.download = data.download;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    say("Next, with the file just saved, run ", element("code", "", data.command));
  },
  open: () => current()?.members.length > 1 && openGroup(current().group, true),
  close: () => view.opened && openGroup(current().group, false),
  otherList: () => showList(1 - view.list),
  nextUndecided: () => moveToUndecided(view.cursor + 1),
  down: () => moveTo(view.cursor + 1),
  up: () => moveTo(view.cursor - 1),
  pageDown: () => moveTo(view.cursor + Math.floor(page.list.clientHeight / ROW_HEIGHT)),
  pageUp: () => moveTo(view.cursor - Math.floor(page.list.clientHeight / ROW_HEIGHT)),
  first: () => moveTo(0),
  last: () => moveTo(Infinity),
  lower: () => slideTo(page.slider.valueAsNumber - 1),
  raise: () => slideTo(page.slider.valueAsNumber + 1),
};

function draw() {
  drawHeader();
  drawRows();
  drawDetail();
}

function drawHeader() {
  const rest = undecided(edits);
  const made = rest.filter((edit) => decisions.outcome(edit) === "accept").length;
  const strong = (text) => element("b", "", text);
  page.tally.replaceChildren(strong(count(edits.length - rest.length)), ` of ${count(edits.length)} decided`);
  Object.assign(page.progress, { max: edits.length || 1, value: edits.length - rest.length });
  const rule = decisions.threshold > 1 ? ["accept ", strong("none")] : ["accept from ", strong(`${percent(decisions.threshold)}%`)];
  page.rest.replaceChildren("The rest: ", ...rule, element("small", "", `${count(made)} of ${count(rest.length)}`));
  page.slider.value = percent(decisions.threshold);
  page.slider.ariaValueText = page.rest.textContent;
  page.order.textContent = ["least sure first", "closest first"][view.list];
  lists.forEach((_, list) => (page[`tab-${list}`].ariaPressed = list === view.list));
}

function drawRows() {
  const first = Math.max(0, Math.floor(page.list.scrollTop / ROW_HEIGHT) - 4);
  const rows = view.rows.slice(first, first + Math.ceil(page.list.clientHeight / ROW_HEIGHT) + 8);
  page.rows.replaceChildren(...rows.map((row, offset) => {
    const index = first + offset;
    const node = Object.assign(rowElement(row, decisions), { id: `row-${index}`, ariaSelected: index === view.cursor });
    Object.assign(node.style, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    node.onclick = (event) => (event.target.matches(".size") ? openGroup(row.group, !row.open) : moveTo(index));
    return node;
  }));
  page.list.setAttribute("aria-activedescendant", `row-${view.cursor}`);
  page.empty.hidden = view.rows.length > 0;
}

function drawDetail() {
  page.detail.hidden = !current();
  if (!current()) return;
  const { members } = current();
  const chosen = targets();
  const scope = chosen.length < members.length ? `the undecided ${count(chosen.length)}` : "all";
  page.headline.replaceChildren(change(chosen[0]));
  page.about.textContent = members.length > 1
    ? `${count(members.length)} places. One key decides ${scope}. Press → to take them singly.`
    : `${confidenceOf(members)} sure that this helps.`;
  const places = members.slice(0, PLACES_SHOWN).map((edit) => placeElement(edit, decisions, members.length > 1 ? 90 : 200));
  const more = members.length - places.length;
  page.places.replaceChildren(...places, more ? element("p", "more", `and ${count(more)} more`) : "");
  page.places.scrollTop = 0;
}

function actionFor(event) {
  if (event.ctrlKey || event.metaKey) return event.key === "z" ? "undo" : undefined;
  if (event.altKey || event.target.form) return undefined;
  // On a Greek, Hebrew or Cyrillic keyboard, letters go by the position of their keys.
  const letter = /^[!-~]$/.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1];
  const isControl = event.target === page.slider || event.target.matches("button");
  return letter ? KEYS[letter.toLowerCase()] : isControl ? undefined : KEYS[event.key];
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) stopRetyping();
  const action = event.target === page.typed ? undefined : actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key held down must not decide edits that nobody has seen.
  if (!(event.repeat && DECIDING.has(action))) actions[action]();
});
page.retyping.onreset = stopRetyping;
page.retyping.onsubmit = (event) => {
  event.preventDefault();
  const text = page.typed.value.replace(/[\0-\x1f]/g, " ");
  const { old, proposed } = targets()[0];
  decide(text === old ? "reject" : "accept", text === old || text === proposed ? undefined : text);
};
for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = () => {
    page.list.focus();
    actions[button.dataset.action]();
  };
}
lists.forEach((groups, list) => {
  page[`tab-${list}`].lastChild.textContent = count(groups.reduce((sum, group) => sum + group.length, 0));
  page[`tab-${list}`].onclick = () => {
    page.list.focus();
    showList(list);
  };
});
page.slider.min = percent(data.floor);
page.slider.oninput = () => slideTo(page.slider.value);
page.slider.onpointerup = () => page.list.focus();
page.list.onscroll = drawRows;
new ResizeObserver(drawRows).observe(page.list);
// The same page may be open in another tab, whose decisions the next save would overwrite.
addEventListener("storage", (event) => {
  if (event.key !== decisions.storageKey) return;
  decisions.load();
  draw();
});

decisions.load();
showList(view.list);
page.list.focus();
