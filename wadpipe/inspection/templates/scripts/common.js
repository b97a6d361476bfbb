"use strict";
// What every script uses. Text from a WAD is only ever written with textContent.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const pressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

function onClick(selector, act) {
  addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) act(element);
  });
}

// Now, and whenever a live page's content has changed.
function onContent(act) {
  addEventListener("content", act);
  act();
}

// The server says in plain text why it cannot draw something.
async function fetchMedia(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function showProblem(art, text) {
  const caption = art.closest("figure").querySelector("figcaption");
  caption.querySelector(".late")?.remove();
  if (text) caption.append(Object.assign(document.createElement("small"), { className: "problem late", textContent: text }));
}

// Of a row of buttons, one is pressed at a time.
function onChoice(buttons, act) {
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) press(other, other === button);
      act(button);
    });
  }
}
