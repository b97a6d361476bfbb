// Moving pictures, which borrow each frame from its still on the page.

const TICS_PER_SECOND = 35;

function stepFrame(image, step) {
  const frames = image.dataset.frames.split(" ");
  image.dataset.at = (Number(image.dataset.at ?? 0) + step + frames.length) % frames.length;
  const frame = byId(frames[image.dataset.at]);
  if (!frame) return; // a live page has just lost it
  for (const name of ["src", "width", "height", "style", "class"]) {
    image.setAttribute(name, frame.getAttribute(name) ?? "");
  }
  image.parentElement.dataset.frame = frame.alt;
}

function setUpAnimations() {
  const pause = byId("pause");
  press(pause, matchMedia("(prefers-reduced-motion: reduce)").matches);
  pause.addEventListener("click", () => press(pause, !pressed(pause)));
  const inView = new Set();
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      inView[isIntersecting ? "add" : "delete"](target.firstElementChild);
    }
  });
  onContent(() => {
    const moving = all("main img[data-frames]");
    pause.parentElement.hidden = !moving.length;
    watcher.disconnect();
    inView.clear();
    for (const image of moving) watcher.observe(image.parentElement);
  });
  let tic = 0;
  setInterval(() => {
    if (pressed(pause) || document.hidden) return;
    tic += 1;
    const enlarged = all("#viewer[open] img[data-frames]:not([data-held])");
    for (const image of [...inView, ...enlarged]) {
      if (tic % image.dataset.tics === 0) stepFrame(image, 1);
    }
  }, 1000 / TICS_PER_SECOND);
}
