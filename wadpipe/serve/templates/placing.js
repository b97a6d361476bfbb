// The stage on which a picture is dragged. It is the preview's, with room to move and a ghost.

const ROOM = 16; // pixels of the game's, round all that is shown
const SHIFTED_STEP = 8;

function setSource(image, src) {
  if (image.getAttribute("src") !== src) image.src = src;
}

class Placing {
  constructor(editor) {
    this.editor = editor;
    this.area = byId("place-stage");
    this.camera = new Camera(this.area);
    this.ghost = "original";
    this.images = ["under", "shade", "moved"].map((name) => element("img", { id: `${name}-picture`, alt: "" }));
    this.art = element("div", {}, ...this.images);
    onClick("[data-ghost]", (button) => {
      this.ghost = button.dataset.ghost;
      this.draw();
    });
    // Before the camera has it: the picture is dragged, and only the space round it pans.
    this.area.parentElement.addEventListener("pointerdown", (event) => this.grab(event), true);
    this.area.addEventListener("pointermove", (event) => this.drag(event));
    this.area.addEventListener("lostpointercapture", () => this.drop());
    for (const axis of [0, 1]) this.field(axis).addEventListener("change", () => this.typed(axis));
  }

  field(axis) {
    return byId(axis ? "offset-y" : "offset-x");
  }

  // Ports turn a mirror image about its origin. Vanilla counts its offset from the left all the same.
  isTurned(view) {
    return view.mirrored && this.editor.mirrorsOffsets;
  }

  boxOf(view) {
    const [width, height] = view.box;
    const [left, top] = this.editor.offsetOf(view);
    const [x, y] = this.ground === "screen" ? this.editor.readyWeapon : [0, 0];
    return [x - (this.isTurned(view) ? width - left : left), y - top, width, height];
  }

  // The frame before is the nearest that is seen from the same side.
  ghosts() {
    const { view, views } = this.editor;
    const side = (each) => (this.editor.kind === "sprites" ? each.name[5]?.replace("0", "1") : "");
    const sides = views.filter((each) => side(each) === side(view) && !each.over === !view.over);
    const before = sides.at(sides.indexOf(view) - 1);
    return { original: view.original.src && view.original, before: before !== view && before, none: {} };
  }

  // A muzzle flash is drawn over its weapon: the mod's, or else the game's.
  weapon() {
    const { view, views } = this.editor;
    return view.over && (views.find((each) => each.name === view.over.name) ?? view.over);
  }

  frame(ground) {
    this.ground = ground;
    const { view, views } = this.editor;
    const boxes = [...views, view.original].filter((each) => each.src).map((each) => this.boxOf(each));
    boxes.push(ground === "screen" ? [0, 0, 320, 200] : [0, 0, 0, 0]);
    const room = ground === "screen" ? 0 : ROOM;
    const [left, top] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])) - room);
    const [right, bottom] = [0, 1].map((axis) => Math.max(...boxes.map((box) => box[axis] + box[axis + 2])) + room);
    const box = [left, top, right - left, bottom - top];
    ["--left", "--top", "--across", "--down"].forEach((name, at) => this.art.style.setProperty(name, box[at]));
    this.art.className = `art stage ${ground}`;
    this.camera.show(this.art, box);
    this.camera.fit();
  }

  draw() {
    const { view } = this.editor;
    const ghosts = this.ghosts();
    const shown = [this.ghost, "before", "original", "none"].find((name) => ghosts[name]);
    for (const button of all("[data-ghost]")) {
      button.disabled = !ghosts[button.dataset.ghost];
      press(button, button.dataset.ghost === shown);
    }
    [this.weapon(), ghosts[shown], view].forEach((each, at) => {
      const image = this.images[at];
      image.hidden = !each?.src;
      if (image.hidden) return;
      setSource(image, each.src);
      image.classList.toggle("mirrored", each.mirrored);
      this.boxOf(each).forEach((value, side) => image.style.setProperty(`--${"xywh"[side]}`, value));
    });
    this.editor.offsetOf(view).forEach((value, axis) => (this.field(axis).value = value));
  }

  isOnPicture({ clientX, clientY }) {
    const { left, top, right, bottom } = this.images[2].getBoundingClientRect();
    return left - 8 <= clientX && clientX <= right + 8 && top - 8 <= clientY && clientY <= bottom + 8;
  }

  grab(event) {
    if (event.target !== this.area || event.button || !this.isOnPicture(event)) return;
    event.stopPropagation();
    this.area.setPointerCapture(event.pointerId);
    this.held = { x: event.clientX, y: event.clientY, moved: [0, 0] };
  }

  drag(event) {
    this.area.classList.toggle("on-picture", Boolean(this.held) || this.isOnPicture(event));
    if (!this.held) return;
    const { x, y, moved } = this.held;
    this.held.moved = [event.clientX - x, event.clientY - y].map((distance) => Math.round(distance / this.camera.scale));
    this.move(this.held.moved[0] - moved[0], this.held.moved[1] - moved[1]);
  }

  drop() {
    if (!this.held) return;
    this.held = null;
    this.editor.flush();
  }

  // The picture goes right when its offset gets smaller.
  move(dx, dy) {
    if (dx || dy) this.editor.shift(this.isTurned(this.editor.view) ? dx : -dx, -dy);
  }

  typed(axis) {
    const change = this.field(axis).valueAsNumber - this.editor.offsetOf(this.editor.view)[axis];
    if (!this.field(axis).validity.valid || !change) return this.draw();
    this.editor.shift(axis ? 0 : change, axis ? change : 0);
    this.editor.saveSoon();
  }

  key(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way || event.altKey || event.ctrlKey || event.metaKey) return this.camera.key(event);
    event.preventDefault();
    this.move(...way.map((each) => each * (event.shiftKey ? SHIFTED_STEP : 1)));
    this.editor.saveSoon();
  }
}
