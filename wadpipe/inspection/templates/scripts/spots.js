// A finding's places. A group has them all as data, and only some as buttons.

const MORE_SPOTS = 200;

function spotsOf(group) {
  group.spots ??= JSON.parse(group.dataset.spots).map(([number, x, y, label]) => {
    const text = `${group.dataset.record} ${number} (${x}, ${y})`;
    // North is up on a map, and y runs down in SVG.
    return { x, y: -y, text, label: label ?? group.querySelector("b").textContent, isMixed: Boolean(label) };
  });
  return group.spots;
}

function showMoreSpots(more) {
  const group = more.closest(".places");
  const shown = all(".spot", group);
  const rest = spotsOf(group).slice(shown.length);
  const buttons = rest.slice(0, MORE_SPOTS).map(({ text, label, isMixed }) => {
    const button = shown[0].cloneNode();
    button.textContent = isMixed ? `${text}: ${label}` : text;
    return button;
  });
  more.before(...buttons);
  buttons[0].focus();
  more.textContent = `${(rest.length - buttons.length).toLocaleString("en")} more`;
  more.hidden = rest.length === buttons.length;
}

// If a search names what is wrong at some of a finding's places, the others are put away.
function filterSpots(finding, words) {
  const groups = all(".places", finding);
  const isNamed = (group) => words.some((word) => group.querySelector("b").textContent.toLowerCase().includes(word));
  const named = groups.filter(isNamed);
  for (const group of groups) group.hidden = named.length > 0 && !named.includes(group);
}

function setUpSpots() {
  onClick(".places .more", showMoreSpots);
}
