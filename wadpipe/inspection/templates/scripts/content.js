// A live page gets new content after each build, and the reader stays where they were.

const nameOf = (element) => element.dataset.name ?? element.querySelector("b, dt")?.textContent ?? "";

// Gives a function that finds the element again, or the one that has taken its place.
function tracked(element) {
  const section = element.closest("section")?.id;
  const [name, selector] = [nameOf(element), [element.localName, element.classList[0]].filter(Boolean).join(".")];
  const namesakes = () => (byId(section) ? all(selector, byId(section)).filter((other) => nameOf(other) === name) : []);
  const at = namesakes().indexOf(element);
  return () => {
    if (element.isConnected) return element;
    const found = namesakes();
    return found[at] ?? found[0];
  };
}

// The same for a place. If its element goes, the next takes its place.
function trackedPlace(place) {
  if (!place) return () => null;
  const { element, top } = place;
  const finders = [element, element.nextElementSibling, element.previousElementSibling].filter(Boolean).map(tracked);
  return () => {
    const found = finders.map((find) => find()).find(Boolean);
    return found && { element: found, top };
  };
}

// `change` may do anything to the section list and to #content.
function changeContent(change) {
  const place = trackedPlace(currentPlace());
  const folds = all("#content details[open]").map((fold) => [tracked(fold), fold.openedBySearch]);
  const focused = document.activeElement?.closest("#content section *") && tracked(document.activeElement);
  const reopen = viewer.tracked();
  change();
  for (const [find, openedBySearch] of folds) Object.assign(find() ?? {}, { open: true, openedBySearch });
  dispatchEvent(new Event("content"));
  focused?.()?.focus({ preventScroll: true });
  lastPlace = null;
  returnTo(place());
  reopen();
}

const keyOf = (element) => element.dataset.hash ?? element.id;

// Pieces that have not changed are never moved, so their pictures stay drawn.
function patch(parent, fresh, spare) {
  const olds = [...parent.children];
  const wanted = [...fresh.children].map((child, at) => {
    const old = spare.get(keyOf(child));
    spare.delete(keyOf(child));
    if (old?.matches("section")) patch(old, child, spare);
    else if (child.matches("section")) patch(child, child, spare);
    // Until it is laid out, a run off screen is taken to be as high as the one that it replaces.
    if (!old && olds[at]?.matches(".run")) child.style.containIntrinsicHeight = `auto ${olds[at].clientHeight - 6}px`;
    return old ?? child;
  });
  const kept = new Set(wanted);
  for (const old of olds) if (!kept.has(old)) old.remove();
  wanted.forEach((child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null));
}

// `html` is a live preview's content, in which all text is escaped.
function showContent(html) {
  const spare = new Map(all("#content > section, #content [data-hash]").map((old) => [keyOf(old), old]));
  // Parsing is most of the work, so the pieces that the page has are emptied first.
  const unclaimed = new Set(spare.keys());
  const empty = (piece, start, hash) => (unclaimed.delete(hash) ? start : piece);
  const innerHTML = html.replace(/(<\w+ class="[^"]*" data-hash="(\w+)">).*?<!--piece-->/gs, empty);
  const fresh = Object.assign(document.createElement("template"), { innerHTML }).content;
  changeContent(() => {
    document.querySelector("nav").replaceChildren(...fresh.querySelector("nav").children);
    patch(byId("content"), fresh.getElementById("content"), spare);
  });
}

// A live page learns that a lump is damaged only when it asks for the picture.
function setUpBrokenPictures() {
  const explain = ({ target }) => {
    if (!target.matches?.("#content img")) return;
    fetchMedia(target.src).then(
      () => showProblem(target, "it could not be loaded"),
      (error) => showProblem(target, error.message),
    );
  };
  document.addEventListener("error", explain, true);
}
