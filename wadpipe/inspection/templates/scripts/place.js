// The reader's place on the page, kept while the page changes round it.

const barBottom = () => document.querySelector(".bar").getBoundingClientRect().bottom;

function firstInView() {
  const edge = barBottom();
  const reaches = (element) => element.getBoundingClientRect().bottom > edge;
  // Asking only this block's items leaves the rest of a large page unmeasured.
  const block = all("section:not([hidden]) > *").find(reaches);
  if (!block || block.matches("details:not([open])")) return block;
  const items = all(".item", block).filter(reaches);
  return items.find((item) => item.getBoundingClientRect().top >= edge) ?? items[0] ?? block;
}

let lastPlace = null;

function currentPlace() {
  if (!scrollY) return null;
  // Rows break differently at each scale, so choosing afresh each time would creep away.
  if (lastPlace?.scroll === scrollY) return lastPlace;
  const element = firstInView();
  return element && { element, top: element.getBoundingClientRect().top };
}

function returnTo(place, frames = 3) {
  if (!place) return;
  scrollBy(0, place.element.getBoundingClientRect().top - place.top);
  lastPlace = { ...place, scroll: scrollY };
  // Blocks that come into view are laid out only then, which moves it again.
  if (frames) requestAnimationFrame(() => returnTo(place, frames - 1));
}

function setUpPlace() {
  onClick("nav a", (link) => {
    const place = { element: document.querySelector(link.hash), top: barBottom() + 16 };
    requestAnimationFrame(() => returnTo(place));
  });
  // Tab leads on from the section list to what is in view, not to the top of the page.
  document.querySelector("nav").addEventListener("keydown", (event) => {
    const isLast = event.target === all("nav a:not([hidden])").at(-1);
    const next = event.key === "Tab" && !event.shiftKey && isLast && scrollY && firstInView();
    if (!next) return;
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  });
}
