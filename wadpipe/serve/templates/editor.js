// The enlarged view of one of the project's own pictures, where it can be changed.

const PAUSE = 300; // ms after the last key, so that a run of them is one step to undo

class Editor {
  constructor() {
    this.root = byId("editor");
    this.tabs = { place: new Placing(this), colours: new Colours(this) };
    this.tab = "place";
    this.view = null;
    this.chosen = new Set(); // of lumps
    this.unsaved = new Map(); // a lump's offset, until the server gives it back
    this.queue = Promise.resolve();
    addEventListener("viewerload", () => this.load());
    viewer.dialog.addEventListener("close", () => viewer.dialog.open || this.close());
    addEventListener("keydown", (event) => this.key(event), true);
    addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
    onClick("[data-tab]", (button) => this.show(this.view, button.dataset.tab));
    onClick("#strip button", (button) => this.show(this.views.find((view) => view.name === button.value)));
    onClick("#strip input", (box) => this.choose(box.value, box.checked));
    onClick("[data-frames-chosen]", (button) => {
      this.chosen = new Set((button.dataset.framesChosen === "all" ? this.views : [this.view]).map((view) => view.lump));
      this.draw();
    });
    onClick("[data-step]", (button) => this.view && this.tabs[this.tab].camera.step(Number(button.dataset.step)));
    onClick("#viewer-fit", () => this.view && this.tabs[this.tab].frame(this.ground));
  }

  load() {
    const { button } = viewer;
    const { kind, name } = button.dataset;
    if (this.view && kind === this.kind && name === this.opened) return; // the page has changed behind it
    this.close();
    if (kind && kind !== "maps") this.inTurn(() => this.open(button));
  }

  async open(button) {
    const { kind, name } = button.dataset;
    Object.assign(this, { kind, opened: name });
    const found = await this.describe(name);
    if (!found || viewer.button?.dataset.name !== name) return;
    Object.assign(this, found);
    const isMirrored = button.firstElementChild.matches(".mirrored");
    const view = this.views.find((each) => each.lump === name.toUpperCase() && each.mirrored === isMirrored);
    if (!view?.box && !view?.colours) return;
    this.ground = ["screen", "floor"].find((each) => button.classList.contains(each)) ?? "origin";
    this.chosen = new Set([view.lump]);
    this.tabs.colours.tried = {};
    this.root.hidden = false;
    showFailures(this.root, []);
    showStatus("");
    this.listFrames();
    this.show(view, "place");
    byId("place-stage").focus();
  }

  close() {
    this.flush();
    this.view = null;
    this.root.hidden = true;
  }

  describe(name) {
    return ask(`picture?${query({ kind: this.kind, name })}`).catch(() => null);
  }

  // Requests go one at a time, so that an old answer never follows a newer.
  inTurn(work) {
    this.queue = this.queue.then(work).catch(reportError);
    return this.queue;
  }

  // `then` runs just before the server's figures are shown.
  async refresh(then = () => {}) {
    const found = this.view && (await this.describe(this.view.lump));
    then();
    if (!found || !this.view) return this.draw();
    const view = found.views.find((each) => each.name === this.view.name);
    if (!view?.box && !view?.colours) return viewer.dialog.close();
    Object.assign(this, found);
    this.listFrames();
    this.show(view);
  }

  listFrames() {
    const strip = byId("strip");
    const listed = JSON.stringify(this.views.map(({ name, src }) => [name, src]));
    strip.hidden = byId("frame-tools").hidden = this.views.length < 2;
    if (strip.dataset.listed === listed) return;
    strip.dataset.listed = listed;
    const frames = this.views.map(({ name, lump, src, mirrored }) => {
      const image = element("img", { loading: "lazy", src, alt: "", className: mirrored ? "mirrored" : "" });
      const button = element("button", { value: name, className: "backdrop", ariaLabel: `Show ${name}` }, image);
      return element("div", {}, button, element("label", {}, element("input", { type: "checkbox", value: lump }), name));
    });
    strip.replaceChildren(...frames);
  }

  show(view, tab = this.tab) {
    const possible = { place: view.box, colours: view.colours };
    if (!possible[tab]) tab = view.box ? "place" : "colours";
    const isNewStage = !this.view || tab !== this.tab;
    const isNewView = view.name !== this.view?.name;
    if (!this.chosen.has(view.lump)) this.chosen = new Set([view.lump]);
    Object.assign(this, { view, tab });
    this.root.dataset.showing = tab;
    for (const button of all("[data-tab]")) {
      button.disabled = !possible[button.dataset.tab];
      press(button, button.dataset.tab === tab);
    }
    if (isNewStage) this.tabs[tab].frame(this.ground);
    this.draw();
    if (isNewView) document.querySelector("#strip [aria-pressed=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }

  draw() {
    const { view, chosen } = this;
    if (!view) return;
    byId("viewer-name").textContent = view.mirrored ? `${view.name}, the mirror image of ${view.lump.slice(0, 6)}` : view.name;
    for (const button of all("#strip button")) press(button, button.value === view.name);
    for (const box of all("#strip input")) box.checked = chosen.has(box.value);
    const isAll = this.views.every((each) => chosen.has(each.lump));
    for (const button of all("[data-frames-chosen]")) press(button, button.dataset.framesChosen === "all" ? isAll : chosen.size === 1 && !isAll);
    byId("chosen-count").textContent = chosen.size > 1 ? `${chosen.size} pictures are ticked.` : "Or tick some of the frames.";
    this.tabs[this.tab].draw();
  }

  // The picture on the stage is always one of those that are ticked.
  choose(lump, isChosen) {
    if (isChosen) this.chosen.add(lump);
    else if (this.chosen.size > 1) this.chosen.delete(lump);
    this.show(this.chosen.has(this.view.lump) ? this.view : this.chosenViews()[0]);
  }

  chosenViews() {
    return this.views.filter((view) => this.chosen.has(view.lump) && !view.mirrored);
  }

  offsetOf(view) {
    return this.unsaved.get(view.lump) ?? view.box.slice(2);
  }

  shift(dx, dy) {
    for (const view of this.chosenViews()) {
      const [x, y] = this.offsetOf(view);
      this.unsaved.set(view.lump, [x + dx, y + dy]);
    }
    clearTimeout(this.timer);
    showStatus("Moving…", false);
    this.draw();
  }

  saveSoon() {
    this.timer = setTimeout(() => this.flush(), PAUSE);
  }

  // Resolves once every move so far has been saved, or refused.
  flush() {
    clearTimeout(this.timer);
    const { kind } = this;
    const sent = new Map(this.unsaved);
    if (!sent.size) return this.queue;
    const forget = () => sent.forEach((offset, lump) => this.unsaved.get(lump) === offset && this.unsaved.delete(lump));
    return this.saving(() => act("move", { kind, offsets: Object.fromEntries(sent) }), forget);
  }

  saving(request, then) {
    showStatus("Saving…", false);
    return this.inTurn(async () => {
      const errors = await request().then(() => [], (refusal) => refusal.errors);
      await this.refresh(then);
      if (!this.unsaved.size) showStatus(errors.length ? "" : "Saved");
      showFailures(this.root, errors);
      if (errors.length && !this.view) showMessage("That was not saved", "", errors);
    });
  }

  key(event) {
    if (!this.view || !viewer.dialog.open || document.querySelector(".ask[open]")) return;
    event.stopPropagation();
    if (event.target.matches("[type=number]")) return;
    const turn = { PageUp: -1, PageDown: 1, ",": -1, ".": 1 }[event.key];
    if (!turn) return this.tabs[this.tab].key(event);
    event.preventDefault();
    this.show(this.views.at((this.views.indexOf(this.view) + turn) % this.views.length));
  }
}
