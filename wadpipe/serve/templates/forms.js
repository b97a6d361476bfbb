// Starting a project, choosing the game and the engine, playing, and making a release.

const OTHER = "*"; // no path is this

function fillFinder(form, name, { found, chosen, none, home }) {
  const [select, path] = [form.elements[name], form.elements[`${name}-path`]];
  const paths = [...new Set([chosen, ...found].filter(Boolean))];
  const label = (each) => each.replace(/^(.*)[\\/]([^\\/]+)$/, "$2, in $1");
  select.replaceChildren(...paths.map((each) => new Option(label(each), each)));
  if (none) select.add(new Option(none, ""), name === "engine" ? 0 : null);
  select.add(new Option("Another…", OTHER));
  select.value = chosen;
  const where = home ? `Unpack one in ${home}, or choose Another.` : "Choose Another to say where one is.";
  select.closest(".finder").querySelector(".where").textContent = paths.length ? "" : `None was found. ${where}`;
  select.onchange = () => (path.hidden = !(path.required = select.value === OTHER));
  select.onchange();
}

function fillFinders(form, { games, engines, game, engine, home }, isNew) {
  const shown = isNew ? games[0] : game;
  fillFinder(form, "game", { found: games, chosen: shown ?? "", none: game ? "" : "None for now", home });
  const automatic = engines.length ? "The one that suits the mod best" : "None for now";
  fillFinder(form, "engine", { found: engines, chosen: engine ?? "", none: automatic, home });
}

function foundIn(form) {
  const value = (name) => form.elements[form.elements[name].value === OTHER ? `${name}-path` : name].value;
  return { game: value("game"), engine: value("engine") };
}

// A form stays open, with the reason, until its work is done.
function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector(".primary");
    button.disabled = true;
    showFailures(form, []);
    try {
      await work(form.elements);
      form.closest("dialog")?.close();
    } catch (refusal) {
      showFailures(form, refusal.errors);
    }
    button.disabled = false;
  });
}

async function showStart() {
  const choices = await ask("choices");
  const form = byId("start-form");
  const { name } = form.elements;
  fillFinders(form, choices, true);
  name.parentElement.hidden = name.disabled = choices.inPlace;
  byId("start-folder").textContent = `${choices.inPlace ? "Its files go" : "Its folder goes"} in ${choices.folder}`;
  const open = (each) => act("open", { name: each }).catch((refusal) => showMessage("It cannot be opened", "", refusal.errors));
  const buttons = choices.projects.map((each) => element("button", { className: "plain", onclick: () => open(each) }, each));
  byId("projects").lastElementChild.replaceChildren(...buttons);
  byId("projects").hidden = !buttons.length;
  for (let number = 2; choices.projects.includes(name.value); number++) name.value = `mymod${number}`;
  byId("start").hidden = false;
}

let playsAfterSetUp = false;

async function showForm(id, lacking = "", errors = []) {
  const form = byId(id).firstElementChild;
  const choices = id === "add" ? null : await ask("choices");
  if (id === "set-up") {
    fillFinders(form, choices, false);
    playsAfterSetUp = Boolean(lacking);
    form.querySelector(".lead").textContent = lacking && `To play, wadpipe needs to know where the ${lacking} is.`;
    form.querySelector(".primary").textContent = lacking ? "Save and play" : "Save";
    form.elements["engine-path"].value = choices.lastEngine;
    const select = form.elements[lacking];
    if (select) select.value = lacking === "game" ? (choices.games[0] ?? OTHER) : OTHER;
    select?.onchange();
  } else if (id === "release") {
    for (const [name, text] of Object.entries(choices.release)) form.elements[name].value = text;
  } else {
    const current = document.querySelector("nav a[aria-current=true]");
    form.reset();
    form.elements.kind.value = (current && kindAt(current)) || "sprites";
  }
  showFailures(form, errors);
  byId(id).showModal();
}

async function play() {
  byId("play").disabled = true;
  try {
    await editor.flush();
    const { engine } = await act("play", { map: byId("map").value });
    showStatus(`Started ${engine}`);
  } catch (refusal) {
    const lacking = { "missing-iwad": "game", "missing-program": "engine", "pk3-target": "engine" }[refusal.rule];
    // The form lists the engines that there are, so it must say why none of them will do.
    if (lacking) await showForm("set-up", lacking, lacking === "engine" ? refusal.errors : []);
    else showMessage("It cannot be played yet", "", refusal.errors);
  } finally {
    byId("play").disabled = false;
  }
}

function showMaps({ own, game }) {
  const select = byId("map");
  const listed = JSON.stringify([own, game]);
  if (select.dataset.listed === listed) return;
  const chosen = select.value;
  const group = (label, names) => names.length && element("optgroup", { label }, ...names.map((x) => new Option(`from ${x}`, x)));
  select.replaceChildren(...[group("The mod's maps", own), group("The game's maps", game)].filter(Boolean));
  if ([...own, ...game].includes(chosen)) select.value = chosen;
  select.hidden = !select.length;
  select.dataset.listed = listed;
}

function setUpForms() {
  onClick("[data-form]", (button) => showForm(button.dataset.form));
  onClick("[data-close]", (button) => button.closest("dialog").close());
  onClick("[data-look]", showStart);
  onClick("#play", play);
  onSubmit(byId("start-form"), ({ name, target }) =>
    act("start", { name: name.value, target: target.value, ...foundIn(name.form) }),
  );
  onSubmit(byId("set-up").firstElementChild, async ({ game }) => {
    await act("set-up", foundIn(game.form));
    if (playsAfterSetUp) setTimeout(play);
  });
  onSubmit(byId("add").firstElementChild, ({ kind, files }) => void setTimeout(addFiles, 0, kind.value, [...files.files]));
  onSubmit(byId("release").firstElementChild, async ({ title, version, author }) => {
    const { path, kept, findings } = await act("release", { title: title.value, version: version.value, author: author.value });
    const earlier = kept ? `\nThe version that was there is kept as ${kept}.` : "";
    setTimeout(showMessage, 0, "The release is ready", `It is in the project's folder:\n${path}${earlier}`, findings, true);
  });
}
