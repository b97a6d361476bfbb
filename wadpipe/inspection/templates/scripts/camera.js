// Panning and zooming one picture or plan, by mouse, fingers or keys.

const MOST_SCALE = 48;
const MOST_FITTED = 12;
const KEY_PAN = 60;

class Camera {
  // A point (u, v) of the art, from its top left corner, is drawn at (x + u * scale, y + v * scale).
  constructor(area) {
    this.area = area;
    this.fingers = new Map();
    area.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    area.addEventListener("dblclick", (event) => this.zoom(2, this.within(event)));
    area.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      area.setPointerCapture(event.pointerId);
      this.fingers.set(event.pointerId, this.within(event));
    });
    area.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      area.addEventListener(name, (event) => this.fingers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.art && area.clientWidth && this.resized()).observe(area);
  }

  // `box` is the art's left, top, width and height in its own units.
  show(art, box) {
    Object.assign(this, { art, box, isPlan: art.matches("svg") });
    this.area.replaceChildren(art);
  }

  get middle() {
    return { x: this.area.clientWidth / 2, y: this.area.clientHeight / 2 };
  }

  get whole() {
    return Math.min(this.area.clientWidth / this.box[2], this.area.clientHeight / this.box[3]);
  }

  within({ clientX, clientY }) {
    const { left, top } = this.area.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  pointAt({ x, y }) {
    return { x: this.box[0] + (x - this.x) / this.scale, y: this.box[1] + (y - this.y) / this.scale };
  }

  lookAt({ x, y }, scale, at = this.middle) {
    this.scale = scale;
    this.centre = this.middle;
    this.x = at.x - (x - this.box[0]) * scale;
    this.y = at.y - (y - this.box[1]) * scale;
    this.draw();
  }

  fit() {
    const [left, top, width, height] = this.box;
    // Whole steps where there is room, so that every pixel stays square.
    const scale = this.isPlan || this.whole < 1 ? this.whole : Math.min(MOST_FITTED, Math.floor(this.whole));
    this.lookAt({ x: left + width / 2, y: top + height / 2 }, scale);
  }

  resized() {
    this.lookAt(this.pointAt(this.centre), this.scale);
  }

  pan(dx, dy) {
    // Some of the art always stays in view.
    this.x = clamp(this.x + dx, 20 - this.box[2] * this.scale, this.area.clientWidth - 20);
    this.y = clamp(this.y + dy, 20 - this.box[3] * this.scale, this.area.clientHeight - 20);
    this.draw();
  }

  zoom(factor, about = this.middle) {
    const scale = clamp(this.scale * factor, Math.min(1, this.whole / 2), MOST_SCALE);
    this.x = about.x - ((about.x - this.x) * scale) / this.scale;
    this.y = about.y - ((about.y - this.y) * scale) / this.scale;
    this.scale = scale;
    this.draw();
  }

  step(way) {
    const whole = Math.round(this.scale) + way;
    this.zoom(this.isPlan || this.scale < 1 || whole < 1 ? 1.5 ** way : whole / this.scale);
  }

  wheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? event.deltaY * 40 : event.deltaY;
    this.zoom(2 ** (-clamp(pixels, -300, 300) / 240), this.within(event));
  }

  drag(event) {
    const [from, to] = [this.fingers.get(event.pointerId), this.within(event)];
    if (!from) return;
    const other = [...this.fingers.values()].find((finger) => finger !== from);
    this.fingers.set(event.pointerId, to);
    if (!other) return this.pan(to.x - from.x, to.y - from.y);
    const spread = ({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y));
    this.zoom(spread(to) / spread(from), other);
  }

  key(event) {
    const pan = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const way = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (!(pan || way) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (pan) this.pan(pan[0] * KEY_PAN, pan[1] * KEY_PAN);
    else this.step(way);
  }

  draw() {
    const { art, area, scale } = this;
    if (this.isPlan) {
      const { x, y } = this.pointAt({ x: 0, y: 0 });
      art.setAttribute("viewBox", [x, y, area.clientWidth / scale, area.clientHeight / scale].join(" "));
      art.querySelector(".mark")?.setAttribute("r", 14 / scale);
    } else {
      art.style.width = `${this.box[2] * scale}px`;
      art.style.translate = `${Math.round(this.x)}px ${Math.round(this.y)}px`;
    }
  }
}
