// The enlarged view of a picture or a plan. It is a step in the history, so that Back closes it.

const SPOT_SPAN = 1024; // map units in view round a finding

class Viewer {
  constructor() {
    this.dialog = byId("viewer");
    this.camera = new Camera(byId("viewer-stage"));
    this.button = null; // the page's, while its picture is open
    onClick("button.art", async (button) => (!button.dataset.plan || (await loadPlan(button))) && this.open(button));
    onClick("[data-next]", (button) => this.showSpot(Number(button.dataset.next)));
    onClick("button.spot", (button) => this.openSpot(button));
    onClick("[data-step]", (button) => this.camera.step(Number(button.dataset.step)));
    onClick("#viewer-fit", () => this.camera.fit());
    onClick("#viewer-flip", () => this.replaceWith(this.other));
    onClick("[data-turn]", (button) => {
      const image = this.camera.art.firstElementChild;
      image.dataset.held = "";
      stepFrame(image, Number(button.dataset.turn));
    });
    this.dialog.addEventListener("keydown", (event) => this.camera.key(event));
    this.dialog.addEventListener("pointermove", (event) => this.showCoordinates(event));
    this.dialog.addEventListener("click", (event) => event.target === this.dialog && this.dialog.close());
    this.dialog.addEventListener("close", () => {
      if (this.dialog.open) return;
      this.button = null;
      if (history.state?.viewer) history.back();
    });
    addEventListener("popstate", () => history.state?.viewer || this.left());
  }

  open(button) {
    this.load(button);
    this.place = currentPlace();
    this.dialog.showModal();
    if (!history.state?.viewer) history.pushState({ viewer: true }, "");
    this.camera.fit();
  }

  // The browser goes back to a distance from the top, which shifts as a large page is laid out.
  left() {
    this.dialog.close();
    returnTo(this.place);
    this.place = null;
  }

  load(button) {
    this.button = button;
    const source = button.firstElementChild;
    if (source.matches("svg")) {
      this.camera.show(source.cloneNode(true), source.getAttribute("viewBox").split(" ").map(Number));
    } else {
      const art = document.createElement("div");
      art.className = button.className;
      art.style.cssText = button.style.cssText;
      art.append(...[...button.children].map((child) => child.cloneNode()));
      art.firstElementChild.removeAttribute("id");
      const staged = ["--left", "--top", "--across", "--down"].map((name) => art.style.getPropertyValue(name));
      const plain = [0, 0, source.getAttribute("width"), source.getAttribute("height")];
      this.camera.show(art, (button.matches(".stage") ? staged : plain).map(Number));
    }
    const panel = button.closest(".panel");
    const side = panel?.querySelector("h4").textContent;
    const counterpart = { before: ".after", after: ".before" }[side];
    this.other = counterpart && panel.parentElement.querySelector(`${counterpart} button.art`);
    const legend = button.closest(".change, section").querySelector(".legend");
    byId("viewer-legend").replaceChildren(...(legend ? [legend.cloneNode(true)] : []));
    byId("viewer-name").textContent = side ? `${button.dataset.name}, ${side}` : button.dataset.name;
    byId("viewer-facts").textContent = button.dataset.facts;
    byId("viewer-point").textContent = "";
    byId("viewer-flip").parentElement.hidden = !this.other;
    byId("viewer-turns").hidden = !source.dataset.frames;
    byId("viewer-spots").hidden = true;
    dispatchEvent(new Event("viewerload"));
  }

  replaceWith(button) {
    const corner = { x: 0, y: 0 };
    const point = this.camera.pointAt(corner);
    this.load(button);
    this.camera.lookAt(point, this.camera.scale, corner);
  }

  async openSpot(button) {
    const group = button.closest(".places");
    const { map } = group.closest("dl").dataset;
    // Of two maps with one name, the engine loads the later.
    const plan = all("#maps button.art").findLast((each) => each.dataset.name === map);
    if (plan.dataset.plan && !(await loadPlan(plan))) return plan.scrollIntoView();
    this.open(plan);
    this.mark(spotsOf(group), all(".spot", group).indexOf(button), group.closest("details").querySelector("b").textContent);
    const { area, whole } = this.camera;
    this.showSpot(0, Math.max(whole, Math.min(area.clientWidth, area.clientHeight) / SPOT_SPAN));
  }

  // A dot at each place, and a ring at the one that `at` counts to.
  mark(spots, at, rule) {
    const { art } = this.camera;
    const add = (tag, attributes) => {
      const shape = art.appendChild(document.createElementNS(art.namespaceURI, tag));
      for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    };
    add("path", { class: "marks", d: spots.map(({ x, y }) => `M${x} ${y}h0`).join("") });
    add("circle", { class: "mark" });
    this.marked = { spots, at, rule };
    byId("viewer-spots").hidden = spots.length < 2;
  }

  showSpot(step, scale = this.camera.scale) {
    const { spots, rule } = this.marked;
    this.marked.at = (this.marked.at + step + spots.length) % spots.length;
    const spot = spots[this.marked.at];
    const ring = this.camera.art.querySelector(".mark");
    ring.setAttribute("cx", spot.x);
    ring.setAttribute("cy", spot.y);
    const [at, total] = [this.marked.at + 1, spots.length].map((number) => number.toLocaleString("en"));
    const fault = spot.label === rule ? rule : `${rule}, ${spot.label}`;
    byId("viewer-facts").textContent = `${spot.text}: ${fault}\nplace ${at} of ${total}`;
    this.camera.lookAt(spot, scale);
  }

  // Gives a function that shows the same picture, as close as now, once the page has changed.
  tracked() {
    if (!this.button) return () => {};
    const [find, place] = [tracked(this.button), trackedPlace(this.place)];
    return async () => {
      const [shown, button] = [this.button, find()];
      this.place = place();
      if (button === shown) return;
      if (!button || (button.dataset.plan && !(await loadPlan(button)))) return this.dialog.close();
      if (this.button === shown) this.replaceWith(button); // unless the reader has moved on
    };
  }

  showCoordinates(event) {
    if (!this.camera.isPlan || !this.camera.area.contains(event.target)) return;
    const { x, y } = this.camera.pointAt(this.camera.within(event));
    byId("viewer-point").textContent = `${Math.round(x)}, ${Math.round(-y)}`;
  }
}
