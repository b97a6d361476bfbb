// Requests to the server, and what it says when it cannot do something. Its words stay text.

class Refusal extends Error {
  constructor(errors) {
    super(errors[0]?.what);
    this.errors = errors;
    this.rule = errors[0]?.rule;
  }
}

const NO_ANSWER = { level: "error", what: "wadpipe does not answer, so this was not done", fix: "start wadpipe again" };

async function ask(address, body) {
  let response, answer;
  try {
    response = await fetch(address, body === undefined ? {} : { method: "POST", body });
    answer = await response.json();
  } catch {
    throw new Refusal([NO_ANSWER]);
  }
  if (!response.ok) throw new Refusal(answer.errors);
  return answer;
}

const act = (action, values = {}) => ask(`do/${action}`, JSON.stringify(values));
const query = (values) => new URLSearchParams(values).toString();
const capital = (text) => (/^[a-z]+[ ,:]/.test(text) ? text[0].toUpperCase() + text.slice(1) : text);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// A message has `names` in backticks.
function worded(text) {
  return text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
}

function failure({ level, what, where, why, fix, line, text, mends }) {
  const row = (label, words) => words && element("dd", {}, element("span", {}, label), element("p", {}, ...words));
  const excerpt = line && element("pre", {}, element("i", {}, String(line)), text);
  const heading = element("dt", {}, level !== "error" && element("span", { className: "level" }, level), ...worded(capital(what)));
  const rows = [row("where", where && [where]), excerpt, row("why", why && worded(why)), row("fix", worded(fix))];
  const button = (label) => element("button", { type: "button", className: "plain", onclick: () => mend({ what, where, label }) }, label);
  const buttons = mends?.length && element("dd", { className: "mends" }, ...mends.map(button));
  return element("dl", { className: `failure ${level}` }, heading, ...rows, buttons);
}

async function mend(request) {
  for (const button of all(".mends button")) button.disabled = true;
  try {
    await act("mend", request);
    showStatus("Saved");
  } catch (refusal) {
    showMessage("Nothing was changed", "", refusal.errors);
  }
  for (const button of all(".mends button")) button.disabled = false;
}

function showFailures(root, errors) {
  root.querySelector(".failures").replaceChildren(...errors.map(failure));
}

function showMessage(title, lead, errors = [], hasZip = false) {
  const dialog = byId("message");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector(".lead").textContent = lead;
  dialog.querySelector("a").hidden = !hasZip;
  showFailures(dialog, errors);
  dialog.showModal();
}

let statusTimer = 0;

function showStatus(text, isPassing = true) {
  byId("status").textContent = byId("saved").textContent = text;
  clearTimeout(statusTimer);
  if (isPassing) statusTimer = setTimeout(() => showStatus("", false), 5000);
}
