// A picture beside its source file, as it comes out with the matching and dithering being tried.

// Two of these show the same part of two pictures.
class PairedCamera extends Camera {
  draw() {
    super.draw();
    if (!this.other?.art) return;
    Object.assign(this.other, { x: this.x, y: this.y, scale: this.scale, centre: this.centre });
    Camera.prototype.draw.call(this.other);
  }
}

class Colours {
  constructor(editor) {
    this.editor = editor;
    this.cameras = ["source", "trial"].map((name) => new PairedCamera(byId(`${name}-stage`)));
    this.cameras.forEach((camera, at) => (camera.other = this.cameras[1 - at]));
    this.camera = this.cameras[1];
    this.images = ["source", "trial"].map((name) => element("img", { id: `${name}-picture`, alt: "" }));
    this.images[1].addEventListener("load", () => this.sized());
    this.tried = {};
    for (const option of ["match", "dither"]) {
      onClick(`[data-${option}]`, (button) => {
        this.tried[option] = button.dataset[option];
        this.draw();
      });
    }
    onClick("#keep", () => this.keep());
  }

  get wanted() {
    const { match, dither } = this.editor.view.colours;
    return { match, dither, ...this.tried };
  }

  frame() {
    this.size = "";
    if (this.images[1].complete) this.sized();
  }

  sized() {
    const { naturalWidth: width, naturalHeight: height } = this.images[1];
    if (!width || this.editor.tab !== "colours" || this.size === `${width} / ${height}`) return;
    this.size = `${width} / ${height}`;
    this.images.forEach((image, at) => {
      image.style.aspectRatio = this.size;
      this.cameras[at].show(image, [0, 0, width, height]);
    });
    this.camera.fit();
  }

  draw() {
    const { view } = this.editor;
    const { match, dither } = this.wanted;
    const isTrying = Object.keys(this.tried).length > 0;
    const differs = ({ colours }) => colours && (colours.match !== match || colours.dither !== dither || (colours.isKept && isTrying));
    const isAsKept = view.colours.isKept && !isTrying;
    for (const option of ["match", "dither"]) {
      for (const button of all(`[data-${option}]`)) press(button, !isAsKept && button.dataset[option] === this.wanted[option]);
    }
    setSource(this.images[0], view.colours.source);
    setSource(this.images[1], differs(view) ? `${view.colours.trial}&${query({ match, dither })}` : view.src);
    byId("source-name").textContent = view.file;
    byId("colour-note").textContent = view.colours.isKept
      ? "This engine shows it in its own colours. Choose below to give it the game's 256 instead."
      : "The game has only 256 colours. Try other ways of choosing among them.";
    byId("keep").disabled = !this.editor.chosenViews().some(differs);
  }

  async keep() {
    const { kind } = this.editor;
    const names = this.editor.chosenViews().filter((view) => view.colours).map((view) => view.lump);
    byId("keep").disabled = true;
    await this.editor.saving(() => act("recolour", { kind, names, colours: this.wanted }));
    this.tried = {};
    this.editor.draw();
  }

  key(event) {
    this.camera.key(event);
  }
}
