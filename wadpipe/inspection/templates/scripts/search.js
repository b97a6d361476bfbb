// The search box, and a diff's filter by status.

// Windows shows a path with backslashes.
const slashed = (text) => text.toLowerCase().replaceAll("\\", "/");

function searchable(section) {
  const link = document.querySelector(`nav a[href="#${section.id}"]`);
  const count = link.querySelector(".count");
  const title = link.firstChild.textContent.trim().toLowerCase().split(" ");
  // Whole words only, or a few letters of a lump's name would bring up a whole section.
  const names = title.flatMap((word) => [word, word.replace(/(?<=ch)es$|s$/, "")]);
  const items = all(".item", section).map((item) => [item, slashed(item.dataset.find)]);
  if (count.textContent !== count.shown) count.total = count.textContent;
  return { section, link, count, names, items, total: count.total };
}

// A folded group is headed by its first match, and opens if the search reached into it.
function showMatches(group, searching) {
  const shown = all(".item:not([hidden])", group);
  group.hidden = !shown.length;
  if (!group.matches("details") || !shown.length) return;
  if (searching && !group.open) group.open = group.openedBySearch = true;
  if (!searching && group.openedBySearch) group.open = group.openedBySearch = false;
  if (!group.matches(".finding")) return;
  group.querySelector(".what").textContent = shown[0].querySelector("dt").textContent;
  const more = shown.length > 1 ? `and ${shown.length - 1} more` : "";
  group.querySelector("summary .count").textContent = more;
}

function filterSection({ section, link, count, names, items, total }, words, status) {
  const rest = words.filter((word) => !names.includes(word));
  const narrowed = Boolean(rest.length || status);
  let found = 0;
  for (const [item, text] of items) {
    const matches = rest.every((word) => text.includes(word));
    item.hidden = !matches || Boolean(status && !item.classList.contains(status));
    found += !item.hidden;
    if (item.localName === "dl") filterSpots(item, rest);
  }
  for (const group of all(".group", section)) showMatches(group, rest.length > 0);
  section.hidden = link.hidden = narrowed && !found;
  count.textContent = count.shown = narrowed ? String(found) : total;
}

function setUpSearch() {
  const box = byId("search");
  let sections = null;
  let status = "";
  let narrowed = false;
  let place = null;
  const apply = () => {
    const words = slashed(box.value).split(/\s+/).filter(Boolean);
    sections ??= all("#content section").map(searchable);
    narrowed = Boolean(words.length || status);
    for (const each of sections) filterSection(each, words, status);
    byId("nothing").hidden = !narrowed || sections.some(({ section }) => !section.hidden);
  };
  const filter = () => {
    if (!narrowed) place = trackedPlace(currentPlace());
    apply();
    scrollTo(0, 0);
    if (!narrowed) returnTo(place());
    markSection();
  };
  addEventListener("content", () => {
    sections = null;
    if (narrowed) apply();
  });
  box.addEventListener("input", filter);
  onChoice(all("[data-status]"), (button) => {
    status = button.dataset.status;
    filter();
  });
  if (box.value) filter(); // typed while a large page was still loading
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
