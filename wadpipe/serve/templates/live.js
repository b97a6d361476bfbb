// Keep the page as the project is. The server answers a request for its state when there is news.

const RETRY = 1000; // ms
let editor = null;
let state = null;

function showErrors({ errors, more, stale }) {
  const panel = byId("errors");
  panel.hidden = !errors.length;
  const outcome = stale ? "The page shows the last build that worked." : "The mod is built again when you save.";
  const title = `${counted(errors.length + more, "error")} to mend`;
  panel.querySelector("h2").replaceChildren(title, element("small", {}, outcome));
  panel.querySelector("button").hidden = !errors.some(({ rule }) => rule === "missing-iwad");
  showFailures(panel, errors);
  byId("editor-errors").replaceChildren(...errors.slice(0, 1).map(failure)); // which covers the panel
  document.body.style.setProperty("--errors", `${panel.offsetHeight}px`);
}

function showState(news) {
  const before = state;
  state = news;
  // The first content decides the page's scale, and whether it is laid out as a large one.
  if (before && !before.content && news.content) return location.reload();
  document.body.dataset.screen = news.screen;
  byId("building").hidden = news.screen !== "building";
  byId("start").hidden = true;
  if (news.screen === "start") showStart();
  if (news.screen !== "project") return;
  if (news.html) showContent(news.html);
  document.title = document.querySelector(".bar h1").textContent = news.title;
  for (const button of all(".undo")) {
    button.disabled = !news.undo;
    button.title = news.undo && `Undo ${news.undo}`;
  }
  showErrors(news);
  showMaps(news.maps);
  if (before && news.notice?.number !== before.notice?.number) showMessage("The engine failed", "", news.notice.errors);
  editor.inTurn(() => editor.refresh());
}

async function follow() {
  const [stopped, pause] = [byId("stopped"), () => new Promise((done) => setTimeout(done, RETRY))];
  const seen = () => new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
  for (let failures = 0; ; ) {
    // A browser allows six connections to a server, which six hidden tabs would use up.
    if (document.hidden) await seen();
    const version = failures ? -1 : state.version;
    const news = await ask(`state?${query({ version, content: state.content })}`).catch(() => null);
    failures = news ? 0 : failures + 1;
    if (news) stopped.close();
    if (news && news.version !== state.version) showState(news);
    if (failures > 1 && !stopped.open) stopped.showModal(); // one may only be the page being left
    if (failures) await pause();
  }
}

async function undo() {
  await editor.flush();
  try {
    showStatus(`Undid ${(await act("undo")).undone}`);
    showFailures(editor.root, []);
  } catch (refusal) {
    showMessage("Nothing was undone", "", refusal.errors);
  }
}

function setUpUndo() {
  onClick(".undo", undo);
  const onKey = (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), .ask *");
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping) return;
    event.preventDefault();
    if (state.undo || editor.unsaved.size) undo();
  };
  addEventListener("keydown", onKey, true);
}

addEventListener("DOMContentLoaded", () => {
  editor = new Editor();
  setUpUndo();
  setUpForms();
  setUpDropping();
  showState(JSON.parse(byId("state").dataset.state));
  follow();
});
