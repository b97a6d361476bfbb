// The section list, which shows where the reader is.

function markSection() {
  const shown = all("section:not([hidden])");
  const edge = barBottom() + 100;
  const passed = shown.filter((section) => section.getBoundingClientRect().top < edge);
  // The last sections cannot scroll to the top, so there the chosen one counts.
  const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  const chosen = shown.slice(passed.length).find((section) => section.matches(":target"));
  const current = (atEnd && chosen) || passed.at(-1) || shown[0];
  const list = document.querySelector("nav");
  for (const link of all("a", list)) {
    const isCurrent = link.hash === `#${current?.id}`;
    // On a phone the list is a strip that scrolls sideways.
    if (isCurrent && link.getAttribute("aria-current") !== "true") {
      list.scrollLeft = link.offsetLeft - (list.clientWidth - link.offsetWidth) / 2;
    }
    link.setAttribute("aria-current", isCurrent);
  }
}

function setUpNavigation() {
  addEventListener("scroll", markSection, { passive: true });
  addEventListener("hashchange", markSection);
  onContent(markSection);
}
