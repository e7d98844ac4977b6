// The edits and what has been decided about them. The three scripts are joined into one module, this one first.

const data = JSON.parse(document.getElementById("data").textContent);

// The order of the fields is that of `Listed` in contents.py.
const edits = data.edits.map(([file, line, start, old, proposed, confidence, id, before, after, contextEnd]) => ({
  file, line, start, old, proposed, confidence, id, before, after, contextEnd,
  decision: null,
  new: proposed,
}));

function contextOf(edit) {
  const end = edit.contextEnd - edit.after;
  const start = end - edit.old.length;
  return { before: data.text.slice(start - edit.before, start), after: data.text.slice(end, edit.contextEnd) };
}

/** Two lists of groups of equal edits: those that the model would make, and the near misses. */
function groupedLists() {
  const groups = new Map();
  for (const edit of edits.toSorted((a, b) => a.confidence - b.confidence)) {
    const key = `${edit.old}\n${edit.proposed}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(edit);
  }
  const lists = [[], []];
  for (const group of groups.values()) lists[group.at(-1).confidence >= data.threshold ? 0 : 1].push(group);
  lists[1].sort((a, b) => b.at(-1).confidence - a.at(-1).confidence);
  return lists;
}

class Decisions {
  threshold = data.threshold;
  storageKey = `redraft review ${data.digest}`;
  #history = [];

  /** `place` is where to return to on undo. */
  decide(chosen, decision, text, place) {
    this.#history.push({ place, states: chosen.map((edit) => [edit, edit.decision, edit.new]) });
    for (const edit of chosen) Object.assign(edit, { decision, new: text ?? edit.proposed });
  }

  /** Take back the last decision, and give its place. */
  undo() {
    const last = this.#history.pop();
    for (const [edit, decision, text] of last?.states ?? []) Object.assign(edit, { decision, new: text });
    return last?.place;
  }

  outcome(edit) {
    return edit.decision ?? (edit.confidence >= this.threshold ? "accept" : "reject");
  }

  /** Tell whether the browser kept them. One letter an edit keeps the largest page within its quota. */
  save() {
    const typed = {};
    const letters = edits.map((edit, index) => {
      if (edit.new !== edit.proposed) typed[index] = edit.new;
      return edit.decision?.[0] ?? "-";
    });
    try {
      localStorage.setItem(this.storageKey, JSON.stringify({ letters: letters.join(""), typed, threshold: this.threshold }));
      return true;
    } catch {
      return false;
    }
  }

  load() {
    let saved;
    try {
      saved = JSON.parse(localStorage.getItem(this.storageKey));
    } catch {
      return; // `save` will fail too, and that is when the page warns.
    }
    if (!saved) return;
    this.threshold = saved.threshold;
    edits.forEach((edit, index) => {
      edit.decision = { a: "accept", r: "reject" }[saved.letters[index]] ?? null;
      edit.new = saved.typed[index] ?? edit.proposed;
    });
  }

  /** The rows that `read_decisions` takes. Fields that are undefined are left out. */
  jsonLines() {
    return edits.map((edit) => JSON.stringify({
      file: data.files[edit.file],
      line: edit.line,
      start: edit.start,
      end: edit.start + [...edit.old].length,
      old: edit.old,
      new: edit.new,
      confidence: edit.confidence,
      id: edit.id ?? undefined,
      decision: this.outcome(edit),
      by_slider: edit.decision ? undefined : true,
      proposed: edit.new === edit.proposed ? undefined : edit.proposed,
      ...contextOf(edit),
    }) + "\n");
  }
}
