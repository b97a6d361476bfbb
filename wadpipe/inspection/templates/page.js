"use strict";
// Text from a WAD is only ever read from attributes and written with textContent.

const TICS_PER_SECOND = 35;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const pressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);

function setUpSearch() {
  const box = byId("search");
  const sections = all("section").map((section) => {
    const link = document.querySelector(`nav a[href="#${section.id}"]`);
    const count = link.querySelector(".count");
    const items = all(".item", section).map((item) => [item, item.dataset.find.toLowerCase()]);
    return { section, link, count, total: count.textContent, items, groups: all(".group", section) };
  });
  const filter = () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    const searching = words.length > 0;
    for (const { section, link, count, total, items, groups } of sections) {
      let found = 0;
      for (const [item, text] of items) {
        const matches = words.every((word) => text.includes(word));
        item.hidden = !matches;
        found += matches;
      }
      for (const group of groups) group.hidden = !group.querySelector(".item:not([hidden])");
      section.hidden = link.hidden = searching && !found;
      count.textContent = searching ? found : total;
    }
    byId("nothing").hidden = !searching || sections.some(({ section }) => !section.hidden);
  };
  box.addEventListener("input", () => {
    filter();
    scrollTo(0, 0);
  });
  if (box.value) filter(); // typed while a large page was still loading
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}

function setUpControls() {
  const zooms = all("[data-zoom]");
  for (const button of zooms) {
    button.addEventListener("click", () => {
      document.body.style.setProperty("--zoom", button.dataset.zoom);
      for (const other of zooms) press(other, other === button);
    });
  }
  byId("light").addEventListener("click", () => {
    press(byId("light"), document.body.classList.toggle("light"));
  });
}

function setUpNavigation() {
  const mark = () => {
    const shown = all("section:not([hidden])");
    const passed = shown.filter((section) => section.getBoundingClientRect().top < 160);
    // The last sections cannot scroll to the top, so there the chosen one counts.
    const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    const chosen = shown.slice(passed.length).find((section) => section.matches(":target"));
    const current = (atEnd && chosen) || passed.at(-1) || shown[0];
    for (const link of all("nav a")) link.setAttribute("aria-current", link.hash === `#${current?.id}`);
  };
  addEventListener("scroll", mark, { passive: true });
  addEventListener("hashchange", mark);
  byId("search").addEventListener("input", mark);
  mark();
}

function setUpAnimations() {
  const pause = byId("pause");
  // A live collection, so that a copy in the enlarged view moves too.
  const moving = document.getElementsByClassName("moving");
  for (const image of all("img[data-frames]")) image.classList.add("moving");
  pause.parentElement.hidden = !moving.length;
  if (!moving.length) return;
  press(pause, matchMedia("(prefers-reduced-motion: reduce)").matches);
  pause.addEventListener("click", () => press(pause, !pressed(pause)));
  let tic = 0;
  setInterval(() => {
    if (pressed(pause) || document.hidden) return;
    tic += 1;
    for (const image of moving) {
      if (tic % image.dataset.tics) continue;
      const frames = image.dataset.frames.split(" ");
      const frame = byId(frames[(tic / image.dataset.tics) % frames.length]);
      image.src = frame.getAttribute("src");
    }
  }, 1000 / TICS_PER_SECOND);
}

function setUpSounds() {
  let playing = null;
  const stop = () => {
    if (!playing) return;
    playing.audio.pause();
    press(playing.button, false);
    playing = null;
  };
  addEventListener("click", (event) => {
    const button = event.target.closest(".play");
    if (!button) return;
    const again = playing?.button === button;
    stop();
    if (again) return;
    const audio = new Audio(button.dataset.src);
    playing = { audio, button };
    press(button, true);
    audio.addEventListener("ended", stop);
    audio.play().catch(() => {
      if (playing?.audio !== audio) return; // stopped before it began
      stop();
      button.parentElement.querySelector("small").textContent = "this browser cannot play it";
    });
  });
}

function setUpViewer() {
  const stage = byId("viewer-stage");
  let scale = 1;
  const resize = () => {
    const art = stage.firstElementChild;
    if (art.matches("img")) {
      art.style.setProperty("--zoom", scale);
    } else {
      art.style.width = art.style.height = `${100 * scale}%`;
    }
    stage.scrollTo(
      (stage.scrollWidth - stage.clientWidth) / 2,
      (stage.scrollHeight - stage.clientHeight) / 2,
    );
  };
  addEventListener("click", (event) => {
    const step = event.target.closest("[data-step]");
    const button = event.target.closest("button.art");
    if (step) {
      scale = Math.max(1, scale + Number(step.dataset.step));
      resize();
    } else if (button) {
      const art = button.firstElementChild.cloneNode(true);
      art.removeAttribute("id");
      stage.replaceChildren(art);
      byId("viewer-name").textContent = button.dataset.name;
      byId("viewer-facts").textContent = button.dataset.facts;
      byId("viewer").showModal();
      // Whole steps only, so that every pixel stays square.
      const fit = Math.min(
        stage.clientWidth / art.getAttribute("width"),
        stage.clientHeight / art.getAttribute("height"),
      );
      scale = art.matches("img") ? Math.min(12, Math.max(1, Math.floor(fit))) : 1;
      resize();
    } else if (event.target === byId("viewer")) {
      byId("viewer").close();
    }
  });
}

setUpSounds();
addEventListener("DOMContentLoaded", () => {
  setUpSearch();
  setUpControls();
  setUpNavigation();
  setUpAnimations();
  setUpViewer();
});
