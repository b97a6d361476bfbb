// The enlarged view of a picture or a plan. It is a step in the history, so that Back closes it.

const SPOT_SPAN = 1024; // map units in view round a finding

class Viewer {
  constructor() {
    this.dialog = byId("viewer");
    this.camera = new Camera(byId("viewer-stage"));
    onClick("button.art", (button) => this.open(button));
    onClick("button.spot", (button) => this.openSpot(button));
    onClick("[data-step]", (button) => this.camera.step(Number(button.dataset.step)));
    onClick("#viewer-fit", () => this.camera.fit());
    onClick("#viewer-flip", () => this.flip());
    onClick("[data-turn]", (button) => {
      const image = this.camera.art.firstElementChild;
      image.dataset.held = "";
      stepFrame(image, Number(button.dataset.turn));
    });
    this.dialog.addEventListener("keydown", (event) => this.camera.key(event));
    this.dialog.addEventListener("pointermove", (event) => this.showCoordinates(event));
    this.dialog.addEventListener("click", (event) => event.target === this.dialog && this.dialog.close());
    this.dialog.addEventListener("close", () => history.state?.viewer && !this.dialog.open && history.back());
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
  }

  flip() {
    const corner = { x: 0, y: 0 };
    const point = this.camera.pointAt(corner);
    this.load(this.other);
    this.camera.lookAt(point, this.camera.scale, corner);
  }

  // North is up on a map, and y runs down in SVG.
  openSpot(button) {
    const finding = button.closest("dl");
    const pointOf = (spot) => ({ x: Number(spot.dataset.x), y: -Number(spot.dataset.y) });
    // Of two maps with one name, the engine loads the later.
    this.open(all("#maps button.art").findLast((plan) => plan.dataset.name === finding.dataset.map));
    const { art, area, whole } = this.camera;
    const add = (tag, attributes) => {
      const shape = art.appendChild(document.createElementNS(art.namespaceURI, tag));
      for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    };
    const dots = all(".spot", finding).map(pointOf).map(({ x, y }) => `M${x} ${y}h0`);
    const point = pointOf(button);
    add("path", { class: "marks", d: dots.join("") });
    add("circle", { class: "mark", cx: point.x, cy: point.y });
    byId("viewer-facts").textContent = `${button.textContent}\n${finding.querySelector("dt").textContent}`;
    this.camera.lookAt(point, Math.max(whole, Math.min(area.clientWidth, area.clientHeight) / SPOT_SPAN));
  }

  showCoordinates(event) {
    if (!this.camera.isPlan || !this.camera.area.contains(event.target)) return;
    const { x, y } = this.camera.pointAt(this.camera.within(event));
    byId("viewer-point").textContent = `${Math.round(x)}, ${Math.round(-y)}`;
  }
}
